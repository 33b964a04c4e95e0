use clbind::{Queue, kernel};

#[kernel(src = "kernel void a(int n) {} kernel void b(int n) {}")]
unsafe extern "OpenCL" {
    unsafe fn a(n: f32);
    unsafe fn b(n: i32);
    static LIMIT: i32;
}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { a(&queue, 1, 1.0).and(b(&queue, 1, 1)) }
}
