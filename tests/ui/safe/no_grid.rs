use clbind::{Slice, kernel};

#[kernel(src = "kernel void k(global float *x) {}")]
unsafe extern "OpenCL" {
    safe fn k(#[len(1)] x: &mut Slice<f32>);
}

fn main() {}
