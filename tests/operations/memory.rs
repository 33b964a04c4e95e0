//! Buffers, their views, and the ways to move their contents.

use crate::Step;
use crate::launches::scale;
use clbind::{Queue, Rect, Result, Slice};

pub const STEPS: &[Step] = &[
    ("allocations", allocations),
    ("whole buffers and views", whole_buffers_and_views),
    ("fills", fills),
    ("large transfers", large_transfers),
    ("rectangles", rectangles),
    ("adjacent maps", adjacent_maps),
    ("launches beside a map", launches_beside_a_map),
    ("pinned memory", pinned_memory),
];

fn allocations(queue: &Queue) -> Result<()> {
    let mut x = queue.upload(&[1u32; 1000])?;
    x.try_clone()?;
    x.resize(5000, 7)?;
    x.truncate(10)?;
    // SAFETY: the buffer is never read.
    unsafe { queue.uninit::<u32>(1000) }?;
    queue.scratch::<u32>(1000)?;
    queue.free_scratch();
    let mut variable = queue.var(1u32)?;
    variable.set(2)?;
    variable.get()?;
    Ok(())
}

fn whole_buffers_and_views(queue: &Queue) -> Result<()> {
    use_slice(queue, &mut queue.zeros(0)?)?;
    let mut x = queue.zeros(4096)?;
    use_slice(queue, &mut x)?;
    // A view that starts at 1024 is aligned for a sub-buffer, and one that starts at 3 is not.
    for range in [0..100, 1024..2048, 3..100, 7..7] {
        use_slice(queue, &mut x.slice_mut(range)?)?;
    }
    x.set(5, 1.0)?;
    x.get(5)?;
    x.cast_mut::<u8>()?.slice_mut(1..6)?.fill(1)?;
    x.cast::<u16>()?.to_vec()?;
    Ok(())
}

fn use_slice(queue: &Queue, x: &mut Slice<f32>) -> Result<()> {
    let mut host = x.to_vec()?;
    x.write(&host)?;
    x.read(&mut host)?;
    x.fill(1.0)?;
    let copy = x.to_buffer(queue)?;
    x.copy_from(&copy)?;
    x.with_mapped(|_| ())?;
    x.with_mapped_mut(|_| ())?;
    scale(queue, x, 2.0)
}

/// OpenCL only fills with patterns whose size is a power of two up to 128 bytes.
fn fills(queue: &Queue) -> Result<()> {
    queue.zeros(1000)?.fill([1u8, 2, 3])?;
    queue
        .zeros(1000)?
        .fill(std::array::from_fn::<_, 128, _>(|i| i as u8))?;
    queue
        .zeros(1000)?
        .fill(std::array::from_fn::<_, 256, _>(|i| i as u8))
}

/// A transfer of this size goes through pinned memory on a device that has memory of its own.
fn large_transfers(queue: &Queue) -> Result<()> {
    let host = vec![1u8; 17 << 20];
    queue.upload(&host)?.slice(3..)?.to_vec()?;
    Ok(())
}

fn rectangles(queue: &Queue) -> Result<()> {
    let part = Rect::new([3, 2, 2]).at([1, 2, 3]).within([8, 8, 8]);
    let mut host = [0u32; 12];
    let mut x = queue.zeros(1024)?;
    let (mut left, mut right) = x.split_at_mut(512)?;
    left.write_rect(part, &host, [3, 2, 2])?;
    left.read_rect(part, &mut host, [3, 2, 2])?;
    right.copy_rect_from(part, &left, part)?;
    right.copy_rect_from(part, &queue.upload(&host)?, [3, 2, 2])
}

fn adjacent_maps(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros::<u32>(2048)?;
    let (mut left, mut right) = x.split_at_mut(1024)?;
    left.with_mapped_mut(|_| right.with_mapped_mut(|_| ()))??;
    right.with_mapped_mut(|_| left.with_mapped_mut(|_| ()))??;
    right.with_mapped(|_| left.with_mapped_mut(|_| ()))??;
    left.with_mapped(|_| left.with_mapped(|_| ()))??;
    left.copy_from(&right)
}

fn launches_beside_a_map(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros(2048)?;
    let (mut left, mut right) = x.split_at_mut(1024)?;
    left.with_mapped_mut(|_| scale(queue, &mut right, 2.0))?
}

fn pinned_memory(queue: &Queue) -> Result<()> {
    let mut x = queue.zeros::<u32>(1000)?;
    let write = queue.start_write(&mut x, queue.pinned(1000)?)?;
    let _ = write.is_complete();
    let pinned = write.wait()?;
    pollster::block_on(queue.start_read(&x, pinned)?)?;
    Ok(())
}
