//! Particles that meet their neighbours through a uniform grid. The only kernel here is that of the forces.

#![forbid(unsafe_code)]

use clbind::{DeviceType, Float2, Queue, Slice, function, kernel};
use clbind_examples::Outcome;
use clbind_kernels::algorithms::*;

/// In cells, each of which is as wide as the forces reach.
const SIDE: i32 = 16;
const COUNT: usize = 600;
const STEP: f32 = 0.05;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Particle {
    position: Float2,
    velocity: Float2,
    id: u32,
}

#[kernel(file = "kernels/particles.cl", types(Particle))]
#[grid(all.len())]
fn repel(forces: &mut Slice<Float2>, all: &Slice<Particle>, starts: &Slice<u32>, side: i32);

#[function(expr = "(Particle){(float2)(x, y) * (float)side, (float2)(0), id}")]
fn at_rest(id: u32, x: f32, y: f32, side: i32) -> Particle;

#[function(
    expr = "clamp((int)p.position.y, 0, side - 1) * side + clamp((int)p.position.x, 0, side - 1)"
)]
fn cell_of(p: Particle, side: i32) -> u32;

#[function(
    expr = "(Particle){p.position + dt * (p.velocity + dt * force), p.velocity + dt * force, p.id}"
)]
fn advance(p: Particle, force: Float2, dt: f32) -> Particle;

#[function(expr = "dot(p.velocity, p.velocity) / 2")]
fn kinetic(p: Particle) -> f32;

#[function(expr = "length(p.velocity) > limit")]
fn is_faster(p: Particle, limit: f32) -> bool;

fn square(v: Float2) -> f32 {
    v.x * v.x + v.y * v.y
}

/// The same step, with each pair of particles.
fn advance_on_host(all: &mut [Particle]) {
    let positions = Vec::from_iter(all.iter().map(|p| p.position));
    for p in all {
        for away in positions.iter().map(|&other| p.position - other) {
            p.velocity += away * (1.0 - square(away)).max(0.0) * STEP;
        }
        p.position += p.velocity * STEP;
    }
}

fn main() -> Outcome {
    let (queue, cell_count) = (&Queue::new()?, (SIDE * SIDE) as usize);
    let (x, y) = (uniform::<f32>(COUNT, 1), uniform::<f32>(COUNT, 2));
    let mut particles = collect(queue, map((indices(COUNT), x, y, repeat(SIDE)), at_rest))?;
    let (mut cells, mut forces) = (queue.zeros(COUNT)?, queue.zeros(COUNT)?);
    let (mut starts, mut on_host) = (queue.zeros(cell_count + 1)?, particles.to_vec()?);
    for _ in 0..30 {
        assign(queue, &mut cells, map((&particles, repeat(SIDE)), cell_of))?;
        sort_pairs_by_bits(queue, &mut cells, &mut particles, 0..cell_count.ilog2())?;
        lower_bound(queue, &mut starts, &cells, indices(cell_count + 1))?;
        repel(queue, &mut forces, &particles, &starts, SIDE)?;
        update(queue, &mut particles, (&forces, repeat(STEP)), advance)?;
        advance_on_host(&mut on_host);
    }

    let energy = reduce(queue, map(&particles, kinetic), 0.0, Add)?;
    let fast = filter(
        queue,
        &particles,
        map((&particles, repeat(1.0f32)), is_faster),
    )?;
    println!(
        "on {}, the energy is {energy:.2}, and {} particles are fast",
        queue.device(),
        fast.len()
    );
    for p in particles.to_vec()? {
        assert!(square(p.position - on_host[p.id as usize].position) < 1e-6);
    }
    let speeds = on_host.iter().map(|p| square(p.velocity));
    assert!((speeds.clone().sum::<f32>() / 2.0 / energy - 1.0).abs() < 1e-3);
    assert_eq!(fast.len(), speeds.filter(|&square| square > 1.0).count());
    Ok(())
}
