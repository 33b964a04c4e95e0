//! Random work from many threads on several queues, against a model on the host.
//! `CLBIND_TEST_OPERATIONS` sets how much.

use clbind::{Buffer, Queue, Result, Slice, kernel};
use clbind_tests::{on_eight_threads, queue, size_from_env};
use fastrand::Rng;
use std::ops::Range;
use std::sync::RwLock;

#[kernel(
    src = "kernel void mix_in(global uint *to, global const uint *from, uint salt, uint n) {
    size_t i = get_global_id(0);
    if (i < n) to[i] = to[i] * 31 + from[i] + salt;
}"
)]
unsafe extern "OpenCL" {
    #[grid(to.len(), local(32), round_up)]
    safe fn mix_in(
        to: &mut Slice<u32>,
        #[len(n)] from: &Slice<u32>,
        salt: u32,
        #[value(to.len())] n: u32,
    );
}

const LEN: usize = 512;

struct Modelled {
    device: Buffer<u32>,
    host: Vec<u32>,
}

impl Modelled {
    fn new(queue: &Queue, random: &mut Rng) -> Result<Self> {
        if random.bool() {
            return Ok(Self {
                device: queue.zeros(LEN)?,
                host: vec![0; LEN],
            });
        }
        let host: Vec<_> = (0..LEN).map(|_| random.u32(..)).collect();
        Ok(Self {
            device: queue.upload(&host)?,
            host,
        })
    }

    fn check(&self, range: Range<usize>) -> Result<()> {
        assert_eq!(
            self.device.slice(range.clone())?.to_vec()?,
            self.host[range]
        );
        Ok(())
    }
}

fn mix_on_host(to: &mut [u32], from: &[u32], salt: u32) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(salt);
    }
}

/// Half of the ranges start where every device can point.
fn range(random: &mut Rng, len: usize) -> Range<usize> {
    let start = random.usize(..=LEN - len);
    let start = if random.bool() {
        start / 128 * 128
    } else {
        start
    };
    start..start + len
}

fn step(queues: &[Queue], pool: &[RwLock<Modelled>], random: &mut Rng) -> Result<()> {
    let queue = &queues[random.usize(..queues.len())];
    let len = if random.bool() {
        LEN
    } else {
        random.usize(..=LEN)
    };
    let (here, there, salt) = (range(random, len), range(random, len), random.u32(..));
    let first = random.usize(..pool.len());
    let second = (first + random.usize(1..pool.len())) % pool.len();
    let operation = random.u8(..12);
    if operation < 2 {
        return pool[first].read().unwrap().check(here);
    }
    // The lower index is locked first. Sources are only read, so several queues share them.
    let early = (second < first).then(|| pool[second].read().unwrap());
    let mut target = pool[first].write().unwrap();
    let source = early.unwrap_or_else(|| pool[second].read().unwrap());
    let Modelled { device, host } = &mut *target;
    match operation {
        2 => {
            target.check(0..LEN)?;
            *target = Modelled::new(queue, random)?;
        }
        3 => {
            host[here.clone()].fill_with(|| random.u32(..));
            device.slice_mut(here.clone())?.write(&host[here])?;
        }
        4 => {
            device.slice_mut(here.clone())?.fill(salt)?;
            host[here].fill(salt);
        }
        5 => {
            device
                .slice_mut(here.clone())?
                .copy_from(&*source.device.slice(there.clone())?)?;
            host[here].copy_from_slice(&source.host[there]);
        }
        6 => {
            let middle = here.start.min(LEN / 2);
            let (mut left, right) = device.split_at_mut(middle)?;
            mix_in(queue, &mut left, &right, salt)?;
            let (left, right) = host.split_at_mut(middle);
            mix_on_host(left, right, salt);
        }
        _ => {
            mix_in(
                queue,
                &mut device.slice_mut(here.clone())?,
                &source.device.slice(there.clone())?,
                salt,
            )?;
            mix_on_host(&mut host[here], &source.host[there], salt);
        }
    }
    Ok(())
}

#[test]
fn the_device_agrees_with_the_model() -> Result<()> {
    let operations = size_from_env("CLBIND_TEST_OPERATIONS", 4000);
    let queues = [queue(), queue(), queue()];
    let make = |seed| Modelled::new(&queues[0], &mut Rng::with_seed(seed)).map(RwLock::new);
    let pool = (0..12).map(make).collect::<Result<Vec<_>>>()?;
    on_eight_threads(&queues[0], |seed| {
        let mut random = Rng::with_seed(seed.into());
        (0..operations / 8).try_for_each(|_| step(&queues, &pool, &mut random))
    })?;
    pool.iter()
        .try_for_each(|buffer| buffer.read().unwrap().check(0..LEN))
}
