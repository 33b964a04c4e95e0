use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(int n) {}")]
unsafe fn k(queue: &Queue, n: i32);

fn main() {}
