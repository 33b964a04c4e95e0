//! `transpose`.

use crate::{Trial, in_each_layout};
use clbind::{DeviceType, Float2, Result};
use clbind_kernels::transpose;
use clbind_tests::is_simulated;

fn check<T: DeviceType + PartialEq>(trial: &mut Trial, element: impl Fn(u16) -> T) -> Result<()> {
    let Trial { queue, random } = trial;
    let mut shapes = vec![(0, 5), (1, 1), (65, random.usize(2..40))];
    if !is_simulated(queue) {
        shapes.extend([
            (5, 0),
            (1, 300),
            (300, 1),
            (64, 128),
            (random.usize(100..300), random.usize(100..300)),
        ]);
    }
    for (rows, columns) in shapes {
        let x = Vec::from_iter((0..rows * columns).map(|_| element(random.u16(..))));
        let mut out = queue.zeros(x.len())?;
        transpose(queue, &mut out, &queue.upload(&x)?, rows, columns)?;
        let expected = (0..x.len()).map(|i| x[i % rows * columns + i / rows]);
        assert!(
            out.to_vec()?.into_iter().eq(expected),
            "{rows} by {columns}"
        );
    }
    Ok(())
}

#[test]
fn matrices_of_numbers() {
    in_each_layout(|trial| {
        macro_rules! check_each {
            ($($ty:ty),+) => { $(check(trial, |n| n as $ty)?;)+ };
        }
        check_each!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);
        Ok(())
    });
}

#[test]
fn matrices_of_larger_things() {
    in_each_layout(|trial| {
        check(trial, |n| Float2::new(n.into(), 1.0))?;
        check(trial, |n| [u32::from(n); 9])?;
        check(trial, |n| [n; 100])
    });
}
