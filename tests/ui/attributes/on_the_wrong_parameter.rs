use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    unsafe fn k(#[value(1)] x: &mut Slice<f32>, #[len(1)] #[read_only] n: u32);
}

fn main() {}
