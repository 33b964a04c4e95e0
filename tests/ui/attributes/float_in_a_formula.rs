use clbind::kernel;

#[kernel(src = "kernel void k(float a) {}")]
unsafe extern "OpenCL" {
    #[grid(a)]
    unsafe fn k(a: f32);
}

fn main() {}
