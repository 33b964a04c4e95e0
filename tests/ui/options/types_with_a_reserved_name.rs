use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", types(half))]
mod m {}

fn main() {}
