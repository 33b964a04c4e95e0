//! Memory is as it was before each of a tuner's runs, and after the last.

#![forbid(unsafe_code)]

use super::{add, add_on_host, tuner};
use clbind::{ChannelOrder, ChannelType, Error, ErrorKind, Image2d, Queue, Rect, Result, kernel};
use clbind_tests::{is_simulated, queue};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Tunes three candidates that do `change`, which then succeed, fail and panic. `look` must see the same before each run and after each search.
#[track_caller]
fn assert_undone<M, T: PartialEq + std::fmt::Debug>(
    queue: &Queue,
    memory: &mut M,
    look: impl Fn(&M) -> Result<T>,
    change: impl Fn(&mut M) -> Result<()>,
) -> Result<()> {
    let before = look(memory)?;
    for ending in ["success", "error", "panic"] {
        let mut seen = Vec::new();
        let run = |_: &i32| {
            seen.push(look(memory)?);
            change(memory)?;
            match ending {
                "success" => Ok(()),
                "error" => Err(Error::new(ErrorKind::Limit, "it gives up")),
                _ => std::panic::resume_unwind(Box::new(())),
            }
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| tuner().best(queue, [1, 2, 3], run)));
        match outcome {
            Ok(Ok(_)) => assert_eq!(ending, "success"),
            Ok(Err(error)) => assert_eq!(ending, "error", "{error}"),
            Err(_) => assert_eq!(ending, "panic"),
        }
        seen.push(look(memory)?);
        assert!(seen.iter().all(|it| *it == before), "{ending}: {seen:?}");
    }
    change(memory)?;
    assert_ne!(look(memory)?, before, "outside a tuner, the change stays");
    Ok(())
}

#[test]
fn buffers_and_views_are_put_back() -> Result<()> {
    let queue = &queue();
    let other_queue = &Queue::on(queue.device())?;
    let source = &queue.upload(&[9; 6])?;
    type Change<'a> = &'a dyn Fn(&mut clbind::Buffer<i32>) -> Result<()>;
    let changes: [Change<'_>; 12] = [
        &|x| add(queue, 6, x, 1, 0),
        &|x| add(other_queue, 6, x, 1, 0),
        &|x| add(queue, 3, &mut x.slice_mut(1..4)?, 1, 0),
        &|x| {
            add(queue, 3, &mut x.slice_mut(..3)?, 1, 0).and(add(
                queue,
                4,
                &mut x.slice_mut(2..)?,
                1,
                0,
            ))
        },
        &|x| x.cast_mut::<u8>()?.fill(1),
        &|x| x.set(2, 0),
        &|x| x.write(&[0; 6]),
        &|x| x.copy_from(source),
        &|x| x.with_mapped_mut(<[i32]>::reverse),
        &|x| x.write_rect(Rect::new([1, 2]).within([3, 2]), &[0, 0], [1, 2]),
        &|x| x.copy_rect_from(Rect::new([1, 2]).within([3, 2]), source, [1, 2]),
        &|x| Ok(queue.start_write(x, queue.pinned(6)?)?.wait().map(drop)?),
    ];
    for change in changes {
        let mut x = queue.upload(&[1, 2, 3, 4, 5, 6])?;
        assert_undone(queue, &mut x, |x| x.to_vec(), change)?;
    }
    Ok(())
}

#[test]
fn an_algorithm_in_place_is_undone() -> Result<()> {
    let queue = &queue();
    let mut x = queue.upload(&[3u32, 1, 2])?;
    assert_undone(
        queue,
        &mut x,
        |x| x.to_vec(),
        |x| clbind_kernels::sort(queue, x),
    )
}

#[kernel(
    src = "kernel void paint(write_only image2d_t image) { write_imageui(image, (int2)(1, 0), 7); }"
)]
fn paint(image: &mut Image2d);

