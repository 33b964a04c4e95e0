use clbind::kernel;

#[kernel(src = "void helper(int n) {} kernel void k(void) {}")]
unsafe fn helper(n: i32);

fn main() {}
