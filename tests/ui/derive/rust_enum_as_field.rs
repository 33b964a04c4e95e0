use clbind::DeviceType;

#[derive(Clone, Copy)]
enum Mode {
    On,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    mode: Mode,
}

fn main() {}
