use clbind::{Float2, Float4, Function, Queue, Slice, function, kernel};

#[kernel(src = "kernel void warp(global float2 *p, float4 k) { *p = LENS(*p, k); }")]
fn warp<LENS: Function<(Float2, Float4), Output = Float2>>(p: &mut Slice<Float2>, k: Float4);

#[function(expr = "p * k")]
fn zoom(p: Float2, k: f32) -> Float2;

#[function(expr = "length(p) * k.x")]
fn radius(p: Float2, k: Float4) -> f32;

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let (mut p, k) = (queue.zeros(1)?, Float4::default());
    warp::<zoom>(&queue, 1, &mut p, k)?;
    warp::<radius>(&queue, 1, &mut p, k)?;
    warp::<f32>(&queue, 1, &mut p, k)
}
