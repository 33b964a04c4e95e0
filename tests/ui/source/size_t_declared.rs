use clbind::kernel;

#[kernel(src = "kernel void k(size_t n) {}")]
unsafe fn k(n: u64);

fn main() {}
