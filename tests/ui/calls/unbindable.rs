use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(read_only pipe int p) {} kernel void fine(int n) {}", options = "-cl-std=CL2.0")]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { m::fine(&queue, 1, 1).and(m::k(&queue, 1, 0)) }
}
