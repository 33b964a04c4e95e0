//! The OpenCL functions. Every argument of theirs is an integer or a pointer, and takes one word.

#![allow(non_snake_case)]

use crate::{Answers, STATE, State};
use std::ffi::{CStr, CString, c_void};
use std::sync::{MutexGuard, OnceLock};

const OUT_OF_RESOURCES: i32 = -5;
const BUILD_PROGRAM_FAILURE: i32 = -11;
const INVALID_MEM_OBJECT: i32 = -38;
const BROKEN_PLATFORM: usize = 0xbad0;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_TYPE_GPU: u64 = 4;
const DEVICE_HOST_UNIFIED_MEMORY: u32 = 0x1035;
const KERNEL_WORK_GROUP_SIZE: u32 = 0x11b0;
const PROGRAM_BINARIES: u32 = 0x1166;

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap()
}

fn real(name: &str) -> *mut c_void {
    static LIBRARY: OnceLock<usize> = OnceLock::new();
    let path = || CString::new(crate::real_library()).unwrap();
    // SAFETY: both are given C strings.
    unsafe {
        let library =
            LIBRARY.get_or_init(|| libc::dlopen(path().as_ptr(), libc::RTLD_NOW) as usize);
        libc::dlsym(
            *library as *mut c_void,
            CString::new(name).unwrap().as_ptr(),
        )
    }
}

/// Records a call, and says whether it is the one to fail.
fn fails(name: &'static str) -> bool {
    let mut state = state();
    state.calls.push(name);
    state.failing_call == Some(state.calls.len() - 1)
}

fn hold(name: &'static str, handle: usize) {
    state().live.entry(handle).or_insert((name, 0)).1 += 1;
}

/// Whether the handle was held.
fn let_go(name: &'static str, handle: usize) -> bool {
    let mut state = state();
    match state.live.get_mut(&handle) {
        Some((_, 1)) => drop(state.live.remove(&handle)),
        Some((_, count)) => *count -= 1,
        None => {
            state.stray_releases.push(name);
            return false;
        }
    }
    true
}

/// Gives the answer that the test has set for a `clGet*Info` call, if there is one.
fn has_answered(arguments: [usize; 4]) -> bool {
    let answers = state().answers;
    has_answered_from(answers, arguments)
}

fn has_answered_from(answers: Answers, [question, size, place, written]: [usize; 4]) -> bool {
    let Some((_, answer)) = answers.iter().find(|known| known.0 == question as u32) else {
        return false;
    };
    // SAFETY: each pointer is null or has room.
    unsafe {
        if place != 0 {
            (place as *mut u8).copy_from(answer.as_ptr(), answer.len().min(size));
        }
        if let Some(written) = (written as *mut usize).as_mut() {
            *written = answer.len();
        }
    }
    true
}

/// Exports functions. Each body sees its `$name`, its `$arguments`, and `$call` for the real one.
macro_rules! export {
    (|$name:ident, $arguments:ident, $call:ident| -> $result:ty $body:block $($function:ident($($a:ident)+))+) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $function($($a: usize),+) -> $result {
            let ($name, $arguments) = (stringify!($function), [$($a),+]);
            // SAFETY: the real function takes as many words, and the caller vouches for them.
            let $call = || unsafe {
                let real: unsafe extern "system" fn($($a: usize),+) -> $result = std::mem::transmute(real($name));
                real($($a),+)
            };
            $body
        }
    )+};
}

export! {
    |name, arguments, call| -> i32 {
        if fails(name) || arguments[0] == BROKEN_PLATFORM { OUT_OF_RESOURCES } else { call() }
    }
    clGetDeviceIDs(a b c d e) clGetCommandQueueInfo(a b c d e)
    clGetMemObjectInfo(a b c d e) clGetImageInfo(a b c d e) clGetKernelInfo(a b c d e)
    clGetKernelArgInfo(a b c d e f) clGetKernelSubGroupInfo(a b c d e f g h)
    clGetEventInfo(a b c d e) clSetEventCallback(a b c d) clSetUserEventStatus(a b)
    clWaitForEvents(a b) clFlush(a) clFinish(a)
}

