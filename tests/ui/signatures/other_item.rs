use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}")]
struct Kernels;

fn main() {}
