use clbind::kernel;

#[kernel(src = "kernel void k(int n) {
    if (n) {
}")]
mod m {}

fn main() {}
