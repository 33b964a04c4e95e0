use clbind::kernel;

#[kernel(src = "kernel void k(global int (*x)[N]) {}", generic(const N: u32))]
mod m {}

fn main() {}
