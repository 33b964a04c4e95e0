//! Gravity between particles whose struct is declared once, in Rust.

#![forbid(unsafe_code)]

use clbind::{DeviceType, Float3, Queue, Slice, kernel};
use clbind_examples::{Outcome, save_picture};

const SIDE: usize = 400;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Particle {
    position: Float3,
    velocity: Float3,
    mass: f32,
}

#[kernel(file = "kernels/nbody.cl", types(Particle))]
#[grid(now.len())]
fn advance(
    next: &mut Slice<Particle>,
    now: &Slice<Particle>,
    #[value(now.len())] count: u32,
    dt: f32,
);

/// A particle on a lopsided spiral, drifting along x.
fn particle(index: u16) -> Particle {
    let t = f32::from(index);
    Particle {
        position: Float3::new(t.cos(), t.sin(), (0.3 * t).sin()) * (0.2 + t / 500.0),
        velocity: Float3::new(0.1, 0.0, 0.0),
        mass: (1.0 + t % 7.0) / 2000.0,
    }
}

fn length(v: Float3) -> f32 {
    (v.x * v.x + v.y * v.y + v.z * v.z).sqrt()
}

/// Marks the particles as seen from above, more brightly the later it is.
fn plot(picture: &mut [[u8; 4]], particles: &[Particle], step: u8) {
    let pixel = |coordinate: f32| ((0.5 + coordinate / 2.6) * SIDE as f32) as usize;
    for Particle { position, .. } in particles {
        let (x, y) = (
            pixel(position.x).min(SIDE - 1),
            pixel(position.y).min(SIDE - 1),
        );
        picture[y * SIDE + x] = [40 + 2 * step, 50 + step + step / 2, 120, 255];
    }
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let start: Vec<_> = (0..512).map(particle).collect();
    let (mut now, mut next) = (queue.upload(&start)?, queue.zeros(start.len())?);
    let mut picture = vec![[10, 10, 30, 255]; SIDE * SIDE];
    for step in 0..100 {
        advance(&queue, &mut next, &now, 0.005)?;
        std::mem::swap(&mut now, &mut next);
        plot(&mut picture, &now.to_vec()?, step);
    }

    let end = now.to_vec()?;
    let changes = start
        .iter()
        .zip(&end)
        .map(|(a, b)| (b.velocity - a.velocity) * a.mass);
    let exchanged: f32 = changes.clone().map(length).sum();
    let drift = length(changes.fold(Float3::default(), |sum, change| sum + change));
    println!(
        "on {}, the particles exchanged {exchanged:.3} of momentum",
        queue.device()
    );
    println!("and the total changed by {drift:.1e}");
    assert!(exchanged > 0.1 && drift < 1e-5 * exchanged);
    save_picture("nbody.png", [SIDE; 2], picture.as_flattened())
}
