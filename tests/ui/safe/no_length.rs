use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x, global const float *y) {}")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn k(x: &mut Slice<f32>, y: &Slice<f32>);
}

fn main() {}
