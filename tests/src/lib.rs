//! What the test programs share.

mod child;
mod manual;
mod scratch;

pub use child::{in_child, is_child, said_by_child};
pub use scratch::Scratch;

use clbind::{ErrorKind, Queue, Result};

/// A queue on the device under test. With no driver, tests fail here.
#[must_use]
pub fn queue() -> Queue {
    std::sync::LazyLock::force(&child::ENVIRONMENT);
    Queue::new().expect("the tests need an OpenCL driver")
}

/// Asserts that `outcome` is an error of this kind whose text holds each of `parts`.
#[track_caller]
pub fn assert_error<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = outcome else {
        panic!("expected an error with {parts:?}");
    };
    assert_has(&error.to_string(), parts);
    assert_eq!(error.kind(), kind, "{error}");
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The size of a long test: `usual`, unless this environment variable says otherwise.
#[must_use]
pub fn size_from_env(variable: &str, usual: usize) -> usize {
    std::env::var(variable).map_or(usual, |text| text.parse().expect("a number"))
}

/// Whether the device is Oclgrind's, which is slow and takes calls from one thread only.
#[must_use]
pub fn is_simulated(queue: &Queue) -> bool {
    queue.device().platform().contains("Oclgrind")
}

/// Whether the driver has the fault of this name in `docs/internals/driver-faults.md`, which must be one that has a flag.
#[must_use]
#[track_caller]
pub fn has_fault(queue: &Queue, name: &str) -> bool {
    let faults = clbind::__private::driver_faults(queue.device());
    match faults.into_iter().find(|fault| fault.0 == name) {
        Some((_, is_present)) => is_present,
        None => panic!("no flag is called `{name}`"),
    }
}

/// Runs `work` for each of `0..8`, on eight threads unless the device is simulated.
///
/// # Errors
/// The first that `work` gives.
pub fn on_eight_threads(queue: &Queue, work: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    if is_simulated(queue) {
        return (0..8).try_for_each(work);
    }
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..8).map(|i| scope.spawn(move || work(i))).collect();
        threads.into_iter().try_for_each(|t| t.join().unwrap())
    })
}

/// Moves more than 16 MiB each way, whole and as a part at an odd place, and checks every element.
///
/// # Errors
/// If the driver fails.
pub fn check_large_transfers(queue: &Queue) -> Result<()> {
    let mut host: Vec<u64> = (0..2_300_001).collect();
    let mut device = queue.upload(&host)?;
    assert!(device.to_vec()? == host);
    let part = 77..2_200_000;
    device.slice_mut(part.clone())?.write(&host[..part.len()])?;
    host.copy_within(..part.len(), part.start);
    assert!(device.to_vec()? == host);
    assert!(device.slice(99..)?.to_vec()? == host[99..]);
    Ok(())
}

/// The outcome of work that needs `double`. A device without it must say so.
///
/// # Errors
/// That of `outcome`, on a device that has `double`.
#[track_caller]
pub fn with_doubles(queue: &Queue, outcome: Result<()>) -> Result<()> {
    if queue.device().has_extension("cl_khr_fp64") {
        return outcome;
    }
    assert_error(outcome, ErrorKind::Unsupported, &["cl_khr_fp64"]);
    Ok(())
}
