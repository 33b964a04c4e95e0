//! `Tuner`. Its cache is tested in `tests/process/tuning.rs`.

mod candidates;
mod memory;
mod unchanged_outputs;

use clbind::{Slice, Tuner, kernel};
use clbind_tests::{is_simulated, queue};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[kernel(src = "
#include \"kernels/spin.h\"
kernel void add(global T *x, T amount, int delay) { if (spin(delay)) x[get_global_id(0)] += amount; }
kernel void add_on_host(global T *x, T amount, int delay) { if (spin(delay)) x[get_global_id(0)] += amount; }")]
extern "OpenCL" {
    fn add<T: clbind::Scalar>(x: &mut Slice<T>, amount: T, delay: i32);
    fn add_on_host<T: clbind::Scalar>(x: &mut [T], amount: T, delay: i32);
}

/// Returns the delay of a candidate that should lose to any that is right. It takes milliseconds, which is far more
/// than a busy machine adds to a launch.
fn slow() -> i32 {
    if is_simulated(&queue()) {
        2_000
    } else {
        2_000_000
    }
}

/// Returns a tuner that has no winner in any cache.
fn tuner() -> Tuner {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = std::time::SystemTime::now();
    Tuner::new("test").key((now, std::process::id(), COUNT.fetch_add(1, Relaxed)))
}
