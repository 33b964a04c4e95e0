use clbind::kernel;

#[kernel(check = false)]
mod m {}

fn main() {}
