use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global TYPE *x) {}", define(TYPE = "uint"))]
unsafe fn k(x: &mut Slice<f32>);

fn main() {}
