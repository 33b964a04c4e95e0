//! That the fast paths are taken, and only where they may be.

use crate::allocator::ALLOCATIONS;
use crate::{count, with_shim};
use clbind::{Grid, Local, Slice, kernel};
use clbind_shim::state;
use clbind_tests::{check_large_transfers, queue};

#[kernel(src = "
    kernel void plain(void) {}
    kernel void takes_local(local int *unused) {}
    kernel void elsewhere(void) {
    #ifdef cl_some_vendor
        barrier(CLK_GLOBAL_MEM_FENCE);
    #endif
    }")]
mod idle {}

#[test]
fn only_large_awkward_grids_of_kernels_that_cannot_tell_are_split() {
    with_shim(|| {
        state().is_gpu = true;
        let queue = queue();
        let launches = |outcome: clbind::Result<()>| {
            outcome.unwrap();
            let launches = count("clEnqueueNDRangeKernel");
            state().calls.clear();
            launches
        };
        // SAFETY: the kernels touch nothing.
        unsafe {
            let plain = |grid: Grid| launches(idle::plain(&queue, grid));
            let awkward = [10_007.into(), [509, 17].into(), [2, 5, 1009].into()];
            assert_eq!(awkward.map(plain), [2; 3]);
            let fine = [
                1009.into(),
                100_000.into(),
                [16, 1024].into(),
                Grid::new(10_007).local(1),
            ];
            assert_eq!(fine.map(plain), [1; 4]);
            assert_eq!(launches(idle::elsewhere(&queue, 10_007)), 1);
            assert_eq!(
                launches(idle::takes_local(&queue, 10_007, Local::len(1))),
                1
            );
        }
    });
}

#[test]
fn on_pocl_a_few_local_sizes_serve_every_grid() {
    with_shim(|| {
        let queue = queue();
        for n in (1..5000).step_by(7) {
            for grid in [
                n.into(),
                [n % 300 + 1, 200 - n % 150].into(),
                Grid::new(n).offset(n),
            ] {
                // SAFETY: the kernel touches nothing.
                unsafe { idle::plain(&queue, grid) }.unwrap();
            }
        }
        let sizes = std::collections::BTreeSet::from_iter(state().local_sizes.clone());
        assert!(
            sizes.len() <= 8 && sizes.iter().all(|size| size[0] > 0),
            "{sizes:?}"
        );
    });
}

#[test]
fn a_discrete_device_gets_large_transfers_in_blocks_unless_they_are_pinned() {
    with_shim(|| {
        state().is_discrete = true;
        state().is_gpu = true;
        let queue = queue();
        check_large_transfers(&queue).unwrap();
        assert_eq!(count("clEnqueueMapBuffer"), 0);
        (0..2).for_each(|_| check_large_transfers(&queue).unwrap());
        let host = vec![1u8; 20 << 20];
        state().calls.clear();
        let mut buffer = queue.upload(&host).unwrap();
        if std::thread::available_parallelism().unwrap().get() > 1 {
            assert!(count("clEnqueueWriteBuffer") >= 3 && count("clEnqueueMapBuffer") == 0);
            state().calls.clear();
            state().failing_call = Some(0);
            assert_eq!(buffer.write(&host).unwrap_err().code(), Some(-5));
            state().failing_call = None;
        }
        let pinned = queue.pinned::<u8>(20 << 20).unwrap();
        state().calls.clear();
        queue.upload(&pinned[1..]).unwrap();
        assert_eq!(count("clEnqueueWriteBuffer"), 1);
    });
}

#[kernel(src = "
    kernel void scale(global T *y, global const T *x, T a, uint n) { y[get_global_id(0)] = B * a * x[n - 1]; }
    kernel void tiled(global T *y, local T *tile) {}")]
unsafe extern "OpenCL" {
    #[grid(y.len())]
    #[requires(n > 0 && b < 9)]
    safe fn scale<T: clbind::Float>(
        y: &mut Slice<T>,
        x: &Slice<T>,
        a: T,
        #[value(x.len())] n: u32,
        #[define(B)] b: u8,
    );
    #[grid(y.len(), round_up)]
    safe fn tiled<T: clbind::Float>(
        y: &mut Slice<T>,
        #[value(grid.local(0))] tile: Local<T>,
        #[define(B)] b: bool,
    );
}

#[kernel(src = "kernel void keep(global float *y) { y[get_global_id(0)] *= 1; }")]
#[grid(y.len())]
fn keep(y: &mut Slice<f32>);

#[test]
fn a_proved_launch_has_no_record_to_read() {
    with_shim(|| {
        let queue = queue();
        let mut y = queue.zeros(8).unwrap();
        queue.finish().unwrap();
        keep(&queue, &mut y).unwrap();
        state().calls.clear();
        keep(&queue, &mut y).unwrap();
        queue.finish().unwrap();
        let mut calls = state().calls.clone();
        calls.retain(|call| call.starts_with("clEnqueue"));
        assert_eq!(calls, ["clEnqueueNDRangeKernel"]);
    });
}

