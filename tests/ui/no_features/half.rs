use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(global half *x) {} kernel void fine(int n) {}")]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { m::fine(&queue, 1, 1).and(m::k(&queue, 1, 0)) }
}
