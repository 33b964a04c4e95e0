//! `filter` and `reduce_by_key`.

use crate::monoids::{Ends, Monoid, assert_equal, fold};
use crate::{Trial, in_each_layout};
use clbind::{DeviceType, ErrorKind, Float2, Result, Uint2, function};
use clbind_kernels::algorithms::*;
use clbind_tests::{assert_error, is_simulated, queue};

#[function(expr = "x < limit")]
fn is_below(x: u8, limit: u32) -> bool;

fn check_filter<T: Monoid>(trial: &mut Trial, len: usize) -> Result<()> {
    let (host, dice, queue) = (trial.items::<T>(len), trial.any::<u8>(len), &trial.queue);
    let (x, on_dice) = (queue.upload(&host)?, queue.upload(&dice)?);
    let limits = if is_simulated(queue) {
        &[128][..]
    } else {
        &[0, 3, 128, 256]
    };
    for &limit in limits {
        let found = filter(queue, &x, map((&on_dice, repeat(limit)), is_below))?;
        let kept = host.iter().zip(&dice).filter(|it| u32::from(*it.1) < limit);
        assert_equal(&found.to_vec()?, &Vec::from_iter(kept.map(|it| *it.0)));
    }
    Ok(())
}

#[test]
fn a_filter_keeps_the_order() {
    in_each_layout(|trial| {
        for len in trial.lengths_and_a_long_one() {
            check_filter::<u8>(trial, len)?;
            check_filter::<Ends<1>>(trial, len)?;
        }
        check_filter::<Ends<300>>(trial, 99)
    });
}

#[function(expr = "x % 3 == 0")]
fn is_threefold(x: u32) -> bool;

#[test]
fn a_filter_may_judge_its_own_input() {
    in_each_layout(|trial| {
        for len in trial.lengths_and_a_long_one() {
            let (mut host, queue) = (trial.any::<u32>(len), &trial.queue);
            let x = queue.upload(&host)?;
            let found = filter(queue, &x, map(&x, is_threefold))?;
            host.retain(|x| x % 3 == 0);
            assert_equal(&found.to_vec()?, &host);
        }
        Ok(())
    });
}

fn check_by_key<T: Monoid>(trial: &mut Trial, len: usize) -> Result<()> {
    let runs = if is_simulated(&trial.queue) {
        &[700][..]
    } else {
        &[1, 5, 30_000, usize::MAX]
    };
    check_runs::<T>(trial, len, runs)
}

/// Checks `reduce_by_key` on `len` items once for each of `runs`, which is the mean length of a run of equal keys.
fn check_runs<T: Monoid>(trial: &mut Trial, len: usize, runs: &[usize]) -> Result<()> {
    for &run in runs {
        let (values, mut key) = (trial.items::<T>(len), 0u32);
        let keys = Vec::from_iter((0..len).map(|_| {
            key = (key + u32::from(trial.random.usize(..run) == 0)) % 3;
            key
        }));
        let (queue, pairs) = (&trial.queue, Vec::from_iter(keys.iter().zip(&values)));
        let (keys, values) = (queue.upload(&keys)?, queue.upload(&values)?);
        let found = reduce_by_key(queue, &keys, &values, T::IDENTITY, T::operator())?;
        let runs = pairs.chunk_by(|a, b| a.0 == b.0);
        let expected: (Vec<_>, Vec<_>) = runs
            .map(|run| (*run[0].0, fold(run.iter().map(|it| *it.1))))
            .unzip();
        assert_equal(&found.0.to_vec()?, &expected.0);
        assert_equal(&found.1.to_vec()?, &expected.1);
    }
    Ok(())
}

#[test]
fn each_keys_values_are_combined_in_order() {
    in_each_layout(|trial| {
        let lengths = trial.lengths_and_a_long_one();
        lengths
            .into_iter()
            .try_for_each(|len| check_by_key::<Uint2>(trial, len))
    });
}

