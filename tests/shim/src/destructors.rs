//! Destructor callbacks that come some time after their memory objects are freed.

use std::ffi::c_void;
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

type Callback = unsafe extern "system" fn(memory: usize, data: usize);
type SetCallback = unsafe extern "system" fn(memory: usize, Callback, data: usize) -> i32;

const DELAY: Duration = Duration::from_millis(5);

/// A call of the caller's callback that is still to be made.
struct Pending {
    callback: Callback,
    memory: usize,
    data: usize,
}

/// The way to the thread that makes the calls.
static CALLER: LazyLock<Sender<Pending>> = LazyLock::new(|| {
    let (sender, receiver) = channel::<Pending>();
    std::thread::spawn(move || {
        for pending in receiver {
            std::thread::sleep(DELAY);
            // SAFETY: the callback was registered with this data, and is called once.
            unsafe { (pending.callback)(pending.memory, pending.data) };
        }
    });
    sender
});

unsafe extern "system" fn pass_on(_: usize, pending: usize) {
    // SAFETY: `set_delayed` gave up this box, and the driver calls this function once.
    let pending = unsafe { Box::from_raw(pending as *mut Pending) };
    let _ = CALLER.send(*pending);
}

/// Registers a callback that is called late.
///
/// # Safety
/// `real` must be the driver's `clSetMemObjectDestructorCallback`, and the other arguments must be valid for it.
pub unsafe fn set_delayed(real: *mut c_void, memory: usize, callback: usize, data: usize) -> i32 {
    // SAFETY: the caller vouches for both functions' types, and for the memory object.
    unsafe {
        let real = std::mem::transmute::<*mut c_void, SetCallback>(real);
        let pending = Box::new(Pending {
            callback: std::mem::transmute::<usize, Callback>(callback),
            memory,
            data,
        });
        real(memory, pass_on, Box::into_raw(pending) as usize)
    }
}
