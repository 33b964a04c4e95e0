use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float16 *x) {}")]
unsafe fn k(x: &mut Slice<clbind::half::f16>);

fn main() {}
