use clbind::{Slice, kernel};

type Pixel = u8;
type Real = f64;

#[kernel(src = "kernel void k(global int *x, float a) {}")]
unsafe fn k(x: &mut Slice<Pixel>, a: Real);

fn main() {}
