use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", define(A = 300u8))]
mod m {}

fn main() {}
