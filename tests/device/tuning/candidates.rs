//! Which candidates a tuner leaves out. In each test the right one is slow, so that a wrong one would win.

#![forbid(unsafe_code)]

use super::{add, add_on_host, slow, tuner};
use clbind::{
    ChannelOrder, ChannelType, DeviceType, ErrorKind, Grid, Image2d, Queue, Result, Slice, Tuner,
    kernel,
};
use clbind_tests::{assert_error, queue};

/// Tunes a slow candidate that adds `right` against fast ones that add `others`, and returns the amount that wins.
fn winning_amount<T: Copy + std::fmt::Debug>(
    tuner: Tuner,
    queue: &Queue,
    right: T,
    others: &[T],
    mut run: impl FnMut(T, i32) -> Result<()>,
) -> Result<T> {
    let candidates = [(right, slow())]
        .into_iter()
        .chain(others.iter().map(|&it| (it, 0)));
    Ok(tuner
        .best(queue, candidates, |&(amount, delay)| run(amount, delay))?
        .0)
}

#[test]
fn a_wrong_candidate_is_left_out() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    let winner = |run: &mut dyn FnMut(i32, i32) -> Result<()>| {
        winning_amount(tuner(), &queue, 1, &[2, 0], run)
    };
    assert_eq!(winner(&mut |n, delay| add(&queue, 4, &mut x, n, delay))?, 1);
    let mut host = vec![0; 4];
    assert_eq!(
        winner(&mut |n, delay| add_on_host(&queue, 4, &mut host, n, delay))?,
        1
    );

    // These closures write only memory of their own.
    assert_eq!(
        winner(&mut |n, delay| add_on_host(&queue, 4, &mut [0; 4], n, delay))?,
        1
    );
    assert_eq!(
        winner(&mut |n, delay| add_on_host(&queue, 400, &mut vec![0; 400], n, delay / 100))?,
        1
    );
    assert_eq!(
        winner(&mut |n, delay| add(&queue, 4, &mut queue.zeros(4)?, n, delay))?,
        1
    );
    let mut read_back = |n, delay| {
        let mut own = queue.zeros(4)?;
        add(&queue, 4, &mut own, n, delay)?;
        own.to_vec()?;
        add(&queue, 4, &mut queue.zeros(4)?, 1, 0)
    };
    assert_eq!(winner(&mut read_back)?, 1);
    Ok(())
}

#[test]
fn all_memory_that_either_candidate_writes_is_compared() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2, 3, 4])?;
    let mut y = queue.zeros(1)?;
    let mut winner = |other| {
        tuner().best(&queue, ["whole", other], |&way| match way {
            "whole" => add(&queue, 4, &mut x, 1, slow()),
            "nothing" => Ok(()),
            "half" => add(&queue, 2, &mut x.slice_mut(..2)?, 1, 0),
            _ => add(&queue, 4, &mut x, 1, 0).and(y.fill(1)),
        })
    };
    for wrong in ["nothing", "half", "more"] {
        assert_eq!(winner(wrong)?, "whole");
    }
    // A candidate may write the same results through other views.
    let other_views = tuner().best(&queue, [true, false], |&is_slow| match is_slow {
        true => (0..50)
            .try_for_each(|_| add(&queue, 4, &mut x, 0, slow()))
            .and(add(&queue, 4, &mut x, 1, 0)),
        false => x
            .slice_mut(..2)?
            .write(&[2, 3])
            .and(x.slice_mut(2..)?.write(&[4, 5])),
    });
    assert!(!other_views?);
    Ok(())
}

