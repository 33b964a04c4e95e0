//! Mapping, single elements, copies of a buffer, and changes of its length.

use clbind::{ErrorKind, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[kernel(
    src = "kernel void look_up(global int *x, constant int *table) { x[get_global_id(0)] = table[x[0]]; }"
)]
#[grid(1)]
fn look_up(x: &mut Slice<i32>, table: &Slice<i32>);

#[test]
fn a_mapping_sees_earlier_work_and_later_work_sees_it() -> Result<()> {
    let (first, second) = (queue(), queue());
    let (mut x, mut table) = (first.upload(&[1])?, second.zeros(3)?);
    table
        .slice_mut(1..)?
        .with_mapped_mut(|part| part.copy_from_slice(&[2, 9]))?;
    look_up(&first, &mut x, &table)?;
    table.with_mapped(|_| look_up(&second, &mut x, &table))??;
    assert_eq!(x.with_mapped(<[i32]>::to_vec)?, [9]);
    assert_eq!(x.slice(..0)?.with_mapped(<[i32]>::len)?, 0);
    look_up(&first, &mut x, &table)?;
    assert_error(x.with_mapped(|_| ()), ErrorKind::Fault, &["table[9]"]);
    Ok(())
}

#[test]
fn a_mapping_is_aligned_and_survives_a_panic() -> Result<()> {
    let mut bytes = queue().zeros::<u8>(9)?;
    bytes
        .slice_mut(1..)?
        .cast_mut::<u64>()?
        .with_mapped_mut(|words| {
            assert!(words.as_ptr().is_aligned());
            words[0] = u64::MAX;
        })?;
    let panics =
        AssertUnwindSafe(|| bytes.with_mapped_mut(|_| std::panic::resume_unwind(Box::new(()))));
    assert!(catch_unwind::<_, Result<()>>(panics).is_err());
    bytes.set(8, 1)?;
    assert_eq!(bytes.to_vec()?, [0, 255, 255, 255, 255, 255, 255, 255, 1]);
    Ok(())
}

/// Threads may map one buffer together.
#[test]
fn races_on_unmaps() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[5; 999])?;
    let rounds = if clbind_tests::is_simulated(&queue) {
        2
    } else {
        3000
    };
    let look = |_| x.with_mapped(|x| assert_eq!(x[998], 5));
    clbind_tests::on_eight_threads(&queue, |_| (0..rounds).try_for_each(look))
}

#[test]
fn an_index_out_of_range_is_refused() -> Result<()> {
    let mut x = queue().upload(&[1, 2])?;
    assert_error(
        x.get(2),
        ErrorKind::InvalidArgument,
        &["index 2", "2 elements"],
    );
    assert_error(x.set(usize::MAX, 0), ErrorKind::InvalidArgument, &["0..2"]);
    assert_error(x.resize(usize::MAX, 0), ErrorKind::Limit, &["bytes"]);
    assert_eq!(x.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
fn a_buffer_follows_a_vec_through_any_lengths() -> Result<()> {
    let (mut x, mut host) = (queue().zeros(0)?, Vec::new());
    for (value, len) in (0..).zip([
        3, 4, 1000, 900, 1000, 1001, 1200, 10, 0, 0, 5, 100_000, 30_000,
    ]) {
        x.resize(len, [value; 3])?;
        host.resize(len, [value; 3]);
        assert!(
            x.to_vec()? == host && x.try_clone()?.to_vec()? == host,
            "at {len}"
        );
    }
    x.truncate(usize::MAX)?;
    assert_eq!(x.len(), 30_000);
    Ok(())
}

#[test]
fn other_owners_keep_their_length() -> Result<()> {
    let mut x = queue().upload(&[1, 2, 3, 4])?;
    // SAFETY: no kernel gets both, and only this thread uses them.
    let (whole, mut part) = unsafe { (x.alias(), x.slice(1..3)?.alias()) };
    x.truncate(3)?;
    part.resize(3, 9)?;
    let all = (x.to_vec()?, whole.to_vec()?, part.to_vec()?);
    assert_eq!(all, (vec![1, 2, 3], vec![1, 2, 3, 4], vec![2, 3, 9]));
    Ok(())
}

#[test]
fn a_truncated_buffer_can_be_constant_memory() -> Result<()> {
    let queue = queue();
    let most = queue.device().limits().constant_memory.min(1 << 24) as usize / 4;
    let (mut x, mut table) = (queue.zeros(1)?, queue.upload(&vec![7; most + 1])?);
    table.truncate(most)?;
    look_up(&queue, &mut x, &table)?;
    assert_eq!(x.get(0)?, 7);
    Ok(())
}
