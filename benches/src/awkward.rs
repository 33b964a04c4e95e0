//! An element-wise kernel over a prime count of work-items, with no local size given.

use crate::Outcome;
use crate::measure::compare;
use crate::others::Raw;
use clbind::{Queue, kernel};
use std::cell::RefCell;

const ROUND: usize = 1 << 24;
const PRIME: usize = ROUND - 3;
const REPEATS: u32 = 10;

#[kernel(file = "kernels/add.cl")]
mod kernels {}

pub fn run(queue: &Queue) -> Outcome {
    let (y, x) = (RefCell::new(queue.zeros(ROUND)?), queue.zeros(ROUND)?);
    let mut raw = Raw::new(queue.device(), include_str!("../kernels/add.cl"), "add")?;
    raw.queue = queue.clone();
    let (raw, handles) = (RefCell::new(raw), [y.borrow().as_raw(), x.as_raw()]);
    let repeat = |launch: &dyn Fn(u32) -> Outcome| {
        (0..REPEATS).try_for_each(launch)?;
        Ok(queue.finish()?)
    };
    // SAFETY: both buffers have an element for each work-item.
    let with_c = |n| repeat(&|a| unsafe { raw.borrow_mut().launch(n, &handles, &[a]) });
    // SAFETY: likewise.
    let with_clbind =
        |n| repeat(&|a| Ok(unsafe { kernels::add(queue, n, &mut y.borrow_mut(), &x, a) }?));
    compare(
        "y += a * x, with no local size",
        9,
        REPEATS as usize,
        &mut [
            ("C API, 2^24 items", &mut || with_c(ROUND)),
            ("clbind, 2^24 items", &mut || with_clbind(ROUND)),
            ("clbind, 2^24 - 3 items", &mut || with_clbind(PRIME)),
            ("C API, 2^24 - 3 items", &mut || with_c(PRIME)),
        ],
    )
}
