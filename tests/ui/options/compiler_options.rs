use clbind::kernel;

#[kernel(src = "kernel void k(global float *x) {}", options = "-DFAST -I headers -cl-std=CLC++ \0")]
mod m {}

fn main() {}
