//! Buffers, views and casts.

use clbind::ErrorKind::{InvalidArgument, Limit};
use clbind::{Result, Slice, Uint4, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(src = "
    kernel void bump(global uint *x) { x[get_global_id(0)] += 1; }
    kernel void sum(global uint *to, global const uint *a, global const uint *b) {
        size_t i = get_global_id(0);
        to[i] = a[i] + b[i];
    }
    kernel void write_then_read(global volatile uint *to, global const volatile uint *from) {
        to[0] = 9;
        to[1] = from[0];
    }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn bump(x: &mut Slice<u32>);
    #[grid(to.len())]
    safe fn sum(
        to: &mut Slice<u32>,
        #[len(to.len())] a: &Slice<u32>,
        #[len(to.len())] b: &Slice<u32>,
    );
    unsafe fn write_then_read(to: &mut Slice<u32>, from: &Slice<u32>);
}

#[test]
fn empty_memory_works_everywhere() -> Result<()> {
    let queue = queue();
    let mut empty = queue.upload::<u32>(&[])?;
    empty.write(&[])?;
    empty.read(&mut [])?;
    empty.fill(1)?;
    empty.copy_from(&queue.zeros(0)?)?;
    bump(&queue, &mut empty)?;
    let mut full = queue.upload(&[1u32])?;
    bump(&queue, &mut full.slice_mut(1..1)?)?;
    assert!(empty.is_empty() && empty.slice(..)?.to_vec()?.is_empty());
    assert_eq!(full.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_view_at_any_offset_is_all_that_a_kernel_touches() -> Result<()> {
    let queue = queue();
    for range in [1..4, 0..3, 128..131, 255..600, 256..600] {
        let mut x = queue.zeros::<u32>(600)?;
        let mut view = x.slice_mut(range.clone())?;
        bump(&queue, &mut view)?;
        bump(&queue, &mut view)?;
        let expected: Vec<_> = (0..600)
            .map(|i| 2 * u32::from(range.contains(&i)))
            .collect();
        assert_eq!(x.to_vec()?, expected, "{range:?}");
    }
    Ok(())
}

#[test]
fn halves_and_overlapping_inputs_serve_one_launch() -> Result<()> {
    let queue = queue();
    for half in [3, 256] {
        let mut x = queue.upload(&(0..2 * half + 1).collect::<Vec<u32>>())?;
        let (mut left, right) = x.split_at_mut(half as usize)?;
        sum(&queue, &mut left, &right, &right.slice(1..)?)?;
        let expected: Vec<_> = (half..2 * half).map(|i| 2 * i + 1).collect();
        assert_eq!(x.slice(..half as usize)?.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn an_alias_is_the_same_memory_even_through_a_copy() -> Result<()> {
    let queue = queue();
    for start in [0, 1] {
        let mut x = queue.zeros::<u32>(start + 2)?;
        let mut view = x.slice_mut(start..)?;
        // SAFETY: one work-item, and the kernel allows overlap.
        unsafe {
            let same = view.alias();
            write_then_read(&queue, 1, &mut view, &same)?;
        }
        assert_eq!(view.to_vec()?, [9, 9]);
    }
    Ok(())
}

#[test]
fn casts_see_the_same_bytes_at_any_offset() -> Result<()> {
    let queue = queue();
    let mut bytes = queue.zeros::<u8>(18)?;
    bump(&queue, &mut bytes.slice_mut(1..17)?.cast_mut()?)?;
    assert_eq!(
        bytes.slice(1..17)?.cast::<Uint4>()?.to_vec()?,
        [Uint4::splat(1)]
    );
    bytes
        .slice_mut(1..9)?
        .cast_mut::<u32>()?
        .fill(u32::from_ne_bytes([1, 2, 3, 4]))?;
    assert_eq!(bytes.slice(..9)?.to_vec()?, [0, 1, 2, 3, 4, 1, 2, 3, 4]);
    assert_error(
        bytes.cast::<u32>(),
        InvalidArgument,
        &["18 bytes", "`u32`", "has 4"],
    );
    Ok(())
}

#[test]
fn elements_of_any_size_fill() -> Result<()> {
    let queue = queue();
    let mut odd = queue.zeros::<[u8; 3]>(12)?;
    odd.slice_mut(1..)?.fill([1, 2, 3])?;
    assert_eq!(odd.to_vec()?, [&[[0; 3]][..], &[[1, 2, 3]; 11]].concat());
    let mut large = queue.zeros::<[u64; 32]>(3)?;
    large.fill([7; 32])?;
    assert_eq!(large.to_vec()?, [[7; 32]; 3]);
    Ok(())
}

#[test]
fn lengths_and_ranges_must_fit() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1u32, 2, 3])?;
    assert_error(
        x.read(&mut [0; 2]),
        InvalidArgument,
        &["`read`", "3 elements", "has 2"],
    );
    assert_error(
        x.write(&[0; 4]),
        InvalidArgument,
        &["`write`", "3 elements", "has 4"],
    );
    assert_error(
        x.copy_from(&queue.zeros(2)?),
        InvalidArgument,
        &["`copy_from`", "has 2"],
    );
    assert_error(x.slice(2..=3), InvalidArgument, &["2..4", "3 elements"]);
    assert_error(
        x.slice_mut(..=usize::MAX),
        InvalidArgument,
        &["0..18446744073709551616"],
    );
    assert_error(x.slice(x.len()..1), InvalidArgument, &["3..1"]);
    assert_error(x.split_at_mut(4), InvalidArgument, &["0..4"]);
    assert_eq!(x.to_vec()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn an_allocation_is_held_to_the_limit() {
    let queue = queue();
    let limit = queue.device().limits().max_allocation;
    let parts = [format!("{} bytes", limit + 1), format!("allows {limit}")];
    assert_error(
        queue.zeros::<u8>(limit as usize + 1),
        Limit,
        &[&parts[0], &parts[1]],
    );
    assert_error(queue.zeros::<u64>(usize::MAX / 8 + 2), Limit, &[&parts[1]]);
}

#[test]
fn scratch_memory_is_zeroed_once_and_then_reused() -> Result<()> {
    let queue = queue();
    let (mut first, second) = (queue.scratch::<u32>(1000)?, queue.scratch::<u32>(1000)?);
    assert_eq!(first.to_vec()?, [0; 1000]);
    assert_ne!(first.as_raw(), second.as_raw());
    first.fill(7)?;
    let handle = first.as_raw();
    drop(first);
    let again = queue.scratch::<u16>(1001)?;
    assert_eq!((again.as_raw(), again.len()), (handle, 1001));
    assert!(again.to_vec()?.contains(&7));
    drop(again);
    queue.free_scratch();
    assert_eq!(queue.scratch::<u32>(1000)?.to_vec()?, [0; 1000]);
    assert!(queue.scratch::<u32>(0)?.is_empty());
    assert_error(queue.scratch::<u32>(usize::MAX), Limit, &["allocation"]);
    Ok(())
}

#[test]
fn scratch_memory_that_could_be_constant_is_not_a_larger_buffer() -> Result<()> {
    let queue = queue();
    let limit = queue.device().limits().constant_memory as usize;
    let large = queue.scratch::<u8>(limit + 1)?.as_raw();
    assert_ne!(queue.scratch::<u8>(limit)?.as_raw(), large);
    assert_eq!(queue.scratch::<u8>(limit + 1)?.as_raw(), large);
    Ok(())
}
