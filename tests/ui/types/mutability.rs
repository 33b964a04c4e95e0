use clbind::{Image2d, Slice, kernel};

#[kernel(src = "kernel void k(global int *a, global const int *b, write_only image2d_t c) {}")]
fn k(a: &Slice<i32>, b: &mut Slice<i32>, c: &Image2d);

fn main() {}
