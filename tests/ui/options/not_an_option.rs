use clbind::kernel;

#[kernel("k.cl")]
mod m {}

fn main() {}
