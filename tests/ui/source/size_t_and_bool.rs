use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(size_t n, bool flag) {}")]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { m::k(&queue, 1, 1u64, 1u8) }
}
