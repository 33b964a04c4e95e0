use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", define = "A")]
mod m {}

fn main() {}
