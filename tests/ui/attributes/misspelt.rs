use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[gird(n)]
    unsafe fn k(#[lenn(n)] x: &mut Slice<f32>, n: u32);
}

fn main() {}
