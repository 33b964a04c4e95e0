use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", include = ["headers"])]
mod m {}

fn main() {}
