use clbind::kernel;

#[derive(Clone, Copy)]
struct Count(i32);

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(n: Count);

fn main() {}
