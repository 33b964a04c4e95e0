//! Solves Poisson's equation on a square. Its scalars stay on the device, so the host waits only to see
//! whether it is done.

#![forbid(unsafe_code)]

use clbind::{Queue, Slice, function, kernel};
use clbind_examples::Outcome;
use clbind_kernels::algorithms::{Add, Mul, collect, map, normal, reduce_into, update};

const SIDE: usize = 96;
const STEPS_BETWEEN_TESTS: usize = 25;

#[kernel(
    src = "kernel void laplacian(global float *out, global const float *u, int side) {
    int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
    out[i] = 4 * u[i] - (x > 0 ? u[i - 1] : 0) - (x < side - 1 ? u[i + 1] : 0)
        - (y > 0 ? u[i - side] : 0) - (y < side - 1 ? u[i + side] : 0);
}"
)]
#[grid(side, side)]
fn laplacian(out: &mut Slice<f32>, u: &Slice<f32>, side: i32);

#[function(expr = "y + above / below * x")]
fn add_multiple(y: f32, x: f32, above: f32, below: f32) -> f32;

#[function(expr = "y - above / below * x")]
fn subtract_multiple(y: f32, x: f32, above: f32, below: f32) -> f32;

#[function(expr = "residual + above / below * direction")]
fn turn(direction: f32, residual: f32, above: f32, below: f32) -> f32;

/// The length of `b - A u` over that of `b`, on the host.
fn relative_residual(u: &[f32], b: &[f32]) -> f32 {
    let at = |x: usize, y: usize| {
        if x < SIDE && y < SIDE {
            u[y * SIDE + x]
        } else {
            0.0
        }
    };
    let squares = b.iter().enumerate().map(|(i, b)| {
        let (x, y) = (i % SIDE, i / SIDE);
        let around =
            at(x.wrapping_sub(1), y) + at(x + 1, y) + at(x, y.wrapping_sub(1)) + at(x, y + 1);
        (b - 4.0 * u[i] + around).powi(2)
    });
    (squares.sum::<f32>() / b.iter().map(|b| b * b).sum::<f32>()).sqrt()
}

fn main() -> Outcome {
    let (queue, len) = (&Queue::new()?, SIDE * SIDE);
    let b = normal::<f32>(len, 1);
    let (mut u, mut product) = (queue.zeros::<f32>(len)?, queue.zeros(len)?);
    let (mut residual, mut direction) = (collect(queue, b)?, collect(queue, b)?);
    let (mut error, mut next_error, mut curvature) =
        (queue.var(0.0)?, queue.var(0.0)?, queue.var(0.0)?);
    reduce_into(
        queue,
        &mut error,
        map((&residual, &residual), Mul),
        0.0,
        Add,
    )?;

    let mut steps = 0;
    while steps < len && error.get()? > 1e-10 * len as f32 {
        for _ in 0..STEPS_BETWEEN_TESTS {
            laplacian(queue, &mut product, &direction, SIDE as i32)?;
            reduce_into(
                queue,
                &mut curvature,
                map((&direction, &product), Mul),
                0.0,
                Add,
            )?;
            update(
                queue,
                &mut u,
                (&direction, &error, &curvature),
                add_multiple,
            )?;
            update(
                queue,
                &mut residual,
                (&product, &error, &curvature),
                subtract_multiple,
            )?;
            reduce_into(
                queue,
                &mut next_error,
                map((&residual, &residual), Mul),
                0.0,
                Add,
            )?;
            update(
                queue,
                &mut direction,
                (&residual, &next_error, &error),
                turn,
            )?;
            std::mem::swap(&mut error, &mut next_error);
        }
        steps += STEPS_BETWEEN_TESTS;
    }

    let left = relative_residual(&u.to_vec()?, &collect(queue, b)?.to_vec()?);
    println!(
        "after {steps} steps on {}, the host finds a residual of {left:.1e}",
        queue.device()
    );
    assert!(left < 1e-4);
    Ok(())
}
