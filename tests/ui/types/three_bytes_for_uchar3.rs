use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global uchar3 *x) {}")]
unsafe fn k(x: &mut Slice<[u8; 3]>);

fn main() {}
