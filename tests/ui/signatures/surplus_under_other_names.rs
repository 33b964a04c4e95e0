use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(a: i32, b: i32);

fn main() {}
