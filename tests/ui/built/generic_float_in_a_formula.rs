use clbind::{Queue, Scalar, kernel};

#[kernel(src = "kernel void k(T n) {}")]
#[grid(n)]
unsafe fn k<T: Scalar>(n: T);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { k(&queue, 1.0f32) }
}
