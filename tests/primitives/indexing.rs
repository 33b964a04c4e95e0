//! `gather`, `scatter`, `lower_bound`, and the sorts that give an order or look at some bits.

use crate::monoids::assert_equal;
use crate::numbers::Number;
use crate::{Trial, in_each_layout};
use clbind::{ErrorKind, Result};
use clbind_kernels::algorithms::*;
use clbind_tests::{assert_error, is_simulated, queue};

#[test]
fn a_scatter_undoes_a_gather() {
    in_each_layout(|trial| {
        for len in trial.lengths() {
            let host = Vec::from_iter(trial.any::<u16>(len).into_iter().map(|x| [x, !x, 3]));
            let (mut order, queue) = (Vec::from_iter(0..len as i32), &trial.queue);
            trial.random.shuffle(&mut order);
            let (x, on_order) = (queue.upload(&host)?, queue.upload(&order)?);
            let (mut out, mut back) = (queue.zeros(len)?, queue.zeros(len + 1)?);
            gather(queue, &mut out, &x, &on_order)?;
            assert_equal(
                &out.to_vec()?,
                &Vec::from_iter(order.iter().map(|&i| host[i as usize])),
            );
            scatter(queue, &mut back, &out, &on_order)?;
            assert_equal(&back.to_vec()?, &[&host[..], &[[0; 3]]].concat());
        }
        Ok(())
    });
}

#[test]
fn an_index_out_of_range_is_refused_and_nothing_is_written() -> Result<()> {
    let queue = queue();
    let (mut out, x) = (queue.upload(&[7u8; 3])?, queue.upload(&[1, 2, 3])?);
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    let (past, negative) = (queue.upload(&[0, 3, 1])?, queue.upload(&[0, 1, -2])?);
    refused(
        gather(&queue, &mut out, &x, &past),
        "index 3, but `source` has a length of 3",
    );
    refused(
        scatter(&queue, &mut out, &x, &past),
        "index 3, but `out` has a length of 3",
    );
    refused(gather(&queue, &mut out, &x, &negative), "index -2");
    refused(scatter(&queue, &mut out, &x, &negative), "index -2");
    refused(
        gather(&queue, &mut out, &queue.zeros(0)?, repeat(0u64)),
        "a length of 0",
    );
    refused(
        gather(&queue, &mut out, &x, indices(2)),
        "`out` has 3 and `indices` has 2",
    );
    refused(
        scatter(&queue, &mut out, &x, indices(2)),
        "one has 2 items and another has 3",
    );
    refused(
        lower_bound(&queue, &mut queue.zeros(2)?, &x, &x),
        "`out` has 2 and `needles` has 3",
    );
    assert_eq!(out.to_vec()?, [7; 3]);
    Ok(())
}

fn check_search<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let (mut sorted, queue) = (trial.awkward::<T>(len), trial.queue.clone());
    let needles = [&trial.awkward(100), &sorted[..len.min(100)], T::EDGES].concat();
    let mut order = Vec::from_iter(0..len as u32);
    order.sort_by(|&a, &b| sorted[a as usize].order(&sorted[b as usize]));
    assert_equal(&argsort(&queue, &queue.upload(&sorted)?)?.to_vec()?, &order);

    sorted.sort_by(T::order);
    let mut out = queue.zeros(needles.len())?;
    lower_bound(
        &queue,
        &mut out,
        &queue.upload(&sorted)?,
        &queue.upload(&needles)?,
    )?;
    let place = |needle| sorted.partition_point(|it| it.order(needle).is_lt()) as u32;
    assert_equal(&out.to_vec()?, &Vec::from_iter(needles.iter().map(place)));
    Ok(())
}

#[test]
fn searches_and_orders_are_those_of_the_sort() {
    in_each_layout(|trial| {
        for len in trial.lengths() {
            check_search::<f32>(trial, len)?;
            check_search::<u8>(trial, len)?;
        }
        check_search::<i64>(trial, 50)
    });
}

#[test]
fn a_sort_looks_at_its_bits_only() {
    in_each_layout(|trial| {
        let ranges = [3..8, 5..5, 0..16, 7..26, 21..32];
        let count = if is_simulated(&trial.queue) {
            2
        } else {
            ranges.len()
        };
        for bits in &ranges[..count] {
            let len = *trial.lengths().last().unwrap();
            let (host, queue) = (trial.any::<i32>(len), &trial.queue);
            let part =
                |key: i32| (u64::from((key ^ i32::MIN) as u32) % (1 << bits.end)) >> bits.start;
            let mut order = Vec::from_iter(0..len as u32);
            let (mut keys, mut values) = (queue.upload(&host)?, queue.upload(&order)?);
            order.sort_by_key(|&i| part(host[i as usize]));
            let sorted = Vec::from_iter(order.iter().map(|&i| host[i as usize]));
            sort_pairs_by_bits(queue, &mut keys, &mut values, bits.clone())?;
            assert_equal(&values.to_vec()?, &order);
            assert_equal(&keys.to_vec()?, &sorted);
            keys.write(&host)?;
            sort_by_bits(queue, &mut keys, bits.clone())?;
            assert_equal(&keys.to_vec()?, &sorted);
        }
        Ok(())
    });
}

#[test]
fn bits_that_the_keys_lack_are_refused() -> Result<()> {
    let queue = queue();
    let outcome = sort_by_bits(&queue, &mut queue.zeros::<u16>(2)?, 8..17);
    assert_error(
        outcome,
        ErrorKind::InvalidArgument,
        &["8..17, but `u16` has 0..16"],
    );
    let (mut keys, mut values) = (queue.zeros::<u16>(2)?, queue.zeros::<u8>(3)?);
    let outcome = sort_pairs_by_bits(&queue, &mut keys, &mut values, 0..3);
    assert_error(
        outcome,
        ErrorKind::InvalidArgument,
        &["`keys` has 2 and `values` has 3"],
    );
    Ok(())
}
