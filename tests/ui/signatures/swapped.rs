use clbind::kernel;

#[kernel(src = "kernel void k(int n, float a) {}")]
unsafe fn k(a: f32, n: i32);

fn main() {}
