//! Which calls return a fault, and to whom.

use super::undebugged;
use clbind::{Buffer, ErrorKind, Queue, Result, Slice, kernel};
use clbind_tests::{assert_error, is_simulated, queue};

#[kernel(src = "
    kernel void put(global int *x, int at) { x[at] = 1; }
    kernel void copy(global int *to, global const int *from) { *to = *from; }")]
extern "OpenCL" {
    #[grid(1)]
    fn put(x: &mut Slice<i32>, at: i32);
    #[grid(1)]
    fn copy(to: &mut Slice<i32>, from: &Slice<i32>);
}

fn faulted(queue: &Queue) -> Result<Buffer<i32>> {
    let mut x = queue.zeros(1)?;
    put(queue, &mut x, 1)?;
    Ok(x)
}

#[track_caller]
fn assert_told<T>(outcome: Result<T>) {
    assert_error(outcome, ErrorKind::Fault, &["kernel `put`", "`x[1]`"]);
}

#[test]
fn each_kind_of_wait_returns_it_once() {
    undebugged(|| {
        let queue = queue();
        type Wait<'a> = &'a dyn Fn(&Buffer<i32>) -> Result<()>;
        let waits: [Wait; 5] = [
            &|_| queue.finish(),
            &|_| queue.timed(|| Ok(())).map(drop),
            &|_| queue.fence()?.wait(),
            &|x| x.to_vec().map(drop),
            &|x| x.slice(..1)?.read(&mut [0]),
        ];
        for wait in waits {
            let x = faulted(&queue)?;
            assert_told(wait(&x));
            waits.iter().try_for_each(|wait| wait(&x))?;
        }
        Ok(())
    });
}

#[test]
fn other_calls_and_other_memory_do_not_return_it() {
    undebugged(|| {
        let queue = queue();
        let (mut other, before) = (queue.zeros(1)?, queue.fence()?);
        let mut x = faulted(&queue)?;
        put(&queue, &mut other, 0)?;
        before.wait()?;
        assert_eq!(other.to_vec()?, [1]);
        x.write(&[5])?;
        assert_eq!(x.to_vec()?, [5]);
        assert_told(queue.finish());
        Ok(())
    });
}

#[test]
fn it_follows_the_data_through_launches_copies_and_queues() {
    undebugged(|| {
        let first = queue();
        let second = Queue::on(first.device())?;
        let (x, mut y, mut z) = (faulted(&first)?, second.zeros(1)?, second.zeros(1)?);
        copy(&second, &mut y, &x)?;
        z.copy_from(&y)?;
        assert_told(z.to_vec());
        first.finish()
    });
}

#[test]
fn it_is_found_among_many_launches() {
    undebugged(|| {
        let queue = queue();
        let mut x = queue.zeros(1)?;
        (0..1000).try_for_each(|i| put(&queue, &mut x, i32::from(i == 300 || i == 700)))?;
        assert_error(
            x.to_vec(),
            ErrorKind::Fault,
            &["`x[1]`", "also 1 other fault"],
        );
        queue.finish()
    });
}

#[test]
fn another_threads_finish_does_not_hide_it() {
    undebugged(|| {
        let queue = queue();
        let x = faulted(&queue)?;
        // Oclgrind takes calls from one thread only.
        if !is_simulated(&queue) {
            std::thread::scope(|scope| drop(scope.spawn(|| assert_told(queue.finish()))));
        }
        assert_told(x.to_vec());
        assert_told(put(&queue, &mut queue.zeros(1)?, 1).and_then(|()| {
            match is_simulated(&queue) {
                true => queue.finish(),
                false => pollster::block_on(queue.fence()?),
            }
        }));
        Ok(())
    });
}

#[kernel(
    src = "kernel void mark(write_only image2d_t image) { write_imageui(image, (int2)(9, 9), 1); }"
)]
#[grid(1)]
fn mark(image: &mut clbind::Image2d);

#[test]
fn an_image_that_is_overwritten_whole_does_not_return_it() {
    use clbind::{ChannelOrder::Rgba, ChannelType::UnsignedInt8, Image2d};
    undebugged(|| {
        let queue = queue();
        let mut image = Image2d::new(&queue, 2, 1, Rgba, UnsignedInt8)?;
        mark(&queue, &mut image)?;
        image.region_mut([0, 0], [1, 1])?.write(&[5u32])?;
        assert_error(image.to_vec::<u32>(), ErrorKind::Fault, &["kernel `mark`"]);
        mark(&queue, &mut image)?;
        image.write(&[5u32, 6])?;
        assert_eq!(image.to_vec::<u32>()?, [5, 6]);
        assert_error(queue.finish(), ErrorKind::Fault, &["kernel `mark`"]);
        Ok(())
    });
}
