use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    global: u32,
    größe: u32,
    #[clbind(rename = "id")]
    key: u32,
    id: u32,
}

fn main() {}
