//! The functions of clbind-kernels.

use crate::Step;
use clbind::{Queue, Result, function};
use clbind_kernels as numbers;
use clbind_kernels::algorithms::{self, Add, indices, map, normal, repeat, uniform};

pub const STEPS: &[Step] = &[
    ("functions on numbers", functions_on_numbers),
    ("maps", maps),
    ("reductions", reductions),
    ("scans", scans),
    ("selection", selection),
    ("indexing", indexing),
    ("sorts", sorts),
];

const SIDE: usize = 300;

/// This many items take several work-groups, and so all passes of an algorithm.
const LEN: usize = SIDE * SIDE;

#[function(expr = "i % 3 == 0")]
fn is_third(i: u32) -> bool;

fn functions_on_numbers(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<f32>(LEN)?;
    let mut y = queue.zeros(LEN)?;
    numbers::axpy(queue, &mut y, &x, 2.0)?;
    numbers::sum(queue, &x)?;
    numbers::dot(queue, &x, &y)?;
    numbers::min(queue, &x)?;
    numbers::max(queue, &x)?;
    numbers::argmin(queue, &x)?;
    numbers::argmax(queue, &x)?;
    numbers::inclusive_scan(queue, &mut y, &x)?;
    numbers::exclusive_scan(queue, &mut y, &x)?;
    numbers::transpose(queue, &mut y, &x, SIDE, SIDE)?;
    numbers::histogram(queue, &x.cast()?)?;
    Ok(())
}

fn maps(queue: &Queue) -> Result<()> {
    let mut x = algorithms::collect(queue, uniform::<f32>(LEN, 1))?;
    algorithms::assign(queue, &mut x, normal(LEN, 2))?;
    algorithms::update(queue, &mut x, repeat(1.0f32), Add)
}

fn reductions(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<u32>(LEN)?;
    let mut sums = queue.zeros(SIDE)?;
    algorithms::reduce(queue, &x, 0, Add)?;
    algorithms::reduce_into(queue, &mut queue.var(0)?, &x, 0, Add)?;
    algorithms::reduce_rows(queue, &mut sums, &x, SIDE, SIDE, 0, Add)?;
    algorithms::reduce_columns(queue, &mut sums, &x, SIDE, SIDE, 0, Add)
}

fn scans(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<u32>(LEN)?;
    let mut sums = queue.zeros(LEN)?;
    algorithms::inclusive_scan(queue, &mut sums, &x, 0, Add)?;
    algorithms::exclusive_scan(queue, &mut sums, &x, 0, Add)?;
    algorithms::inclusive_scan_in_place(queue, &mut sums, 0, Add)?;
    algorithms::exclusive_scan_in_place(queue, &mut sums, 0, Add)
}

fn selection(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<u32>(LEN)?;
    algorithms::filter(queue, &x, map(indices(LEN), is_third))?;
    algorithms::reduce_by_key(queue, &x, &x, 0, Add)?;
    Ok(())
}

fn indexing(queue: &Queue) -> Result<()> {
    let x = queue.zeros::<u32>(LEN)?;
    let mut out = queue.zeros(LEN)?;
    algorithms::gather(queue, &mut out, &x, indices(LEN))?;
    algorithms::scatter(queue, &mut out, &x, indices(LEN))?;
    algorithms::lower_bound(queue, &mut out, &x, indices(LEN))
}

fn sorts(queue: &Queue) -> Result<()> {
    let mut keys = queue.zeros::<u32>(LEN)?;
    let mut values = queue.zeros::<u32>(LEN)?;
    numbers::sort(queue, &mut keys)?;
    numbers::sort_pairs(queue, &mut keys, &mut values)?;
    algorithms::argsort(queue, &keys)?;
    algorithms::sort_by_bits(queue, &mut keys, 4..12)?;
    algorithms::sort_pairs_by_bits(queue, &mut keys, &mut values, 4..12)
}
