//! `transpose`.

use crate::numbers::Number;
use crate::{Trial, in_each_layout, test_each_type};
use clbind::{DeviceType, Float2, Queue, Result};
use clbind_kernels::transpose;

fn compare<T: DeviceType + PartialEq>(
    queue: &Queue,
    x: &[T],
    rows: usize,
    columns: usize,
) -> Result<()> {
    let mut out = queue.zeros(x.len())?;
    transpose(queue, &mut out, &queue.upload(x)?, rows, columns)?;
    let expected = (0..x.len()).map(|i| x[i % rows * columns + i / rows]);
    assert!(
        out.to_vec()?.into_iter().eq(expected),
        "{rows} by {columns}"
    );
    Ok(())
}

fn check<T: DeviceType + PartialEq>(trial: &mut Trial, element: impl Fn(u16) -> T) -> Result<()> {
    for (rows, columns) in [(0, 5), (1, 70), (70, 1), (32, 32), (35, 33)] {
        let x = Vec::from_iter((0..rows * columns).map(|_| element(trial.random.u16(..))));
        compare(&trial.queue, &x, rows, columns)?;
    }
    Ok(())
}

test_each_type!(matrices_of_numbers, check_numbers);

fn check_numbers<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let rows = 1 + trial.random.usize(..=len.min(200));
    let x = trial.summands::<T>(len / rows * rows);
    compare(&trial.queue, &x, rows, len / rows)
}

#[test]
fn matrices_of_larger_things() {
    in_each_layout(|trial| {
        check(trial, |n| Float2::new(n.into(), 1.0))?;
        check(trial, |n| [u32::from(n); 9])?;
        check(trial, |n| [n; 100])
    });
}
