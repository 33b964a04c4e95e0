use clbind::DeviceType;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    name: &'static str,
    letter: char,
    pair: (u8, u8),
    maybe: Option<u8>,
    none: [u8; 0],
    huge: u128,
    step: isize,
}

fn main() {}
