//! Random work from many threads on several queues, against a model on the host.
//! `CLBIND_TEST_OPERATIONS` sets how much.

use clbind::{
    Buffer, ChannelOrder, ChannelType, Image2d, Pinned, Queue, Rect, Result, Slice, kernel,
};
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

/// A box of this size in an array that fits `range`, and the indices of its elements in the whole.
fn rect(random: &mut Rng, size: [usize; 3], range: &Range<usize>) -> Option<(Rect<3>, Vec<usize>)> {
    let origin = size.map(|_| random.usize(..3));
    let array: [usize; 3] =
        std::array::from_fn(|axis| origin[axis] + size[axis] + random.usize(..2));
    let index = |i: usize| {
        let [x, y, z] = [i % size[0], i / size[0] % size[1], i / size[0] / size[1]];
        range.start + ((origin[2] + z) * array[1] + origin[1] + y) * array[0] + origin[0] + x
    };
    let indices = (0..size.iter().product()).map(index).collect();
    (array.iter().product::<usize>() <= range.len())
        .then(|| (Rect::new(size).at(origin).within(array), indices))
}

/// A thread's own memory.
struct Own {
    pinned: Option<Pinned<u32>>,
    image: Image2d,
}

fn step(
    queues: &[Queue],
    pool: &[RwLock<Modelled>],
    own: &mut Own,
    random: &mut Rng,
) -> Result<()> {
    let queue = &queues[random.usize(..queues.len())];
    let len = if random.bool() {
        LEN
    } else {
        random.usize(..=LEN)
    };
    let (here, there, salt) = (range(random, len), range(random, len), random.u32(..));
    let first = random.usize(..pool.len());
    let second = (first + random.usize(1..pool.len())) % pool.len();
    let operation = random.u8(..24);
    if operation < 2 {
        return pool[first].read().unwrap().check(here);
    }
    let size = [0; 3].map(|_| random.usize(1..5));
    let boxes = rect(random, size, &here).zip(rect(random, size, &there));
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
        7 => {
            // The launch and the read are enqueued while the write may still be under way.
            let mut pinned = own.pinned.take().unwrap();
            pinned.fill_with(|| random.u32(..));
            host[here.clone()].copy_from_slice(&pinned[..len]);
            let write = queue.start_write(&mut *device.slice_mut(here)?, pinned)?;
            mix_in(&queues[0], device, &source.device, salt)?;
            mix_on_host(host, &source.host, salt);
            own.pinned = Some(write.wait()?);
        }
        8 => {
            let read =
                queue.start_read(&*device.slice(here.clone())?, own.pinned.take().unwrap())?;
            device.fill(salt)?;
            assert_eq!(own.pinned.insert(read.wait()?)[..len], host[here]);
            host.fill(salt);
        }
        9 => {
            let (mut to, from) = (
                device.slice_mut(here.clone())?,
                source.device.slice(there.clone())?,
            );
            to.with_mapped_mut(|to| from.with_mapped(|from| mix_on_host(to, from, salt)))??;
            mix_on_host(&mut host[here], &source.host[there], salt);
        }
        10..=12 => {
            let Some(((to, to_indices), (from, from_indices))) = boxes else {
                return Ok(());
            };
            let (mut view, other) = (
                device.slice_mut(here.clone())?,
                source.device.slice(there.clone())?,
            );
            match operation {
                10 => view.copy_rect_from(to, &other, from)?,
                11 => view.write_rect(to, &source.host[there], from)?,
                _ => {
                    other.read_rect(from, &mut host[here.clone()], to)?;
                    view.write(&host[here])?;
                }
            }
            for (to, from) in to_indices.into_iter().zip(from_indices) {
                assert!(operation != 12 || host[to] == source.host[from]);
                host[to] = source.host[from];
            }
        }
        13 => {
            *device = source.device.to_buffer(queue)?;
            host.clone_from(&source.host);
        }
        14 => {
            let len = random.usize(..2 * LEN);
            for (len, value) in [(len, salt), (LEN, !salt)] {
                device.resize(len, value)?;
                host.resize(len, value);
            }
        }
        15 => {
            let (to, from) = (random.usize(..LEN), random.usize(..LEN));
            device.set(to, source.device.get(from)?)?;
            host[to] = source.host[from];
        }
        16 => {
            let ([width, height, x], count) = (size, size[0] * size[1]);
            let (here, there) = (range(random, count), range(random, count));
            let mut region = own.image.region_mut([x, 1], [width, height])?;
            region.copy_from_buffer(&*source.device.slice(there.clone())?)?;
            own.image.region_mut([x, 1], [1, 1])?.fill(salt)?;
            own.image
                .region([x, 1], [width, height])?
                .copy_to_buffer(&mut *device.slice_mut(here.clone())?)?;
            host[here.clone()].copy_from_slice(&source.host[there]);
            host[here.start] = salt;
        }
        17 => {
            queue.timed(|| mix_in(queue, device, &source.device, salt))?;
            mix_on_host(host, &source.host, salt);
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
        let queue = &queues[seed as usize % queues.len()];
        let mut own = Own {
            pinned: Some(queue.pinned(LEN)?),
            image: Image2d::new(queue, 8, 8, ChannelOrder::Rgba, ChannelType::UnsignedInt8)?,
        };
        (0..operations / 8).try_for_each(|_| step(&queues, &pool, &mut own, &mut random))
    })?;
    pool.iter()
        .try_for_each(|buffer| buffer.read().unwrap().check(0..LEN))
}
