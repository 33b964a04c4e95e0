use clbind::kernel;

#[kernel(src = "kernel void k(global int (*x)[N]) {}")]
unsafe fn k(x: &mut [[i32; 4]], #[define(N)] n: u32);

fn main() {}
