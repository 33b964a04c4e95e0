use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[grid(n as usize)]
    #[requires(n.pow(2) > 0)]
    #[requires(grid.global(3) > 0)]
    #[requires(n < 99999999999999999999)]
    unsafe fn k(x: &mut Slice<f32>, n: u32);
}

fn main() {}
