use clbind::{Slice, kernel};

#[kernel(src = "typedef double real; kernel void k(global real *x) {}")]
unsafe fn k(x: &mut Slice<f32>);

fn main() {}
