//! How often programs are built, and what a launch asks of the driver.

use crate::{count, with_shim};
use clbind::{Function, Queue, Slice, kernel};
use clbind_shim::state;
use clbind_tests::queue;
use std::thread;

#[kernel(
    src = "kernel void size(global uint *out) { float window[SIZE]; *out = sizeof window / 4; }"
)]
unsafe extern "OpenCL" {
    #[grid(1)]
    #[requires(n <= 1000)]
    safe fn size(#[len(1)] out: &mut Slice<u32>, #[define(SIZE)] n: u32);
    #[link_name = "size"]
    unsafe fn size_on_grid(out: &mut Slice<u32>, #[define(SIZE)] n: u32);
}

fn check_size(queue: &Queue, n: u32) {
    let mut out = queue.var(0).unwrap();
    size(queue, &mut out, n).unwrap();
    assert_eq!(out.get().unwrap(), n);
}

#[test]
fn each_distinct_value_is_built_once() {
    with_shim(|| {
        for n in "3 5 3".split(' ') {
            check_size(&queue(), n.parse().unwrap());
        }
        assert_eq!(count("clBuildProgram"), 2);
    });
}

#[test]
fn a_warm_launch_sets_changed_arguments_enqueues_and_makes_no_event() {
    with_shim(|| {
        let queue = queue();
        let mut out = queue.var(0).unwrap();
        size(&queue, &mut out, 3).unwrap();
        let mut other = queue.var(0).unwrap();
        state().calls.clear();
        size(&queue, &mut other, 3).unwrap();
        assert_eq!(state().calls, ["clSetKernelArg", "clEnqueueNDRangeKernel"]);
        size(&queue, &mut other, 3).unwrap();
        assert_eq!(state().calls[2..], ["clEnqueueNDRangeKernel"]);
        assert_eq!(other.get().unwrap(), 3);
        assert_eq!(state().events, 0);
    });
}

#[test]
fn queues_wait_for_each_other_only_when_memory_changes_hands() {
    with_shim(|| {
        let queues = [queue(), queue()];
        let mut out = queues[0].var(0).unwrap();
        for (queue, handovers) in [(0, 0), (1, 1), (1, 1), (0, 2), (0, 2)] {
            size(&queues[queue], &mut out, 3).unwrap();
            assert_eq!(count("clEnqueueBarrierWithWaitList"), handovers);
        }
    });
}

#[test]
fn threads_share_one_build_which_blocks_no_other_launch() {
    with_shim(|| {
        let queue = queue();
        check_size(&queue, 1);
        state().holds_builds = true;
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| check_size(&queue, 2));
            }
            while count("clBuildProgram") < 2 {
                thread::yield_now();
            }
            check_size(&queue, 1);
            check_size(&self::queue(), 1);
            state().holds_builds = false;
        });
        assert_eq!(count("clBuildProgram"), 2);
    });
}

#[test]
fn the_cache_is_bounded_and_keeps_what_is_in_use() {
    with_shim(|| {
        let queue = queue();
        let mut out = queue.var(0).unwrap();
        // SAFETY: an empty grid builds and runs nothing.
        let mut build = |n| unsafe { size_on_grid(&queue, 0, &mut out, n) }.unwrap();
        for n in 1..=70 {
            build(n);
            build(1);
        }
        let live = |made_by: &str| {
            state()
                .live
                .values()
                .filter(|(call, _)| *call == made_by)
                .count()
        };
        assert_eq!(
            (live("clCreateProgramWithSource"), live("clCreateKernel")),
            (64, 64)
        );
        assert_eq!(count("clBuildProgram"), 70);
        build(2);
        assert_eq!(count("clBuildProgram"), 71);
    });
}

#[test]
fn a_program_that_has_variables_is_never_evicted() {
    with_shim(|| {
        let queue = queue();
        let mut out = queue.var(0).unwrap();
        // SAFETY: an empty grid builds and runs nothing.
        let mut build = |n| unsafe { size_on_grid(&queue, 0, &mut out, n) }.unwrap();
        // CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
        state().answers = &[(0x1185, &[4, 0, 0, 0, 0, 0, 0, 0])];
        build(1);
        state().answers = &[];
        (2..=70).chain([1]).for_each(build);
        assert_eq!(count("clBuildProgram"), 70);
    });
}

