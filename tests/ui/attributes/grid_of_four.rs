use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[grid(1, 2, 3, 4)]
    unsafe fn k(x: &mut Slice<f32>, n: u32);
}

fn main() {}
