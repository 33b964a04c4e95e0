use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Span {
    low: i32,
    high: u32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    spans: [Span; 2],
}

#[kernel(src = "typedef struct { struct { int low, high; } spans[2]; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
