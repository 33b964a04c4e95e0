//! Blocks that go up, through a kernel and down, as in the example `streaming`.

use crate::Outcome;
use crate::measure::compare;
use crate::others::{Raw, check};
use clbind::{Buffer, DeviceKind, Pinned, Queue, Slice, kernel};
use ocl::ffi;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ptr::{null, null_mut};

const BLOCKS: usize = 32;

/// The blocks that the host may be ahead of its results.
const AHEAD: usize = 4;

#[kernel(file = "kernels/stir.cl")]
#[grid(out.len())]
fn stir(out: &mut Slice<u32>, x: &Slice<u32>, turns: u32);

/// Memory for the input and the output of each block that is under way.
struct Memory {
    on_device: [[Buffer<u32>; 2]; 2],
    on_host: Vec<[Pinned<u32>; 2]>,
}

impl Memory {
    fn new(queue: &Queue, len: usize) -> Outcome<Self> {
        let buffers = || -> Outcome<_> { Ok([queue.zeros(len)?, queue.zeros(len)?]) };
        let pinned = |_| Ok([queue.pinned(len)?, queue.pinned(len)?]);
        let memory = Self {
            on_device: [buffers()?, buffers()?],
            on_host: (0..AHEAD).map(pinned).collect::<Outcome<_>>()?,
        };
        queue.finish()?;
        Ok(memory)
    }

    fn through_clbind(&mut self, [up, compute, down]: [&Queue; 3], turns: u32) -> Outcome {
        let mut under_way = VecDeque::new();
        for block in 0..BLOCKS + AHEAD - 1 {
            if block < BLOCKS {
                let [input, output] = self.on_host.pop().ok_or("no block has ended")?;
                let [x, out] = &mut self.on_device[block % 2];
                let write = up.start_write(x, input)?;
                stir(compute, out, x, turns)?;
                under_way.push_back((write, down.start_read(out, output)?));
            }
            if block + 1 >= AHEAD {
                let (write, read) = under_way.pop_front().ok_or("no block has started")?;
                self.on_host.push([write.wait()?, read.wait()?]);
            }
        }
        Ok(())
    }

    /// Each command waits for the event of the last one that used its buffers.
    fn through_c(&mut self, [up, down]: [&Queue; 2], raw: &mut Raw, turns: u32) -> Outcome {
        let ([up, down], len) = ([up, down].map(Queue::as_raw), self.on_host[0][0].len());
        let mut events = [[null_mut(); 3]; BLOCKS];
        for block in 0..BLOCKS {
            let [x, out] = self.on_device[block % 2].each_ref().map(Buffer::as_raw);
            let [input, output] = self.on_host[block % AHEAD].each_mut();
            let (input, output) = (input.as_ptr().cast(), output.as_mut_ptr().cast());
            let earlier = block.checked_sub(2).map(|earlier| events[earlier]);
            let count = u32::from(earlier.is_some());
            let last_launch = earlier.as_ref().map_or(null(), |it| &raw const it[1]);
            let [write, launch, read] = &mut events[block];
            // SAFETY: all memory has `len` elements and lives until the queues finish, and each list has its count.
            unsafe {
                check(ffi::clEnqueueWriteBuffer(
                    up,
                    x,
                    0,
                    0,
                    4 * len,
                    input,
                    count,
                    last_launch,
                    write,
                ))?;
                let after = Vec::from_iter(earlier.map(|it| it[2]).into_iter().chain([*write]));
                raw.launch_after(len, &[out, x], &[turns], &after, launch)?;
                check(ffi::clEnqueueReadBuffer(
                    down,
                    out,
                    0,
                    0,
                    4 * len,
                    output,
                    1,
                    launch,
                    read,
                ))?;
                [up, raw.queue.as_raw(), down]
                    .into_iter()
                    .try_for_each(|it| check(ffi::clFlush(it)))?;
            }
        }
        // SAFETY: the last read comes after all else, and each event is released once.
        unsafe {
            check(ffi::clFinish(down))?;
            events
                .as_flattened()
                .iter()
                .try_for_each(|&it| check(ffi::clReleaseEvent(it)))
        }
    }
}

pub fn run(queue: &Queue) -> Outcome {
    let (len, turns) = match queue.device().kind() {
        DeviceKind::Gpu => (16 << 20, 1000),
        _ => (1 << 16, 20),
    };
    let new_queue = || Queue::on(queue.device());
    let [up, compute, down, raw_up, raw_down] = [(); 5].map(|()| new_queue());
    let (ours, theirs) = ([&up?, &compute?, &down?], [&raw_up?, &raw_down?]);
    let raw = Raw::new(queue.device(), include_str!("../kernels/stir.cl"), "stir")?;
    let memory = RefCell::new(Memory::new(queue, len)?);
    let for_c = RefCell::new((Memory::new(queue, len)?, raw));
    let through_c = |turns| {
        let (memory, raw) = &mut *for_c.borrow_mut();
        memory.through_c(theirs, raw, turns)
    };
    let mut kernel_alone = || -> Outcome {
        let [x, out] = &mut memory.borrow_mut().on_device[0];
        (0..BLOCKS).try_for_each(|_| stir(queue, out, x, turns))?;
        Ok(queue.finish()?)
    };
    compare(
        &format!(
            "{BLOCKS} blocks of {} KiB, up, through a kernel and down",
            len / 256
        ),
        7,
        1,
        &mut [
            ("the kernel alone", &mut kernel_alone),
            ("clbind, one queue", &mut || {
                memory.borrow_mut().through_clbind([queue; 3], turns)
            }),
            ("clbind, three queues", &mut || {
                memory.borrow_mut().through_clbind(ours, turns)
            }),
            ("C API, three queues", &mut || through_c(turns)),
            ("C API, with a trivial kernel", &mut || through_c(1)),
        ],
    )
}
