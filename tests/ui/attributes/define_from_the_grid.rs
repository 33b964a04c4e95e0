use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    unsafe fn k(x: &mut Slice<f32>, n: u32, #[define(SIZE)] #[value(grid.local(0))] size: u32);
}

fn main() {}
