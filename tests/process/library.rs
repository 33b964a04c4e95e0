//! Which OpenCL library is used, and when none can be.

#![cfg(target_os = "linux")]

use clbind::{ErrorKind, Queue};
use clbind_tests::{in_child, queue};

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
        },
    );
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