export! {
    |name, arguments, call| -> i32 {
        let [memory, callback, data] = arguments;
        if fails(name) {
            OUT_OF_RESOURCES
        } else if state().delays_destructors {
            // SAFETY: these are the real function and the caller's arguments for it.
            unsafe { crate::destructors::set_delayed(real(name), memory, callback, data) }
        } else {
            call()
        }
    }
    clSetMemObjectDestructorCallback(a b c)
}

export! {
    |name, arguments, call| -> usize {
        if let ("clCreateProgramWithSource", Some(word), [_, _, texts, lengths, ..]) = (name, state().unknown_word, &arguments[..]) {
            // SAFETY: clbind passes one text of its own on the heap, with its length.
            let text = unsafe { std::slice::from_raw_parts_mut(*(*texts as *const *mut u8), *(*lengths as *const usize)) };
            while let Some(at) = text.windows(word.len()).position(|part| part == word.as_bytes()) {
                text[at] = b'X';
            }
        }
        if let ("clCreateProgramWithSource", Some(source), [_, _, texts, ..]) = (name, &mut state().last_source, &arguments[..]) {
            // SAFETY: clbind passes one text, which ends with a NUL.
            *source = unsafe { CStr::from_ptr(*(*texts as *const *const _)) }.to_string_lossy().into_owned();
        }
        let handle = if fails(name) {
            // SAFETY: the last argument is the place for the status.
            unsafe { *(arguments[arguments.len() - 1] as *mut i32) = OUT_OF_RESOURCES };
            0
        } else {
            call()
        };
        if let ("clEnqueueMapBuffer", [.., event, _]) = (name, &arguments[..]) {
            if handle != 0 && *event != 0 {
                // SAFETY: that is the place for the event, which the call has filled.
                hold(name, unsafe { *(*event as *const usize) });
                state().events += 1;
            }
        } else if handle != 0 {
            hold(name, handle);
            state().compilations += usize::from(name == "clCreateProgramWithSource");
        }
        handle
    }
    clCreateContext(a b c d e f) clCreateCommandQueue(a b c d) clCreateBuffer(a b c d e)
    clCreateSubBuffer(a b c d e) clCreateImage(a b c d e f) clCreateSampler(a b c d e)
    clCreateProgramWithSource(a b c d e) clCreateProgramWithBinary(a b c d e f g) clCreateKernel(a b c)
    clEnqueueMapBuffer(a b c d e f g h i j) clCreateUserEvent(a b)
}

export! {
    |name, arguments, call| -> i32 {
        let is_dropped = name == "clEnqueueNDRangeKernel" && state().drops_launches;
        let status = if fails(name) { OUT_OF_RESOURCES } else if is_dropped { 0 } else { call() };
        if let ("clEnqueueNDRangeKernel", [_, _, dimensions, _, global, local, ..]) = (name, &arguments[..]) {
            let (mut size, local) = ([0; 3], *local as *const usize);
            if !local.is_null() {
                // SAFETY: both have a number for each dimension.
                unsafe {
                    local.copy_to(size.as_mut_ptr(), *dimensions as u32 as usize);
                    state().groups.push(*(*global as *const usize) / size[0]);
                }
            }
            state().local_sizes.push(size);
        }
        let event = arguments[arguments.len() - 1] as *const usize;
        if status == 0 && !event.is_null() {
            // SAFETY: the last argument is the place for the event, which the call has filled.
            hold(name, unsafe { *event });
            state().events += 1;
        }
        status
    }
    clEnqueueNDRangeKernel(a b c d e f g h i) clEnqueueReadBuffer(a b c d e f g h i)
    clEnqueueWriteBuffer(a b c d e f g h i) clEnqueueCopyBuffer(a b c d e f g h i)
    clEnqueueFillBuffer(a b c d e f g h i) clEnqueueReadImage(a b c d e f g h i j k)
    clEnqueueWriteImage(a b c d e f g h i j k) clEnqueueFillImage(a b c d e f g h)
    clEnqueueMarkerWithWaitList(a b c d) clEnqueueBarrierWithWaitList(a b c d)
    clEnqueueUnmapMemObject(a b c d e f) clEnqueueCopyImage(a b c d e f g h i)
    clEnqueueCopyImageToBuffer(a b c d e f g h i) clEnqueueCopyBufferToImage(a b c d e f g h i)
    clEnqueueReadBufferRect(a b c d e f g h i j k l m n) clEnqueueWriteBufferRect(a b c d e f g h i j k l m n)
    clEnqueueCopyBufferRect(a b c d e f g h i j k l m)
}

