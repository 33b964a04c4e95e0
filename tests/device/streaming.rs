//! Transfers that do not block, and what a queue waits for when memory changes hands.

use clbind::{Buffer, DeviceType, ErrorKind, Queue, Result, Slice, kernel};
use clbind_tests::{assert_error, is_simulated, queue};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use std::time::{Duration, Instant};

#[kernel(src = "
    kernel void add(global int *to, global const int *from) { to[get_global_id(0)] += from[get_global_id(0)]; }
    kernel void poke(global int *x, global const int *index) { x[*index] = 1; }")]
extern "OpenCL" {
    #[grid(to.len())]
    fn add(to: &mut Slice<i32>, from: &Slice<i32>);
    #[grid(1)]
    fn poke(x: &mut Slice<i32>, index: &Slice<i32>);
}

/// Holds a queue's later work back until it is dropped.
struct Gate(Event);

impl Gate {
    fn on(queue: &Queue) -> Result<Self> {
        let event = create_user_event(queue.device().raw_context()?).unwrap();
        let theirs = opencl3::command_queue::CommandQueue::try_from(queue)?;
        // SAFETY: the event is live, and completes before the queue is waited for.
        unsafe { theirs.enqueue_barrier_with_wait_list(&[event]) }.unwrap();
        Ok(Self(Event::new(event)))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        set_user_event_status(self.0.get(), CL_COMPLETE).unwrap();
    }
}

/// Whether a write of `x` on `copy` ends while `compute` is held up in work on other memory.
fn can_refill(
    compute: &Queue,
    copy: &Queue,
    x: &mut Buffer<i32>,
    patience: Duration,
) -> Result<bool> {
    let (mut sums, other, host) = (compute.zeros(4)?, compute.zeros(4)?, copy.pinned(4)?);
    x.fill(3)?;
    add(compute, &mut sums, x)?;
    let gate = Gate::on(compute)?;
    add(compute, &mut sums, &other)?;
    let (transfer, start) = (copy.start_write(x, host)?, Instant::now());
    while !transfer.is_complete() && start.elapsed() < patience {
        std::thread::yield_now();
    }
    let is_complete = transfer.is_complete();
    drop(gate);
    assert_eq!((sums.to_vec()?, x.to_vec()?), (vec![3; 4], vec![0; 4]));
    Ok(is_complete)
}

#[test]
fn an_allocation_waits_for_its_own_last_use_only() -> Result<()> {
    let (compute, copy) = (queue(), queue());
    // Oclgrind runs commands only within the calls that wait.
    if is_simulated(&compute) {
        return Ok(());
    }
    for maker in [&compute, &copy] {
        let mut x = maker.zeros(4)?;
        for _ in 0..3 {
            assert!(can_refill(
                &compute,
                &copy,
                &mut x,
                Duration::from_secs(60)
            )?);
        }
    }
    Ok(())
}

/// `work` leaves ones in the memory that it is given. They must be what another queue reads.
fn check_order(work: impl Fn(&Queue, &mut Buffer<i32>) -> Result<()>) -> Result<()> {
    let (first, second) = (queue(), queue());
    let (mut x, host) = (first.zeros(4)?, second.pinned(4)?);
    add(&first, &mut x, &first.zeros(4)?)?;
    let gate = (!is_simulated(&first))
        .then(|| Gate::on(&first))
        .transpose()?;
    work(&first, &mut x)?;
    let transfer = second.start_read(&x, host)?;
    std::thread::sleep(Duration::from_millis(50));
    drop(gate);
    assert_eq!(*transfer.wait()?, [1; 4]);
    Ok(())
}

#[test]
fn it_does_wait_for_that_use() -> Result<()> {
    check_order(|_, x| x.fill(1))?;
    // Long after memory last changed hands, a queue makes no more events.
    check_order(|_, x| (-1500..=1).try_for_each(|value| x.fill(value)))
}

#[test]
fn timed_work_keeps_its_place_in_the_queue() -> Result<()> {
    let (queue, other) = (queue(), queue());
    let (mut x, ones) = (queue.zeros(1 << 12)?, other.upload(&[1; 1 << 12])?);
    let rounds = if is_simulated(&queue) { 2 } else { 200 };
    for round in 0..rounds {
        x.fill(round)?;
        queue.timed(|| {
            add(&queue, &mut x, &ones)?;
            add(&other, &mut x, &ones)?;
            add(&queue, &mut x, &ones)
        })?;
        assert_eq!(x.get(4000)?, round + 3);
    }
    Ok(())
}

