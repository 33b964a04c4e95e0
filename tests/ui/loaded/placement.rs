use clbind::kernel;

#[kernel(program = A)]
mod module {}

#[kernel(program = B)]
fn single(n: i32);

#[kernel(program = C, include = ["kernels"])]
extern "OpenCL" {}

#[kernel(program = "D")]
extern "OpenCL" {}

fn main() {}
