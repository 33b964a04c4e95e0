use clbind::{Queue, kernel};

#[kernel(src = "kernel void saxpy(int n) {}")]
unsafe fn saxyp(n: i32);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { saxyp(&queue, 1, 2) }
}
