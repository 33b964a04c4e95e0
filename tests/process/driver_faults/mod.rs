//! The faults in the table of `docs/internals/driver-faults.md`, with the shim posing as the driver that has each.
//!
//! A test has the name of its row. A remedy that is used on every driver is tested beside its own topic.

mod grids;
mod memory;
mod names;
mod null_buffers;
mod programs;

use crate::with_shim;
use clbind::{Device, Queue, Result};
use clbind_shim::state;
use clbind_tests::{in_child, queue};
use opencl3::device::{
    CL_DEVICE_NAME, CL_DEVICE_TYPE, CL_DEVICE_TYPE_ACCELERATOR, CL_DRIVER_VERSION,
};
use opencl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};
use opencl3::platform::platform::CL_PLATFORM_NAME;
use std::time::Duration;

/// What the shim claims to be.
#[derive(Clone, Copy)]
struct Driver {
    platform: &'static str,
    device: &'static str,
    version: &'static str,
    is_gpu: bool,
}

const fn cpu(platform: &'static str, version: &'static str) -> Driver {
    Driver {
        platform,
        device: "a CPU",
        version,
        is_gpu: false,
    }
}

const fn gpu(platform: &'static str, device: &'static str) -> Driver {
    Driver {
        platform,
        device,
        version: "1.0",
        is_gpu: true,
    }
}

const AMD: Driver = gpu("AMD Accelerated Parallel Processing", "gfx1030");
const APPLE_SILICON: Driver = gpu("Apple", "Apple M1");
const APPLE_WITH_RADEON: Driver = gpu("Apple", "AMD Radeon Pro 5500M");
const INTEL_CPU: Driver = cpu("Intel(R) OpenCL", "2026.2");
const INTEL_GPU: Driver = gpu("Intel(R) OpenCL HD Graphics", "Intel(R) Graphics");
const NVIDIA: Driver = gpu("NVIDIA CUDA", "NVIDIA H100");
const POCL_3: Driver = cpu("Portable Computing Language", "3.1");
const POCL_6: Driver = cpu("Portable Computing Language", "6.0");
const POCL_7: Driver = cpu("Portable Computing Language", "7.1");
const RUSTICL: Driver = cpu("rusticl", "25.0.7");

/// Makes the shim give this answer too.
fn answer(question: u32, bytes: &[u8]) {
    let mut state = state();
    let mut answers = state.answers.to_vec();
    answers.push((question, bytes.to_vec().leak()));
    state.answers = answers.leak();
}

/// Runs `body` in a process of its own, with a queue on what claims to be this driver.
#[track_caller]
fn posing_as(driver: Driver, body: impl FnOnce(&Queue) -> Result<()>) {
    let label = [driver.platform, driver.device, driver.version].join(", ");
    in_child(
        &[
            ("OPENCL_DYLIB_PATH", &clbind_shim::path()),
            (clbind_shim::REAL_LIBRARY, &clbind_shim::real_library()),
            ("CLBIND_CACHE", &"off"),
            ("CLBIND_TEST_DRIVER", &label),
        ],
        || {
            answer(CL_PLATFORM_NAME, driver.platform.as_bytes());
            answer(CL_DEVICE_NAME, driver.device.as_bytes());
            answer(CL_DRIVER_VERSION, driver.version.as_bytes());
            state().is_gpu = driver.is_gpu;
            body(&queue()).unwrap();
        },
    );
}

#[test]
fn poses_as_an_accelerator() {
    const ACCELERATOR: &[u8] = &CL_DEVICE_TYPE_ACCELERATOR.to_ne_bytes();
    for (name, wish, best) in [
        ("Intel(R) FPGA Emulation Device", "", 0),
        ("Intel(R) FPGA Emulation Device", "fpga", 1),
        ("a real accelerator", "", 1),
    ] {
        in_child(
            &[
                ("OPENCL_DYLIB_PATH", &clbind_shim::path()),
                ("POCL_DEVICES", &"pthread pthread"),
                ("CLBIND_DEVICE", &wish),
                ("CLBIND_TEST_DRIVER", &name),
            ],
            || {
                let answers = vec![
                    (CL_DEVICE_TYPE, ACCELERATOR),
                    (CL_DEVICE_NAME, name.as_bytes()),
                ];
                state().answers_of_later_devices = answers.leak();
                assert_eq!(Device::best().unwrap(), Device::all().unwrap()[best]);
            },
        );
    }
}

#[test]
#[cfg(not(all(target_os = "macos", target_arch = "x86_64")))]
fn counts_time_in_ticks() {
    // 24,000 ticks are a millisecond.
    for (driver, microseconds) in [(APPLE_SILICON, 1000), (APPLE_WITH_RADEON, 24)] {
        posing_as(driver, |queue| {
            let mut x = queue.zeros::<u8>(1)?;
            let start: u64 = 3 << 56;
            answer(CL_PROFILING_COMMAND_START, &start.to_ne_bytes());
            answer(CL_PROFILING_COMMAND_END, &(start + 24_000).to_ne_bytes());
            let expected = Duration::from_micros(microseconds);
            let ((), profile) = queue.device().profile(|| x.write(&[1]))?;
            assert_eq!(profile.entries()[0].time, expected);
            assert_eq!(queue.timed(|| x.write(&[1]))?, expected);
            Ok(())
        });
    }
}

#[test]
fn caps_work_groups_at_256() {
    with_shim(|| {
        state().is_gpu = true;
        state().max_group_size = Some(256);
        let queue = queue();
        let x = queue.upload(&[1u32; 10_000]).unwrap();
        assert_eq!(clbind_kernels::sum(&queue, &x).unwrap(), 10_000);
        // A kernel that asked for more would have been run again, in work-groups of one.
        assert_eq!(state().local_sizes[0], [256, 0, 0]);
    });
}
