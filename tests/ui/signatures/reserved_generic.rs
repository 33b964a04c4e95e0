use clbind::kernel;

#[kernel(src = "kernel void k(int a) {}")]
unsafe fn k<const NAN: u32>(a: i32);

fn main() {}