export! {
    |name, arguments, call| -> i32 {
        if fails(name) {
            return OUT_OF_RESOURCES;
        }
        hold(name, arguments[0]);
        call()
    }
    clRetainDevice(a) clRetainContext(a) clRetainCommandQueue(a) clRetainMemObject(a)
}

// A release that reports failure still counts, so trying it again shows as a stray one.
export! {
    |name, arguments, call| -> i32 {
        let fails = fails(name);
        let status = if let_go(name, arguments[0]) { call() } else { 0 };
        if fails { OUT_OF_RESOURCES } else { status }
    }
    clReleaseDevice(a) clReleaseContext(a) clReleaseCommandQueue(a) clReleaseMemObject(a)
    clReleaseSampler(a) clReleaseProgram(a) clReleaseKernel(a) clReleaseEvent(a)
}

export! {
    |name, arguments, call| -> i32 {
        let fails = fails(name);
        // SAFETY: clbind always passes options.
        let options = unsafe { CStr::from_ptr(arguments[3] as *const _) }.to_string_lossy();
        if state().unknown_option.is_some_and(|option| options.contains(option)) {
            return BUILD_PROGRAM_FAILURE;
        }
        while state().holds_builds {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let status = if fails { OUT_OF_RESOURCES } else { call() };
        if status == 0 {
            crate::programs::save(real("clGetProgramInfo"), arguments[0], &options);
        }
        status
    }
    clBuildProgram(a b c d e f)
}

export! {
    |name, arguments, call| -> i32 {
        let [room, platforms, count] = arguments;
        let status = if fails(name) { OUT_OF_RESOURCES } else { call() };
        if status == 0 && state().has_broken_platform {
            // SAFETY: the pointers are null or have room, and the caller asks for the count first.
            unsafe {
                if let Some(count) = (count as *mut u32).as_mut() {
                    *count += 1;
                } else {
                    let all = std::slice::from_raw_parts_mut(platforms as *mut usize, room as u32 as usize);
                    all.rotate_right(1);
                    all[0] = BROKEN_PLATFORM;
                }
            }
        }
        status
    }
    clGetPlatformIDs(a b c)
}

export! {
    |name, arguments, call| -> i32 {
        let [device, question, size, answer, written] = arguments;
        let is_first = *state().first_device.get_or_insert(device) == device;
        let own_answers = if is_first { &[] } else { state().answers_of_later_devices };
        let asked = [question, size, answer, written];
        if has_answered_from(own_answers, asked) || has_answered(asked) {
            return 0;
        }
        let status = if fails(name) { OUT_OF_RESOURCES } else { call() };
        if status != 0 || answer == 0 {
            return status;
        }
        // SAFETY: the caller gave room for the answer, and it is zeroed or written.
        let answer = unsafe { std::slice::from_raw_parts_mut(answer as *mut u8, size) };
        let state = state();
        // A driver for a CPU may be given other programs than a GPU's, and those are not the ones to save.
        let is_gpu = state.is_gpu || crate::programs::folder().is_some();
        if question as u32 == DEVICE_TYPE && (is_gpu || state.has_gpu && !is_first) {
            answer.copy_from_slice(&DEVICE_TYPE_GPU.to_ne_bytes());
        }
        if question as u32 == DEVICE_HOST_UNIFIED_MEMORY && state.is_discrete {
            answer.fill(0);
        }
        if let Some((old, new)) = state.rewrite
            && let Some(at) = answer.windows(old.len()).position(|part| part == old.as_bytes())
        {
            answer[at..at + new.len()].copy_from_slice(new.as_bytes());
        }
        0
    }
    clGetDeviceInfo(a b c d e)
}

export! {
    |name, arguments, call| -> i32 {
        let status = if fails(name) { OUT_OF_RESOURCES } else { call() };
        if let Some(bytes) = state().file_size_limit.filter(|_| arguments[1] as u32 == PROGRAM_BINARIES) {
            let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
            // SAFETY: it is given a whole `rlimit`.
            unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &raw const limit) };
        }
        status
    }
    clGetProgramInfo(a b c d e)
}

