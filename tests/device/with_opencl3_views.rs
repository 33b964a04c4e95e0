//! Views of buffers and images that opencl3 owns.

use clbind::opencl3::command_queue::CommandQueue;
use clbind::opencl3::context::Context;
use clbind::opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use clbind::opencl3::memory::*;
use clbind::opencl3::types::CL_BLOCKING;
use clbind::{ErrorKind, Image1dBuffer, Image2d, Image3d, Queue, Result, Slice, kernel};
use clbind_tests::{assert_error, is_simulated, queue};
use std::ptr::null_mut;
use std::time::Duration;

#[kernel(src = "kernel void add(global int *y, global const int *x) {
    y[get_global_id(0)] += x[get_global_id(0)];
}")]
#[grid(y.len())]
fn add(y: &mut Slice<i32>, x: &Slice<i32>);

#[kernel(src = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")]
fn twice(x: &mut Slice<i32>);

#[kernel(
    src = "kernel void brighten(write_only image2d_t to, read_only image2d_t from) {
    int2 at = (int2)(get_global_id(0), 0);
    write_imageui(to, at, read_imageui(from, at) + 1);
}"
)]
#[grid(2)]
fn brighten(to: &mut Image2d, from: &Image2d);

/// A program on opencl3, with its queue converted.
struct Host {
    queue: Queue,
    commands: CommandQueue,
    context: Context,
}

impl Host {
    fn new() -> Result<Self> {
        let context = Context::from_device(&queue().device().into()).unwrap();
        let commands = CommandQueue::create_default(&context, 0).unwrap();
        let queue = Queue::try_from(&commands)?;
        Ok(Self {
            queue,
            commands,
            context,
        })
    }

    fn buffer(&self, flags: cl_mem_flags, values: &[i32]) -> Buffer<i32> {
        let flags = flags | CL_MEM_COPY_HOST_PTR;
        let start = values.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads the values, and does so before it returns.
        unsafe { Buffer::create(&self.context, flags, values.len(), start) }.unwrap()
    }

    /// An image of two pixels, which lies in `buffer` if there is one.
    fn image(&self, flags: cl_mem_flags, buffer: Option<&Buffer<i32>>) -> Image {
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNSIGNED_INT8,
        };
        let description = cl_image_desc {
            image_type: buffer.map_or(CL_MEM_OBJECT_IMAGE2D, |_| CL_MEM_OBJECT_IMAGE1D_BUFFER),
            image_width: 2,
            image_height: 1,
            image_depth: 0,
            image_array_size: 0,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.map_or(null_mut(), ClMem::get),
        };
        // SAFETY: the image has no host memory, and a buffer that is given is large enough.
        unsafe { Image::create(&self.context, flags, &format, &description, null_mut()) }.unwrap()
    }

    fn read<const N: usize>(&self, buffer: &Buffer<i32>) -> [i32; N] {
        let mut values = [0; N];
        // SAFETY: the read blocks.
        unsafe {
            self.commands
                .enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[])
        }
        .unwrap();
        values
    }

    /// Runs `work` while `held` stands still, which it does until a moment after the start.
    fn while_held_back<T>(&self, held: &Queue, work: impl FnOnce() -> T) -> T {
        if is_simulated(held) {
            return work();
        }
        let gate = Event::new(create_user_event(self.context.get()).unwrap());
        let commands = CommandQueue::try_from(held).unwrap();
        // SAFETY: the event is live.
        unsafe { commands.enqueue_barrier_with_wait_list(&[gate.get()]) }.unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(300));
                set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
            });
            work()
        })
    }
}

/// Elements enough that a sub-buffer can start after them on any device.
const PART: usize = 1024;

fn part(buffer: &Buffer<i32>, start: usize, len: usize) -> Buffer<i32> {
    // SAFETY: the driver checks the range.
    unsafe { buffer.create_sub_buffer(0, start, len) }.unwrap()
}

