use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(n: f32);

fn main() {}
