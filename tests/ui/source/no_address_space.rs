use clbind::kernel;

#[kernel(src = "kernel void k(float *x) {}")]
mod m {}

fn main() {}
