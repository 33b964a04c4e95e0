//! A driver that has no null pointers.

use super::{cpu, posing_as};
use clbind::ErrorKind::{Fault, Unsupported};
use clbind::{Queue, Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::assert_error;

#[kernel(src = "
    kernel void total(global int *out, global const int *x, uint n) {
        for (uint i = 0; i < n; i++) *out += x[i];
    }
    kernel void first(global int *out, global const int *x) { if (x) *out = x[0]; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn total(#[len(1)] out: &mut i32, #[len(n)] x: &Slice<i32>, n: u32);
    #[grid(1)]
    #[link_name = "total"]
    fn checked_total(out: &mut i32, x: &[i32], n: u32);
    #[grid(1)]
    safe fn first(#[len(1)] out: &mut i32, #[len(0, or_null)] x: Option<&Slice<i32>>);
    #[grid(1)]
    #[link_name = "first"]
    fn checked_first(out: &mut i32, x: &Slice<i32>);
}

#[track_caller]
fn on_clvk(body: impl FnOnce(&Queue) -> Result<()>) {
    posing_as(cpu("clvk", "3.0"), |queue| {
        state().refuses_null_buffers = true;
        body(queue)
    });
}

#[test]
fn refuses_null_buffers() {
    on_clvk(|queue| {
        let mut x = queue.upload(&[3, 1, 2])?;
        let mut sums = queue.zeros(3)?;
        clbind_kernels::inclusive_scan(queue, &mut sums, &x)?;
        assert_eq!(sums.to_vec()?, [3, 4, 6]);
        clbind_kernels::sort(queue, &mut x)?;
        assert_eq!(x.to_vec()?, [1, 2, 3]);

        let mut out = 0;
        total(queue, &mut out, &queue.zeros(0)?, 0)?;
        total(queue, &mut out, &x, 3)?;
        total(queue, &mut out, &x.slice(3..)?, 0)?;
        checked_total(queue, &mut out, &[], 0)?;
        assert_eq!(out, 6);
        Ok(())
    });
}

#[test]
fn a_kernel_that_tests_for_null_never_uses_the_placeholder() {
    on_clvk(|queue| {
        let empty = queue.zeros(0)?;
        assert_error(first(queue, &mut 0, None), Unsupported, &["`x` is `None`"]);
        assert_error(
            first(queue, &mut 0, Some(&*empty)),
            Unsupported,
            &["`x` is empty"],
        );
        assert_error(checked_first(queue, &mut 0, &empty), Fault, &["`x[0]`"]);
        Ok(())
    });
}
