use clbind::{Opaque, Slice, kernel};

#[kernel(src = "
typedef struct { uint limbs[4]; } Field;
kernel void fields(global Field *x) {}
kernel void numbers(global ulong *x) {}
kernel void vector(uint4 x) {}")]
extern "OpenCL" {
    fn fields(x: &mut Slice<Opaque<u64>>);
    fn numbers(x: &mut Slice<Opaque<u64>>);
    fn vector(x: Opaque<u128>);
}

fn main() {}
