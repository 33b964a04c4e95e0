use clbind::{Buffer, Image3d, Slice, kernel};

#[kernel(src = "kernel void k(int a, global int *b, local int *c, image2d_t d, sampler_t e, global int *f) {}")]
unsafe fn k(
    a: &Slice<i32>,
    b: Buffer<i32>,
    c: &mut Slice<i32>,
    d: &Image3d,
    e: u32,
    f: &mut Vec<i32>,
);

fn main() {}