#[test]
fn floats_may_differ_within_the_tolerance() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[5.0f32, -1.0, 7.0, f32::NAN])?;
    let mut winner = |tuner, other: f32| {
        winning_amount(tuner, &queue, 1.0, &[other], |amount, delay| {
            add(&queue, 4, &mut x, amount, 50 * delay)
        })
    };
    // The second element cancels to zero, so only the size of its neighbours lets it differ.
    assert_eq!(winner(tuner(), 1.00001)?, 1.00001);
    assert_eq!(winner(tuner(), 1.01)?, 1.0);
    assert_eq!(winner(tuner().tolerance(0.01), 1.01)?, 1.01);
    assert_eq!(winner(tuner().tolerance(0.0), 1.00001)?, 1.0);
    assert_eq!(winner(tuner().tolerance(1e30), f32::INFINITY)?, 1.0);
    assert_error(
        winner(tuner().tolerance(f64::NAN), 1.0),
        ErrorKind::InvalidArgument,
        &["the tolerance is NaN"],
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Weighted {
    count: u8,
    weight: f32,
}

#[kernel(
    types(Weighted),
    src = "
#include \"kernels/spin.h\"
kernel void weigh(global Weighted *x, write_only image2d_t image, uchar count, float weight, float pixel, int delay) {
    if (!spin(delay)) return;
    x->count = count;
    x->weight = weight;
    write_imagef(image, (int2)(0, 0), pixel);
}"
)]
fn weigh(
    x: &mut Slice<Weighted>,
    image: &mut Image2d,
    count: u8,
    weight: f32,
    pixel: f32,
    delay: i32,
);

#[test]
fn fields_and_pixels_are_compared_by_their_types() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    let mut image = Image2d::new(&queue, 1, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    let right = (1, 2.0, 3.0);
    let mut winner = |other| {
        winning_amount(
            tuner(),
            &queue,
            right,
            &[other],
            |(count, weight, pixel), delay| {
                weigh(
                    &queue,
                    1,
                    &mut x,
                    &mut image,
                    count,
                    weight,
                    pixel,
                    100 * delay,
                )
            },
        )
    };
    for wrong in [(2, 2.0, 3.0), (1, 2.1, 3.0), (1, 2.0, 3.1)] {
        assert_eq!(winner(wrong)?, right);
    }
    assert_eq!(winner((1, 2.00001, 3.00001))?, (1, 2.00001, 3.00001));
    Ok(())
}

#[kernel(src = "
#include \"kernels/spin.h\"
kernel void set(global int *x, int delay) {
#if WAY == 1
#error this way does not build
#endif
    if (!spin(delay)) return;
    x[get_global_id(0) + (WAY == 2 ? 1000 : 0)] = 1;
}")]
fn set(x: &mut Slice<i32>, delay: i32, #[define(WAY)] way: i32);

#[test]
fn a_candidate_that_fails_is_left_out_with_its_reason() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    let mut run = |&way: &&str| match way {
        "right" => set(&queue, 4, &mut x, slow(), 0),
        "unbuilt" => set(&queue, 4, &mut x, 0, 1),
        "faulting" => set(&queue, 4, &mut x, 0, 2),
        _ => set(&queue, Grid::groups(1).local(1 << 20), &mut x, 0, 0),
    };
    assert_eq!(
        tuner().best(
            &queue,
            ["faulting", "oversized", "right", "unbuilt"],
            &mut run
        )?,
        "right"
    );
    let none = tuner().best(&queue, ["faulting", "oversized", "unbuilt"], &mut run);
    let reasons = [
        "every candidate is left out",
        "\"faulting\"",
        "wrote `x[100",
        "\"oversized\"",
        "1048576 work-items",
        "this way does not build",
    ];
    assert_error(none, ErrorKind::InvalidArgument, &reasons);
    assert_error(
        tuner().best(&queue, ["oversized"], &mut run),
        ErrorKind::Limit,
        &["Use a smaller one."],
    );
    assert_error(
        tuner().best(&queue, [], &mut run),
        ErrorKind::InvalidArgument,
        &["no candidate"],
    );

    // No candidate's fault is left for a later call.
    queue.finish()?;
    assert_eq!(x.to_vec()?, [0; 4]);
    Ok(())
}

#[test]
fn an_earlier_fault_is_not_taken_for_a_candidates() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    add(&queue, 5, &mut x, 1, 0)?;
    let outcome = tuner().best(&queue, [1, 2], |_| add(&queue, 4, &mut x, 1, 0));
    assert_error(outcome, ErrorKind::Fault, &["`x[4]`"]);
    Ok(())
}

#[test]
fn work_on_another_queue_of_the_device_counts() -> Result<()> {
    let queue = queue();
    let other = Queue::on(queue.device())?;
    let mut x = queue.zeros(4)?;
    assert_eq!(
        tuner().best(&queue, [slow(), 0], |&delay| add(
            &other, 4, &mut x, 1, delay
        ))?,
        0
    );
    Ok(())
}
