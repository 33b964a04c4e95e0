use clbind::kernel;

#[kernel(src = "kernel void k(int n, float a) {}")]
unsafe fn k(scale: f32, count: i32);

fn main() {}
