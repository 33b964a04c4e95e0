use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", types(a::Pair, b::Pair))]
mod m {}

fn main() {}
