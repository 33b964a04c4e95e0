use clbind::{Slice, kernel};

type Input<'a> = &'a Slice<i32>;

#[kernel(src = "kernel void k(global int *x) {}")]
unsafe fn k(x: Input<'_>);

fn main() {}
