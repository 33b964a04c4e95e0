//! Streams 32 blocks through a kernel. Each stage has a queue, and with two sets of memory the three overlap.
//! There is no event here: each command waits for the last use of its own memory.

#![forbid(unsafe_code)]

use clbind::{Buffer, DeviceKind, Pinned, Queue, Result, Slice, kernel};
use clbind_examples::Outcome;
use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

const BLOCKS: u32 = 32;

/// The blocks that the host may be ahead of its results.
const AHEAD: usize = 4;

#[kernel(
    src = "kernel void stir(global uint *out, global const uint *x, uint turns) {
    uint v = x[get_global_id(0)];
    for (uint i = 0; i < turns; i++) v = v * v + i;
    out[get_global_id(0)] = v;
}"
)]
#[grid(out.len())]
fn stir(out: &mut Slice<u32>, x: &Slice<u32>, turns: u32);

struct Pipeline {
    /// For uploads, the kernel, and downloads.
    queues: [Queue; 3],
    on_device: [(Buffer<u32>, Buffer<u32>); 2],
    on_host: Vec<(Pinned<u32>, Pinned<u32>)>,
    turns: u32,
}

impl Pipeline {
    /// Returns the last element of each block's result. A real program would read and write whole blocks.
    fn run(&mut self) -> Result<Vec<u32>> {
        let ([up, compute, down], mut results) = (&self.queues, Vec::new());
        let mut under_way = VecDeque::new();
        for block in 0..BLOCKS + AHEAD as u32 {
            if block < BLOCKS {
                let (mut input, output) = self.on_host.pop().expect("a block has ended");
                *input.last_mut().expect("it is not empty") = block;
                let (x, out) = &mut self.on_device[block as usize % 2];
                let write = up.start_write(x, input)?;
                stir(compute, out, x, self.turns)?;
                under_way.push_back((write, down.start_read(out, output)?));
            }
            if (self.on_host.is_empty() || block >= BLOCKS)
                && let Some((write, read)) = under_way.pop_front()
            {
                let (input, output) = (write.wait()?, read.wait()?);
                results.extend(output.last());
                self.on_host.push((input, output));
            }
        }
        Ok(results)
    }

    fn seconds(&mut self) -> Result<f64> {
        let start = Instant::now();
        let results = self.run()?;
        let expected =
            (0..BLOCKS).map(|v| (0..self.turns).fold(v, |v, i| v.wrapping_mul(v).wrapping_add(i)));
        assert!(results.into_iter().eq(expected));
        Ok(start.elapsed().as_secs_f64())
    }
}

fn main() -> Outcome {
    let queue = Queue::new()?;
    let device = queue.device().clone();
    let (len, turns) = if device.kind() == DeviceKind::Gpu {
        (16 << 20, 1000)
    } else {
        (1 << 16, 20)
    };
    let buffers = || Ok::<_, clbind::Error>((queue.zeros(len)?, queue.zeros(len)?));
    let pinned = |_| Ok((queue.pinned(len)?, queue.pinned(len)?));
    let mut pipeline = Pipeline {
        queues: [queue.clone(), queue.clone(), queue.clone()],
        on_device: [buffers()?, buffers()?],
        on_host: (0..AHEAD).map(pinned).collect::<Result<_>>()?,
        turns,
    };
    pipeline.seconds()?; // this builds the kernel
    let in_series = pipeline.seconds()?;
    let (_, stages) = device.profile(|| pipeline.run())?;
    let slowest = stages.entries()[0].time.as_secs_f64();
    println!("on {device}, the stages by themselves:\n{stages}");

    pipeline.queues = [queue, Queue::on(&device)?, Queue::on(&device)?];
    let (_, profile) = device.profile(|| pipeline.run())?;
    for (queues, seconds) in [
        ("one queue", in_series),
        ("three queues", pipeline.seconds()?),
    ] {
        println!(
            "{queues}: {:.1} ms, or {:.2} times the slowest stage",
            seconds * 1e3,
            seconds / slowest
        );
    }
    let path = std::env::args().nth(1).unwrap_or("streaming".into());
    let path = Path::new(&path).with_extension("json");
    std::fs::write(&path, profile.to_chrome_trace())?;
    println!("wrote {}, which Perfetto opens", path.display());
    Ok(())
}