/// On NVIDIA's GPUs, a sample of so many keys decides between two methods.
#[test]
fn many_keys_may_have_short_runs_or_long_ones() -> Result<()> {
    let mut trial = Trial::new();
    let len = if is_simulated(&trial.queue) {
        999
    } else {
        (1 << 23) + 999
    };
    check_runs::<Uint2>(&mut trial, len, &[2, 20])
}

#[function(expr = "min(i, last)")]
fn at_most(i: u32, last: u32) -> u32;

/// The short runs choose the method, which must then carry the long run's sum through many work-groups.
#[test]
fn a_long_run_may_follow_many_short_ones() -> Result<()> {
    let queue = queue();
    let half = if is_simulated(&queue) {
        999
    } else {
        (1 << 22) + 999
    };
    let keys = map((indices(2 * half as usize), repeat(half)), at_most);
    let (keys, counts) = reduce_by_key(&queue, keys, repeat(1u32), 0, Add)?;
    assert_equal(&keys.to_vec()?, &Vec::from_iter(0..=half));
    let mut expected = vec![1; half as usize];
    expected.push(half);
    assert_equal(&counts.to_vec()?, &expected);
    Ok(())
}

#[test]
fn values_may_be_small_or_structs() {
    in_each_layout(|trial| {
        let len = *trial.lengths().last().unwrap();
        // A count beside one byte leaves a 24-bit integer of padding, which Oclgrind lacks.
        if !is_simulated(&trial.queue) {
            check_by_key::<u8>(trial, len)?;
        }
        check_by_key::<Ends<60>>(trial, len / 20)
    });
}

/// Named as a type of the kernel's own is, with a field that is named as one of its macros.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
#[allow(non_snake_case)]
struct Prefix {
    TILE: u8,
    corners: [Float2; 2],
}

#[function(expr = "i / 3")]
fn third(i: u32) -> u32;

#[test]
fn keys_may_be_structs_or_computed() {
    in_each_layout(|Trial { queue, .. }| {
        let key = |tile, y| Prefix {
            TILE: tile,
            corners: [Float2::splat(1.0), Float2::new(2.0, y)],
        };
        let (nan, ones) = (key(2, f32::NAN), repeat(1u32));
        let keys = queue.upload(&[
            key(1, 0.0),
            key(1, -0.0),
            key(2, 0.0),
            key(2, 1.0),
            nan,
            nan,
        ])?;
        let (keys, counts) = reduce_by_key(queue, &keys, ones, 0, Add)?;
        assert_eq!(keys.to_vec()?[..3], [key(1, 0.0), key(2, 0.0), key(2, 1.0)]);
        assert_eq!(counts.to_vec()?, [2, 1, 1, 1, 1]);

        let (keys, counts) = reduce_by_key(queue, map(indices(9000), third), ones, 0, Add)?;
        assert_equal(&keys.to_vec()?, &Vec::from_iter(0..3000));
        assert_equal(&counts.to_vec()?, &[3; 3000]);
        Ok(())
    });
}

#[test]
fn more_items_than_can_be_counted_are_refused() {
    let outcome = filter(&queue(), indices(1 << 32), repeat(true));
    assert_error(outcome, ErrorKind::Limit, &["at most 4294967295 items"]);
}

#[test]
fn results_take_no_larger_spare_and_stop_being_allocated() {
    crate::as_a_gpu(|Trial { queue, .. }| {
        drop([(); 6].map(|()| queue.scratch::<u8>(60_000)));
        let allocations = || -> Result<usize> {
            clbind_shim::state().calls.clear();
            let (keys, _) = reduce_by_key(queue, map(indices(3000), third), repeat(1u32), 0, Add)?;
            // SAFETY: the handle is live, and only its size is used.
            let whole = unsafe { clbind::Buffer::<u32>::from_raw(queue, keys.as_raw()) }?;
            assert!(whole.len() <= 4 * keys.len());
            Ok(clbind_shim::state()
                .calls
                .iter()
                .filter(|call| **call == "clCreateBuffer")
                .count())
        };
        // The second call may lend a result's memory to a smaller temporary.
        assert!(allocations()? + allocations()? > 0);
        assert_eq!(allocations()?, 0);
        Ok(())
    });
}
