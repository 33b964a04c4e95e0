//! Pinned memory, and transfers large enough to be staged on a GPU.

use clbind::{DeviceType, ErrorKind, Result};
use clbind_tests::{assert_error, check_large_transfers, queue};

#[test]
fn large_transfers_arrive_whole() -> Result<()> {
    // The first ones only earn the staging.
    (0..3).try_for_each(|_| check_large_transfers(&queue()))
}

#[test]
fn pinned_memory_starts_zeroed_crosses_and_outlives_its_queue() -> Result<()> {
    let mut host = queue().pinned::<u32>(1000)?;
    assert_eq!(*host, [0; 1000]);
    host.iter_mut().zip(0..).for_each(|(place, i)| *place = i);
    let mut device = queue().upload(&host)?;
    device.slice_mut(..2)?.write(&host[998..])?;
    device.read(&mut host)?;
    assert_eq!(host[..3], [998, 999, 2]);
    Ok(())
}

#[test]
fn pinned_memory_may_be_empty_or_highly_aligned_but_not_huge() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C, align(16384))]
    struct Page(u8);

    let queue = queue();
    assert_eq!(format!("{:?}", queue.pinned::<u8>(0)?), "[]");
    for _ in 0..4 {
        assert!(queue.pinned::<Page>(2)?.as_ptr().is_aligned());
    }
    assert_error(
        queue.pinned::<u64>(usize::MAX),
        ErrorKind::Limit,
        &["allows"],
    );
    Ok(())
}
