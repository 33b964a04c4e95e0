use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, float a, uint n) {}")]
unsafe fn k(x: &mut Slice<f64>, n: u32);

fn main() {}
