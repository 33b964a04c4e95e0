use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    at: [f32; 3],
}

#[kernel(src = "typedef struct { float3 at; } Item; kernel void k(global Item *items) {}")]
fn k(items: &mut Slice<Item>);

fn main() {}
