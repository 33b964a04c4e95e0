use clbind::{Slice, kernel};

#[kernel(src = "typedef struct { int id; } Item; kernel void k(global Item *x) {}")]
unsafe fn k(x: &mut Slice<i32>);

fn main() {}
