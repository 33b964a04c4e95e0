use clbind::kernel;

#[kernel(src = "kernel void k() {}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn k<const TILE: usize>();
}

fn main() {}
