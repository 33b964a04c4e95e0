//! Random work with many faults, against a model of which call must return which of them.
//!
//! Threads take their steps one at a time, in an order that the seed decides, while the device runs behind.
//! `CLBIND_TEST_OPERATIONS` sets how many steps there are.

mod expected;

use super::undebugged;
use clbind::{Buffer, Event, Queue, Rect, Result, Slice, Transfer, kernel};
use clbind_tests::{is_simulated, queue, size_from_env};
use expected::{FIRST_INDEX, Faults, History, Read, union};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, mpsc};

#[kernel(src = "
    kernel void pick(global int *to, global const int *from, uint at) { *to += from[at]; }
    kernel void follow(global int *to, global const int *from, uint at) {
        *to += from[at + (*from == 123456789)];
    }")]
extern "OpenCL" {
    /// A launch that does not fault is proved, and has no record.
    #[grid(1)]
    fn pick(to: &mut Slice<i32>, from: &Slice<i32>, at: u32);
    /// Every launch has a record. All elements stay zero, so the index is `at`.
    #[grid(1)]
    fn follow(to: &mut Slice<i32>, from: &Slice<i32>, at: u32);
}

const SIDE: usize = 8;
const LEN: usize = SIDE * SIDE;
const BUFFERS: usize = 8;
const THREADS: usize = 3;

struct ModelledBuffer {
    id: usize,
    device: Buffer<i32>,
    /// The faults that could have affected each element.
    marks: Vec<Faults>,
}

struct ModelledQueue {
    queue: Queue,
    faults: Vec<usize>,
}

/// Work that a later step waits for, perhaps on another thread.
enum Pending {
    Fence(Event, Vec<usize>),
    Transfer(Transfer<i32>, Read, BTreeSet<usize>),
}

struct World {
    random: Rng,
    history: History,
    queues: Vec<ModelledQueue>,
    buffers: Vec<ModelledBuffer>,
    buffers_so_far: usize,
    pending: Vec<Pending>,
    /// Faulty launches write this, and nothing reads it.
    never_read: Buffer<i32>,
    zero: Buffer<i32>,
}

/// The random choices of one step.
struct Step {
    thread: usize,
    queue: usize,
    target: usize,
    source: usize,
    to: Range<usize>,
    from: Range<usize>,
}

impl World {
    fn new(seed: u64) -> Result<Self> {
        let queues = Vec::from_iter((0..3).map(|_| ModelledQueue {
            queue: queue(),
            faults: Vec::new(),
        }));
        let first = &queues[0].queue;
        let new_buffer = |id| {
            Ok(ModelledBuffer {
                id,
                device: first.zeros(LEN)?,
                marks: vec![Faults::default(); LEN],
            })
        };
        Ok(Self {
            random: Rng::with_seed(seed),
            history: History::default(),
            buffers: (0..BUFFERS).map(new_buffer).collect::<Result<_>>()?,
            buffers_so_far: BUFFERS,
            pending: Vec::new(),
            never_read: first.zeros(1)?,
            zero: first.zeros(1)?,
            queues,
        })
    }

    fn step(&mut self, thread: usize) -> Result<()> {
        let random = &mut self.random;
        let len = match random.u8(..4) {
            0 => LEN,
            1 => LEN / 2,
            _ => random.usize(1..LEN / 4),
        };
        let mut range = || {
            // A start of 0 or of half the buffer lets a kernel have the view without a copy.
            let start = random.usize(..=LEN - len);
            let start = if len == LEN / 2 {
                start % 2 * len
            } else {
                start
            };
            start..start + len
        };
        let to = range();
        let from = range();
        let target = random.usize(..BUFFERS);
        let step = Step {
            thread,
            queue: random.usize(..self.queues.len()),
            target,
            source: (target + random.usize(1..BUFFERS)) % BUFFERS,
            to,
            from,
        };
        match random.u8(..100) {
            0..25 => self.launch(&step),
            25..28 => self.fault_unread(&step),
            28..55 => self.overwrite(&step),
            55..62 => self.use_rectangles(&step),
            62..82 => self.read(&step),
            82..88 => self.start_read(&step),
            88..90 => self.wait_for_queue(&step),
            90..92 => self.replace(&step),
            _ => self.end_pending(thread),
        }
    }

