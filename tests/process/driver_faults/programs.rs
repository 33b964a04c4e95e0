//! What a driver's compiler is given, and which programs are kept.

use super::{AMD, INTEL_CPU, NVIDIA, POCL_3, POCL_7, RUSTICL, answer, posing_as};
use crate::{count, with_shim};
use clbind::{Grid, Queue, Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::queue;
use opencl3::program::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;

#[kernel(src = "kernel void plain(global int *out) { *out = N; }")]
unsafe fn plain(out: &mut i32, #[define(N)] n: i32);

/// Only the device's compiler knows that these have a variable if `N` is 0. Each version of PoCL has such
/// variables in only one version of the language.
#[rustfmt::skip] // It would indent the attribute further at each run.
macro_rules! sometimes_with_state {
    ($name:ident, $options:literal) => {
        #[kernel(
            src = "#if __OPENCL_C_VERSION__ < 200 || N != 0
            int next(void) { return N; }
            #else
            global int total;
            int next(void) { return ++total; }
            #endif
            kernel void k(global int *out) { *out = next(); }",
            options = $options
        )]
        #[link_name = "k"]
        unsafe fn $name(out: &mut i32, #[define(N)] n: i32);
    };
}
sometimes_with_state!(under_2_0, "-cl-std=CL2.0");
sometimes_with_state!(under_3_0, "-cl-std=CL3.0");

type Launch = unsafe fn(&Queue, usize, &mut i32, i32) -> Result<()>;

/// Whether the launch needs a build, as it does for a program that has been evicted.
fn is_built_anew(queue: &Queue, launch: Launch, n: i32) -> Result<bool> {
    let before = count("clBuildProgram");
    // SAFETY: an empty grid builds and runs nothing.
    unsafe { launch(queue, 0, &mut 0, n) }?;
    Ok(count("clBuildProgram") > before)
}

fn assert_only_programs_with_variables_stay(queue: &Queue) -> Result<()> {
    let mut conditional: Launch = under_2_0;
    if is_built_anew(queue, conditional, 0).is_err() {
        conditional = under_3_0;
        is_built_anew(queue, conditional, 0)?;
    }
    assert!(is_built_anew(queue, conditional, 1)?);
    for n in 0..=64 {
        assert!(is_built_anew(queue, plain, n)?);
    }
    assert!(!is_built_anew(queue, plain, 1)?);
    assert!(is_built_anew(queue, plain, 0)?);
    assert!(is_built_anew(queue, conditional, 1)?);
    assert!(!is_built_anew(queue, conditional, 0)?);
    Ok(())
}

#[test]
fn invents_global_variables() {
    posing_as(AMD, |queue| {
        answer(
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
            &2400usize.to_ne_bytes(),
        );
        assert_only_programs_with_variables_stay(queue)
    });
}

#[test]
fn hides_global_variables() {
    posing_as(NVIDIA, |queue| {
        answer(
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
            &0usize.to_ne_bytes(),
        );
        assert_only_programs_with_variables_stay(queue)
    });
}

#[test]
fn fails_on_argument_info() {
    with_shim(|| {
        state().unknown_option = Some("-cl-kernel-arg-info");
        let mut out = 0;
        // SAFETY: one work-item writes one element.
        unsafe { plain(&queue(), 1, &mut out, 5) }.unwrap();
        assert_eq!(out, 5);
    });
}

#[kernel(src = "kernel void looping(global int *x, int n) {
    if (n > 0) {
        for (int i = 0; i < n; i++) x[x[i]] += 1;
    }
    x[get_global_id(0)] += 1;
}")]
fn looping(x: &mut Slice<i32>, n: i32);

/// The checked program of a kernel that has a loop but no barrier.
fn printed_program(queue: &Queue) -> Result<String> {
    state().last_source = Some(String::new());
    looping(queue, 0, &mut queue.zeros(1)?, 1)?;
    Ok(state().last_source.take().unwrap())
}

#[test]
fn only_a_cpus_driver_gets_work_groups_as_loops() {
    for (driver, has_loops) in [
        (POCL_3, true),
        (POCL_7, true),
        (INTEL_CPU, true),
        (RUSTICL, false),
        (NVIDIA, false),
    ] {
        posing_as(driver, |queue| {
            let program = printed_program(queue)?;
            let (functions, _) = program.rsplit_once("\nkernel ").unwrap();
            assert_eq!(functions.contains(")get_global_id("), !has_loops);
            assert_eq!(program.contains("noinline"), has_loops);
            Ok(())
        });
    }
}

#[test]
fn all_local_sizes_share_one_build_on_a_cpu() {
    posing_as(POCL_3, |queue| {
        let mut x = queue.zeros(600)?;
        looping(queue, 1, &mut x, 0)?;
        let builds = count("clBuildProgram");
        for size in [2, 3, 64, 300] {
            looping(queue, Grid::new(2 * size).local(size), &mut x, 0)?;
        }
        assert_eq!(count("clBuildProgram"), builds);
        let local_sizes = state().local_sizes.clone();
        assert_eq!(local_sizes, [[1, 0, 0]; 5]);
        Ok(())
    });
}

#[test]
fn crashes_without_inlining() {
    for (driver, inlines_all) in [(RUSTICL, true), (INTEL_CPU, false)] {
        posing_as(driver, |queue| {
            let program = printed_program(queue)?;
            assert_eq!(
                program.contains("#pragma clang attribute push"),
                inlines_all
            );
            Ok(())
        });
    }
}
