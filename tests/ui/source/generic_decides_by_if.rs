use clbind::kernel;

#[kernel(src = "
#if N > 4
typedef long index;
#else
typedef int index;
#endif
kernel void k(global index *x) {}", generic(const N: usize))]
mod m {}

fn main() {}
