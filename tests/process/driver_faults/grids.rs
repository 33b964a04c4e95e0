//! Grids that are too large for a driver. The shim drops the launches, which would take minutes.

use super::{AMD, APPLE_SILICON, INTEL_CPU, INTEL_GPU, NVIDIA, POCL_3, RUSTICL, posing_as};
use crate::count;
use clbind::ErrorKind::Limit;
use clbind::{Grid, Slice, kernel};
use clbind_shim::state;
use clbind_tests::assert_error;

#[kernel(src = "
    kernel void last(global int *x) {
        if (get_global_id(0) == 0) x[get_global_size(0) / 1048576 - 1] = 1;
    }
    kernel void nothing() {}")]
unsafe extern "OpenCL" {
    fn last(x: &mut Slice<i32>);
    #[link_name = "last"]
    unsafe fn plain_last(x: &mut Slice<i32>);
    fn nothing();
}

const MOST: usize = u32::MAX as usize;

#[test]
fn truncates_grids_to_32_bits() {
    for driver in [AMD, APPLE_SILICON, INTEL_GPU, NVIDIA, RUSTICL] {
        posing_as(driver, |queue| {
            state().drops_launches = true;
            let mut x = queue.zeros(4096)?;
            for grid in [
                Grid::new(MOST + 1),
                Grid::new([1, 1, MOST + 1]),
                Grid::new(MOST).local(64).round_up(),
                Grid::new(1).offset(MOST),
            ] {
                let parts = ["counts to 4294967296", "4294967295"];
                assert_error(last(queue, grid, &mut x), Limit, &parts);
                // SAFETY: no launch reaches the driver.
                assert_error(unsafe { plain_last(queue, grid, &mut x) }, Limit, &parts);
            }
            assert_eq!(count("clEnqueueNDRangeKernel"), 0);
            nothing(queue, MOST)?;
            nothing(queue, Grid::new(1).offset(MOST - 1))?;
            nothing(queue, [1 << 20, 1 << 20])?;
            nothing(queue, [MOST + 1, 0])
        });
    }
    for driver in [INTEL_CPU, POCL_3] {
        posing_as(driver, |queue| {
            state().drops_launches = true;
            last(queue, MOST + 1, &mut queue.zeros(4096)?)
        });
    }
}

#[test]
fn an_id_past_31_bits_keeps_its_checks() {
    for driver in [NVIDIA, POCL_3] {
        posing_as(driver, |queue| {
            state().drops_launches = true;
            let mut x = queue.zeros(4096)?;
            last(queue, 1 << 30, &mut x)?;
            last(queue, 3 << 30, &mut x)?;
            // The second program is the variant that checks everything.
            assert_eq!(count("clBuildProgram"), 2);
            Ok(())
        });
    }
}

#[test]
fn counts_work_groups_in_32_bits() {
    posing_as(POCL_3, |queue| {
        state().drops_launches = true;
        let mut x = queue.zeros(1)?;
        for grid in [
            Grid::new(MOST + 1).local(1),
            Grid::new([1 << 20, 1 << 16]).local([4, 4]),
            Grid::new(1 << 44),
        ] {
            assert_error(nothing(queue, grid), Limit, &["4294967296 work-groups"]);
        }
        // This is a prime, and the kernel cannot be split.
        let prime = MOST + 16;
        // SAFETY: no launch reaches the driver.
        let outcome = unsafe { plain_last(queue, prime, &mut x) };
        assert_error(outcome, Limit, &["4294967311 work-groups"]);
        assert_eq!(count("clEnqueueNDRangeKernel"), 0);
        last(queue, prime, &mut x)?;
        nothing(queue, Grid::new(2 * MOST).local(2))
    });
}
