use clbind::kernel;

#[kernel(fiel = "k.cl")]
mod m {}

fn main() {}
