use clbind::kernel;

#[kernel(src = "kernel void k(float a) {}")]
unsafe fn k(a: f64);

fn main() {}
