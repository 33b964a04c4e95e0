//! Order across threads and queues.

use clbind::{Queue, Result, Slice, kernel};
use clbind_tests::{is_simulated, on_eight_threads, queue};
use std::thread;

#[kernel(src = "
    kernel void add(global uint *x, uint amount) { x[get_global_id(0)] += amount; }
    // Slow enough that work which failed to wait for it would overtake it.
    kernel void slow_copy(global uint *to, global const volatile uint *from, uint rounds) {
        uint noise = 1;
        for (uint i = 0; i < rounds; i++) noise = noise * noise + 2 * i + 2;
        *to = from[noise == 0];
    }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn add(x: &mut Slice<u32>, amount: u32);
    #[grid(1)]
    safe fn slow_copy(#[len(1)] to: &mut Slice<u32>, #[len(2)] from: &Slice<u32>, rounds: u32);
}

fn slowly(queue: &Queue, to: &mut Slice<u32>, from: &Slice<u32>) -> Result<()> {
    slow_copy(
        queue,
        to,
        from,
        if is_simulated(queue) { 100 } else { 20_000_000 },
    )
}

#[test]
fn threads_launch_one_kernel_with_their_own_arguments() -> Result<()> {
    let queue = queue();
    on_eight_threads(&queue, |thread| {
        let (mut x, amount) = (queue.zeros(16)?, thread + 1);
        (0..200).try_for_each(|_| add(&queue, &mut x, amount))?;
        assert_eq!(x.to_vec()?, [200 * amount; 16]);
        Ok(())
    })
}

#[test]
fn a_write_on_one_queue_is_seen_at_once_on_another() -> Result<()> {
    let (first, second) = (queue(), queue());
    let (mut shared, mut out) = (first.zeros(2)?, second.zeros(1)?);
    slow_copy(&second, &mut out, &shared, 0)?;
    slowly(&first, &mut shared, &first.upload(&[7, 7])?)?;
    slow_copy(&second, &mut out, &shared, 0)?;
    assert_eq!(out.to_vec()?, [7]);
    Ok(())
}

#[test]
fn a_write_waits_for_readers_on_other_queues() -> Result<()> {
    let (writer, readers) = (queue(), [queue(), queue()]);
    let mut shared = writer.upload(&[1, 1])?;
    add(&writer, &mut shared, 0)?;
    let mut copies = [readers[0].zeros(1)?, readers[1].zeros(1)?];
    slowly(&readers[0], &mut copies[0], &shared)?;
    slow_copy(&readers[1], &mut copies[1], &shared, 0)?;
    readers[0].fence()?.is_complete()?;
    add(&writer, &mut shared, 10)?;
    assert_eq!(shared.to_vec()?, [11, 11]);
    assert_eq!(
        (copies[0].to_vec()?, copies[1].to_vec()?),
        (vec![1], vec![1])
    );
    Ok(())
}

#[test]
fn any_number_of_queues_may_read_one_buffer() -> Result<()> {
    let mut shared = queue().upload(&[5, 5])?;
    let read = |_| {
        let queue = queue();
        let mut out = queue.zeros(1)?;
        slow_copy(&queue, &mut out, &shared, 10).map(|()| out)
    };
    let copies = (0..40).map(read).collect::<Result<Vec<_>>>()?;
    shared.fill(0)?;
    for copy in copies {
        assert_eq!(copy.to_vec()?, [5]);
    }
    Ok(())
}

#[test]
fn a_buffer_may_be_dropped_right_after_its_launch() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(1)?;
    let input = queue.upload(&[42, 42])?;
    slowly(&queue, &mut out, &input)?;
    drop(input);
    let _reuse = queue.upload(&[0u32, 0])?;
    drop(queue);
    assert_eq!(out.to_vec()?, [42]);
    Ok(())
}

#[test]
fn the_public_types_cross_threads() {
    fn shared<T: Send + Sync + ?Sized>() {}
    shared::<(
        Queue,
        clbind::Device,
        clbind::Program,
        clbind::Error,
        clbind::Event,
    )>();
    shared::<(
        clbind::Buffer<u8>,
        clbind::Var<u8>,
        clbind::Image2d,
        clbind::Sampler,
    )>();
    shared::<Slice<u8>>();
    let buffer = queue().upload(&[3u8]).unwrap();
    assert_eq!(
        thread::spawn(move || buffer.to_vec())
            .join()
            .unwrap()
            .unwrap(),
        [3]
    );
}
