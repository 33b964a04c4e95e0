use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[grid(n)]
    #[grid(n)]
    unsafe fn k(#[len(n)] #[len(1)] x: &mut Slice<f32>, n: u32);
}

fn main() {}
