use clbind::{DeviceType, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C, packed)]
struct Item {
    tag: [u8; 5],
    id: u64,
}

#[kernel(src = "typedef struct { uchar tag[5]; ulong id; } Item; kernel void k(global Item *items) {}")]
unsafe fn k(items: &mut Slice<Item>);

fn main() {}
