use clbind::kernel;

#[kernel(file = "Crago.toml")]
mod m {}

fn main() {}
