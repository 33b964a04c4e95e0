const HALF: f32 = 0.5;

#[clbind::kernel(src = "kernel void k(int n) {}")]
#[grid(MISSING)]
#[requires(n > HALF)]
unsafe fn k(n: i32);

fn main() {}
