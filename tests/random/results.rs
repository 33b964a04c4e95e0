//! Compares checked functions with their plain kernels on any device.
//!
//! A valid kernel must give the plain kernel's results, bit for bit. Its hostile counterpart may
//! fault, but must stay inside its memory.

use crate::dialect::Dialect;
use crate::generator::{BYTES_PER_ITEM, Generator, INTS_PER_ITEM, Intent, TILE_PER_ITEM};
use crate::launch::{Arguments, CheckedKernel, Output, PlainKernel};
use clbind::{ErrorKind, Grid, Queue, Result};
use std::ops::Range;

/// The plain kernel's work-groups are small, since nothing keeps them from overflowing a driver's stack.
const PLAIN_GROUP_SIZE: usize = 2;

pub fn run(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    let dialects = Dialect::all_of(&queue);
    let mut failures = Vec::new();
    for seed in seeds.clone() {
        let dialect = Dialect::for_seed(&dialects, seed);
        // A driver that crashes leaves this line as the only hint.
        eprintln!("seed {seed}, {}", dialect.option);
        let text = Generator::new(seed, Intent::Valid, dialect).source();
        if let Some(difference) = compare(&queue, seed, &text, dialect)? {
            println!("seed {seed}, {}: {difference}\n{text}", dialect.option);
            failures.push(seed);
        }
        if seed % 4 == 0 {
            contain(&queue, seed, dialect)?;
        }
    }
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    println!(
        "{} valid kernels gave the plain kernels' results, in {dialects:?}",
        seeds.count()
    );
    Ok(())
}

fn arguments(items: usize, scalars: [i64; 3]) -> Arguments {
    Arguments {
        lengths: [INTS_PER_ITEM, BYTES_PER_ITEM, TILE_PER_ITEM].map(|len| len * items),
        scalars,
        grid: Grid::new(items),
    }
}

/// Returns the build options for a kernel. Oclgrind lacks some of the integer types and intrinsics that LLVM's
/// optimiser makes, so it gets unoptimised code.
fn options_for(queue: &Queue, dialect: Dialect) -> String {
    if clbind_tests::is_simulated(queue) {
        format!("{} -cl-opt-disable", dialect.option)
    } else {
        dialect.option.to_owned()
    }
}

/// Says how the checked function differs from the plain kernel, if it does.
fn compare(queue: &Queue, seed: u64, text: &str, dialect: Dialect) -> Result<Option<String>> {
    let is_simulated = clbind_tests::is_simulated(queue);
    let unoptimised_options = format!("{} -cl-opt-disable", dialect.option);
    let options = &options_for(queue, dialect);
    let plain = PlainKernel::load(queue, text, options)
        .unwrap_or_else(|error| panic!("the generator wrote no valid kernel: {error}\n{text}"));
    let checked = match CheckedKernel::load(queue, text, options) {
        Ok(checked) => checked,
        Err(error) => return Ok(Some(error.to_string())),
    };
    // Only many work-items can fill a driver's stack, but a simulator is too slow for them.
    let items = if is_simulated { PLAIN_GROUP_SIZE } else { 1024 };
    let mut rng = fastrand::Rng::with_seed(seed);
    for bound in [4, 1000, 1 << 31] {
        let scalars = [(); 3].map(|()| rng.i64(-bound..bound));
        let arguments = arguments(items, scalars);
        let output = match checked.launch(queue, arguments) {
            Ok(output) => output,
            Err(error) => return Ok(Some(format!("for {scalars:?}, {error}"))),
        };
        let expected = launch_valid(queue, &plain, arguments)?;
        if output == expected {
            continue;
        }
        // A driver may optimise the plain kernel wrongly, as PoCL 7.1 does at times.
        let unoptimised = PlainKernel::load(queue, text, &unoptimised_options)?;
        if output != launch_valid(queue, &unoptimised, arguments)? {
            let place = output.first_difference(&expected);
            return Ok(Some(format!("for {scalars:?}, {place}")));
        }
        println!("seed {seed}: the plain kernel agrees only if it is not optimised");
    }
    Ok(None)
}

/// Launches a plain kernel that was generated as a valid one.
fn launch_valid(queue: &Queue, plain: &PlainKernel, arguments: Arguments) -> Result<Output> {
    let launch = |group_size| {
        let grid = arguments.grid.local(group_size);
        // SAFETY: the kernel is valid for any scalars, and each work-item has its share of the memory.
        unsafe { plain.launch(queue, Arguments { grid, ..arguments }) }
    };
    match launch(PLAIN_GROUP_SIZE) {
        // Intel's CPU runtime allows only one work-item in a work-group that has much private memory.
        Err(error) if error.kind() == ErrorKind::Limit => launch(1),
        outcome => outcome,
    }
}

/// Launches a hostile kernel, which panics if it writes behind its memory.
fn contain(queue: &Queue, seed: u64, dialect: Dialect) -> Result<()> {
    let mut generator = Generator::new(seed, Intent::Hostile, dialect);
    let options = options_for(queue, dialect);
    let checked = CheckedKernel::load(queue, &generator.source(), &options)?;
    for scalars in generator.hostile_scalars() {
        checked.launch_contained(queue, arguments(1, scalars))?;
    }
    Ok(())
}
