use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    unsafe fn k(#[len(n, or_null)] x: &mut Slice<f32>, n: u32);
}

fn main() {}
