//! Reductions and scans with operators.

use crate::monoids::{Ends, Monoid, assert_equal, fold};
use crate::{Trial, in_each_layout};
use clbind::{DeviceKind, DeviceType, ErrorKind, Float4, Result, Short2, Uint2, function};
use clbind_kernels::algorithms::*;
use clbind_tests::{assert_error, is_simulated, queue};

fn check<T: Monoid>(trial: &mut Trial, len: usize) -> Result<()> {
    let (host, queue) = (trial.items::<T>(len), &trial.queue);
    let mut sums = vec![T::IDENTITY];
    host.iter()
        .for_each(|x| sums.push(sums[sums.len() - 1].then(*x)));
    let (mut x, mut total) = (queue.upload(&host)?, queue.var(T::any(&mut trial.random))?);
    assert_eq!(
        reduce(queue, &x, T::IDENTITY, T::operator())?,
        sums[len],
        "of {len}"
    );
    reduce_into(queue, &mut total, &x, T::IDENTITY, T::operator())?;
    assert_eq!(total.get()?, sums[len]);
    exclusive_scan_in_place(queue, &mut x, T::IDENTITY, T::operator())?;
    assert_equal(&x.to_vec()?, &sums[..len]);
    x.write(&host)?;
    inclusive_scan_in_place(queue, &mut x, T::IDENTITY, T::operator())?;
    assert_equal(&x.to_vec()?, &sums[1..]);
    Ok(())
}

fn check_each_length<T: Monoid>(trial: &mut Trial) -> Result<()> {
    let lengths = trial.lengths_and_a_long_one();
    lengths
        .into_iter()
        .try_for_each(|len| check::<T>(trial, len))
}

#[test]
fn vectors_are_combined_in_order() {
    in_each_layout(check_each_length::<Uint2>);
}

#[test]
fn bytes_are_combined_in_order() {
    in_each_layout(check_each_length::<u8>);
}

#[test]
fn structs_are_combined_in_order() {
    in_each_layout(check_each_length::<Ends<1>>);
}

/// On NVIDIA's GPUs, so many items give a scan's tree of sums a third level, and a reduction a second launch.
#[test]
fn very_many_items_are_combined_in_order() -> Result<()> {
    let mut trial = Trial::new();
    let is_gpu = trial.queue.device().kind() == DeviceKind::Gpu && !is_simulated(&trial.queue);
    check::<Uint2>(&mut trial, if is_gpu { (1 << 25) + 999 } else { 999 })
}

/// An operator takes structs of the largest size, or a driver with this fault refuses them. NVIDIA's GPUs lack the
/// private memory for them, and their compiler takes too long for items of 4 KiB.
#[test]
fn multiplies_private_memory() {
    in_each_layout(|trial| {
        // A simulator takes too long for the largest structs.
        if is_simulated(&trial.queue) {
            return check::<Ends<{ 1024 - 8 }>>(trial, 3);
        }
        let largest = check::<Ends<{ 65_536 - 8 }>>(trial, 3);
        if largest.is_err() && trial.queue.device().name().starts_with("NVIDIA") {
            assert_error(largest, ErrorKind::Limit, &["65536", "private memory"]);
            return check::<Ends<60>>(trial, 3);
        }
        if !clbind_tests::has_fault(&trial.queue, "multiplies_private_memory") {
            return largest;
        }
        assert_error(largest, ErrorKind::Limit, &["65536", "4096"]);
        check::<Ends<{ 4096 - 16 }>>(trial, 3)
    });
}

/// Work-groups shrink for the first, and have no room for the second.
#[test]
fn large_structs_are_combined_in_order() {
    in_each_layout(|trial| {
        let len = if is_simulated(&trial.queue) { 70 } else { 5000 };
        check::<Ends<60>>(trial, len)?;
        check::<Ends<300>>(trial, len / 2)
    });
}

#[function(expr = "(uint2)(2 * i + 1, x)")]
fn line(x: u8, i: u32) -> Uint2;

#[test]
fn a_scan_takes_a_fused_input() {
    in_each_layout(|trial| {
        for len in trial.lengths() {
            let (host, queue) = (trial.any::<u8>(len), &trial.queue);
            let mut sums = vec![Uint2::IDENTITY];
            for (i, &x) in (0..).zip(&host) {
                sums.push(sums[i as usize].then(Uint2::new(2 * i + 1, x.into())));
            }
            let (x, mut out) = (queue.upload(&host)?, queue.zeros(len)?);
            let lines = map((&x, indices(len)), line);
            inclusive_scan(queue, &mut out, lines, Uint2::IDENTITY, Uint2::operator())?;
            assert_equal(&out.to_vec()?, &sums[1..]);
            exclusive_scan(queue, &mut out, lines, Uint2::IDENTITY, Uint2::operator())?;
            assert_equal(&out.to_vec()?, &sums[..len]);
        }
        Ok(())
    });
}

