//! `Tuner`. Its cache is tested in `tests/process/tuning.rs`.

mod candidates;
mod memory;

use clbind::{Slice, Tuner, kernel};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[kernel(src = "
// The work-items spin `delay` times, which changes no result.
void spin(int delay) { for (volatile int i = 0; i < delay; i++) {} }
kernel void add(global T *x, T amount, int delay) { spin(delay); x[get_global_id(0)] += amount; }
kernel void add_on_host(global T *x, T amount, int delay) { spin(delay); x[get_global_id(0)] += amount; }")]
extern "OpenCL" {
    fn add<T: clbind::Scalar>(x: &mut Slice<T>, amount: T, delay: i32);
    fn add_on_host<T: clbind::Scalar>(x: &mut [T], amount: T, delay: i32);
}

/// The delay of a candidate that should lose to any that is right.
const SLOW: i32 = 20_000;

/// Returns a tuner that has no winner in any cache.
fn tuner() -> Tuner {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = std::time::SystemTime::now();
    Tuner::new("test").key((now, std::process::id(), COUNT.fetch_add(1, Relaxed)))
}
