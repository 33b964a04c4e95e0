//! Which tiles make a matrix product fastest on this device? A `Tuner` finds out once, and later runs of this program look it up.

#![forbid(unsafe_code)]

use clbind::{DeviceKind, Queue, Slice, Tuner, kernel};
use clbind_examples::{Outcome, save_picture};
use std::time::Duration;

#[kernel(file = "kernels/product.cl")]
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

fn main() -> Outcome {
    let queue = Queue::new()?;
    let (n, sides, blocks): (usize, &[i32], &[i32]) = match queue.device().kind() {
        DeviceKind::Gpu => (4096, &[4, 8, 16, 32], &[1, 2, 4, 8]),
        _ => (128, &[8, 16], &[1, 4]),
    };
    let candidates = sides
        .iter()
        .flat_map(|&side| blocks.iter().map(move |&block| (side, block)));
    let matrix = |period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32 / 8.0 - 1.0));
    let host_a = matrix(17);
    let host_b = matrix(13);
    let a = queue.upload(&host_a)?;
    let b = queue.upload(&host_b)?;
    let mut c = queue.zeros(n * n)?;
    let size = n.try_into()?;

    let best =
        Tuner::new("product")
            .key(n)
            .best(&queue, candidates.clone(), |&(side, block)| {
                tiled_product(&queue, &mut c, &a, &b, size, side, block)
            })?;
    tiled_product(&queue, &mut c, &a, &b, size, best.0, best.1)?;

    // The host computes every element of a small product, and an even spread of a large one.
    let product = c.to_vec()?;
    for i in (0..n * n).step_by((n * n / 20_000) | 1) {
        let expected: f32 = (0..n)
            .map(|k| host_a[i / n * n + k] * host_b[k * n + i % n])
            .sum();
        assert_eq!(product[i], expected, "element {i}");
    }

    // The tuner gives only the winner, so the picture needs a run of each.
    let naive = second_time(&queue, || naive_product(&queue, &mut c, &a, &b, size))?;
    println!("naive: {naive:.1?}");
    let mut bars = vec![(naive, GREY)];
    for (side, block) in candidates {
        let is_best = (side, block) == best;
        print!("work-groups of {side} by {side}, blocks of {block} by {block}: ");
        match second_time(&queue, || {
            tiled_product(&queue, &mut c, &a, &b, size, side, block)
        }) {
            Ok(time) => {
                println!("{time:.1?}{}", if is_best { ", the winner" } else { "" });
                bars.push((time, if is_best { GREEN } else { BLUE }));
            }
            Err(error) => println!("{error}"),
        }
    }
    draw(&bars)
}

/// Returns the device's time for some work, once its first run is out of the way.
fn second_time(
    queue: &Queue,
    mut work: impl FnMut() -> clbind::Result<()>,
) -> clbind::Result<Duration> {
    work()?;
    queue.timed(work)
}

const GREY: [u8; 4] = [150, 150, 150, 255];
const BLUE: [u8; 4] = [70, 120, 200, 255];
const GREEN: [u8; 4] = [40, 170, 80, 255];
const WHITE: [u8; 4] = [255; 4];

/// Draws a horizontal bar for each time.
fn draw(bars: &[(Duration, [u8; 4])]) -> Outcome {
    const WIDTH: usize = 450;
    const PITCH: usize = 14;
    let longest = bars.iter().map(|bar| bar.0).max().unwrap_or_default();
    let mut pixels = Vec::new();
    for (time, colour) in bars {
        let length = (time.div_duration_f64(longest) * WIDTH as f64) as usize;
        for y in 0..PITCH {
            let is_inside = |x| x <= length && (2..PITCH - 2).contains(&y);
            pixels.extend((0..WIDTH).flat_map(|x| if is_inside(x) { *colour } else { WHITE }));
        }
    }
    save_picture("tuned_product.png", [WIDTH, bars.len() * PITCH], &pixels)
}
