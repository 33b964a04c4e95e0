//! Giving up on work that does not end.

use crate::{count, with_shim};
use clbind::{
    Buffer, ChannelOrder, ChannelType, Image1dBuffer, Queue, Result, Slice, Source, kernel,
};
use clbind_shim::state;
use clbind_tests::{in_child, is_child, queue};
use opencl3::event::{create_user_event, set_user_event_status};
use std::ffi::c_void;
use std::process::Command;
use std::time::Duration;

const WALK: &str = "kernel void walk(global uint *steps, global const uint *next) {
    for (uint i = 1; i != 0; i = next[i]) atomic_inc(steps);
}";

#[kernel(program = Walker)]
extern "OpenCL" {
    #[grid(1)]
    fn walk(steps: &mut Slice<u32>, next: &Slice<u32>);
}

const SHORT: Duration = Duration::from_millis(20);

/// Has the system end this process if a drop hangs, so that the test fails and does not hang too.
fn set_alarm() {
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(120) };
}

/// Starts a kernel that never ends, and work of each kind behind it. It then gives up, and drops it all.
fn give_up(is_compiled: bool) -> Result<()> {
    let first = queue();
    let second = Queue::on(first.device())?;
    let walker = Walker::load(&first, Source::text(WALK))?;
    let mut steps = first.zeros(1024)?;
    let mut view = steps.slice_mut(..256)?;
    let cycle = first.upload(&[0, 2, 1])?;
    let pinned = first.pinned(256)?;
    let _idle_pinned = first.pinned::<u8>(1)?;
    let mut image = Image1dBuffer::new(&second, 4, ChannelOrder::Rgba, ChannelType::Float)?;
    image.write(&[[0.0f32; 4]; 4])?;
    if is_compiled {
        walker.walk(&first, &mut view, &first.zeros(2)?)?;
        first.finish()?;
    }

    walker.walk(&first, &mut view, &cycle)?;
    let _transfer = second.start_read(&view, pinned)?;
    let mut scratch = second.scratch(256)?;
    scratch.copy_from(&view)?;
    let fence = first.fence()?;
    assert!(!fence.wait_timeout(SHORT)?);
    assert!(!fence.wait_timeout(Duration::ZERO)?);

    // So many bytes would otherwise make a drop wait for the device to catch up.
    for _ in 0..6 {
        // SAFETY: the memory is never read.
        drop(unsafe { first.uninit::<u8>(64 << 20) }?);
    }
    Ok(())
}

/// A program can give up on a kernel and end.
#[test]
fn waits_for_kernels_at_exit() {
    for debug in ["", "profile"] {
        in_child(&[("CLBIND_DEBUG", &debug)], || {
            set_alarm();
            give_up(true).unwrap();
        });
    }
}

/// A program can end while the driver still compiles.
#[test]
fn crashes_at_start_or_exit() {
    in_child(&[("POCL_KERNEL_CACHE", &"0")], || {
        set_alarm();
        give_up(false).unwrap();
    });
}

#[test]
fn the_exit_status_of_a_program_that_gave_up_is_kept() {
    if is_child() {
        set_alarm();
        give_up(true).unwrap();
        std::process::exit(42);
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", &name])
        .env("CLBIND_TEST_CHILD", "")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(42));
}

/// Holds a queue's later work back until the returned user event is completed.
fn hold_back(queue: &Queue) -> *mut c_void {
    let gate = create_user_event(queue.device().raw_context().unwrap()).unwrap();
    // SAFETY: both handles are live, and the list has one event.
    unsafe { opencl3::command_queue::enqueue_barrier_with_wait_list(queue.as_raw(), 1, &gate) }
        .unwrap();
    gate
}

#[test]
fn work_that_was_given_up_on_still_has_its_memory() {
    in_child(&[("MALLOC_PERTURB_", &"165")], || {
        set_alarm();
        let run = || -> Result<Buffer<u32>> {
            let queue = queue();
            let mut x = queue.zeros(1 << 20)?;
            let mut pinned = queue.pinned(1 << 20)?;
            pinned.fill(5);
            let gate = hold_back(&queue);
            let transfer = queue.start_write(&mut x, pinned)?;
            let fence = queue.fence()?;
            assert!(!fence.wait_timeout(SHORT)?);
            drop(transfer);
            set_user_event_status(gate, opencl3::event::CL_COMPLETE).unwrap();
            assert!(fence.wait_timeout(Duration::MAX)?);
            Ok(x)
        };
        assert!(run().unwrap().to_vec().unwrap() == vec![5; 1 << 20]);
    });
}

#[kernel(src = "kernel void spin(global uint *x, uint rounds) {
    for (uint i = 0; i < rounds; i++) atomic_inc(x);
}")]
#[grid(1)]
fn spin(x: &mut Slice<u32>, rounds: u32);

#[test]
fn drops_free_and_wait_again_once_the_work_is_done() {
    with_shim(|| {
        let queue = queue();
        let mut x = queue.zeros(1).unwrap();
        let mut rounds = 1 << 16;
        let fence = loop {
            spin(&queue, &mut x, rounds).unwrap();
            let fence = queue.fence().unwrap();
            if !fence.wait_timeout(Duration::ZERO).unwrap() {
                break fence;
            }
            rounds *= 2;
        };
        drop(x);
        assert!(fence.wait_timeout(Duration::MAX).unwrap());

        state().calls.clear();
        drop((fence, queue));
        assert_eq!(count("clFinish"), 1);
        let state = state();
        let mut made_by = state.live.values().map(|handle| handle.0);
        assert!(!made_by.any(|call| ["clCreateBuffer", "clCreateCommandQueue"].contains(&call)));
    });
}
