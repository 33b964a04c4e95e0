//! Which parts of memory a fault marks, and what clears them.

use super::undebugged;
use clbind::{
    Buffer, ChannelOrder, ChannelType, ErrorKind, Image2d, Queue, Rect, Result, Slice, kernel,
};
use clbind_kernels::algorithms;
use clbind_tests::{assert_error, on_eight_threads, queue};
use std::ops::Range;

#[kernel(src = "kernel void put(global int *x, int at) { x[at] = 1; }")]
#[grid(1)]
fn put(x: &mut Slice<i32>, at: i32);

#[clbind::function(expr = "a + b")]
fn plus(a: i32, b: i32) -> i32;

/// Zeros, of which a faulty launch could have written those in `range`.
fn faulted(queue: &Queue, len: usize, range: Range<usize>) -> Result<Buffer<i32>> {
    let mut x = queue.zeros(len)?;
    put(queue, &mut x.slice_mut(range)?, -1)?;
    Ok(x)
}

#[track_caller]
fn assert_faulty<T>(outcome: Result<T>) {
    assert_error(outcome, ErrorKind::Fault, &["kernel `put`"]);
}

/// Asserts that `x` has a fault at `index`, and nowhere else.
#[track_caller]
fn assert_only_at(x: &Slice<i32>, index: usize) {
    x.slice(..index).unwrap().to_vec().unwrap();
    x.slice(index + 1..).unwrap().to_vec().unwrap();
    assert_faulty(x.get(index));
}

#[test]
fn only_the_view_of_the_faulty_job_returns_it() {
    undebugged(|| {
        let queue = queue();
        // Views of one element go through a copy, and the longer ones may get a sub-buffer.
        for len in [1, 256] {
            let mut x = queue.zeros(4 * len)?;
            let part = |job: usize| job * len..(job + 1) * len;
            for job in 0..4 {
                let at = if job == 2 { -1 } else { 0 };
                put(&queue, &mut x.slice_mut(part(job))?, at)?;
            }
            for job in [0, 1, 3] {
                assert_eq!(x.slice(part(job))?.to_vec()?[0], 1);
            }
            assert_faulty(x.slice(part(2))?.to_vec());
        }
        queue.finish()
    });
}

#[test]
fn a_copy_moves_it_with_the_elements() {
    undebugged(|| {
        let queue = queue();
        assert_only_at(&faulted(&queue, 9, 4..5)?.try_clone()?, 4);

        let mut grown = faulted(&queue, 9, 4..5)?;
        grown.resize(5000, 0)?;
        assert_only_at(&grown, 4);

        let source = faulted(&queue, 9, 4..5)?;
        let mut target = queue.zeros(9)?;
        target.slice_mut(..6)?.copy_from(&*source.slice(3..)?)?;
        assert_only_at(&target, 1);

        let source = faulted(&queue, 9, 4..5)?;
        let column = Rect::new([1, 3]).within([3, 3]);
        target.fill(0)?;
        target.copy_rect_from(column, &source, column.at([1, 0]))?;
        target.read_rect(column.at([1, 0]), &mut [0; 3], [1, 3])?;
        assert_only_at(&target, 3);
        queue.finish()
    });
}

#[test]
fn it_keeps_its_place_in_an_image() {
    undebugged(|| {
        let queue = queue();
        let mut image = Image2d::new(&queue, 4, 4, ChannelOrder::Rgba, ChannelType::SignedInt8)?;
        let source = faulted(&queue, 4, 3..4)?;
        image
            .region_mut([1, 1], [2, 2])?
            .copy_from_buffer(&source)?;
        image.region([0, 0], [2, 4])?.to_vec::<i32>()?;
        let mut target = queue.zeros(16)?;
        image.copy_to_buffer(&mut target)?;
        assert_only_at(&target, 10);
        queue.finish()
    });
}

