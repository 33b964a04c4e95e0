use clbind::kernel;

#[kernel(src = "#define T int
kernel void k(T n) {}", generic(T: Scalar))]
mod m {}

fn main() {}
