//! Each kind of input, and the functions that store their items.

use crate::monoids::assert_equal;
use crate::{Trial, as_a_gpu, in_each_layout};
use clbind::{DeviceType, ErrorKind, Float3, Queue, Result, function};
use clbind_kernels::algorithms::*;
use clbind_shim::state;
use clbind_tests::{assert_error, queue};

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Particle {
    velocity: Float3,
    mass: f32,
}

#[function(expr = "(Particle){(float3)(x, i % 8, 1), mass}")]
fn particle(x: i8, i: u32, mass: f32) -> Particle;

/// Its source has a struct of its own.
#[function(src = "typedef struct { float3 velocity; float mass; } Body;
    Body faster(Body b, float by, bool is_on) { if (is_on) b.velocity *= by; return b; }")]
fn faster(p: Particle, by: f32, is_on: bool) -> Particle;

#[function(expr = "p.mass * dot(p.velocity, p.velocity)")]
fn energy(p: Particle) -> f32;

#[function(expr = "-x")]
fn negate(x: f32) -> f32;

#[function(expr = "x > 0")]
fn is_positive(x: i8) -> bool;

#[test]
fn inputs_of_every_kind_are_fused() {
    in_each_layout(|trial| {
        for len in trial.lengths() {
            let (host, queue) = (trial.any::<i8>(len), &trial.queue);
            let (x, mass) = (queue.upload(&host)?, queue.var(2.0f32)?);
            let mut particles = collect(queue, map(((&x, ()), (indices(len), &mass)), particle))?;
            update(
                queue,
                &mut particles,
                (repeat(3.0f32), map(&x, is_positive)),
                faster,
            )?;
            let mut energies = queue.zeros(len)?;
            assign(queue, &mut energies, map(&particles, energy))?;
            update(queue, &mut energies, (), negate)?;
            let expected = host.iter().enumerate().map(|(i, &x)| {
                let square = f32::from(x).powi(2) + (i % 8).pow(2) as f32 + 1.0;
                -2.0 * square * if x > 0 { 9.0 } else { 1.0 }
            });
            assert_equal(&energies.to_vec()?, &Vec::from_iter(expected));
        }
        Ok(())
    });
}

#[function(expr = "a - b")]
fn minus(a: u32, b: u32) -> u32;

#[test]
fn views_may_start_anywhere_and_overlap() {
    in_each_layout(|Trial { queue, .. }| {
        let squares = collect(queue, map((indices(3000), indices(3000)), Mul))?;
        for start in [0, 1, 1024] {
            let mut wide = queue.upload(&[7u32; 3000])?;
            let (later, earlier) = (
                squares.slice(start + 1..start + 6)?,
                squares.slice(start..start + 5)?,
            );
            let mut out = wide.slice_mut(start..start + 5)?;
            assign(queue, &mut out, map((later, &earlier), minus))?;
            inclusive_scan_in_place(queue, &mut out, 0, Add)?;
            assert_eq!(reduce(queue, &out, 0, Max)? as usize, 10 * start + 25);
            let mut expected = vec![7; 3000];
            (1..6).for_each(|i| expected[start + i - 1] = (2 * start * i + i * i) as u32);
            assert_equal(&wide.to_vec()?, &expected);
        }
        Ok(())
    });
}

#[test]
fn a_repeated_value_may_be_larger_than_a_kernels_arguments() -> Result<()> {
    let queue = queue();
    let row: [u32; 2000] = std::array::from_fn(|i| i as u32);
    let mut rows = queue.zeros::<[u32; 2000]>(2)?;
    assign(&queue, &mut rows, repeat(row))?;
    assert!(rows.to_vec()? == [row; 2]);
    Ok(())
}

#[test]
fn arrays_are_items_too() -> Result<()> {
    let queue = queue();
    let mut rows = queue.zeros::<[u8; 3]>(2)?;
    assign(&queue, &mut rows, repeat([1, 2, 3]))?;
    assert_eq!(
        filter(&queue, &rows, repeat(true))?.to_vec()?,
        [[1, 2, 3]; 2]
    );
    assert_eq!(filter(&queue, &rows, repeat(false))?.len(), 0);
    Ok(())
}

#[function(expr = "x")]
fn same<T: DeviceType>(x: T) -> T;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Large<const N: usize> {
    bytes: [u8; N],
}

