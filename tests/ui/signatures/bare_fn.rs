use clbind::kernel;

#[kernel(src = "kernel void k(int n) {}")]
unsafe extern "OpenCL" {
    fn k(n: i32);
}

fn main() {}
