//! Faults among tasks that share a thread.

use super::undebugged;
use clbind::{ErrorKind, Queue, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};
use pollster::block_on;

#[kernel(src = "kernel void put(global int *x, global int *y, int at) { x[at] = *y = 1; }")]
#[grid(1)]
fn put(x: &mut Slice<i32>, y: &mut Slice<i32>, at: i32);

#[track_caller]
fn assert_faulty<T>(outcome: Result<T>) {
    assert_error(outcome, ErrorKind::Fault, &["kernel `put`"]);
}

fn await_read(queue: &Queue, x: &Slice<i32>) -> Result<()> {
    block_on(queue.start_read(x, queue.pinned(x.len())?)?)?;
    Ok(())
}

fn poll_fence(queue: &Queue) -> Result<()> {
    let fence = queue.fence()?;
    while !fence.is_complete()? {
        std::thread::yield_now();
    }
    Ok(())
}

#[test]
fn an_awaited_or_polled_event_does_not_hide_it_from_a_read() {
    undebugged(|| {
        let queue = queue();
        let fences: [fn(&Queue) -> Result<()>; 2] = [|queue| block_on(queue.fence()?), poll_fence];
        type Read<'a> = &'a dyn Fn(&Slice<i32>) -> Result<()>;
        let reads: [Read; 4] = [
            &|x| x.to_vec().map(drop),
            &|x| x.with_mapped(|_| ()),
            &|x| await_read(&queue, x),
            &|x| {
                drop(queue.start_read(x, queue.pinned(1)?)?.wait()?);
                Ok(())
            },
        ];
        for fence in fences {
            for read in reads {
                let mut x = queue.zeros(1)?;
                let mut derived = queue.zeros(1)?;
                put(&queue, &mut x, &mut queue.zeros(1)?, 1)?;
                assert_faulty(fence(&queue));
                fence(&queue)?;
                queue.finish()?;
                put(&queue, &mut derived, &mut x, 0)?;
                assert_faulty(read(&derived));
                read(&derived)?;
            }
        }
        Ok(())
    });
}

#[test]
fn an_awaited_read_does_not_hide_it_from_other_reads() {
    undebugged(|| {
        let queue = queue();
        let mut x = queue.zeros(1)?;
        let mut y = queue.zeros(1)?;
        put(&queue, &mut x, &mut y, 1)?;
        let under_way = queue.start_read(&x, queue.pinned(1)?)?;
        assert_faulty(await_read(&queue, &x));
        assert_faulty(block_on(under_way).map_err(Into::into));
        assert_faulty(await_read(&queue, &y));
        x.to_vec()?;
        queue.finish()
    });
}

#[test]
fn a_task_can_go_on_after_its_read_has_returned_it() {
    undebugged(|| {
        let queue = queue();
        let mut state = queue.zeros(1)?;
        for frame in 0..4 {
            let mut picture = queue.zeros(1)?;
            put(&queue, &mut state, &mut picture, i32::from(frame == 1))?;
            assert_eq!(await_read(&queue, &picture).is_err(), frame == 1);
        }
        Ok(())
    });
}
