//! A blur, with images and a sampler. The picture shows the input above the output.

#![forbid(unsafe_code)]

use clbind::{
    Addressing, ChannelOrder, ChannelType, Coordinates, Filter, Image2d, Queue, Sampler, kernel,
};
use clbind_examples::{Outcome, save_picture};

const WIDTH: usize = 480;
const HEIGHT: usize = 120;
const RADIUS: i32 = 5;

#[kernel(file = "kernels/blur.cl", checked)]
mod filters {}

/// A chequered pattern, which goes on with its edge's colour outside.
fn pattern(x: i32, y: i32) -> [u8; 4] {
    let (x, y) = (x.clamp(0, WIDTH as i32 - 1), y.clamp(0, HEIGHT as i32 - 1));
    match (x / 30 + y / 30) % 2 {
        0 => [250, 240, 220, 255],
        _ => [(x / 2) as u8, 70, 140, 255],
    }
}

fn blur_on_host(x: i32, y: i32, channel: usize) -> f32 {
    let square =
        (-RADIUS..=RADIUS).flat_map(|dy| (-RADIUS..=RADIUS).map(move |dx| pattern(x + dx, y + dy)));
    square.map(|pixel| f32::from(pixel[channel])).sum::<f32>() / (2 * RADIUS + 1).pow(2) as f32
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let places = (0..WIDTH * HEIGHT).map(|i| ((i % WIDTH) as i32, (i / WIDTH) as i32));
    let sharp: Vec<_> = places.clone().map(|(x, y)| pattern(x, y)).collect();
    let image = || {
        Image2d::new(
            &queue,
            WIDTH,
            HEIGHT,
            ChannelOrder::Rgba,
            ChannelType::UnormInt8,
        )
    };
    let (mut from, mut to) = (image()?, image()?);
    from.write(&sharp)?;
    let edges = Sampler::new(
        &queue,
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Nearest,
    )?;
    filters::blur(&queue, [WIDTH, HEIGHT], &mut to, &from, &edges, RADIUS)?;

    let blurred = to.to_vec::<[u8; 4]>()?;
    for ((x, y), pixel) in places.zip(&blurred).step_by(7) {
        assert!((0..4).all(|c| (f32::from(pixel[c]) - blur_on_host(x, y, c)).abs() <= 1.0));
    }
    save_picture(
        "blur.png",
        [WIDTH, 2 * HEIGHT],
        [sharp, blurred].concat().as_flattened(),
    )
}
