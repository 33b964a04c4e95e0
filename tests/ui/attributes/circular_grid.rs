use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[grid(n)]
    unsafe fn k(x: &mut Slice<f32>, #[value(grid.items())] n: u32);
}

fn main() {}
