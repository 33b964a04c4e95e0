//! Why does my reduction give wrong sums? This one lacks a barrier, and `races(deny)` says where.

#![forbid(unsafe_code)]

use clbind::{ErrorKind, Grid, Queue, Result, kernel};

#[kernel(
    checked,
    races(deny),
    src = "
kernel void racy_sums(global int *sums, global const int *x) {
    local int partial[64];
    int item = get_local_id(0);
    partial[item] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 32; step > 0; step /= 2) {
        if (item < step) partial[item] += partial[item + step];
    }
    if (item == 0) sums[get_group_id(0)] = partial[0];
}

// Each step reads what other work-items wrote in the step before, so each needs a barrier.
kernel void sums(global int *sums, global const int *x) {
    local int partial[64];
    int item = get_local_id(0);
    partial[item] = x[get_global_id(0)];
    for (int step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step) partial[item] += partial[item + step];
    }
    if (item == 0) sums[get_group_id(0)] = partial[0];
}"
)]
mod reductions {}

fn main() -> Result<()> {
    let queue = Queue::new()?;
    let x = queue.upload(&[1; 256])?;
    let mut sums = queue.zeros(4)?;
    let grid = Grid::new(x.len()).local(64);

    // No proof rules a race out, so this launch is watched on the device.
    let outcome = reductions::racy_sums(&queue, grid, &mut sums, &x).and_then(|()| queue.finish());
    let error = outcome.expect_err("the kernel races");
    assert_eq!(error.kind(), ErrorKind::Fault);
    println!("{error}\n");

    // This launch is proved free of races, and runs at full speed.
    reductions::sums(&queue, grid, &mut sums, &x)?;
    assert_eq!(sums.to_vec()?, [64; 4]);
    println!("With the barrier, the sums are {:?}.", sums.to_vec()?);
    Ok(())
}
