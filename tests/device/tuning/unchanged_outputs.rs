//! Outputs that hold the right results before a search, so that a candidate which leaves them alone looks right.

use super::{slow, tuner};
use clbind::{ChannelOrder, ChannelType, DeviceType, Float3, Image2d, Result, Slice, kernel};
use clbind_tests::{assert_has, queue};

#[kernel(src = "
#include \"kernels/spin.h\"
kernel void twice(global float *out, global const float *x, write_only image2d_t image, int delay) {
    int i = get_global_id(0);
    if (!spin(delay)) return;
    out[i] = 2 * x[i];
    write_imagef(image, (int2)(0, 0), 1);
}
kernel void follow(global int *next, int delay) {
    if (!spin(delay)) return;
    next[next[0]] = 0;
}")]
extern "OpenCL" {
    fn twice(out: &mut Slice<f32>, x: &Slice<f32>, image: &mut Image2d, delay: i32);
    fn follow(next: &mut Slice<i32>, delay: i32);
}

#[test]
fn outputs_that_are_right_already_hide_no_candidate_that_writes_too_little() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1.0, 2.0, 3.0, 4.0])?;
    let mut out = queue.zeros(5)?;
    let mut image = Image2d::new(&queue, 2, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    let mut run =
        |&(items, delay): &(usize, i32)| twice(&queue, items, &mut out, &x, &mut image, delay);
    run(&(4, 0))?;
    assert_eq!(
        tuner().best(&queue, [(4, slow()), (2, 0), (0, 0)], &mut run)?,
        (4, slow())
    );
    assert_eq!(
        tuner().best(&queue, [(4, slow()), (4, 0)], &mut run)?,
        (4, 0)
    );
    assert_eq!(out.to_vec()?, [2.0, 4.0, 6.0, 8.0, 0.0]);
    assert_eq!(image.to_vec::<[f32; 4]>()?, [[1.0; 4], [0.0; 4]]);

    // Memory that is also read keeps its contents, with which alone this kernel does not fault.
    let mut next = queue.zeros(1)?;
    assert_eq!(
        tuner().best(&queue, [slow(), 0], |&delay| follow(
            &queue, 1, &mut next, delay
        ))?,
        0
    );
    Ok(())
}

#[kernel(src = "
#include \"kernels/spin.h\"
// The counts depend on the id, since a uniform loop in an unchecked kernel brings on the fault `adds_barriers_to_loops`.
kernel void number(global int *out, int delay) { int i = get_global_id(0); if (spin(delay + i)) out[i] = i + 1; }
kernel void follow(global int *next, int delay) { if (spin(delay + get_global_id(0))) next[next[0]] = 0; }")]
unsafe extern "OpenCL" {
    #[link_name = "number"]
    fn number_on_host(out: &mut [i32], delay: i32);
    #[link_name = "follow"]
    fn follow_on_host(next: &mut [i32], delay: i32);
    #[link_name = "number"]
    unsafe fn number_unchecked(out: &mut Slice<i32>, delay: i32);
    #[link_name = "follow"]
    unsafe fn follow_unchecked(next: &mut Slice<i32>, delay: i32);
}

/// Asserts that of the candidates which run 4 work-items or fewer, only those with 4 count as right.
#[track_caller]
fn assert_needs_all_items(mut run: impl FnMut(usize, i32) -> Result<()>) {
    let mut best = |candidates: &[(usize, i32)]| {
        let winner = tuner().best(&queue(), candidates, |&&(items, delay)| run(items, delay));
        *winner.unwrap()
    };
    assert_eq!(best(&[(4, slow()), (2, 0), (0, 0)]), (4, slow()));
    assert_eq!(best(&[(4, slow()), (4, 0)]), (4, 0));
}

#[test]
fn host_memory_that_is_right_already_hides_no_candidate() -> Result<()> {
    let queue = queue();
    let mut out = vec![1, 2, 3, 4, 0];
    assert_needs_all_items(|items, delay| number_on_host(&queue, items, &mut out, delay));
    assert_needs_all_items(|items, delay| number_on_host(&queue, items, &mut out[..items], delay));
    assert_eq!(out, [1, 2, 3, 4, 0]);

    let mut next = vec![0];
    let follow = |&delay: &i32| follow_on_host(&queue, 1, &mut next, delay);
    assert_eq!(tuner().best(&queue, [slow(), 0], follow)?, 0);

    // The candidates write different memory, which overlaps, as vectors do that the closure allocates.
    let mut heap = [1; 5];
    let moving = |&delay: &i32| match delay {
        0 => ones_on_host(&queue, 4, &mut heap[1..], delay),
        _ => ones_on_host(&queue, 4, &mut heap[..4], delay),
    };
    assert_eq!(tuner().best(&queue, [slow(), 0], moving)?, 0);
    Ok(())
}