#[test]
fn a_warm_launch_allocates_nothing() -> clbind::Result<()> {
    let queue = queue();
    let (mut y, x) = (queue.zeros(10_007)?, queue.upload(&[3.0f32])?);
    let mut allocations = || {
        let before = ALLOCATIONS.get();
        scale(&queue, &mut y, &x, 2.0, 5)?;
        tiled(&queue, &mut y, true)?;
        keep(&queue, &mut y)?;
        // SAFETY: the kernel touches nothing.
        unsafe { idle::plain(&queue, [4, 4]) }.map(|()| ALLOCATIONS.get() - before)
    };
    assert!(allocations()? > 0);
    assert_eq!(allocations()?, 0);
    assert!(y.to_vec()? == [30.0; 10_007]);
    Ok(())
}

#[test]
fn scratch_memory_is_bounded_and_waits_for_other_queues() {
    with_shim(|| {
        let (queue, other) = (queue(), queue());
        let buffers = || {
            state()
                .live
                .values()
                .filter(|(call, _)| *call == "clCreateBuffer")
                .count()
        };
        (1000..9000).for_each(|len| drop(queue.scratch::<f32>(len).unwrap()));
        assert!(buffers() == 1 && count("clCreateBuffer") < 40);

        let mut lent = queue.scratch::<f32>(8).unwrap();
        tiled(&other, &mut lent, true).unwrap();
        state().calls.clear();
        drop(lent);
        assert_eq!(count("clEnqueueBarrierWithWaitList"), 1);
        drop(queue);
        assert_eq!(buffers(), 0);
    });
}

/// Sub-buffers never overlap, and they outlive their work.
#[test]
fn crashes_on_busy_sub_buffers() {
    with_shim(|| {
        let queue = queue();
        let (mut y, x) = (
            queue.zeros(1).unwrap(),
            Vec::from_iter((0..1024u16).map(f32::from)),
        );
        let x = queue.upload(&x).unwrap();
        let mut last_of = |view: &Slice<f32>| {
            scale(&queue, &mut y, view, 1.0, 1).unwrap();
            (
                y.to_vec().unwrap()[0],
                count("clCreateSubBuffer"),
                count("clEnqueueCopyBuffer"),
            )
        };
        let middle = x.slice(256..512).unwrap();
        if clbind_tests::has_fault(&queue, "aborts_on_freed_sub_buffers") {
            return assert_eq!(last_of(&middle), (511.0, 0, 1));
        }
        assert_eq!(last_of(&middle), (511.0, 1, 0));
        assert_eq!(last_of(&x.slice(256..512).unwrap()), (511.0, 1, 0));
        assert_eq!(last_of(&x.slice(..256).unwrap()), (255.0, 2, 0));
        assert_eq!(last_of(&x.slice(512..).unwrap()), (1023.0, 3, 0));
        assert_eq!(last_of(&x.slice(..257).unwrap()), (256.0, 3, 1));
        assert_eq!(last_of(&middle.slice(128..130).unwrap()), (385.0, 3, 2));
        drop(middle);
        assert_eq!(last_of(&x.slice(..257).unwrap()), (256.0, 4, 2));
        assert_eq!(last_of(&x.slice(..257).unwrap()), (256.0, 4, 2));

        // Each was made after a wait. Three made way for the fourth, which goes with its buffer.
        drop(x);
        let calls = state().calls.clone();
        let after_a_wait = calls.split(|call| *call == "clFinish").skip(1);
        let releases = after_a_wait.map(|calls| {
            calls
                .iter()
                .take_while(|call| **call == "clReleaseMemObject")
                .count()
        });
        assert_eq!(Vec::from_iter(releases), [0, 0, 0, 3, 2]);
    });
}

/// Past 1 GiB, a fill is made of copies.
#[test]
fn hangs_on_large_fills() {
    with_shim(|| {
        let (queue, edge) = (queue(), 1 << 30);
        // SAFETY: only what is filled is read, so the rest takes no memory either.
        let mut x = unsafe { queue.uninit::<u8>(edge + 8) }.unwrap();
        x.slice_mut(edge - 2..).unwrap().fill(1).unwrap();
        x.slice_mut(edge + 5..).unwrap().fill(2).unwrap();
        assert_eq!(
            x.slice(edge - 2..).unwrap().to_vec().unwrap(),
            [1, 1, 1, 1, 1, 1, 1, 2, 2, 2]
        );
        assert_eq!(
            (count("clEnqueueFillBuffer"), count("clEnqueueCopyBuffer")),
            (1, 5)
        );
    });
}

#[test]
fn the_sub_buffers_of_dropped_views_are_bounded() {
    with_shim(|| {
        let queue = queue();
        let mut rows = queue.zeros::<f32>(128 * 600).unwrap();
        for start in (0..rows.len()).step_by(128) {
            tiled(
                &queue,
                &mut rows.slice_mut(start..start + 128).unwrap(),
                true,
            )
            .unwrap();
        }
        if clbind_tests::has_fault(&queue, "aborts_on_freed_sub_buffers") {
            return assert_eq!(count("clCreateSubBuffer"), 0);
        }
        assert_eq!(
            (count("clCreateSubBuffer"), count("clReleaseMemObject")),
            (600, 512)
        );
    });
}
