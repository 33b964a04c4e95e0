use clbind::kernel;

#[kernel(src = "kernel void k(int n, float a) {}")]
fn k(a: f32, n: i32);

fn main() {}
