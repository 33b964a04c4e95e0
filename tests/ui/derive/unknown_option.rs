use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
#[clbind(name = "Other")]
struct Item {
    #[clbind(skip)]
    id: u32,
}

fn main() {}
