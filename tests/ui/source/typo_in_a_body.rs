use clbind::kernel;

#[kernel(src = "kernel void k(global TYPE *x) {
    *x = *x + offset;
    *x *= SCALE;
}", generic(TYPE: Float))]
mod m {}

fn main() {}
