//! Loops whose indices come from data. On a GPU their checks are hoisted, narrowed and deferred, which must change no
//! result and no fault.

use super::{assert_fault, undebugged};
use clbind::*;
use clbind_tests::queue;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Link {
    value: i32,
    spare: i32,
    next: i32,
}

#[kernel(
    src = "
    kernel void up(global int *out, global const int *x, global const int *p) {
        int sum = 0, step = p[2], factor = p[3], shift = p[4];
        for (int k = p[0]; k < p[1]; k += step) sum += x[factor * k + shift];
        out[0] = sum;
    }
    kernel void down(global int *out, global const int *x, global const int *p) {
        int sum = 0, step = p[2], factor = p[3];
        global const int *middle = x + p[4];
        for (int k = p[1]; k >= p[0]; k -= step) sum += middle[k * factor];
        out[0] = sum;
    }
    kernel void gathered(global int *out, global const int *x, global const int *p) {
        int sum = 0;
        global const int *middle = x + p[1];
        for (int k = 2; k < p[0]; k++) sum += middle[p[k]] + x[p[k] + 3];
        out[0] = sum;
    }
    kernel void row(global int *out, global const int *x, global const int *p) {
        int sum = 0;
        for (int k = p[0]; k < p[1]; k++) sum += x[p[k]];
        out[0] = sum;
    }
    kernel void follow(global int *out, global const int *x, global const Link *links) {
        int sum = 0, at = 0, slot = 0;
        while (at != -1) {
            // The prover knows that `slot` is 0 between iterations.
            slot = 1000000;
            global const Link *link = &links[at];
            sum += x[link->value];
            at = link->next;
            slot = 0;
        }
        out[slot] = sum;
    }",
    types(Link),
    checked
)]
mod kernels {}

const LENGTH: i32 = 10;

/// Launches a kernel in which `x` is a view of the powers of two. The kernel must sum the elements at `indices`, or else
/// report the first of them that is outside.
#[track_caller]
fn assert_reads(
    queue: &Queue,
    indices: &[i32],
    launch: impl Fn(&mut Slice<i32>, &Slice<i32>) -> Result<()>,
) -> Result<()> {
    let powers = queue.upload(&Vec::from_iter((-1..=LENGTH).map(|it| 1 << it.max(0))))?;
    let mut out = queue.zeros(1)?;
    let outcome = launch(&mut out, &powers.slice(1..=LENGTH as usize)?);
    match indices.iter().find(|it| !(0..LENGTH).contains(it)) {
        Some(stray) => assert_fault(queue, outcome, &[&format!("read `x[{stray}]`")]),
        None => {
            outcome?;
            assert_eq!(out.get(0)?, indices.iter().map(|it| 1 << it).sum::<i32>());
        }
    }
    Ok(())
}

#[test]
fn a_counted_loop_reads_just_what_its_counter_reaches() {
    undebugged(|| {
        let queue = &queue();
        for [first, end, step, factor, shift] in [
            [0, 10, 1, 1, 0],
            [0, 11, 1, 1, 0],
            [-1, 5, 1, 1, 0],
            [5, 5, 1, 1, 100],
            [0, 12, 3, 1, 0],
            [0, 13, 3, 1, 0],
            [0, 9, 1, 1, 0],
            [0, 9, 1, -1, 9],
            [0, 11, 1, -1, 9],
            [-4, 2, 2, 2, 8],
            [-3, 3, 1, 1, 3],
            [3, 7, 1, 1, -3],
            // Both ends are inside, but only because the index wraps.
            [0, 3, 1, i32::MIN, 0],
            [0, 5, 1, 1 << 30, 0],
        ] {
            let p = queue.upload(&[first, end, step, factor, shift])?;
            let index = |k: i32| factor.wrapping_mul(k) + shift;
            let rising = Vec::from_iter((first..end).step_by(step as usize).map(index));
            assert_reads(queue, &rising, |out, x| kernels::up(queue, 1, out, x, &p))?;
            let falling = Vec::from_iter((first..=end).rev().step_by(step as usize).map(index));
            assert_reads(queue, &falling, |out, x| {
                kernels::down(queue, 1, out, x, &p)
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_counter_that_would_wrap_is_no_reason_to_skip_a_check() {
    undebugged(|| {
        let queue = &queue();
        let first = i32::MAX - 2;
        let p = queue.upload(&[first, i32::MAX, 4, 1, -first + 8])?;
        assert_reads(queue, &[8, 12], |out, x| kernels::up(queue, 1, out, x, &p))
    });
}

#[test]
fn a_loop_reports_its_first_stray_index() {
    undebugged(|| {
        let queue = &queue();
        for (middle, counts) in [
            (3, &[-3, 0, 6][..]),
            (3, &[0, 7, 20, -9]),
            (5, &[0, -4, 5]),
            (5, &[0, 5, -4]),
            (-2, &[2, 6]),
            (12, &[-3, i32::MIN]),
        ] {
            let p = queue.upload(&[&[counts.len() as i32 + 2, middle], counts].concat())?;
            let indices = Vec::from_iter(counts.iter().flat_map(|it| [middle + it, it + 3]));
            assert_reads(queue, &indices, |out, x| {
                kernels::gathered(queue, 1, out, x, &p)
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_loop_that_is_left_at_a_fault_keeps_what_was_proved_of_its_variables() {
    undebugged(|| {
        let queue = &queue();
        let links = |pairs: [(i32, i32); 3]| {
            queue.upload(&pairs.map(|(value, next)| Link {
                value,
                spare: 0,
                next,
            }))
        };
        for last in [9, 10] {
            let links = links([(1, 2), (last, -1), (4, 1)])?;
            assert_reads(queue, &[1, 4, last], |out, x| {
                kernels::follow(queue, 1, out, x, &links)
            })?;
        }
        let links = links([(1, 2), (0, 0), (4, 3)])?;
        let outcome = kernels::follow(queue, 1, &mut queue.zeros(1)?, &queue.zeros(10)?, &links);
        assert_fault(
            queue,
            outcome,
            &["read `links[3]`, but `links` has 3 elements"],
        );
        Ok(())
    });
}

#[test]
fn a_loop_that_runs_again_after_a_fault_reports_the_first() {
    undebugged(|| {
        let queue = &queue();
        for indices in [&[1, 9, 0][..], &[1, 10, 500, -1], &[-1, 10], &[]] {
            let p = queue.upload(&[&[2, indices.len() as i32 + 2], indices].concat())?;
            assert_reads(queue, indices, |out, x| kernels::row(queue, 1, out, x, &p))?;
        }
        Ok(())
    });
}
