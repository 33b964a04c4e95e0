//! Data races, and the other mistakes that stay inside memory. Many of these kernels race on purpose.

mod arguments;
mod detector;
mod loop_limit;
mod same_as;
mod sanitizer;
mod warnings;

use clbind::{ErrorKind, Grid, Queue, Result, Slice, Source, kernel};
use clbind_tests::assert_has;

#[kernel(program = Denying)]
extern "OpenCL" {
    #[races(deny)]
    fn k(x: &mut Slice<i32>, input: &Slice<i32>, case: i32);
}

/// The statements of a kernel, and the parts of its fault. A kernel with no such parts must have no fault.
type Case = (&'static str, &'static [&'static str]);

/// Runs each case on two work-groups of 8, as one branch of a kernel, since builds are slow. `input[i]` is `i`, so `i` and `l` are
/// the global and the local id, though no proof can tell. `prelude` goes before the kernel, and `locals` before its branches.
#[track_caller]
fn assert_outcomes(queue: &Queue, options: &str, prelude: &str, locals: &str, cases: &[Case]) {
    let branches = cases.iter().enumerate();
    let branches = String::from_iter(
        branches.map(|(n, case)| format!("if (which == {n}) {{ {} }}\n", case.0)),
    );
    let text = format!(
        "#define LOCAL barrier(CLK_LOCAL_MEM_FENCE);
        #define GLOBAL barrier(CLK_GLOBAL_MEM_FENCE);
        {prelude}
        kernel void k(global int *x, global const int *input, int which) {{
            {locals}
            int i = input[get_global_id(0)], l = input[get_local_id(0)];
            {branches}
        }}"
    );
    let program = Denying::load(queue, Source::text(text).options(options)).unwrap();
    let input = queue.upload(&Vec::from_iter(0..256)).unwrap();
    for (number, &(body, parts)) in (0..).zip(cases) {
        let mut x = queue.zeros(256).unwrap();
        let launch = program.k(queue, Grid::new(16).local(8), &mut x, &input, number);
        assert_outcome(launch.and_then(|()| queue.finish()), parts, body);
    }
}

#[track_caller]
fn assert_outcome(outcome: Result<()>, parts: &[&str], subject: &str) {
    match outcome {
        Ok(()) => assert!(parts.is_empty(), "no fault in: {subject}"),
        Err(error) => {
            let is_expected = error.kind() == ErrorKind::Fault && !parts.is_empty();
            assert!(is_expected, "{error}\nin: {subject}");
            assert_has(&error.to_string(), parts);
        }
    }
}
