//! Tests that each need a process of their own.

mod allocator;
mod builds;
mod checked_builds;
mod debugging;
mod disk_cache;
mod driver_faults;
mod fast_paths;
mod faults;
mod leaks;
mod library;
mod many_faults;
mod mapping;
mod opencl3_views;
mod other_drivers;
mod profiles;
mod selection;
mod timeouts;
mod transfer_calls;
mod tuning;
mod views;

/// Runs the calling test's `body` in a process whose OpenCL library is the shim.
#[track_caller]
fn with_shim(body: impl FnOnce()) {
    let library = clbind_shim::path();
    clbind_tests::in_child(
        &[("OPENCL_DYLIB_PATH", &library), ("CLBIND_CACHE", &"off")],
        body,
    );
}

/// How often the shim has seen this call.
fn count(call: &str) -> usize {
    let state = clbind_shim::state();
    state.calls.iter().filter(|name| **name == call).count()
}
