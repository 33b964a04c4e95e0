use clbind::{Queue, kernel};

#[kernel(src = "kernel void k(global TYPE *x) {}", generic(TYPE: Scalar))]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let mut x = queue.zeros::<f32>(4)?;
    unsafe { m::k::<u32>(&queue, 4, &mut x) }
}
