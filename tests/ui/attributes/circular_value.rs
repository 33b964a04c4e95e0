use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    unsafe fn k(x: &mut Slice<f32>, #[value(n + 1)] n: u32);
}

fn main() {}
