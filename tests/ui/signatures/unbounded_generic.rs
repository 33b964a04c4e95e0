use clbind::kernel;

#[kernel(src = "kernel void k(T a) {}")]
unsafe fn k<T>(a: T);

fn main() {}
