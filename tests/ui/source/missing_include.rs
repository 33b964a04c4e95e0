use clbind::{Queue, kernel};

#[kernel(src = "#include <missing.h>
kernel void k(int n) {}")]
mod m {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { m::k(&queue, 1, 1) }
}
