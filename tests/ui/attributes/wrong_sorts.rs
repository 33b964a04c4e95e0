use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[grid(n > 0)]
    #[requires(n)]
    unsafe fn k(x: &mut Slice<f32>, n: u32);
}

fn main() {}
