use clbind::kernel;

#[kernel(file = "kernels/none.cl")]
mod m {}

fn main() {}
