use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(global int *to, global const int *from) {}", checked)]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros(4)?;
    m::k(&queue, 4, &mut x, &x)
}
