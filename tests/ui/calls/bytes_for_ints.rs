use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(global int *x, int n, float a) {}", checked)]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros::<u8>(4)?;
    m::k(&queue, 4, &mut x, 1, 2.5)
}
