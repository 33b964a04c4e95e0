use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", file = "k.cl")]
mod m {}

fn main() {}
