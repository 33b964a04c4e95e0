use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", read_only(y, kk.x, k.xx))]
mod m {}

fn main() {}
