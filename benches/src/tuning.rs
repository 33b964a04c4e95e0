//! A tuner's search for the example's matrix product, beside an exhaustive timing of the same candidates.

use crate::Outcome;
use crate::measure::median;
use clbind::{DeviceKind, Queue, Slice, Tuner, kernel};
use std::time::{Instant, SystemTime};

#[kernel(file = "../examples/kernels/product.cl")]
extern "OpenCL" {
    #[grid(n, n)]
    fn naive_product(c: &mut Slice<f32>, a: &Slice<f32>, b: &Slice<f32>, n: i32);

    #[grid(groups(n / (side * block), n / (side * block)))]
    #[requires(n % (side * block) == 0 && n % 16 == 0)]
    fn tiled_product(
        c: &mut Slice<f32>,
        a: &Slice<f32>,
        b: &Slice<f32>,
        n: i32,
        #[define(SIDE)] side: i32,
        #[define(BLOCK)] block: i32,
    );
}

/// How often the exhaustive timing runs each candidate.
const RUNS: usize = 21;

pub fn run(queue: &Queue) -> Outcome {
    let n = if queue.device().kind() == DeviceKind::Gpu {
        4096
    } else {
        512
    };
    let count = (n * n) as usize;
    let matrix = |period| {
        queue.upload(&Vec::from_iter(
            (0..count).map(|i| (i % period) as f32 / 7.0 - 1.0),
        ))
    };
    let a = matrix(17)?;
    let b = matrix(13)?;
    let mut c = queue.zeros(count)?;
    let candidates = [4, 8, 16, 32].map(|side| [1, 2, 4, 8].map(|block| (side, block)));
    let candidates = candidates.as_flattened();

    // The first search builds the programs too, unless a cache has them.
    let mut winners = Vec::new();
    for search in 0..5 {
        let start = Instant::now();
        let tuner = Tuner::new("product").key(SystemTime::now());
        let winner = tuner.best(queue, candidates, |&&(side, block)| {
            tiled_product(queue, &mut c, &a, &b, n, side, block)
        })?;
        println!("search {search}: {winner:?} in {:.3?}", start.elapsed());
        winners.push(winner);
    }

    let start = Instant::now();
    let mut times = Vec::new();
    for candidate @ &(side, block) in candidates {
        match median_time(queue, || {
            tiled_product(queue, &mut c, &a, &b, n, side, block)
        }) {
            Ok(time) => times.push((candidate, time)),
            Err(error) => println!("{candidate:?}: {error}"),
        }
    }
    println!("the exhaustive timing: {:.3?}", start.elapsed());
    let naive = median_time(queue, || naive_product(queue, &mut c, &a, &b, n))?;
    let best = times.iter().map(|it| it.1).fold(f64::INFINITY, f64::min);
    println!("naive: {:.3} ms, {:.3}x", naive * 1e3, naive / best);
    for (candidate, time) in times {
        let wins = winners.iter().filter(|&&it| it == candidate).count();
        println!(
            "{candidate:?}: {:.3} ms, {:.3}x, won {wins}",
            time * 1e3,
            time / best
        );
    }
    Ok(())
}

/// Returns the median of the seconds that the device spends on `work`.
fn median_time(queue: &Queue, mut work: impl FnMut() -> clbind::Result<()>) -> clbind::Result<f64> {
    let times = (0..RUNS).map(|_| Ok(queue.timed(&mut work)?.as_secs_f64()));
    times.collect::<clbind::Result<_>>().map(median)
}
