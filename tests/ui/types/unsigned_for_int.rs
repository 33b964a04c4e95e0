use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(n: u32);

fn main() {}