    fn launch(&mut self, step: &Step) -> Result<()> {
        let [target, source] = pair(&mut self.buffers, step);
        let queue = &mut self.queues[step.queue];
        let inputs = &source.marks[step.from.clone()];
        let mut faults = union(target.marks[step.to.clone()].iter().chain(inputs));
        faults.retain(|&fault| !self.history.is_handled(fault, step.thread));
        for _ in 0..self.random.usize(1..4) {
            let mut at = 0;
            if self.random.u8(..5) == 0 {
                let fault = self.history.add_fault(step.thread);
                faults.insert(fault);
                queue.faults.push(fault);
                at = (FIRST_INDEX + fault) as u32;
            }
            let to = &mut target.device.slice_mut(step.to.clone())?;
            let from = &source.device.slice(step.from.clone())?;
            if self.random.bool() {
                pick(&queue.queue, to, from, at)?;
            } else {
                follow(&queue.queue, to, from, at)?;
            }
        }
        target.marks[step.to.clone()].fill(faults.into());
        Ok(())
    }

    /// Makes enough faults for merging to set in, on one range and on memory that is never read.
    fn fault_unread(&mut self, step: &Step) -> Result<()> {
        let target = &mut self.buffers[step.target];
        let queue = &mut self.queues[step.queue];
        let mut faults = union(&target.marks[step.to.clone()]);
        faults.retain(|&fault| !self.history.is_handled(fault, step.thread));
        let mut view = target.device.slice_mut(step.to.clone())?;
        for index in 0..self.random.usize(1..100) {
            let fault = self.history.add_fault(step.thread);
            queue.faults.push(fault);
            let at = (FIRST_INDEX + fault) as u32;
            if index % 4 == 0 {
                faults.insert(fault);
                pick(&queue.queue, &mut view, &self.zero, at)?;
            } else {
                pick(&queue.queue, &mut self.never_read, &self.zero, at)?;
            }
        }
        target.marks[step.to.clone()].fill(faults.into());
        Ok(())
    }

    fn overwrite(&mut self, step: &Step) -> Result<()> {
        let [target, source] = pair(&mut self.buffers, step);
        let queue = &self.queues[step.queue].queue;
        let marks = &mut target.marks[step.to.clone()];
        let mut view = target.device.slice_mut(step.to.clone())?;
        marks.fill(Faults::default());
        match self.random.u8(..6) {
            0 => view.fill(0),
            1 => view.write(&[0; LEN][..marks.len()]),
            2 => {
                drop(queue.start_write(&mut view, queue.pinned(LEN)?)?);
                Ok(())
            }
            _ => {
                marks.clone_from_slice(&source.marks[step.from.clone()]);
                view.copy_from(&*source.device.slice(step.from.clone())?)
            }
        }
    }

    fn use_rectangles(&mut self, step: &Step) -> Result<()> {
        let size = [self.random.usize(1..=SIDE), self.random.usize(1..=SIDE)];
        let (to, to_indices) = rectangle(&mut self.random, size);
        let (from, from_indices) = rectangle(&mut self.random, size);
        let [target, source] = pair(&mut self.buffers, step);
        match self.random.u8(..3) {
            0 => {
                for index in to_indices {
                    target.marks[index] = Faults::default();
                }
                target.device.write_rect(to, &[0; LEN], from)
            }
            1 => {
                for (to, from) in to_indices.into_iter().zip(from_indices) {
                    target.marks[to] = source.marks[from].clone();
                }
                target.device.copy_rect_from(to, &source.device, from)
            }
            _ => {
                let read = Read {
                    thread: step.thread,
                    buffer: source.id,
                    range: from_indices[0]..from_indices[from_indices.len() - 1] + 1,
                };
                let faults = union(from_indices.iter().map(|&index| &source.marks[index]));
                let faults = self.history.start_read(&read, faults);
                let outcome = source.device.read_rect(from, &mut [0; LEN], to);
                self.history.end_read(&read, faults, true, outcome);
                Ok(())
            }
        }
    }

    /// The read of the step's source range, with the faults that it answers for.
    fn expect_read(&self, step: &Step) -> (Read, BTreeSet<usize>) {
        let source = &self.buffers[step.source];
        let read = Read {
            thread: step.thread,
            buffer: source.id,
            range: step.from.clone(),
        };
        let faults = union(&source.marks[step.from.clone()]);
        let faults = self.history.start_read(&read, faults);
        (read, faults)
    }

    fn read(&mut self, step: &Step) -> Result<()> {
        let (read, faults) = self.expect_read(step);
        let view = self.buffers[step.source].device.slice(step.from.clone())?;
        let outcome = match self.random.bool() {
            true => view.to_vec().map(drop),
            false => view.with_mapped(|_| ()),
        };
        self.history.end_read(&read, faults, true, outcome);
        Ok(())
    }

    fn start_read(&mut self, step: &Step) -> Result<()> {
        let (read, faults) = self.expect_read(step);
        let view = self.buffers[step.source].device.slice(step.from.clone())?;
        let queue = &self.queues[step.queue].queue;
        let transfer = queue.start_read(&view, queue.pinned(LEN)?)?;
        self.pending.push(Pending::Transfer(transfer, read, faults));
        Ok(())
    }

