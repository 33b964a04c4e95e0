use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe extern "OpenCL" {
    async unsafe fn k(n: i32);
}

fn main() {}
