use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", generic(T: Scalar), read_only(x))]
unsafe fn k(x: &mut [f32]);

fn main() {}
