//! How many programs a source's checked kernels need, and what a later process or a reload finds done.

use crate::with_shim;
use clbind::{ErrorKind, Queue, Result, Slice, Source, kernel};
use clbind_shim::state;
use clbind_tests::{assert_error, queue};
use std::fs;

#[kernel(
    src = "
    typedef struct { int low, high; } Range;
    constant int steps[2] = {10, 20};
    int width(Range range) { return range.high - range.low; }
    kernel void first(global int *x) { x[0] = 1; }
    kernel void second(global int *x) { x[0] = width((Range){1, steps[0]}); }
    kernel void third(global int *x) { local int own; own = steps[1]; x[0] = width((Range){2, own}); }
    kernel void stray(global int *x) { x[x[0]] = 0; }
    kernel void odd(global float *x) { x[0] = cbrt(x[0]); }",
    checked
)]
mod five {}

fn result(queue: &Queue, launch: fn(&Queue, usize, &mut Slice<i32>) -> Result<()>) -> i32 {
    let mut x = queue.var(0).unwrap();
    launch(queue, 1, &mut x).unwrap();
    x.get().unwrap()
}

#[test]
fn the_first_kernel_is_built_alone_and_the_second_brings_the_rest() {
    with_shim(|| {
        let queue = &queue();
        state().last_source = Some(String::new());
        assert_eq!(result(queue, five::first), 1);
        let source = state().last_source.take().unwrap();
        assert!(source.contains("first") && !source.contains("second"));
        assert_eq!(result(queue, five::third), 18);
        assert_eq!(result(queue, five::second), 9);
        let outcome = five::stray(queue, 1, &mut queue.upload(&[3]).unwrap());
        let outcome = outcome.and_then(|()| queue.finish());
        assert_error(
            outcome,
            ErrorKind::Fault,
            &["`stray`", "`x[3]`", "x[x[0]] = 0"],
        );
        assert_eq!(state().compilations, 2);
    });
}

#[test]
fn a_kernel_that_the_driver_refuses_does_not_stop_its_companions() {
    with_shim(|| {
        state().unknown_word = Some("cbrt");
        let queue = &queue();
        let results = [five::first, five::second, five::third].map(|it| result(queue, it));
        assert_eq!(results, [1, 9, 18]);
        let outcome = five::odd(queue, 1, &mut queue.zeros(1).unwrap());
        assert_error(outcome, ErrorKind::Build, &["`odd`"]);
    });
}

#[kernel(program = Three)]
extern "OpenCL" {
    #[grid(1)]
    fn a(x: &mut Slice<i32>);
    #[grid(1)]
    fn b(x: &mut Slice<i32>);
    #[grid(1)]
    fn c(x: &mut Slice<i32>);
}

#[test]
fn a_load_is_one_build_and_a_reload_builds_only_what_has_changed() {
    with_shim(|| {
        let queue = &queue();
        let path = std::env::temp_dir().join(format!("clbind-{}-three.cl", std::process::id()));
        let write = |value: i32, gap: &str, helper: i32| {
            let text = format!(
                "kernel void a(global int *x) {{ x[0] = {value}; }}{gap}
                int helper(void) {{ return {helper}; }}
                kernel void b(global int *x) {{ x[1] = helper(); }}
                kernel void c(global int *x) {{ x[x[0]] = 7; }}"
            );
            fs::write(&path, text).unwrap();
        };
        let built = || {
            let source = state().last_source.replace(String::new()).unwrap();
            ["checked_a", "checked_b", "checked_c"].map(|it| source.contains(it))
        };
        let results = |program: &Three| {
            let mut x = queue.zeros(4)?;
            program.a(queue, &mut x)?;
            program.b(queue, &mut x)?;
            program.c(queue, &mut x)?;
            x.to_vec()
        };
        state().last_source = Some(String::new());
        write(2, "", 5);
        let mut program = Three::load(queue, Source::file(&path)).unwrap();
        assert_eq!(built(), [true; 3]);
        write(3, "\n\n", 5);
        assert!(program.reload().unwrap());
        assert_eq!(built(), [true, false, false]);
        assert_eq!(results(&program).unwrap(), [3, 5, 0, 7]);
        write(3, "\n\n", 6);
        assert!(program.reload().unwrap());
        assert_eq!(built(), [false, true, false]);
        assert_eq!(results(&program).unwrap(), [3, 6, 0, 7]);
        // A kernel that is not built again still reports its new line.
        write(4, "\n\n\n", 6);
        assert!(program.reload().unwrap());
        assert_error(
            results(&program),
            ErrorKind::Fault,
            &["three.cl:7:", "`x[4]`"],
        );
        assert_eq!(state().compilations, 4);
        fs::remove_file(path).unwrap();
    });
}
