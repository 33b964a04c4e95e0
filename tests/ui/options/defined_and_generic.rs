use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", define(T = "int"), generic(T: Scalar))]
mod m {}

fn main() {}
