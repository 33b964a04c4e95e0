//! `Tuner`. Its cache is tested in `tests/process/tuning.rs`.

mod candidates;
mod memory;
mod unchanged_outputs;

use clbind::{DeviceKind, Slice, Tuner, kernel};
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

/// Returns the delay of a candidate that should lose to any that is right. On a CPU it takes tens of milliseconds, since
/// other processes can hold up a launch there for several.
fn slow() -> i32 {
    let queue = queue();
    match queue.device().kind() {
        _ if is_simulated(&queue) => 2_000,
        DeviceKind::Cpu => 20_000_000,
        _ => 2_000_000,
    }
}

/// Returns a tuner that has no winner in any cache.
fn tuner() -> Tuner {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = std::time::SystemTime::now();
    Tuner::new("test").key((now, std::process::id(), COUNT.fetch_add(1, Relaxed)))
}
