use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Nothing;

fn main() {}