#[test]
fn it_waits_for_work_on_a_raw_handle() -> Result<()> {
    check_order(|queue, x| {
        let theirs = opencl3::command_queue::CommandQueue::try_from(queue)?;
        let mut raw = std::mem::ManuallyDrop::new(opencl3::memory::Buffer::<i32>::new(x.as_raw()));
        // SAFETY: the buffer has those bytes, and this is the queue that it is used on.
        unsafe { theirs.enqueue_fill_buffer(&mut raw, &[1], 0, 16, &[]) }.unwrap();
        Ok(())
    })
}

#[test]
fn blocks_stream_through_three_queues() -> Result<()> {
    let (up, compute, down) = (queue(), queue(), queue());
    let (mut x, mut total, mut reads) = (up.zeros(1000)?, compute.zeros(1000)?, Vec::new());
    let mut writes = Vec::new();
    for block in 1..=20 {
        let mut host = up.pinned(1001)?;
        host.fill(block);
        writes.push(up.start_write(&mut x, host)?);
        add(&compute, &mut total, &x)?;
        reads.push(down.start_read(&total, down.pinned(1001)?)?);
    }
    drop((x, total));
    for ((write, read), block) in writes.into_iter().zip(reads).zip(1..) {
        assert_eq!(write.wait()?[..], [block; 1001]);
        let host = if is_simulated(&up) {
            read.wait()
        } else {
            pollster::block_on(read)
        }?;
        assert_eq!(
            (&host[..1000], host[1000]),
            (&[block * (block + 1) / 2; 1000][..], 0)
        );
    }
    Ok(())
}

#[test]
fn a_forgotten_or_dropped_transfer_still_happens() -> Result<()> {
    let queue = queue();
    let (mut x, mut y) = (queue.zeros(1 << 16)?, queue.zeros(1 << 16)?);
    let ones = || {
        queue
            .pinned(1 << 16)
            .map(|mut host| (host.fill(1u8), host).1)
    };
    std::mem::forget(queue.start_write(&mut x, ones()?)?);
    drop(queue.start_write(&mut y, ones()?)?);
    assert!(x.to_vec()? == [1; 1 << 16] && y.to_vec()? == [1; 1 << 16]);
    assert_eq!(
        *queue
            .start_read(&*x.slice(..0)?, queue.pinned(1)?)?
            .wait()?,
        [0]
    );
    Ok(())
}

#[test]
fn an_error_gives_the_memory_back() -> Result<()> {
    let (queue, other) = (queue(), queue());
    let (mut x, mut host) = (queue.zeros(4)?, queue.pinned(3)?);
    host.fill(7);
    let failure = queue.start_write(&mut x, host).unwrap_err();
    assert_eq!(failure.pinned.as_deref(), Some(&[7; 3][..]));
    let parts = ["4 elements, but the pinned memory has 3"];
    assert_error(
        Err::<(), _>(failure.into()),
        ErrorKind::InvalidArgument,
        &parts,
    );

    poke(&queue, &mut x, &queue.upload(&[4])?)?;
    let failure = other.start_read(&x, queue.pinned(4)?)?.wait().unwrap_err();
    assert_eq!(
        (failure.error.kind(), failure.pinned.is_some()),
        (ErrorKind::Fault, true)
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Padded {
    small: u8,
    large: u32,
}

#[kernel(
    types(Padded),
    src = "kernel void peek(global uint *word, global const Padded *x) {
    *word = *(global const uint *)x;
}"
)]
#[grid(1)]
fn peek(word: &mut u32, x: &Slice<Padded>);

#[test]
fn the_hosts_padding_does_not_reach_the_device() -> Result<()> {
    let queue = queue();
    let dirty = |host: &mut [Padded]| {
        // SAFETY: any bytes are a `Padded`.
        unsafe { host.as_mut_ptr().write_bytes(0xff, 1) };
    };
    let (mut x, mut host, mut words) = (queue.zeros(1)?, queue.pinned(1)?, [0; 3]);
    dirty(&mut host);
    x.write_rect([1, 1], &host, [1, 1])?;
    peek(&queue, &mut words[0], &x)?;
    queue.start_write(&mut x, host)?.wait()?;
    peek(&queue, &mut words[1], &x)?;
    x.with_mapped_mut(dirty)?;
    peek(&queue, &mut words[2], &x)?;
    assert_eq!(words.map(u32::to_ne_bytes), [[0xff, 0, 0, 0]; 3]);
    Ok(())
}
