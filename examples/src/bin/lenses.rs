//! One warp kernel with two lens functions, side by side.

#![forbid(unsafe_code)]

use clbind::{Float2, Float4, Function, Queue, Result, Slice, Uchar4, function, kernel};
use clbind_examples::{Outcome, save_picture};

const SIDE: usize = 240;
const K: [f32; 4] = [0.5, 0.2, 2.0, 3.0];

#[function(expr = "p * (1 + dot(p, p) * (k.x + k.y * dot(p, p)))")]
fn barrel(p: Float2, k: Float4) -> Float2;

#[function(file = "kernels/lenses.cl")]
fn swirl(p: Float2, k: Float4) -> Float2;

#[kernel(file = "kernels/warp.cl")]
extern "OpenCL" {
    #[grid(SIDE, SIDE)]
    fn warp<LENS: Function<(Float2, Float4), Output = Float2>>(
        points: &mut Slice<Float2>,
        picture: &mut Slice<Uchar4>,
        k: Float4,
    );
}

/// The picture through a lens. `on_host` takes a point and its squared distance from the centre.
fn draw<LENS: Function<(Float2, Float4), Output = Float2>>(
    queue: &Queue,
    on_host: fn(f32, f32, f32) -> [f32; 2],
) -> Result<Vec<[u8; 4]>> {
    let (mut points, mut picture) = (queue.zeros(SIDE * SIDE)?, queue.zeros(SIDE * SIDE)?);
    warp::<LENS>(queue, &mut points, &mut picture, K.into())?;
    for (i, seen) in points
        .to_vec()?
        .into_iter()
        .map(<[f32; 2]>::from)
        .enumerate()
    {
        let [x, y] = [i % SIDE, i / SIDE].map(|at| at as f32 * 2.0 / SIDE as f32 - 1.0);
        let wanted = on_host(x, y, x * x + y * y);
        assert!((0..2).all(|axis| (seen[axis] - wanted[axis]).abs() < 1e-4));
    }
    Ok(picture.to_vec()?.into_iter().map(Into::into).collect())
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let left = draw::<barrel>(&queue, |x, y, r2| {
        [x, y].map(|at| at * (1.0 + r2 * (K[0] + K[1] * r2)))
    })?;
    let right = draw::<swirl>(&queue, |x, y, r2| {
        let (sin, cos) = (K[2] * (-K[3] * r2).exp()).sin_cos();
        [cos * x - sin * y, cos * y + sin * x]
    })?;
    let rows = left.chunks(SIDE).zip(right.chunks(SIDE));
    let picture = Vec::from_iter(rows.flat_map(|(left, right)| [left, right].concat()));
    save_picture("lenses.png", [2 * SIDE, SIDE], picture.as_flattened())
}
