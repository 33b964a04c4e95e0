//! What a view of opencl3's memory asks of the driver, and what it leaves behind.

use crate::{count, with_shim};
use clbind::{Queue, Slice, kernel};
use clbind_tests::{assert_has, queue, said_by_child};
use opencl3::memory::{self, CL_MEM_WRITE_ONLY, ClMem};

#[kernel(src = "kernel void mark(global int *x) { x[get_global_id(0)] = 1; }")]
fn mark(x: &mut Slice<i32>);

#[test]
fn a_view_for_each_launch_neither_copies_nor_waits() {
    with_shim(|| {
        let queue = queue();
        // Dropping this much memory of clbind's own ten times would wait.
        let mut buffer = queue.zeros(8 << 20).unwrap().into_opencl3().unwrap();
        let mut launch = || mark(&queue, 1, &mut queue.view_opencl3_mut(&mut buffer).unwrap());
        launch().unwrap();
        clbind_shim::state().calls.clear();
        for _ in 0..10 {
            launch().unwrap();
        }
        let mut calls = clbind_shim::state().calls.clone();
        calls.retain(|call| !call.starts_with("clGet"));
        let each = [
            "clRetainMemObject",
            "clSetKernelArg",
            "clEnqueueNDRangeKernel",
            "clReleaseMemObject",
        ];
        assert_eq!(calls, each.repeat(10));
        queue.finish().unwrap();
        assert_eq!(buffer.reference_count().unwrap(), 1);
    });
}

#[test]
fn kernels_get_a_copy_of_a_write_only_buffer_and_nothing_is_mapped() {
    with_shim(|| {
        let queue = queue();
        let context = queue.device().raw_context().unwrap();
        // SAFETY: the context is live, and the buffer has no host memory.
        let raw =
            unsafe { memory::create_buffer(context, CL_MEM_WRITE_ONLY, 8, std::ptr::null_mut()) };
        let mut buffer = memory::Buffer::<i32>::new(raw.unwrap());
        let mut view = queue.view_opencl3_mut(&mut buffer).unwrap();
        mark(&queue, 2, &mut view).unwrap();
        assert_eq!(count("clEnqueueCopyBuffer"), 2);
        assert_eq!(view.with_mapped(<[i32]>::to_vec).unwrap(), [1, 1]);
        assert_eq!(count("clEnqueueMapBuffer"), 0);
    });
}

#[test]
fn a_fault_that_nothing_returned_is_printed_though_the_buffer_lives_on() {
    let said = said_by_child(&[], || {
        let queue = Queue::new().unwrap();
        let mut buffer = queue.zeros(2).unwrap().into_opencl3().unwrap();
        mark(&queue, 3, &mut queue.view_opencl3_mut(&mut buffer).unwrap()).unwrap();
        std::mem::forget(buffer);
    });
    if let Some(said) = said {
        assert_has(&said, &["nothing waited for this fault", "`mark`"]);
    }
}
