#![forbid(unsafe_code)]

use clbind::kernel;

#[kernel(src = "kernel void k() {}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn k();
}

fn main() {}
