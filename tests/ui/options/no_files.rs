use clbind::kernel;

#[kernel(file = [])]
mod m {}

fn main() {}
