use clbind::kernel;

#[kernel(src = "kernel void sized(void) { int window[W]; } kernel void other(void) {}")]
unsafe extern "OpenCL" {
    unsafe fn sized(#[define(W)] width: u32);
    unsafe fn other();
}

fn main() {}
