use clbind::{DeviceType, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Item {
    id: u32,
}

#[kernel(src = "typedef struct { int id; } Item; kernel void k(global Item *x) {}")]
mod m {
    use super::Item;
}

fn main() {}