export! {
    |name, arguments, call| -> i32 {
        let [_, _, question, _, answer, _] = arguments;
        let status = if fails(name) { OUT_OF_RESOURCES } else { call() };
        if let Some(size) = state().max_group_size.filter(|_| question as u32 == KERNEL_WORK_GROUP_SIZE && answer != 0) {
            // SAFETY: the caller gave room for the answer.
            unsafe { (answer as *mut usize).write_unaligned(size) };
        }
        status
    }
    clGetKernelWorkGroupInfo(a b c d e f)
}

export! {
    |name, arguments, call| -> i32 {
        let [platform, question, size, answer, written] = arguments;
        if has_answered([question, size, answer, written]) {
            return 0;
        }
        let status = if fails(name) || platform == BROKEN_PLATFORM { OUT_OF_RESOURCES } else { call() };
        if status == 0 && answer != 0 && state().hides_pocl {
            // SAFETY: the caller gave room for the answer, which has been written.
            unsafe { std::slice::from_raw_parts_mut(answer as *mut u8, size) }.make_ascii_uppercase();
        }
        status
    }
    clGetPlatformInfo(a b c d e)
}

export! {
    |name, arguments, call| -> i32 {
        let [_, _, question @ ..] = arguments;
        if fails(name) { OUT_OF_RESOURCES } else if has_answered(question) { 0 } else { call() }
    }
    clGetProgramBuildInfo(a b c d e f)
}

export! {
    |name, arguments, call| -> i32 {
        let [_, question @ ..] = arguments;
        if fails(name) { OUT_OF_RESOURCES } else if has_answered(question) { 0 } else { call() }
    }
    clGetEventProfilingInfo(a b c d e)
}

/// Whether these arguments of `clSetKernelArg` set a pointer to null.
fn is_null_buffer([kernel, index, size, value]: [usize; 4]) -> bool {
    // SAFETY: `value` is null or has `size` bytes, and the real function takes these words.
    unsafe {
        let set: unsafe extern "system" fn(usize, usize, usize, usize) -> i32 =
            std::mem::transmute(real("clSetKernelArg"));
        let is_zero = size == size_of::<usize>()
            && value != 0
            && (value as *const usize).read_unaligned() == 0;
        // A number may be zero too, but only a pointer can be set with no value at all.
        is_zero && set(kernel, index, size, 0) == 0
    }
}

export! {
    |name, arguments, call| -> i32 {
        let refuses_null = state().refuses_null_buffers;
        if fails(name) {
            OUT_OF_RESOURCES
        } else if refuses_null && is_null_buffer(arguments) {
            INVALID_MEM_OBJECT
        } else {
            call()
        }
    }
    clSetKernelArg(a b c d)
}

export! {
    |name, arguments, call| -> i32 {
        let [_, flags, _, _, place, count] = arguments;
        if fails(name) {
            return OUT_OF_RESOURCES;
        }
        let Some((_, formats)) = state().image_formats.iter().find(|list| list.0 == flags as u64) else {
            return call();
        };
        // SAFETY: each pointer is null or has room, as the caller asks for the count first.
        unsafe {
            if place != 0 {
                (place as *mut [u32; 2]).copy_from(formats.as_ptr(), formats.len());
            }
            if let Some(count) = (count as *mut u32).as_mut() {
                *count = formats.len() as u32;
            }
        }
        0
    }
    clGetSupportedImageFormats(a b c d e f)
}
