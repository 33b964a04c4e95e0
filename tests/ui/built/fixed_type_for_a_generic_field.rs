use clbind::{DeviceType, Float, Queue, Slice, kernel};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Reading<T> {
    weight: T,
    value: f32,
}

#[kernel(src = "typedef struct { T weight, value; } Reading; kernel void k(global Reading *r) {}")]
unsafe fn k<T: Float>(r: &mut Slice<Reading<T>>);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    unsafe { k::<f64>(&queue, 1, &mut queue.zeros(1)?) }
}
