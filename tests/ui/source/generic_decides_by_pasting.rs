use clbind::kernel;

#[kernel(src = "
#define PASTE(a, b) a##b
#define VECTOR(t) PASTE(t, 4)
kernel void k(global VECTOR(T) *x) {}", generic(T: Float))]
mod m {}

fn main() {}
