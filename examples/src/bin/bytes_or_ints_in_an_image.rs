//! My image is bytes, but the kernel writes `uint`. Why does that not compile, and what does?
//!
//! With a work-item for each byte, the kernel would write four times past the end. A cast says that
//! four bytes are meant as one pixel, and gives the length in pixels.

#![forbid(unsafe_code)]

use clbind::{Queue, Slice, kernel};
use clbind_examples::{Outcome, save_picture};

#[kernel(src = "kernel void gradient(global uint *pixels) {
    size_t i = get_global_id(0);
    pixels[i] = as_uint((uchar4)(i % 256, i / 256 * 2, 160, 255));
}")]
#[grid(pixels.len())]
fn gradient(pixels: &mut Slice<u32>);

fn main() -> Outcome {
    let queue = Queue::new()?;
    let mut bytes = queue.zeros::<u8>(4 * 256 * 128)?;
    // gradient(&queue, &mut bytes)?; // expected `&mut Slice<u32>`, found `&mut Buffer<u8>`
    let mut pixels = bytes.cast_mut::<u32>()?;
    gradient(&queue, &mut pixels)?;

    let rgba = bytes.to_vec()?;
    assert_eq!(rgba[rgba.len() - 4..], [255, 254, 160, 255]);
    save_picture("gradient.png", [256, 128], &rgba)
}
