//! The Mandelbrot set, drawn through a `global uchar *`.

#![forbid(unsafe_code)]

use clbind::{Float2, Queue, Slice, kernel};
use clbind_examples::{Outcome, save_picture};

#[kernel(file = "kernels/mandelbrot.cl", define(MAX_STEPS = 400))]
#[grid(width, height, round_up)]
fn mandelbrot(rgba: &mut Slice<u8>, width: u32, height: u32, centre: Float2, span: f32);

pub(crate) fn main() -> Outcome {
    let queue = Queue::new()?;
    let mut rgba = queue.zeros(4 * 900 * 600)?;
    mandelbrot(&queue, &mut rgba, 900, 600, Float2::new(-0.6, 0.0), 3.6)?;

    // The set's area is about 1.51, and a pixel's side is 3.6 / 900.
    let rgba = rgba.to_vec()?;
    let black = rgba.chunks(4).filter(|pixel| *pixel == [0, 0, 0, 255]);
    let area = black.count() as f64 * 0.004 * 0.004;
    assert!((area - 1.51).abs() < 0.03, "{area}");
    println!("the Mandelbrot set has an area of {area:.2}");
    save_picture("mandelbrot.png", [900, 600], &rgba)
}
