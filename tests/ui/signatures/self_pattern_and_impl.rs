use clbind::{Scalar, kernel};

#[kernel(src = "kernel void k(int a, int b) {}")]
unsafe fn k(&self, (a): i32, b: impl Scalar);

fn main() {}
