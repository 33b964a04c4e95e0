//! clbind-kernels beside CUB and Boost.Compute, on random data.

use crate::Outcome;
use crate::measure::{median, print};
use crate::rival::Rival;
use clbind::{Buffer, DeviceKind, DeviceType, Queue, Result, Slice, Uint4};
use clbind::{function, kernel};
use clbind_kernels as ours;
use clbind_kernels::algorithms::{self as with, Add, collect, indices, map, repeat, uniform};
use std::time::Instant;

/// Returns how often a job on `2^bits` items is timed. Short jobs vary more, and so get more rounds.
fn rounds(bits: u32) -> usize {
    if bits > 22 { 5 } else { 41 }
}

#[kernel(src = "kernel void copy(global uint4 *to, global const uint4 *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}")]
unsafe extern "OpenCL" {
    #[grid(to.len(), local(256))]
    safe fn copy(to: &mut Slice<Uint4>, #[len(to.len())] from: &Slice<Uint4>);
}

#[function(expr = "x * x")]
fn square(x: f32) -> f32;

#[function(expr = "a + b")]
fn plus(a: u32, b: u32) -> u32;

#[function(expr = "x & 1")]
fn is_odd(x: u32) -> bool;

#[function(expr = "word % length == 0")]
fn starts_run(word: u32, length: u32) -> u32;

/// A rectangle around points.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Bounds {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

const NO_BOUNDS: Bounds = Bounds {
    left: f32::INFINITY,
    top: f32::INFINITY,
    right: f32::NEG_INFINITY,
    bottom: f32::NEG_INFINITY,
};

#[function(expr = "(Bounds){x, y, x, y}")]
fn around(x: f32, y: f32) -> Bounds;

#[function(
    expr = "(Bounds){fmin(a.left, b.left), fmin(a.top, b.top), fmax(a.right, b.right), fmax(a.bottom, b.bottom)}"
)]
fn around_both(a: Bounds, b: Bounds) -> Bounds;

struct Data {
    /// In runs of 16, of 2 and of 2^20, on average.
    keys: [Buffer<u32>; 3],
    bounds: Buffer<Bounds>,
    order: Buffer<u32>,
    words: Buffer<u32>,
    out: Buffer<u32>,
    values: Buffer<u32>,
    bytes: Buffer<u8>,
    x: Buffer<f32>,
    y: Buffer<f32>,
}

type Job = fn(&Queue, &mut Data) -> Result<()>;

#[rustfmt::skip]
const JOBS: [(&str, &str, Job); 23] = [
    ("copy", "u32", |q, d| copy(q, &mut d.out.cast_mut()?, &d.words.cast()?)),
    ("axpy", "f32", |q, d| ours::axpy(q, &mut d.y, &d.x, 0.5)),
    ("transpose", "f32", |q, d| ours::transpose(q, &mut d.y, &d.x, d.x.len().isqrt(), d.x.len().isqrt())),
    ("sum", "f32", |q, d| ours::sum(q, &d.x).map(drop)),
    ("dot", "f32", |q, d| ours::dot(q, &d.x, &d.y).map(drop)),
    ("argmin", "f32", |q, d| ours::argmin(q, &d.x).map(drop)),
    ("inclusive_scan", "u32", |q, d| ours::inclusive_scan(q, &mut d.out, &d.words)),
    ("exclusive_scan", "u32", |q, d| ours::exclusive_scan(q, &mut d.out, &d.words)),
    ("scan_of_floats", "f32", |q, d| ours::inclusive_scan(q, &mut d.y, &d.x)),
    ("map_reduce", "f32", |q, d| with::reduce(q, map(&d.x, square), 0.0, Add).map(drop)),
    ("reduce_struct", "16 bytes", |q, d| with::reduce(q, &d.bounds, NO_BOUNDS, around_both).map(drop)),
    ("scan_with_operator", "u32", |q, d| with::inclusive_scan(q, &mut d.out, &d.words, 0, plus)),
    ("filter", "u32", |q, d| with::filter(q, &d.words, map(&d.words, is_odd)).map(drop)),
    ("reduce_by_key", "u32", |q, d| with::reduce_by_key(q, &d.keys[0], &d.x, 0.0, Add).map(drop)),
    ("reduce_by_key_in_twos", "u32", |q, d| with::reduce_by_key(q, &d.keys[1], &d.x, 0.0, Add).map(drop)),
    ("reduce_by_key_in_long_runs", "u32", |q, d| with::reduce_by_key(q, &d.keys[2], &d.x, 0.0, Add).map(drop)),
    ("map", "f32", |q, d| with::assign(q, &mut d.y, map(&d.x, square))),
    ("gather", "f32", |q, d| with::gather(q, &mut d.y, &d.x, &d.order)),
    ("scatter", "f32", |q, d| with::scatter(q, &mut d.y, &d.x, &d.order)),
    ("uniform", "f32", |q, d| with::assign(q, &mut d.y, uniform(d.x.len(), 1))),
    ("histogram", "u8", |q, d| ours::histogram(q, &d.bytes).map(drop)),
    ("sort", "u32", |q, d| ours::sort(q, &mut d.out)),
    ("sort_pairs", "u32", |q, d| ours::sort_pairs(q, &mut d.out, &mut d.values)),
];

