//! A driver that fails, at each call of a typical run in turn.

use crate::with_shim;
use clbind::*;
use clbind_shim::state;
use clbind_tests::{assert_error, in_child, queue};
use std::collections::BTreeSet;

#[kernel(src = "
    kernel void add(global int *x, global const int *y, local int *unused) {
        x[get_global_id(0)] += y[get_global_id(0)];
    }
    kernel void peek(global float *out, image2d_t image, sampler_t how) {
        *out = read_imagef(image, how, (int2)(0, 0)).x;
    }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn add(x: &mut Slice<i32>, #[len(x.len())] y: &[i32], #[value(1)] unused: Local<i32>);
    unsafe fn peek(out: &mut f32, image: &Image2d, how: &Sampler);
}

/// It has a context of its own, so that everything is made and released again in each run.
fn typical_run() -> Result<(Vec<i32>, f32)> {
    let best = Device::best()?;
    let context =
        opencl3::context::Context::from_device(&opencl3::device::Device::new(best.as_raw()));
    let context = std::mem::ManuallyDrop::new(
        context.map_err(|e| Error::new(ErrorKind::Driver, e.to_string()))?,
    );
    // SAFETY: the context is live, and this gives up the reference that opencl3 would panic over.
    let device = unsafe {
        let device = Device::from_raw(context.get(), best.as_raw());
        let _ = opencl3::context::context::release_context(context.get());
        device?
    };
    let (first, second) = (Queue::on(&device)?, Queue::on(&device)?);
    let mut x = first.upload(&[1, 2, 3])?;
    add(&first, &mut x, &[10; 3])?;
    add(&second, &mut x.slice_mut(1..)?, &[100; 2])?;
    second.timed(|| add(&second, &mut x.slice_mut(..1)?, &[1000]))?;
    let mut copy = first.zeros(3)?;
    copy.copy_from(&x)?;
    pollster::block_on(first.fence()?)?;
    first.upload(&first.pinned::<u8>(1)?)?;

    let mut image = Image2d::new(&first, 1, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    image.write(&[Float4::splat(0.5)])?;
    let how = Sampler::new(
        &first,
        Coordinates::Pixels,
        Addressing::Clamp,
        Filter::Nearest,
    )?;
    let mut red = 0.0;
    // SAFETY: one work-item, one element.
    unsafe { peek(&second, 1, &mut red, &image, &how) }?;
    second.finish()?;
    other_transfers(&first, &second, &mut copy, &mut image)?;
    Ok((copy.to_vec()?, red))
}

/// Moves the three elements of `x` about, and back to where they were.
fn other_transfers(
    first: &Queue,
    second: &Queue,
    x: &mut Buffer<i32>,
    image: &mut Image2d,
) -> Result<()> {
    let (host, _) = first
        .device()
        .profile(|| Ok(second.start_read(x, first.pinned(3)?)?.wait()?))?;
    x.resize(9, 0)?;
    x.with_mapped_mut(|x| x.fill(0))?;
    let mut other = x.try_clone()?;
    drop(pollster::block_on(
        first.start_write(&mut *other.slice_mut(..3)?, host)?,
    )?);
    first.flush()?;

    let (column, mut row) = (Rect::new([1, 3]).within([3, 3]), [0; 3]);
    x.copy_rect_from(column, &other, [1, 3])?;
    x.read_rect(column, &mut row, [1, 3])?;
    x.write_rect([3, 1], &row, [3, 1])?;
    x.truncate(4)?;

    let mut copy = Image2d::new(second, 1, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    image.copy_from_buffer(&*x.cast::<Int4>()?)?;
    copy.copy_from(image)?;
    x.fill(0)?;
    copy.copy_to_buffer(&mut *x.cast_mut::<Int4>()?)?;
    x.truncate(3)
}

#[test]
fn each_failure_is_an_error_or_survived_and_nothing_leaks() {
    let (library, folder) = (clbind_shim::path(), env!("CARGO_TARGET_TMPDIR"));
    for cache in ["off".to_owned(), format!("{folder}/faults-cache")] {
        in_child(
            &[("OPENCL_DYLIB_PATH", &library), ("CLBIND_CACHE", &cache)],
            fail_each_call,
        );
    }
}

fn fail_each_call() {
    let expected = (vec![1011, 112, 113], 0.5);

    typical_run().unwrap();
    let kept = state().live.clone();
    state().calls.clear();
    assert_eq!(typical_run().unwrap(), expected);
    let calls = state().calls.len();
    let (mut failed, mut errors) = (BTreeSet::new(), 0);
    for call in 0..calls {
        state().calls.clear();
        state().failing_call = Some(call);
        let outcome = typical_run();
        let state = state();
        let name = state.calls.get(call).copied().unwrap_or("no call");
        match outcome {
            Ok(result) => assert_eq!(result, expected, "after {name} failed"),
            Err(_) => errors += 1,
        }
        assert_eq!(state.live, kept, "leaked after {name} failed");
        assert_eq!(state.stray_releases, [""; 0], "after {name} failed");
        failed.insert(name);
    }
    println!(
        "{calls} calls of {} functions failed in turn: {errors} errors",
        failed.len()
    );
    assert!(failed.len() >= 41 && errors > calls / 2, "{failed:?}");
}

#[test]
fn a_late_failure_points_to_earlier_launches() {
    with_shim(|| {
        let queue = queue();
        let x = queue.zeros::<u8>(1).unwrap();
        let fail_next = || {
            let mut state = state();
            state.failing_call = Some(state.calls.len());
        };
        let parts = [
            "CL_OUT_OF_RESOURCES (-5)",
            "An earlier launch may have caused this",
        ];
        fail_next();
        assert_error(queue.finish(), ErrorKind::Driver, &parts);
        fail_next();
        assert_error(x.to_vec(), ErrorKind::Driver, &parts);
        fail_next();
        assert_eq!(queue.zeros::<u8>(1).unwrap_err().code(), Some(-5));
    });
}

#[test]
fn a_failed_build_is_tried_again() {
    with_shim(|| {
        let queue = queue();
        let mut x = queue.upload(&[1]).unwrap();
        let next = state().calls.len();
        state().failing_call = Some(next);
        assert_error(
            add(&queue, &mut x, &[1]),
            ErrorKind::Driver,
            &["clCreateProgramWithSource"],
        );
        add(&queue, &mut x, &[1]).unwrap();
        assert_eq!(x.to_vec().unwrap(), [2]);
    });
}