#[test]
fn a_launch_works_in_their_buffers() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let x = host.buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, &[1, 2, 3]);
    for flags in [CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_READ_ONLY] {
        let mut y = host.buffer(flags, &[10, 20, 30]);
        add(
            queue,
            &mut queue.view_opencl3_mut(&mut y)?,
            &queue.view_opencl3(&x)?,
        )?;
        assert_eq!(host.read(&y), [11, 22, 33]);
        twice(
            queue,
            2,
            &mut queue.view_opencl3_mut(&mut y)?.slice_mut(1..)?,
        )?;
        assert_eq!(queue.view_opencl3(&y)?.to_vec()?, [11, 44, 66]);
    }
    let hidden = queue.view_opencl3(&x)?.to_vec();
    assert_error(hidden, ErrorKind::Driver, &["without host access"]);
    Ok(())
}

#[test]
fn memory_that_does_not_suit_is_refused() -> Result<()> {
    let host = Host::new()?;
    let kind = ErrorKind::InvalidArgument;
    let mut x = host.buffer(CL_MEM_READ_ONLY, &[1]);
    assert_error(
        host.queue.view_opencl3_mut(&mut x),
        kind,
        &["CL_MEM_READ_ONLY"],
    );
    assert_error(
        queue().view_opencl3(&x),
        kind,
        &["another context", "`Queue::try_from`"],
    );
    assert_eq!(host.queue.view_opencl3(&x)?.to_vec()?, [1]);
    Ok(())
}

#[test]
fn sub_buffers_may_overlap_only_to_be_read() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let kind = ErrorKind::InvalidArgument;
    let mut whole = host.buffer(0, &[1; 2 * PART]);
    let mut left = part(&whole, 0, PART);
    let right = part(&whole, PART, PART);
    let across = part(&whole, 0, PART + 1);

    let mut written = queue.view_opencl3_mut(&mut left)?;
    assert_error(queue.view_opencl3(&whole), kind, &["overlaps"]);
    assert_error(queue.view_opencl3(&across), kind, &["overlaps"]);
    add(queue, &mut written, &queue.view_opencl3(&right)?)?;
    drop(written);

    let read = queue.view_opencl3(&across)?;
    assert_error(queue.view_opencl3_mut(&mut whole), kind, &["overlaps"]);
    assert_eq!(
        queue.view_opencl3(&whole)?.to_vec()?[PART - 1..=PART],
        [2, 1]
    );
    drop(read);

    let owned = clbind::Buffer::from_opencl3(queue, right)?;
    assert_error(queue.view_opencl3(&whole), kind, &["overlaps"]);
    drop(owned);
    queue.view_opencl3_mut(&mut whole).map(drop)
}

#[test]
fn a_view_that_is_no_longer_used_need_not_be_dropped() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let mut x = host.buffer(0, &[1, 2]);
    let mut first = queue.view_opencl3_mut(&mut x)?;
    twice(queue, 3, &mut first)?;
    let second = queue.view_opencl3(&x)?;
    assert_error(second.to_vec(), ErrorKind::Fault, &["`twice`"]);
    std::mem::forget(queue.view_opencl3_mut(&mut x)?);
    assert_eq!(queue.view_opencl3(&x)?.to_vec()?, [2, 4]);
    Ok(())
}

#[test]
fn work_on_other_queues_stays_in_program_order() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let other = Queue::on(queue.device())?;
    let mut x = host.buffer(0, &[1, 2]);
    twice(&other, 2, &mut queue.view_opencl3_mut(&mut x)?)?;

    // The end of a view hands the memory back to the queue that made the view.
    host.while_held_back(&other, || -> Result<()> {
        twice(&other, 2, &mut queue.view_opencl3_mut(&mut x)?)?;
        assert_eq!(host.read(&x), [4, 8]);
        Ok(())
    })?;
    // A view comes after the work on an earlier one of another queue, each time.
    for expected in [[8, 16], [16, 32]] {
        host.while_held_back(&other, || -> Result<()> {
            twice(&other, 2, &mut other.view_opencl3_mut(&mut x)?)?;
            assert_eq!(queue.view_opencl3(&x)?.to_vec()?, expected);
            Ok(())
        })?;
    }
    // A launch on another queue comes after what opencl3 has given to the view's.
    host.while_held_back(queue, || {
        // SAFETY: the driver copies the pattern, and the buffer has eight bytes.
        unsafe { host.commands.enqueue_fill_buffer(&mut x, &[5], 0, 8, &[]) }.unwrap();
        twice(&other, 2, &mut queue.view_opencl3_mut(&mut x)?)
    })?;
    assert_eq!(host.read(&x), [10, 10]);
    Ok(())
}

