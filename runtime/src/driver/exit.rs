//! Ending the process while a driver is still at work.
//!
//! The exit handlers of Intel's CPU runtime wait for its kernels, and those of PoCL destroy the compiler that its
//! threads may be using. clbind skips them by calling `_exit` from a handler of its own. That needs the exit status,
//! which only glibc passes to a handler.

use super::overdue;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Once;

type Handler = extern "C" fn(status: c_int, argument: *mut c_void);

unsafe extern "C" {
    fn on_exit(handler: Handler, argument: *mut c_void) -> c_int;
}

/// Makes the process skip the exit handlers that have been registered so far, if it exits while work for which a wait
/// has timed out is still running.
pub(super) fn skip_handlers_while_overdue() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        keep_loaded(exit_if_overdue);
        // SAFETY: the handler stays loaded, and does not use its argument.
        unsafe { on_exit(exit_if_overdue, ptr::null_mut()) };
    });
}

extern "C" fn exit_if_overdue(status: c_int, _: *mut c_void) {
    if overdue::exists() {
        // SAFETY: a null stream stands for all of C's streams. Rust has flushed its own by now.
        unsafe {
            libc::fflush(ptr::null_mut());
            libc::_exit(status);
        }
    }
}

/// Keeps `dlclose` from unloading a handler, in case clbind is part of a shared library.
fn keep_loaded(handler: Handler) {
    let mut object = MaybeUninit::<libc::Dl_info>::uninit();
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: `dladdr` fills `object` if it succeeds, and with these flags `dlopen` loads nothing.
    unsafe {
        if libc::dladdr(handler as *const c_void, object.as_mut_ptr()) != 0 {
            libc::dlopen(object.assume_init().dli_fname, flags);
        }
    }
}
