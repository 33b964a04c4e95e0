use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    id: i64,
}

#[kernel(src = "typedef struct { long id; int _flags; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
