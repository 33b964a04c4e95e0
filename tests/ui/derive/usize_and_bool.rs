use clbind::{DeviceType, Queue};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Item {
    count: usize,
    is_done: [bool; 2],
}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    queue.zeros::<Item>(1).map(drop)
}
