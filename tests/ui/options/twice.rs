use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", define(A), define(B))]
mod m {}

fn main() {}