#[test]
fn images_are_put_back() -> Result<()> {
    let queue = &queue();
    let new_image = || Image2d::new(queue, 2, 1, ChannelOrder::Rgba, ChannelType::UnsignedInt8);
    let black = &new_image()?;
    let words = &queue.upload(&[8u32, 9])?;
    type Change<'a> = &'a dyn Fn(&mut Image2d) -> Result<()>;
    let changes: [Change<'_>; 5] = [
        &|image| paint(queue, 1, image),
        &|image| image.write(&[5u32, 6]),
        &|image| image.region_mut([1, 0], [1, 1])?.fill(0u32),
        &|image| image.copy_from(black),
        &|image| image.copy_from_buffer(words),
    ];
    for change in changes {
        let mut image = new_image()?;
        image.write(&[1u32, 2])?;
        assert_undone(queue, &mut image, Image2d::to_vec::<u32>, change)?;
    }
    let mut x = queue.upload(&[1u32, 2])?;
    assert_undone(queue, &mut x, |x| x.to_vec(), |x| black.copy_to_buffer(x))
}

#[test]
fn host_memory_is_left_as_it_was() -> Result<()> {
    let queue = &queue();
    assert_undone(
        queue,
        &mut vec![1, 2, 3],
        |x| Ok(x.clone()),
        |x| add_on_host(queue, 3, x, 1, 0),
    )?;
    assert_undone(
        queue,
        &mut [1, 2, 3],
        |x| Ok(*x),
        |x| add_on_host(queue, 2, &mut x[1..], 1, 0),
    )
}

#[kernel(
    src = "kernel void copy_from_host(global int *to, global const int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }"
)]
fn copy_from_host(to: &mut clbind::Slice<i32>, from: &[i32]);

#[test]
fn a_run_sees_its_own_results_for_host_memory() -> Result<()> {
    let queue = &queue();
    let mut host = vec![1, 2, 3];
    let mut x = queue.zeros(3)?;
    tuner().best(queue, [1, 2], |_| {
        add_on_host(queue, 3, &mut host, 10, 0)?;
        add_on_host(queue, 2, &mut host[1..], 100, 0)?;
        copy_from_host(queue, 3, &mut x, &host)?;
        assert_eq!(x.to_vec()?, [11, 112, 113]);

        let mut own = [1];
        add_on_host(queue, 1, &mut own, 1, 0)?;
        assert_eq!(own, [2]);
        Ok(())
    })?;
    assert_eq!(host, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_tuner_may_run_inside_another() -> Result<()> {
    let queue = &queue();
    let mut x = queue.upload(&[1, 2])?;
    assert_undone(
        queue,
        &mut x,
        |x| x.to_vec(),
        |x| {
            let delay = tuner().best(queue, [0, 1], |&delay| add(queue, 2, x, 1, delay))?;
            assert_eq!(x.to_vec()?, [1, 2]);
            add(queue, 2, x, 1, delay)
        },
    )
}

#[test]
fn other_threads_work_is_not_undone() -> Result<()> {
    let queue = &queue();
    if is_simulated(queue) {
        return Ok(());
    }
    let mut theirs = queue.zeros(1)?;
    let mut runs = 0;
    tuner().best(queue, [1, 2], |_| {
        runs += 1;
        std::thread::scope(|scope| {
            scope
                .spawn(|| add(queue, 1, &mut theirs, 1, 0))
                .join()
                .unwrap()
        })
    })?;
    assert_eq!(theirs.to_vec()?, [runs]);
    Ok(())
}

#[test]
fn memory_that_another_thread_has_mapped_is_not_changed_under_it() -> Result<()> {
    let queue = &queue();
    if is_simulated(queue) {
        return Ok(());
    }
    let x = std::sync::Mutex::new(queue.zeros(1)?);
    let step = std::sync::Barrier::new(2);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            step.wait();
            x.lock().unwrap().with_mapped(|mapped| {
                step.wait();
                step.wait();
                mapped[0]
            })
        });
        let outcome = tuner().best(queue, [1], |_| {
            let launch = add(queue, 1, &mut x.lock().unwrap(), 1, 0);
            step.wait();
            step.wait();
            launch
        });
        step.wait();
        assert_eq!(reader.join().unwrap()?, 1);
        // A device with memory of its own gives the reader a copy, so its memory can be put back.
        match outcome {
            Ok(_) => assert_eq!(x.lock().unwrap().to_vec()?, [0]),
            failure => clbind_tests::assert_error(
                failure,
                ErrorKind::InvalidArgument,
                &["another thread has mapped it"],
            ),
        }
        Ok(())
    })
}