    /// Nobody waits for the first queue, so its faults pile up.
    fn wait_for_queue(&mut self, step: &Step) -> Result<()> {
        let ModelledQueue { queue, faults } = &self.queues[step.queue.max(1)];
        if self.random.u8(..3) == 0 {
            self.history
                .end_wait(step.thread, faults, true, queue.finish());
        } else {
            self.pending
                .push(Pending::Fence(queue.fence()?, faults.clone()));
        }
        Ok(())
    }

    /// Puts a copy of another buffer in the place of one, and sometimes a new queue in the place of the last.
    fn replace(&mut self, step: &Step) -> Result<()> {
        if self.random.u8(..4) == 0 {
            self.queues[2] = ModelledQueue {
                queue: queue(),
                faults: Vec::new(),
            };
        }
        let [target, source] = pair(&mut self.buffers, step);
        *target = ModelledBuffer {
            id: self.buffers_so_far,
            device: source.device.to_buffer(&self.queues[step.queue].queue)?,
            marks: source.marks.clone(),
        };
        self.buffers_so_far += 1;
        Ok(())
    }

    fn end_pending(&mut self, thread: usize) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let index = self.random.usize(..self.pending.len());
        let way = self.random.u8(..4);
        let blocks = way == 0;
        match self.pending.swap_remove(index) {
            Pending::Fence(fence, faults) => {
                let outcome = match way {
                    0 => fence.wait(),
                    1 => poll(&fence),
                    _ => pollster::block_on(fence),
                };
                self.history.end_wait(thread, &faults, blocks, outcome);
            }
            Pending::Transfer(transfer, read, faults) => {
                let outcome = match way {
                    0 => transfer.wait(),
                    1 => return Ok(()),
                    _ => pollster::block_on(transfer),
                };
                let outcome = outcome.map(drop).map_err(Into::into);
                let read = Read { thread, ..read };
                self.history.end_read(&read, faults, blocks, outcome);
            }
        }
        Ok(())
    }
}

/// The step's target and its source.
fn pair<'a>(buffers: &'a mut [ModelledBuffer], step: &Step) -> [&'a mut ModelledBuffer; 2] {
    buffers
        .get_disjoint_mut([step.target, step.source])
        .unwrap()
}

/// A rectangle of this size somewhere in a buffer, with the indices of its elements.
fn rectangle(random: &mut Rng, size: [usize; 2]) -> (Rect<2>, Vec<usize>) {
    let [x, y] = size.map(|side| random.usize(..=SIDE - side));
    let index = |n: usize| (y + n / size[0]) * SIDE + x + n % size[0];
    let indices = (0..size[0] * size[1]).map(index).collect();
    (Rect::new(size).at([x, y]).within([SIDE, SIDE]), indices)
}

fn poll(fence: &Event) -> Result<()> {
    while !fence.is_complete()? {
        std::thread::yield_now();
    }
    Ok(())
}

/// Has one of several lasting threads take each step.
fn run_on_threads(world: &Mutex<World>, steps: usize) -> Result<()> {
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..THREADS).map(|thread| {
            let (start, starts) = mpsc::channel::<()>();
            let (end, ends) = mpsc::channel();
            scope.spawn(move || {
                for () in starts {
                    end.send(world.lock().unwrap().step(thread)).unwrap();
                }
            });
            (start, ends)
        }));
        for _ in 0..steps {
            let (start, ends) = &workers[world.lock().unwrap().random.usize(..THREADS)];
            start.send(()).unwrap();
            ends.recv().expect("the step agrees with the model")?;
        }
        Ok(())
    })
}

#[test]
fn each_call_returns_the_faults_that_the_model_expects() {
    undebugged(|| {
        let is_simulated = is_simulated(&queue());
        let usual = if is_simulated { 1000 } else { 4000 };
        let steps = size_from_env("CLBIND_TEST_OPERATIONS", usual);
        // The model keeps every fault, so a long run is many short ones, each with its own seed.
        for (seed, done) in (0..steps).step_by(2000).enumerate() {
            let steps = (steps - done).min(2000);
            let world = Mutex::new(World::new(seed as u64)?);
            if is_simulated {
                (0..steps).try_for_each(|_| world.lock().unwrap().step(0))?;
            } else {
                run_on_threads(&world, steps)?;
            }
            let history = &world.lock().unwrap().history;
            assert!(
                history.failed_reads >= steps / 50,
                "{}",
                history.failed_reads
            );
            assert!(history.clean_reads >= steps / 50, "{}", history.clean_reads);
        }
        Ok(())
    });
}
