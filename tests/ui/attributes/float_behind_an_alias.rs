use clbind::kernel;

type Real = f32;

#[kernel(src = "kernel void k() {}")]
unsafe extern "OpenCL" {
    #[grid(a)]
    unsafe fn k(#[define(A)] a: Real);
}

fn main() {}