#[clbind::function(src = "int twice(int x) { return 2 * x; }")]
fn twice(x: i32) -> i32;

#[kernel(src = "kernel void apply(global int *out) { *out = F(N); }")]
unsafe fn apply<F: Function<(i32,), Output = i32>>(out: &mut i32, #[define(N)] n: i32);

#[test]
fn a_program_that_has_variables_and_device_functions_is_never_evicted() {
    with_shim(|| {
        let queue = queue();
        let mut out = queue.var(0).unwrap();
        // SAFETY: an empty grid builds and runs nothing.
        unsafe {
            // CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
            state().answers = &[(0x1185, &[4, 0, 0, 0, 0, 0, 0, 0])];
            apply::<twice>(&queue, 0, &mut 0, 1).unwrap();
            state().answers = &[];
            (2..=70).for_each(|n| size_on_grid(&queue, 0, &mut out, n).unwrap());
            state().calls.clear();
            apply::<twice>(&queue, 0, &mut 0, 1).unwrap();
        }
        assert_eq!(count("clBuildProgram"), 0);
    });
}

#[test]
fn variables_are_found_even_if_the_driver_reports_none() {
    #[kernel(
        src = "global int count; kernel void tick(global int *out) { *out = count += STEP; }",
        options = "-cl-std=CL2.0"
    )]
    unsafe fn tick(out: &mut i32, #[define(STEP)] step: i32);
    #[kernel(
        src = "global int count; kernel void tock(global int *out) { *out = count += STEP; }",
        options = "-cl-std=CL3.0"
    )]
    unsafe fn tock(out: &mut i32, #[define(STEP)] step: i32);

    with_shim(|| {
        let queue = queue();
        let mut out = queue.var(0).unwrap();
        state().answers = &[(0x1185, &[0; 8])];
        // SAFETY: an empty grid builds and runs nothing.
        unsafe {
            // PoCL has such variables in one version of the language only.
            let tick = if tick(&queue, 0, &mut 0, 1).is_ok() {
                tick
            } else {
                tock
            };
            tick(&queue, 0, &mut 0, 1).unwrap();
            state().calls.clear();
            (2..=70).for_each(|n| size_on_grid(&queue, 0, &mut out, n).unwrap());
            tick(&queue, 0, &mut 0, 1).unwrap();
        }
        assert_eq!(count("clBuildProgram"), 69);
    });
}

#[kernel(program = Loaded)]
unsafe extern "OpenCL" {
    #[grid(1)]
    fn checked(x: &mut Slice<u32>);
    #[grid(1)]
    unsafe fn first(x: &mut Slice<u32>);
    #[grid(1)]
    unsafe fn second(x: &mut Slice<u32>);
}

#[test]
fn a_load_builds_and_the_last_drop_frees() {
    with_shim(|| {
        let live = || {
            state()
                .live
                .values()
                .filter(|(made_by, _)| made_by.contains("Program") || *made_by == "clCreateKernel")
                .count()
        };
        let text = ["checked", "first", "second"]
            .map(|name| format!("kernel void {name}(global uint *x) {{ ++*x; }}"));
        let queues = [queue(), queue()];
        let loaded = Loaded::load(&queues[0], clbind::Source::text(text.concat())).unwrap();
        assert_eq!(count("clBuildProgram"), 2);
        let mut x = queues[0].var(0).unwrap();
        for queue in &queues {
            loaded.checked(queue, &mut x).unwrap();
            // SAFETY: each kernel has one work-item, and one element.
            unsafe {
                loaded
                    .first(queue, &mut x)
                    .and(loaded.second(queue, &mut x))
            }
            .unwrap();
        }
        let clone = loaded.clone();
        drop(loaded);
        assert_eq!((count("clBuildProgram"), live()), (2, 2 + 6));
        drop(clone);
        assert_eq!((live(), x.get().unwrap()), (0, 6));
    });
}
