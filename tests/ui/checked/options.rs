use clbind::kernel;

#[kernel(src = "kernel void a() {}", options = "-cl-nv-maxrregcount=8")]
fn a();

#[kernel(src = "kernel void b() {}", checked)]
fn b();

#[kernel(src = "kernel void c() {}")]
extern "OpenCL" {
    unsafe fn c();
}

fn main() {}