#[test]
fn a_fault_outlasts_its_view() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let whole = host.buffer(0, &[1; 2 * PART]);
    let mut right = part(&whole, PART, PART);
    let mut fail = || twice(queue, PART + 1, &mut queue.view_opencl3_mut(&mut right)?);

    fail()?;
    assert_error(queue.finish(), ErrorKind::Fault, &["`twice`"]);

    fail()?;
    let other = Queue::on(queue.device())?;
    let view = other.view_opencl3(&whole)?;
    assert_eq!(view.slice(..PART)?.to_vec()?, [1; PART]);
    assert_error(view.to_vec(), ErrorKind::Fault, &["`twice`"]);
    Ok(())
}

#[test]
fn a_new_buffer_does_not_inherit_the_fault_of_a_freed_one() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    for _ in 0..50 {
        let mut x = host.buffer(0, &[1, 2]);
        assert_eq!(queue.view_opencl3(&x)?.to_vec()?, [1, 2]);
        twice(queue, 3, &mut queue.view_opencl3_mut(&mut x)?)?;
        host.commands.finish().unwrap();
    }
    assert_error(queue.finish(), ErrorKind::Fault, &["`twice`"]);
    Ok(())
}

#[test]
fn a_launch_works_in_their_images() -> Result<()> {
    let host = Host::new()?;
    let queue = &host.queue;
    let mut from = host.image(CL_MEM_READ_ONLY, None);
    let mut to = host.image(CL_MEM_WRITE_ONLY, None);
    let pixels = [[1u8; 4], [5; 4]];
    queue
        .view_opencl3_mut::<Image2d, _>(&mut from)?
        .write(&pixels)?;
    brighten(
        queue,
        &mut *queue.view_opencl3_mut(&mut to)?,
        &*queue.view_opencl3(&from)?,
    )?;
    let result = queue.view_opencl3::<Image2d, _>(&to)?.to_vec::<[u8; 4]>()?;
    assert_eq!(result, [[2; 4], [6; 4]]);

    let backwards = brighten(
        queue,
        &mut *queue.view_opencl3_mut(&mut from)?,
        &*queue.view_opencl3(&to)?,
    );
    assert_error(backwards, ErrorKind::Unsupported, &["was made without"]);
    let volume = queue.view_opencl3::<Image3d, _>(&to);
    assert_error(volume, ErrorKind::InvalidArgument, &["no `image3d_t`"]);
    Ok(())
}

#[test]
fn an_image_overlaps_the_buffer_that_it_was_made_of() -> Result<()> {
    let host = Host::new()?;
    let mut buffer = host.buffer(0, &[1, 2]);
    let image = host.image(0, Some(&buffer));
    let _pixels = host.queue.view_opencl3::<Image1dBuffer, _>(&image)?;
    let elements = host.queue.view_opencl3_mut(&mut buffer);
    assert_error(elements, ErrorKind::InvalidArgument, &["overlaps"]);
    Ok(())
}

#[test]
fn a_tuner_puts_their_memory_back() -> Result<()> {
    let theirs = Host::new()?;
    let queue = &theirs.queue;
    let mut buffer = theirs.buffer(CL_MEM_READ_WRITE, &[1, 2]);
    let mut image = theirs.image(CL_MEM_READ_WRITE, None);
    queue
        .view_opencl3_mut::<Image2d, _>(&mut image)?
        .fill([1u8; 4])?;
    let tuner = clbind::Tuner::new("theirs").key(std::time::SystemTime::now());
    tuner.best(queue, [1, 2], |_| {
        for value in [2u8, 3] {
            twice(queue, 2, &mut queue.view_opencl3_mut(&mut buffer)?)?;
            queue
                .view_opencl3_mut::<Image2d, _>(&mut image)?
                .fill([value; 4])?;
        }
        Ok(())
    })?;
    assert_eq!(theirs.read(&buffer), [1, 2]);
    let pixels = queue
        .view_opencl3::<Image2d, _>(&image)?
        .to_vec::<[u8; 4]>()?;
    assert!(pixels.iter().all(|&it| it == [1; 4]));
    Ok(())
}
