//! `min`, `max`, `argmin` and `argmax`.

use crate::numbers::{Number, assert_same};
use crate::{Trial, in_each_layout, test_each_type};
use clbind::half::f16;
use clbind::{Queue, Result};
use clbind_kernels::{argmax, argmin, max, min};

test_each_type!(extremes, check, f16);

fn check<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    // Among random bits the extremes may be anywhere, and among awkward values there are ties.
    let (any, awkward) = (trial.any::<T>(len), trial.awkward::<T>(len));
    compare(&trial.queue, &any).and(compare(&trial.queue, &awkward))
}

fn compare<T: Number>(queue: &Queue, x: &[T]) -> Result<()> {
    let numbers = (0..x.len()).filter(|&i| x[i].partial_cmp(&x[i]).is_some());
    let first = (!x.is_empty()).then_some(0);
    let least = numbers
        .clone()
        .min_by(|&a, &b| x[a].partial_cmp(&x[b]).unwrap())
        .or(first);
    let greatest = numbers
        .min_by(|&a, &b| x[b].partial_cmp(&x[a]).unwrap())
        .or(first);
    let on_device = queue.upload(x)?;
    assert_eq!(
        (argmin(queue, &on_device)?, argmax(queue, &on_device)?),
        (least, greatest)
    );
    assert_same(
        min(queue, &on_device)?.as_slice(),
        least.map(|i| x[i]).as_slice(),
    );
    assert_same(
        max(queue, &on_device)?.as_slice(),
        greatest.map(|i| x[i]).as_slice(),
    );
    Ok(())
}

#[test]
fn ties_zeros_and_nothing_but_nan() {
    in_each_layout(|Trial { queue, .. }| {
        compare(queue, &[0.0f32, -0.0, 0.0])?;
        compare(queue, &[-0.0f32, 0.0])?;
        compare(queue, &[f32::NAN, f32::INFINITY, -f32::NAN])?;
        compare(queue, &[f32::NAN, f32::NEG_INFINITY])?;
        compare(queue, &[f32::NAN; 300])?;
        compare(queue, &[u32::MAX; 300])?;
        compare(queue, &[i32::MIN; 300])
    });
}
