use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
#[grid(1)]
safe fn k(n: i32);

fn main() {}