#[test]
fn an_unchecked_kernels_output_that_is_right_already_hides_no_candidate() -> Result<()> {
    let queue = queue();
    let mut out = queue.upload(&[1, 2, 3, 4, 0])?;
    // SAFETY: each work-item writes one of the first four elements.
    assert_needs_all_items(|items, delay| unsafe {
        number_unchecked(&queue, items, &mut out, delay)
    });
    // The kernel gets a copy of this view, since no sub-buffer can start there.
    let mut longer = queue.upload(&[0, 1, 2, 3, 4])?;
    // SAFETY: each work-item writes one of the view's four elements.
    assert_needs_all_items(|items, delay| unsafe {
        number_unchecked(&queue, items, &mut longer.slice_mut(1..)?, delay)
    });

    // A mark would make this kernel write the element before its view.
    let mut next = queue.upload(&[7; 2048])?;
    next.slice_mut(1024..)?.fill(0)?;
    // SAFETY: the view's first element is 0, which is an index of it.
    let follow =
        |&delay: &i32| unsafe { follow_unchecked(&queue, 1, &mut next.slice_mut(1024..)?, delay) };
    assert_eq!(tuner().best(&queue, [slow(), 0], follow)?, 0);
    assert_eq!(next.get(1023)?, 7);
    Ok(())
}

#[kernel(src = "
#include \"kernels/spin.h\"
kernel void copy(global T *to, global const T *from, int delay) { if (spin(delay)) to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void ones(global T *to, int delay) { if (spin(delay)) to[get_global_id(0)] = (T)(1); }")]
extern "OpenCL" {
    fn copy<T: DeviceType>(to: &mut Slice<T>, from: &Slice<T>, delay: i32);
    fn ones<T: DeviceType>(to: &mut Slice<T>, delay: i32);
    #[link_name = "ones"]
    fn ones_on_host<T: DeviceType>(to: &mut [T], delay: i32);
}

#[test]
fn an_output_that_is_partly_or_nearly_right_hides_no_candidate() -> Result<()> {
    let queue = queue();
    for first in [0.0, 1.000_001] {
        let mut out = queue.upload(&[first, 1.0f32, 1.000_001, 1.000_001])?;
        assert_needs_all_items(|items, delay| ones(&queue, items, &mut out, delay));
    }
    let mut out = queue.upload(&[7, 7, 1, 1])?;
    assert_needs_all_items(|items, delay| ones::<i32>(&queue, items, &mut out, delay));
    let mut out = queue.upload(&[Float3::splat(1.0); 4])?;
    assert_needs_all_items(|items, delay| ones(&queue, items, &mut out, delay));
    Ok(())
}

#[test]
fn a_candidate_may_write_more_of_the_right_results_than_the_first() -> Result<()> {
    let queue = queue();
    let mut out = queue.upload(&[1; 4])?;
    let run = |&(items, delay): &(usize, i32)| ones::<i32>(&queue, items, &mut out, delay);
    assert_eq!(tuner().best(&queue, [(2, slow()), (4, 0)], run)?, (4, 0));
    Ok(())
}

#[test]
fn an_input_elsewhere_in_the_outputs_buffer_hides_no_candidate() -> Result<()> {
    let queue = queue();
    let mut both = queue.upload(&[1, 2, 3, 4, 1, 2, 3, 4])?;
    assert_needs_all_items(|items, delay| {
        let (from, mut to) = both.split_at_mut(4)?;
        copy::<i32>(&queue, items, &mut to, &from, delay)
    });
    Ok(())
}

#[test]
fn what_an_earlier_run_left_in_scratch_memory_hides_no_candidate() -> Result<()> {
    let queue = clbind::Queue::on(queue().device())?;
    let mut out = queue.zeros::<i32>(4)?;
    assert_needs_all_items(|items, delay| {
        let mut temporary = queue.scratch(4)?;
        ones(&queue, items, &mut temporary, delay)?;
        copy(&queue, 4, &mut out, &temporary, 0)
    });
    // SAFETY: the buffer has no element to read.
    let empty = |_: &()| unsafe { queue.uninit::<u8>(0) }.map(drop);
    tuner().best(&queue, [()], empty)?;
    Ok(())
}

#[test]
fn a_temporary_on_the_host_hides_no_candidate() {
    let queue = queue();
    let mut out = vec![1, 2, 3, 4];
    // Each temporary is kept, so that the next lies elsewhere.
    let mut kept = Vec::new();
    assert_needs_all_items(|items, delay| {
        kept.push(vec![0; 4]);
        number_on_host(&queue, 4, kept.last_mut().unwrap(), 0)?;
        number_on_host(&queue, items.max(1), &mut out, delay)
    });
}

#[test]
fn a_closure_that_comes_to_read_an_output_never_gets_marks() -> Result<()> {
    let queue = queue();
    for first_swapped_run in 2..8 {
        let (mut out, mut other) = (queue.upload(&[1; 4])?, queue.upload(&[1; 4])?);
        let mut runs = 0..;
        let run = |&delay: &i32| {
            if runs.next() < Some(first_swapped_run) {
                return copy::<i32>(&queue, 4, &mut out, &other, delay);
            }
            copy(&queue, 4, &mut other, &out, delay)?;
            assert_eq!(other.to_vec()?, [1; 4]);
            Ok(())
        };
        if let Err(error) = tuner().best(&queue, [slow(), 0], run) {
            assert_has(&error.to_string(), &["same memory in each run"]);
        }
    }
    Ok(())
}