impl Data {
    fn random(queue: &Queue, len: usize) -> Result<Self> {
        let (words, fractions) = (uniform::<u32>(len, 1), uniform::<f32>(len, 1));
        let mut keys = [queue.zeros(len)?, queue.zeros(len)?, queue.zeros(len)?];
        for (keys, length) in keys.iter_mut().zip([16u32, 2, 1 << 20]) {
            with::inclusive_scan(
                queue,
                keys,
                map((words, repeat(length)), starts_run),
                0,
                Add,
            )?;
        }
        Ok(Self {
            keys,
            bounds: collect(queue, map((fractions, uniform::<f32>(len, 2)), around))?,
            order: with::argsort(queue, words)?,
            words: collect(queue, words)?,
            out: collect(queue, words)?,
            values: collect(queue, indices(len))?,
            bytes: collect(queue, uniform(len, 1))?,
            x: collect(queue, fractions)?,
            y: collect(queue, fractions)?,
        })
    }

    /// The best of three, as the rivals give: the first run after a change of process is slow.
    fn time(&mut self, queue: &Queue, name: &str, job: Job) -> Outcome<f64> {
        let mut best = f64::INFINITY;
        for _ in 0..3 {
            if name.starts_with("sort") {
                self.out.copy_from(&self.words)?;
            }
            queue.finish()?;
            let start = Instant::now();
            job(queue, self)?;
            queue.finish()?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        Ok(best)
    }
}

pub fn run(queue: &Queue) -> Outcome {
    let sizes: &[u32] = match queue.device().kind() {
        DeviceKind::Cpu => &[16, 24],
        _ => &[16, 22, 28],
    };
    sizes.iter().try_for_each(|&bits| compare(queue, bits))
}

fn compare(queue: &Queue, bits: u32) -> Outcome {
    let device = queue.device();
    let (mut data, count) = (Data::random(queue, 1 << bits)?, (1 << bits).to_string());
    let mut rivals = Vec::new();
    if device.vendor().contains("NVIDIA") {
        rivals.extend(Rival::start("CUB", "rival-cub", &[&count])?);
    }
    rivals.extend(Rival::start(
        "Boost.Compute",
        "rival-boost",
        &[&count, device.name()],
    )?);

    for (name, ty, job) in JOBS {
        let mut times = vec![Vec::new(); 1 + rivals.len()];
        for _ in 0..rounds(bits) {
            times[0].push(data.time(queue, name, job)?);
            for (times, rival) in times[1..].iter_mut().zip(&mut rivals) {
                times.extend(rival.time(name)?);
            }
        }
        let names = ["clbind"]
            .into_iter()
            .chain(rivals.iter().map(|rival| rival.name));
        let measured = names.zip(times).filter(|(_, times)| !times.is_empty());
        print(
            &format!("{name} of 2^{bits} {ty}"),
            measured.map(|(name, times)| (name, median(times))),
        );
    }
    Ok(())
}
