use clbind::{DeviceType, Queue};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Padded(u8, u32);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    queue.zeros::<Padded>(1)?.cast::<u8>().map(drop)
}
