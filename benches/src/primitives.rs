//! clbind-kernels beside CUB and Boost.Compute, on random data.

use crate::Outcome;
use crate::measure::{median, print};
use crate::rival::Rival;
use clbind::{Buffer, DeviceKind, Queue, Result, Slice, Uint4, bytemuck, kernel};
use clbind_kernels as ours;
use std::time::Instant;

const ROUNDS: usize = 5;

#[kernel(src = "kernel void copy(global uint4 *to, global const uint4 *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}")]
unsafe extern "OpenCL" {
    #[grid(to.len(), local(256))]
    safe fn copy(to: &mut Slice<Uint4>, #[len(to.len())] from: &Slice<Uint4>);
}

struct Data {
    words: Buffer<u32>,
    out: Buffer<u32>,
    values: Buffer<u32>,
    bytes: Buffer<u8>,
    x: Buffer<f32>,
    y: Buffer<f32>,
}

type Job = fn(&Queue, &mut Data) -> Result<()>;

#[rustfmt::skip]
const JOBS: [(&str, &str, Job); 11] = [
    ("copy", "u32", |q, d| copy(q, &mut d.out.cast_mut()?, &d.words.cast()?)),
    ("axpy", "f32", |q, d| ours::axpy(q, &mut d.y, &d.x, 0.5)),
    ("transpose", "f32", |q, d| ours::transpose(q, &mut d.y, &d.x, d.x.len().isqrt(), d.x.len().isqrt())),
    ("sum", "f32", |q, d| ours::sum(q, &d.x).map(drop)),
    ("dot", "f32", |q, d| ours::dot(q, &d.x, &d.y).map(drop)),
    ("argmin", "f32", |q, d| ours::argmin(q, &d.x).map(drop)),
    ("inclusive_scan", "u32", |q, d| ours::inclusive_scan(q, &mut d.out, &d.words)),
    ("exclusive_scan", "u32", |q, d| ours::exclusive_scan(q, &mut d.out, &d.words)),
    ("histogram", "u8", |q, d| ours::histogram(q, &d.bytes).map(drop)),
    ("sort", "u32", |q, d| ours::sort(q, &mut d.out)),
    ("sort_pairs", "u32", |q, d| ours::sort_pairs(q, &mut d.out, &mut d.values)),
];

impl Data {
    fn random(queue: &Queue, len: usize) -> Result<Self> {
        let mut words = vec![0u32; len];
        fastrand::Rng::with_seed(1).fill(bytemuck::cast_slice_mut(&mut words));
        let fractions = Vec::from_iter(
            words
                .iter()
                .map(|word| (word >> 8) as f32 / (1 << 24) as f32),
        );
        Ok(Self {
            words: queue.upload(&words)?,
            out: queue.upload(&words)?,
            values: queue.upload(&words)?,
            bytes: queue.upload(&bytemuck::cast_slice(&words)[..len])?,
            x: queue.upload(&fractions)?,
            y: queue.upload(&fractions)?,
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
    let device = queue.device();
    let bits = if device.kind() == DeviceKind::Cpu {
        24
    } else {
        28
    };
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
        for _ in 0..ROUNDS {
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
