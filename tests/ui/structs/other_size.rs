use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    id: i32,
    _pad: i32,
}

#[kernel(src = "typedef struct { int id; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
