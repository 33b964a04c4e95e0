use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
struct Item {
    id: u32,
}

fn main() {}
