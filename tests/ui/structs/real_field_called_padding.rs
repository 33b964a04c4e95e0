use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    padding: f32,
}

#[kernel(src = "typedef struct { int padding; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
