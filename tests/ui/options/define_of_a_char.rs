use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", define(A = 'a'))]
mod m {}

fn main() {}
