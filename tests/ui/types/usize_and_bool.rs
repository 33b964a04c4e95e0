use clbind::kernel;

#[kernel(src = "kernel void k(ulong n, uchar flag) {}")]
unsafe fn k(n: usize, flag: bool);

fn main() {}
