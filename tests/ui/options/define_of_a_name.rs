const GROUP: usize = 64;

#[clbind::kernel(src = "kernel void k(int n) {}", define(GROUP = GROUP))]
mod m {}

fn main() {}
