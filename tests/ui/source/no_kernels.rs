use clbind::kernel;

#[kernel(src = "#ifdef GPU
kernel void k(int n) {}
#endif")]
mod m {}

fn main() {}
