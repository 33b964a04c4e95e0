use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(n: i32, extra: i32);

fn main() {}