#[test]
fn rows_and_columns_are_combined_in_order() {
    in_each_layout(|trial| {
        let long = if is_simulated(&trial.queue) {
            300
        } else {
            70_001
        };
        for (rows, columns) in [
            (0, 0),
            (0, 3),
            (3, 0),
            (1, 1),
            (17, 9),
            (3, long),
            (long, 2),
        ] {
            let (host, queue) = (trial.items::<Uint2>(rows * columns), &trial.queue);
            let (x, at) = (queue.upload(&host)?, |row, column| {
                host[row * columns + column]
            });
            let (mut of_rows, mut of_columns) = (queue.zeros(rows)?, queue.zeros(columns)?);
            let (identity, operator) = (Uint2::IDENTITY, Uint2::operator);
            reduce_rows(queue, &mut of_rows, &x, rows, columns, identity, operator())?;
            reduce_columns(
                queue,
                &mut of_columns,
                &x,
                rows,
                columns,
                identity,
                operator(),
            )?;
            let expected = (0..rows).map(|row| fold((0..columns).map(|column| at(row, column))));
            assert_equal(&of_rows.to_vec()?, &Vec::from_iter(expected));
            let expected = (0..columns).map(|column| fold((0..rows).map(|row| at(row, column))));
            assert_equal(&of_columns.to_vec()?, &Vec::from_iter(expected));
        }
        Ok(())
    });
}

#[test]
fn the_ready_operators_take_scalars_and_vectors() {
    in_each_layout(|trial| {
        let (host, queue) = (trial.any::<i32>(4321), &trial.queue);
        let odd = Vec::from_iter(host.iter().map(|x| x | 1));
        let product = odd.iter().fold(1, |a, b| b.wrapping_mul(a));
        assert_eq!(reduce(queue, &queue.upload(&odd)?, 1, Mul)?, product);

        let x = queue.upload(&host)?;
        let pairs = x.cast::<Short2>()?;
        let lane = |i| {
            pairs
                .to_vec()
                .map(|all| all.into_iter().map(move |it| it[i]))
        };
        let sums = [lane(0)?, lane(1)?].map(|lane| lane.fold(0, i16::wrapping_add));
        assert_eq!(reduce(queue, &pairs, Short2::splat(0), Add)?, sums.into());
        assert_eq!(Some(&reduce(queue, &x, i32::MIN, Max)?), host.iter().max());

        let floats = [[f32::NAN, 2.0, 5.0, -1.0], [1.0, f32::NAN, 4.0, 0.0]].map(Float4::from);
        let least = reduce(
            queue,
            &queue.upload(&floats)?,
            Float4::splat(f32::INFINITY),
            Min,
        )?;
        assert_eq!(least, Float4::new(1.0, 2.0, 4.0, -1.0));
        Ok(())
    });
}

#[function(expr = "a + b")]
fn plus(a: f32, b: f32) -> f32;

#[test]
fn floats_are_combined_the_same_way_each_time() {
    in_each_layout(|trial| {
        let len = trial.lengths_and_a_long_one().pop().unwrap();
        let (queue, keys) = (&trial.queue, repeat(0u8));
        let (x, mut out) = (collect(queue, uniform::<f32>(len, 1))?, queue.zeros(len)?);
        let mut run = || -> Result<_> {
            inclusive_scan(queue, &mut out, &x, 0.0, plus)?;
            let by_key = reduce_by_key(queue, keys, &x, 0.0, plus)?.1.to_vec()?;
            Ok((reduce(queue, &x, 0.0, plus)?, by_key, out.to_vec()?))
        };
        let first = run()?;
        assert!((first.1[0] / first.0 - 1.0).abs() < 1e-5);
        assert!(run()? == first && run()? == first);
        Ok(())
    });
}

#[function(expr = "a * 31 - b * b + 7")]
fn lawless(a: u32, b: u32) -> u32;

