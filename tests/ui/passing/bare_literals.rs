use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(float a, uchar b) {}")]
unsafe fn k(a: f32, b: u8);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { k(&queue, 1, 2.5, 3) }
}
