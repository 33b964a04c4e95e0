use clbind::kernel;

#[kernel(file = "$OUT_DIR/k.cl")]
mod m {}

fn main() {}