/// Oclgrind sees any stray access, and another driver those next to the output.
#[test]
fn an_operator_that_is_not_associative_strays_nowhere() {
    in_each_layout(|trial| {
        let len = trial.lengths_and_a_long_one().pop().unwrap() / 4 * 4;
        let (host, queue) = (trial.any::<u32>(len), &trial.queue);
        let keys = Vec::from_iter((0..len as u32).map(|i| i / 1500));
        let (x, mut wide) = (queue.upload(&host)?, queue.upload(&vec![5; len + 2048])?);
        let mut out = wide.slice_mut(1024..1024 + len)?;
        reduce(queue, &x, 9, lawless)?;
        inclusive_scan(queue, &mut out, &x, 9, lawless)?;
        reduce_rows(queue, &mut *out.slice_mut(..4)?, &x, 4, len / 4, 9, lawless)?;
        let (found, values) = reduce_by_key(queue, &queue.upload(&keys)?, &x, 9, lawless)?;
        assert_equal(
            &found.to_vec()?,
            &Vec::from_iter(0..len.div_ceil(1500) as u32),
        );
        assert_eq!(values.to_vec()?.len(), found.len());
        let wide = wide.to_vec()?;
        assert!(wide[..1024] == [5; 1024] && wide[1024 + len..] == [5; 1024]);
        Ok(())
    });
}

#[function(src = "uint stepped(uint x, uint count) {
    if (count > 1) for (uint i = 0; i < count; i++) x = x * x % 1009 + i;
    return x + 1;
}")]
fn stepped(x: u32, count: u32) -> u32;

#[test]
fn a_function_with_a_loop_runs_once_for_each_item() {
    in_each_layout(|Trial { queue, .. }| {
        for len in [1, 100, 5000] {
            let mut x = queue.upload(&Vec::from_iter(0..len))?;
            update(queue, &mut x, repeat(0u32), stepped)?;
            assert_equal(&x.to_vec()?, &Vec::from_iter(1..=len));
            let total = reduce(queue, map((&x, repeat(1u32)), stepped), 0, Add)?;
            assert_eq!(total, (2..len + 2).sum());
        }
        Ok(())
    });
}

#[function(expr = "1000 / x")]
fn thousand_over(x: i32) -> i32;

#[test]
fn a_fault_in_a_function_is_an_error_and_only_real_items_have_one() {
    in_each_layout(|Trial { queue, .. }| {
        let mut x = queue.upload(&[10; 777])?;
        assert_eq!(reduce(queue, map(&x, thousand_over), 0, Add)?, 77_700);
        x.slice_mut(700..701)?.fill(0)?;
        let outcome = reduce(queue, map(&x, thousand_over), 0, Add);
        assert_error(
            outcome,
            ErrorKind::Fault,
            &["1000 / x", "launched at tests/primitives/operators.rs"],
        );
        Ok(())
    });
}

#[test]
fn a_matrix_of_another_size_is_refused() -> Result<()> {
    let queue = queue();
    let mut out = queue.upload(&[7, 7])?;
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    refused(
        reduce_rows(&queue, &mut out, indices(7), 2, 3, 0, Add),
        "needs 6 elements for a matrix of 2 by 3, but `input` has 7",
    );
    refused(
        reduce_columns(&queue, &mut out, indices(6), 2, 3, 0, Add),
        "for each column, of which there are 3, but `out` has 2",
    );
    refused(
        reduce_rows(&queue, &mut out, repeat(1), 2, usize::MAX, 0, Add),
        "for a matrix of 2 by",
    );
    assert_eq!(out.to_vec()?, [7, 7]);
    Ok(())
}

/// A struct of six bytes, of which the last is padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C)]
struct Totals {
    first: u16,
    second: u16,
    third: u8,
}

#[function(
    src = "Totals add_totals(Totals a, Totals b) { a.first += b.first; a.second += b.second; a.third += b.third; return a; }",
    types(Totals)
)]
fn add_totals(a: Totals, b: Totals) -> Totals;

/// On NVIDIA's GPUs, this reduction meets the fault `loses_fields_of_padded_structs`.
#[test]
fn small_structs_with_padding_are_reduced() {
    in_each_layout(|Trial { queue, .. }| {
        let item = Totals {
            first: 1,
            second: 2,
            third: 3,
        };
        let x = queue.upload(&vec![item; 9001])?;
        let expected = Totals {
            first: 9001,
            second: 18_002,
            third: (27_003 % 256) as u8,
        };
        assert_eq!(reduce(queue, &x, Totals::default(), add_totals)?, expected);
        Ok(())
    });
}
