use clbind::kernel;

type Number = i32;

#[kernel(src = "kernel void k(global int *x, local int *y) {}")]
unsafe fn k(x: Number, y: Number);

fn main() {}
