use clbind::{Local, kernel};

#[kernel(src = "kernel void k(local float *tile) {}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn k(tile: Local<f32>);
}

fn main() {}
