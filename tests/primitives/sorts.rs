//! `sort` and `sort_pairs`.

use crate::numbers::{Number, assert_same};
use crate::{Trial, in_each_layout, test_each_type};
use clbind::half::f16;
use clbind::{DeviceType, Result};
use clbind_kernels::{sort, sort_pairs};
use clbind_tests::is_simulated;

test_each_type!(keys, check_keys, f16);
test_each_type!(pairs_stay_in_order, check_pairs, f16);

fn check_keys<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let mut host = trial.awkward::<T>(len);
    let mut keys = trial.queue.upload(&host)?;
    sort(&trial.queue, &mut keys)?;
    host.sort_unstable_by(T::order);
    assert_same(&keys.to_vec()?, &host);
    Ok(())
}

fn check_pairs<T: Number>(trial: &mut Trial, len: usize) -> Result<()> {
    let (host, mut order) = (trial.awkward::<T>(len), Vec::from_iter(0..len as u32));
    let (mut keys, mut values) = (trial.queue.upload(&host)?, trial.queue.upload(&order)?);
    sort_pairs(&trial.queue, &mut keys, &mut values)?;
    order.sort_by(|&a, &b| host[a as usize].order(&host[b as usize]));
    assert_same(&values.to_vec()?, &order);
    assert_same(
        &keys.to_vec()?,
        &Vec::from_iter(order.iter().map(|&i| host[i as usize])),
    );
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Record {
    kind: u8,
    position: [u64; 2],
}

#[test]
fn values_may_be_structs_and_keys_all_equal() {
    in_each_layout(|Trial { queue, .. }| {
        let record = |i| Record {
            kind: i as u8,
            position: [i, !i],
        };
        let host = Vec::from_iter((0..4000).map(record));
        let (mut keys, mut values) = (queue.upload(&[u8::MAX; 4000])?, queue.upload(&host)?);
        sort_pairs(queue, &mut keys, &mut values)?;
        assert!(values.to_vec()? == host);
        keys.slice_mut(3999..)?.fill(0)?;
        sort_pairs(queue, &mut keys, &mut values)?;
        assert_eq!(values.slice(..2)?.to_vec()?, [host[3999], host[0]]);
        Ok(())
    });
}

/// A work-group takes several tiles only once there are enough for each compute unit.
#[test]
fn groups_with_several_tiles() {
    in_each_layout(|trial| {
        let units = trial.queue.device().limits().compute_units;
        let len = units * 16 * 3840 + 4321;
        match is_simulated(&trial.queue) {
            true => check_pairs::<u8>(trial, len),
            false => check_pairs::<i32>(trial, 2 * len),
        }
    });
}

/// Values take the place of their keys in local memory, so a late load of a key gives a value.
#[test]
fn moves_loads_past_barriers() {
    crate::as_a_gpu(|trial| {
        check_pairs::<f32>(trial, 4000)?;
        check_pairs::<i64>(trial, 4000)
    });
}
