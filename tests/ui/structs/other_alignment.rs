use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(8))]
struct Item {
    a: i32,
    b: i32,
}

#[kernel(src = "typedef struct { int a, b; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
