//! Seeded property tests of clbind-kernels, against the standard library.

mod arithmetic;
mod extremes;
mod histograms;
mod indexing;
mod inputs;
mod large;
mod monoids;
mod numbers;
mod operators;
mod random;
mod resources;
mod selection;
mod sorts;
mod transposes;

use clbind::{DeviceKind, Queue, Result};
use clbind_tests::{in_child, is_simulated, queue};
use fastrand::Rng;

/// A queue, and a seeded source of inputs.
struct Trial {
    queue: Queue,
    random: Rng,
}

impl Trial {
    fn new() -> Self {
        let seed = clbind_tests::size_from_env("CLBIND_TEST_SEED", 8) as u64;
        Self {
            queue: queue(),
            random: Rng::with_seed(seed),
        }
    }

    /// Lengths on both sides of the sizes of vectors, work-groups and chunks, and some at random.
    fn lengths(&mut self) -> Vec<usize> {
        if is_simulated(&self.queue) {
            return vec![0, 1, 4096 + self.random.usize(1..300)];
        }
        let mut lengths = vec![0, 1, 2, 3, 3839, 3840, 3841];
        lengths.extend(
            [4, 8, 12, 16]
                .iter()
                .flat_map(|bits| (1 << bits) - 1..=(1 << bits) + 1),
        );
        lengths.extend([100, 10_000, 300_000].map(|most| self.random.usize(most / 2..most)));
        lengths
    }

    /// As `lengths`, and one that keeps each compute unit busy with several work-groups.
    fn lengths_and_a_long_one(&mut self) -> Vec<usize> {
        let long = (self.queue.device().limits().compute_units << 15) + self.random.usize(..999);
        let mut lengths = self.lengths();
        lengths.extend((!is_simulated(&self.queue)).then_some(long));
        lengths
    }
}

/// Runs `body` in a process where the device claims to be a GPU without NVIDIA's warps, and so gets the
/// portable kernels for one.
#[track_caller]
fn as_a_gpu(body: impl FnOnce(&mut Trial) -> Result<()>) {
    let (shim, real) = (clbind_shim::path(), clbind_shim::real_library());
    in_child(
        &[
            ("OPENCL_DYLIB_PATH", &shim),
            (clbind_shim::REAL_LIBRARY, &real),
        ],
        || {
            const COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
            clbind_shim::state().is_gpu = true;
            clbind_shim::state().answers = &[(COMPUTE_CAPABILITY_MAJOR_NV, &[0; 4])];
            let mut trial = Trial::new();
            assert_eq!(trial.queue.device().kind(), DeviceKind::Gpu);
            body(&mut trial).unwrap();
        },
    );
}

/// Asks past the shim, which claims that the device is a GPU.
fn is_really_a_cpu(queue: &Queue) -> Result<bool> {
    use opencl3::device::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU};
    clbind_shim::state().is_gpu = false;
    let bytes = queue.device().raw_info(CL_DEVICE_TYPE)?;
    clbind_shim::state().is_gpu = true;
    Ok(clbind::bytemuck::pod_read_unaligned::<u64>(&bytes) & CL_DEVICE_TYPE_CPU != 0)
}

/// Runs `body` on the device under test, and then in each other layout that the device can run.
#[track_caller]
fn in_each_layout(body: impl Fn(&mut Trial) -> Result<()>) {
    if !clbind_tests::is_child() {
        body(&mut Trial::new()).unwrap();
    }
    as_a_gpu(|trial| {
        body(trial)?;
        // A CPU has run as single work-items already.
        let is_cpu = is_really_a_cpu(&trial.queue)?;
        clbind_shim::state().max_group_size = Some(1);
        if is_cpu {
            Ok(())
        } else {
            body(&mut Trial::new())
        }
    });
}

/// A test that calls `$check` for each scalar type and each length. Oclgrind, and PoCL posing as a
/// GPU, are slow, so they get one type of each size: the others of that size run the same code.
macro_rules! test_each_type {
    ($name:ident, $check:ident $(, $extra:ty)?) => {
        #[test]
        fn $name() {
            crate::in_each_layout(|trial| {
                crate::test_each_type!(@call $check, trial, u8, i16, f32, i64);
                if !clbind_tests::is_child() && !clbind_tests::is_simulated(&trial.queue) {
                    crate::test_each_type!(@call $check, trial, i8, u16, u32, i32, u64 $(, $extra)?);
                    let queue = trial.queue.clone();
                    let mut doubles = || {
                        crate::test_each_type!(@call $check, trial, f64);
                        Ok(())
                    };
                    clbind_tests::with_doubles(&queue, doubles())?;
                }
                Ok(())
            });
        }
    };
    (@call $check:ident, $trial:ident, $($ty:ty),+) => {$(
        for len in $trial.lengths() {
            $check::<$ty>($trial, len)?;
        }
    )+};
}
use test_each_type;
