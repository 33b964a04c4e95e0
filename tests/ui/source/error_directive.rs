use clbind::kernel;

#[kernel(src = "#error define WIDTH first
kernel void k(int n) {}")]
mod m {}

fn main() {}