#[test]
fn large_items_fit_a_drivers_stack() {
    in_each_layout(|Trial { queue, .. }| {
        let len = if clbind_tests::is_simulated(queue) {
            2
        } else {
            600
        };
        let x = queue.upload(&vec![Large { bytes: [7; 16_384] }; len])?;
        assert_eq!(
            collect(queue, map(&x, same))?.get(len - 1)?.bytes,
            [7; 16_384]
        );
        let too_large = collect(queue, &queue.zeros::<Large<65_537>>(1)?);
        assert_error(too_large, ErrorKind::Limit, &["65537 bytes", "65536"]);
        Ok(())
    });
}

#[clbind::kernel(
    src = "typedef union { uchar small; uint large[4]; } Uneven; kernel void k(global Uneven *x) {}"
)]
mod unions {}

#[test]
fn arrays_and_uneven_unions_are_only_moved() -> Result<()> {
    let queue = queue();
    let refused = |outcome, part| assert_error(outcome, ErrorKind::Unsupported, &[part]);
    let (arrays, uneven) = (
        queue.zeros::<[u32; 3]>(2)?,
        queue.upload(&[unions::Uneven { small: 1 }; 2])?,
    );
    refused(
        collect(&queue, map(&arrays, same)).map(drop),
        "Put it in a struct",
    );
    refused(
        collect(&queue, map(&uneven, same)).map(drop),
        "union whose fields",
    );
    refused(
        reduce_by_key(&queue, &uneven, repeat(1u32), 0, Add).map(drop),
        "union whose fields",
    );
    assert_eq!(filter(&queue, &uneven, repeat(true))?.len(), 2);
    Ok(())
}

#[test]
fn lengths_must_agree_and_exist() -> Result<()> {
    let queue = queue();
    let (mut three, four, one) = (
        queue.zeros::<u32>(3)?,
        queue.upload(&[1u32; 4])?,
        queue.var(1u32)?,
    );
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    refused(
        assign(&queue, &mut three, &four),
        "`out` has 3 and `input` has 4",
    );
    refused(
        inclusive_scan(&queue, &mut three, &four, 0, Add),
        "`out` has 3 and `input` has 4",
    );
    refused(
        exclusive_scan(&queue, &mut three, &four, 0, Add),
        "`out` has 3 and `input` has 4",
    );
    refused(
        update(&queue, &mut three, &four, Add),
        "one has 3 items and another has 4",
    );
    refused(
        reduce(
            &queue,
            map((map((&four, &one), Add), indices(5)), Add),
            0,
            Add,
        )
        .map(drop),
        "`reduce` needs inputs of equal lengths, but one has 4 items and another has 5",
    );
    refused(
        reduce_by_key(&queue, &three, &four, 0, Add).map(drop),
        "one has 3 items",
    );
    refused(
        collect(&queue, map((&one, repeat(2u32)), Add)).map(drop),
        "`collect` needs a length",
    );
    let too_many = reduce(&queue, indices((1 << 32) + 1), 0, Add);
    assert_error(too_many, ErrorKind::Limit, &["at most 4294967296"]);
    assert_eq!(three.to_vec()?, [0; 3]);
    Ok(())
}

#[function(expr = "x + 1")]
fn next(x: u32) -> u32;

/// The driver's calls during `work`, apart from queries and arguments.
fn calls(queue: &Queue, work: impl FnOnce() -> Result<()>) -> Result<Vec<&'static str>> {
    queue.finish()?;
    state().calls.clear();
    work()?;
    let mut calls = state().calls.clone();
    calls.retain(|&call| call != "clSetKernelArg" && !call.starts_with("clGet"));
    Ok(calls)
}

/// The second launch is of one work-group, so only the first can read the input.
#[test]
fn a_chain_is_one_pass_and_allocates_nothing_when_repeated() {
    as_a_gpu(|Trial { queue, .. }| {
        let x = queue.upload(&[1u32; 20_000])?;
        let chain = map(map((map(&x, next), repeat(5u32)), Mul), next);
        let sum = || reduce(queue, chain, 0, Add).map(|sum| assert_eq!(sum, 220_000));
        assert!(calls(queue, sum)?.contains(&"clCreateBuffer"));
        let launch = "clEnqueueNDRangeKernel";
        assert_eq!(calls(queue, sum)?, [launch, launch, "clEnqueueReadBuffer"]);
        assert_eq!(state().groups.last_chunk(), Some(&[5, 1]));

        let mut total = queue.var(0)?;
        let without_waiting = || reduce_into(queue, &mut total, chain, 0, Add);
        assert_eq!(calls(queue, without_waiting)?, [launch, launch]);
        Ok(())
    });
}
