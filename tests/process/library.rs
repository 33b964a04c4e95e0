//! Which OpenCL library is used, and when none can be.

#![cfg(target_os = "linux")]

use clbind::{Buffer, ErrorKind, Queue};
use clbind_tests::{assert_error, assert_has, in_child, queue, said_by_child};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory;
use std::ptr::null_mut;

#[test]
fn a_preloaded_library_comes_before_the_systems() {
    in_child(
        &[
            ("LD_PRELOAD", &clbind_shim::path()),
            (clbind_shim::REAL_LIBRARY, &clbind_shim::real_library()),
        ],
        || {
            // SAFETY: the child runs this test alone.
            unsafe { std::env::remove_var("OPENCL_DYLIB_PATH") };
            assert_eq!(queue().var(7).unwrap().get().unwrap(), 7);
            assert_eq!(crate::count("clEnqueueReadBuffer"), 1);
            // The shim only forwards calls, so its handles suit opencl3's library too.
            CommandQueue::try_from(&queue()).unwrap().finish().unwrap();
        },
    );
}

#[test]
fn each_conversion_between_two_libraries_says_so() {
    const WORDS: &[&str] = &[
        "two OpenCL libraries",
        "OPENCL_DYLIB_PATH",
        "libclbind_shim",
    ];
    let said = said_by_child(
        &[
            ("LD_PRELOAD", &clbind_shim::path()),
            (clbind_shim::REAL_LIBRARY, &clbind_shim::real_library()),
        ],
        || {
            // SAFETY: the child runs this test alone.
            unsafe { std::env::remove_var("OPENCL_DYLIB_PATH") };
            let queue = queue();
            let device = opencl3::device::Device::new(queue.device().as_raw());
            let context = Context::from_device(&device).unwrap();
            let commands = CommandQueue::create_default(&context, 0).unwrap();
            // SAFETY: the buffer has no host memory.
            let buffer = unsafe { memory::Buffer::<u8>::create(&context, 0, 1, null_mut()) };
            let mut buffer = buffer.unwrap();
            // From here on the preloaded library has a platform that the system's lacks.
            clbind_shim::state().has_broken_platform = true;

            let outcomes = [
                clbind::Device::try_from(&device).map(drop),
                Queue::try_from(&commands).map(drop),
                CommandQueue::try_from(&queue).map(drop),
                queue.zeros::<u8>(1).unwrap().into_opencl3().map(drop),
                queue.view_opencl3(&buffer).map(drop),
                queue.view_opencl3_mut(&mut buffer).map(drop),
                Buffer::from_opencl3(&queue, buffer)
                    .map(drop)
                    .map_err(Into::into),
            ];
            for outcome in outcomes {
                assert_error(outcome, ErrorKind::Unsupported, WORDS);
            }
            let converted = opencl3::device::Device::from(queue.device());
            assert!(converted.name().is_err());
            assert!(Context::from_device(&converted).is_err());
        },
    );
    if let Some(said) = said {
        assert_has(&said, WORDS);
    }
}

#[test]
fn a_forked_child_gets_errors_and_its_parent_goes_on() {
    in_child(&[], || {
        let queue = queue();
        let x = queue.var(7).unwrap();
        let mut status = 0;
        // SAFETY: no other thread of this process holds a lock that the child takes.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(20);
                let errors = [x.get().err(), Queue::new().err(), queue.finish().err()];
                let says_why = |e: &clbind::Error| {
                    e.kind() == ErrorKind::Unsupported && e.to_string().contains("`fork`")
                };
                drop((x, queue));
                libc::_exit(errors.iter().flatten().filter(|e| says_why(e)).count() as i32);
            }
            libc::waitpid(child, &raw mut status, 0);
        }
        assert_eq!(libc::WEXITSTATUS(status), 3, "{status}");
        assert_eq!(x.get().unwrap(), 7);
    });
}
