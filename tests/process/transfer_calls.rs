//! The driver's calls that transfers and allocations take.

use crate::{count, with_shim};
use clbind::{Queue, Rect, Result};
use clbind_shim::state;
use clbind_tests::queue;

fn enqueued(work: impl FnOnce() -> Result<()>) -> Vec<&'static str> {
    state().calls.clear();
    work().unwrap();
    let mut calls = state().calls.clone();
    calls.retain(|call| call.starts_with("clEnqueue") || call.starts_with("clCreate"));
    calls
}

#[test]
fn a_block_of_2048_rows_is_one_call() {
    with_shim(|| {
        let queue = queue();
        let (mut x, y) = (
            queue.zeros::<u8>(64 << 12).unwrap(),
            queue.zeros(8 << 11).unwrap(),
        );
        let (block, mut host) = (
            Rect::new([8, 2048]).at([3, 5]).within([64, 4096]),
            [0; 8 << 11],
        );
        let calls = enqueued(|| {
            x.copy_rect_from(block, &y, [8, 2048])?;
            x.write_rect(block, &host, [8, 2048])?;
            x.read_rect(block, &mut host, [8, 2048])
        });
        assert_eq!(
            calls,
            [
                "clEnqueueCopyBufferRect",
                "clEnqueueWriteBufferRect",
                "clEnqueueReadBufferRect"
            ]
        );
        assert_eq!(state().events, 0);
    });
}

fn add_one(queue: &Queue) -> Vec<&'static str> {
    let mut x = queue.upload(&[1, 2]).unwrap();
    let calls = enqueued(|| x.with_mapped_mut(|x| x[1] += 1));
    assert_eq!(x.to_vec().unwrap(), [1, 3]);
    calls
}

#[test]
fn a_mapping_copies_only_for_a_device_with_memory_of_its_own() {
    const HOST_UNIFIED_MEMORY: u32 = 0x1035;
    with_shim(|| {
        state().answers = &[(HOST_UNIFIED_MEMORY, &[1, 0, 0, 1])];
        assert_eq!(
            add_one(&queue()),
            ["clEnqueueMapBuffer", "clEnqueueUnmapMemObject"]
        );
    });
    with_shim(|| {
        state().is_discrete = true;
        assert_eq!(
            add_one(&queue()),
            ["clEnqueueReadBuffer", "clEnqueueWriteBuffer"]
        );
    });
}

#[test]
fn a_small_upload_uses_a_dropped_buffer_again() {
    with_shim(|| {
        state().is_discrete = true;
        let queue = queue();
        let upload = |len| enqueued(|| queue.upload(&vec![1u8; len]).map(drop));
        assert_eq!(upload(4096), ["clCreateBuffer", "clEnqueueWriteBuffer"]);
        assert_eq!(upload(4096), ["clEnqueueWriteBuffer"]);
        assert_eq!(
            queue.zeros::<u8>(4096).unwrap().to_vec().unwrap(),
            [0; 4096]
        );

        assert!(!queue.upload(&[1u8; 4096]).unwrap().as_raw().is_null());
        assert_eq!(upload(4096)[0], "clCreateBuffer");

        let buffers = || {
            state()
                .live
                .values()
                .filter(|it| it.0 == "clCreateBuffer")
                .count()
        };
        (1..100).for_each(|len| drop(upload(len)));
        assert_eq!(buffers(), 32);
        queue.free_scratch();
        assert_eq!(buffers(), 0);
    });
}

#[test]
fn a_buffer_that_grows_by_ones_seldom_moves() {
    with_shim(|| {
        let mut x = queue().zeros(0).unwrap();
        (1..=2000).for_each(|len| x.resize(len, len as u32).unwrap());
        assert!(count("clCreateBuffer") < 40);
        assert_eq!(x.to_vec().unwrap(), Vec::from_iter(1..=2000));
    });
}

#[test]
fn queues_that_share_nothing_stop_making_events() {
    with_shim(|| {
        let (queue, _other) = (queue(), queue());
        let mut x = queue.zeros(1).unwrap();
        (0..3000).for_each(|value| x.fill(value).unwrap());
        assert!((1..=1024).contains(&state().events));
    });
}
