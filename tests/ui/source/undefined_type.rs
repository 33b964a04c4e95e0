use clbind::kernel;

#[kernel(src = "kernel void a(global TYPE *x) {} kernel void b(TYPE x) {}")]
mod m {}

fn main() {}
