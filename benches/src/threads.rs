//! One kernel launched from eight threads, each with a queue of its own.

use crate::Outcome;
use crate::launches::{BATCH, ITEMS, SOURCE, few};
use crate::measure::compare;
use crate::others::Raw;
use clbind::{Buffer, Queue};

const THREADS: usize = 8;

struct Worker {
    raw: Raw,
    out: Buffer<u32>,
    input: Buffer<u32>,
}

fn all_at_once(workers: &mut [Worker], launch: fn(&mut Worker, u32) -> Outcome) -> Outcome {
    let batch = move |worker: &mut Worker| {
        (0..BATCH).try_for_each(|a| launch(worker, a))?;
        Ok(worker.raw.queue.finish()?)
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(workers.iter_mut().map(|w| scope.spawn(move || batch(w))));
        threads
            .into_iter()
            .try_for_each(|t| t.join().map_err(|_| "a thread panicked")?)
    })
}

pub fn run(queue: &Queue) -> Outcome {
    let worker = |_| {
        let raw = Raw::new(queue.device(), SOURCE, "few")?;
        let (out, input) = (raw.queue.zeros(ITEMS)?, raw.queue.zeros(ITEMS)?);
        Ok(Worker { raw, out, input })
    };
    // Both ways use the same queues, since drivers do not treat all queues alike.
    let workers = std::cell::RefCell::new((0..THREADS).map(worker).collect::<Outcome<Vec<_>>>()?);
    let with_c = |w: &mut Worker, a| {
        // SAFETY: these are the kernel's arguments, with an element for each work-item.
        unsafe {
            w.raw
                .launch(ITEMS, &[w.out.as_raw(), w.input.as_raw()], &[a, a])
        }
    };
    let with_clbind = |w: &mut Worker, a| Ok(few(&w.raw.queue, &mut w.out, &w.input, a, a)?);
    compare(
        "a launch, from 8 threads",
        21,
        THREADS * BATCH as usize,
        &mut [
            ("C API, a kernel object each", &mut || {
                all_at_once(&mut workers.borrow_mut(), with_c)
            }),
            ("clbind, safe fn", &mut || {
                all_at_once(&mut workers.borrow_mut(), with_clbind)
            }),
        ],
    )
}
