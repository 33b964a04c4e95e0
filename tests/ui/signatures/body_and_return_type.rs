use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(n: i32) -> i32 {}

fn main() {}
