use clbind::{DeviceType, Float, Queue, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair<T> {
    im: T,
    re: T,
}

#[kernel(src = "typedef struct { T re, im; } Pair; kernel void k(Pair z) {}")]
unsafe fn k<T: Float>(z: Pair<T>);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { k(&queue, 1, Pair { im: 0f32, re: 0.0 }) }
}
