//! `sum`, `dot`, the scans and `axpy`.

use crate::numbers::{Number, assert_same};
use crate::{Trial, in_each_layout, test_each_type};
use clbind::half::f16;
use clbind::{ErrorKind, Result};
use clbind_kernels::{axpy, dot, exclusive_scan, inclusive_scan, sum};
use clbind_tests::{assert_error, is_simulated};

test_each_type!(sums_and_dot_products, check_sums);
test_each_type!(scans, check_scans);
test_each_type!(axpys, check_axpy);

fn check_sums<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let (x, y, queue) = (
        trial.summands::<T>(len),
        trial.summands::<T>(len),
        &trial.queue,
    );
    let (on_x, on_y) = (queue.upload(&x)?, queue.upload(&y)?);
    assert_eq!(
        sum(queue, &on_x)?,
        x.iter().copied().fold(T::default(), T::plus)
    );
    let products = x.iter().zip(&y).map(|(x, y)| x.times(*y));
    assert_eq!(
        dot(queue, &on_x, &on_y)?,
        products.fold(T::default(), T::plus)
    );
    Ok(())
}

fn check_scans<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let (x, queue) = (trial.summands::<T>(len), &trial.queue);
    let mut sums = vec![T::default()];
    x.iter()
        .for_each(|x| sums.push(sums[sums.len() - 1].plus(*x)));
    let (mut out, x) = (queue.upload(&x)?, queue.upload(&x)?);
    inclusive_scan(queue, &mut out, &x)?;
    assert_same(&out.to_vec()?, &sums[1..]);
    exclusive_scan(queue, &mut out, &x)?;
    assert_same(&out.to_vec()?, &sums[..len]);
    Ok(())
}

fn check_axpy<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let (x, y, a) = (
        trial.summands::<T>(len),
        trial.summands::<T>(len),
        trial.summands::<T>(1)[0],
    );
    let mut on_y = trial.queue.upload(&y)?;
    axpy(&trial.queue, &mut on_y, &trial.queue.upload(&x)?, a)?;
    let expected: Vec<_> = y.iter().zip(x).map(|(y, x)| y.plus(a.times(x))).collect();
    assert_same(&on_y.to_vec()?, &expected);
    Ok(())
}

#[test]
fn floats_are_accurate_and_the_same_each_time() {
    in_each_layout(|Trial { queue, random }| {
        let len = if is_simulated(queue) { 5000 } else { 3_000_017 };
        let host: Vec<_> = (0..len).map(|_| random.f32()).collect();
        let (x, exact) = (
            queue.upload(&host)?,
            host.iter().map(|&x| f64::from(x)).sum::<f64>(),
        );
        let mut out = queue.zeros(len)?;
        let mut run =
            || inclusive_scan(queue, &mut out, &x).and(Ok((sum(queue, &x)?, out.to_vec()?)));
        let first = run()?;
        for total in [first.0, first.1[len - 1]] {
            assert!(
                (f64::from(total) / exact - 1.0).abs() < 1e-6,
                "{total} for {exact}"
            );
        }
        assert!(run()? == first && run()? == first);

        // A fused multiply and add would differ from the host.
        out.write(&host)?;
        axpy(queue, &mut out, &x, -0.9)?;
        assert_same(
            &out.to_vec()?,
            &Vec::from_iter(host.iter().map(|x| x + -0.9 * x)),
        );
        Ok(())
    });
}

#[test]
fn nan_and_infinity_reach_only_the_sums_that_hold_them() {
    in_each_layout(|Trial { queue, .. }| {
        let mut host = vec![1.0f32; 5000];
        (host[1001], host[4502]) = (f32::INFINITY, f32::NAN);
        let (x, mut out) = (queue.upload(&host)?, queue.zeros(5000)?);
        assert!(sum(queue, &x)?.is_nan());
        exclusive_scan(queue, &mut out, &x)?;
        let out = out.to_vec()?;
        assert_eq!(
            (out[1001], out[1002], out[4502]),
            (1001.0, f32::INFINITY, f32::INFINITY)
        );
        assert!(out[4503..].iter().all(|sum| sum.is_nan()));
        Ok(())
    });
}

#[test]
fn halves_are_added_where_the_device_has_them() -> Result<()> {
    let mut trial = Trial::new();
    if trial.queue.device().has_extension("cl_khr_fp16") {
        return [check_sums::<f16>, check_scans::<f16>, check_axpy::<f16>]
            .iter()
            .try_for_each(|check| check(&mut trial, 123));
    }
    let outcome = sum(&trial.queue, &trial.queue.upload(&[f16::ONE])?);
    assert_error(outcome, ErrorKind::Unsupported, &["cl_khr_fp16"]);
    Ok(())
}
