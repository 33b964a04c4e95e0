use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, uint n) {}")]
unsafe extern "OpenCL" {
    #[requires]
    #[link_name(k)]
    unsafe fn k(#[len(n, or_none)] #[read_only(x)] x: &mut Slice<f32>, n: u32, #[define] size: u32);
}

fn main() {}