#[test]
fn each_whole_overwrite_clears_it() {
    undebugged(|| {
        let queue = queue();
        let ones = queue.upload(&[1; 4])?;
        type Overwrite<'a> = &'a dyn Fn(&mut Slice<i32>) -> Result<()>;
        let overwrites: [Overwrite; 13] = [
            &|x| x.write(&[1; 4]),
            &|x| x.fill(1),
            &|x| (0..4).try_for_each(|index| x.set(index, 1)),
            &|x| x.copy_from(&ones),
            &|x| x.write_rect([2, 2], &[1; 4], [2, 2]),
            &|x| x.copy_rect_from([2, 2], &ones, [2, 2]),
            &|x| {
                drop(queue.start_write(x, queue.pinned(4)?)?.wait()?);
                Ok(())
            },
            &|x| algorithms::assign(&queue, x, &ones),
            &|x| algorithms::gather(&queue, x, &ones, &ones),
            &|x| algorithms::inclusive_scan(&queue, x, &ones, 0, plus),
            &|x| algorithms::reduce_rows(&queue, x, &ones, 4, 1, 0, plus),
            &|x| clbind_kernels::exclusive_scan(&queue, x, &ones),
            &|x| clbind_kernels::transpose(&queue, x, &ones, 2, 2),
        ];
        for overwrite in overwrites {
            let mut x = faulted(&queue, 4, 0..4)?;
            overwrite(&mut x)?;
            x.to_vec()?;
            assert_faulty(queue.finish());

            let mut longer = faulted(&queue, 5, 0..5)?;
            overwrite(&mut longer.slice_mut(1..)?)?;
            assert_only_at(&longer, 0);
        }
        Ok(())
    });
}

#[test]
fn it_stays_where_the_old_values_may_remain() {
    undebugged(|| {
        let queue = queue();
        let mut x = faulted(&queue, 3, 0..3)?;
        x.write_rect(Rect::new([1, 1]).within([3, 1]), &[1], [1, 1])?;
        x.set(2, 1)?;
        assert_only_at(&x, 1);

        let ones = queue.upload(&[1; 4])?;
        let mut x = faulted(&queue, 3, 1..2)?;
        let refused = algorithms::assign(&queue, &mut x, &ones);
        assert_error(refused, ErrorKind::InvalidArgument, &[]);
        assert_only_at(&x, 1);

        let mut x = faulted(&queue, 4, 0..4)?;
        algorithms::update(&queue, &mut x, &ones, plus)?;
        assert_faulty(x.to_vec());

        algorithms::assign(&queue, &mut x, &faulted(&queue, 4, 3..4)?)?;
        assert_faulty(x.to_vec());
        Ok(())
    });
}

#[test]
fn threads_that_run_at_once_each_get_their_own() {
    undebugged(|| {
        let queues = [queue(), queue()];
        on_eight_threads(&queues[0], |thread| {
            let mut never_read = queues[0].zeros(1)?;
            for round in 0..100 {
                let queue = &queues[(thread as usize + round) % 2];
                let index = round % 5;
                put(&queues[0], &mut never_read, -1)?;
                let x = faulted(queue, 5, index..index + 1)?;
                if round % 20 == 0 {
                    // This may get the faults of other threads, but must not hide them from those.
                    let _ = pollster::block_on(queues[1].fence()?);
                }
                assert_only_at(&x.to_buffer(&queues[1])?, index);
            }
            assert_error(never_read.to_vec(), ErrorKind::Fault, &["also 99 other"]);
            Ok(())
        })
    });
}

#[test]
fn unread_faults_do_not_crowd_out_a_new_one() {
    undebugged(|| {
        let queue = queue();
        let mut x = queue.zeros(1)?;
        let mut never_read = queue.zeros(1)?;
        let mut clean = queue.zeros(1)?;
        for _ in 0..300 {
            put(&queue, &mut never_read, -1)?;
            put(&queue, &mut x, -1)?;
            put(&queue, &mut clean, 0)?;
            clean.to_vec()?;
            put(&queue, &mut x, 0)?;
            assert_faulty(x.to_vec());
        }
        assert_error(queue.finish(), ErrorKind::Fault, &["also 299 other"]);
        Ok(())
    });
}
