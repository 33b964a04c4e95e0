use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
enum Mode {
    On,
}

#[derive(Clone, Copy, DeviceType)]
union Any {
    id: u32,
}

fn main() {}
