use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}")]
unsafe extern "C" {
    unsafe fn k(x: &mut [f32]);
}

fn main() {}
