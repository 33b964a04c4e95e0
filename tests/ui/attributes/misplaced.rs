use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[len(n)]
    unsafe fn k(#[requires(n > 0)] x: &mut Slice<f32>, n: u32);
}

fn main() {}
