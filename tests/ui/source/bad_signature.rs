use clbind::kernel;

#[kernel(src = "kernel void k(int n float a) {}")]
mod m {}

fn main() {}
