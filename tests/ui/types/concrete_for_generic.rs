use clbind::{Float, Slice, kernel};

#[kernel(src = "kernel void k(global T *x, float a) {}")]
unsafe fn k<T: Float>(x: &mut Slice<f32>, a: T);

fn main() {}
