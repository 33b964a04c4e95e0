use clbind::{Scalar, Slice, kernel};

#[kernel(src = "kernel void fill(global TYPE *x) {} kernel void count(global uint *n) {}")]
unsafe extern "OpenCL" {
    unsafe fn fill<TYPE: Scalar>(x: &mut Slice<TYPE>);
    unsafe fn count(n: &mut u32);
}

fn main() {}
