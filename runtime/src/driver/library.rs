//! The OpenCL library, loaded at run time, and the functions of OpenCL 1.2 that clbind calls.

use super::{Raw, codes};
use crate::Result;
use libloading::Library;
use opencl3::types::{cl_image_desc, cl_image_format};
use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

type Status = *mut i32;
type Data = *mut c_void;
type Sizes = *const usize;
type Events = *const Raw;
type EventCallback = unsafe extern "system" fn(Raw, i32, Data);
/// The place of a callback that clbind never passes.
type NoCallback = Option<unsafe extern "system" fn()>;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)+) => {
        /// Each is `None` if the library lacks it.
        #[allow(non_snake_case, clippy::type_complexity, reason = "they are as OpenCL has them")]
        pub(super) struct Functions {
            $(pub $name: Option<unsafe extern "system" fn($($parameter),*) -> $result>,)+
            _library: Library,
        }

        impl Functions {
            fn of(library: Library) -> Self {
                Self {
                    // SAFETY: this is the function's type in the specification, and the library
                    // is kept beside it.
                    $($name: unsafe { library.get(stringify!($name)) }.ok().map(|f| *f),)+
                    _library: library,
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Raw, *mut u32) -> i32;
    clGetDeviceIDs(Raw, u64, u32, *mut Raw, *mut u32) -> i32;
    clGetSupportedImageFormats(Raw, u64, u32, u32, *mut cl_image_format, *mut u32) -> i32;
    clGetPlatformInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetDeviceInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetCommandQueueInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetMemObjectInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetImageInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetProgramInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetProgramBuildInfo(Raw, Raw, u32, usize, Data, *mut usize) -> i32;
    clGetKernelInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetKernelArgInfo(Raw, u32, u32, usize, Data, *mut usize) -> i32;
    clGetKernelWorkGroupInfo(Raw, Raw, u32, usize, Data, *mut usize) -> i32;
    clGetEventInfo(Raw, u32, usize, Data, *mut usize) -> i32;
    clGetEventProfilingInfo(Raw, u32, usize, Data, *mut usize) -> i32;

    clCreateContext(*const isize, u32, *const Raw, NoCallback, Data, Status) -> Raw;
    clCreateCommandQueue(Raw, Raw, u64, Status) -> Raw;
    clCreateBuffer(Raw, u64, usize, Data, Status) -> Raw;
    clCreateSubBuffer(Raw, u64, u32, *const c_void, Status) -> Raw;
    clCreateImage(Raw, u64, *const cl_image_format, *const cl_image_desc, Data, Status) -> Raw;
    clCreateSampler(Raw, u32, u32, u32, Status) -> Raw;
    clCreateProgramWithSource(Raw, u32, *const *const c_char, Sizes, Status) -> Raw;
    clCreateProgramWithBinary(Raw, u32, *const Raw, Sizes, *const *const u8, Status, Status) -> Raw;
    clCreateKernel(Raw, *const c_char, Status) -> Raw;
    clBuildProgram(Raw, u32, *const Raw, *const c_char, NoCallback, Data) -> i32;
    clSetKernelArg(Raw, u32, usize, *const c_void) -> i32;
    clSetEventCallback(Raw, i32, EventCallback, Data) -> i32;
    clWaitForEvents(u32, Events) -> i32;
    clFlush(Raw) -> i32;
    clFinish(Raw) -> i32;

    clEnqueueNDRangeKernel(Raw, Raw, u32, Sizes, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clEnqueueReadBuffer(Raw, Raw, u32, usize, usize, Data, u32, Events, *mut Raw) -> i32;
    clEnqueueWriteBuffer(Raw, Raw, u32, usize, usize, *const c_void, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyBuffer(Raw, Raw, Raw, usize, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueFillBuffer(Raw, Raw, *const c_void, usize, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueReadBufferRect(Raw, Raw, u32, Sizes, Sizes, Sizes, usize, usize, usize, usize, Data, u32, Events, *mut Raw) -> i32;
    clEnqueueWriteBufferRect(Raw, Raw, u32, Sizes, Sizes, Sizes, usize, usize, usize, usize, *const c_void, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyBufferRect(Raw, Raw, Raw, Sizes, Sizes, Sizes, usize, usize, usize, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyImage(Raw, Raw, Raw, Sizes, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyImageToBuffer(Raw, Raw, Raw, Sizes, Sizes, usize, u32, Events, *mut Raw) -> i32;
    clEnqueueCopyBufferToImage(Raw, Raw, Raw, usize, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clEnqueueReadImage(Raw, Raw, u32, Sizes, Sizes, usize, usize, Data, u32, Events, *mut Raw) -> i32;
    clEnqueueWriteImage(Raw, Raw, u32, Sizes, Sizes, usize, usize, *const c_void, u32, Events, *mut Raw) -> i32;
    clEnqueueFillImage(Raw, Raw, *const c_void, Sizes, Sizes, u32, Events, *mut Raw) -> i32;
    clEnqueueMapBuffer(Raw, Raw, u32, u64, usize, usize, u32, Events, *mut Raw, Status) -> Data;
    clEnqueueUnmapMemObject(Raw, Raw, Data, u32, Events, *mut Raw) -> i32;
    clEnqueueMarkerWithWaitList(Raw, u32, Events, *mut Raw) -> i32;
    clEnqueueBarrierWithWaitList(Raw, u32, Events, *mut Raw) -> i32;

    clRetainContext(Raw) -> i32;
    clRetainDevice(Raw) -> i32;
    clRetainCommandQueue(Raw) -> i32;
    clRetainMemObject(Raw) -> i32;
    clReleaseContext(Raw) -> i32;
    clReleaseDevice(Raw) -> i32;
    clReleaseCommandQueue(Raw) -> i32;
    clReleaseMemObject(Raw) -> i32;
    clReleaseSampler(Raw) -> i32;
    clReleaseProgram(Raw) -> i32;
    clReleaseKernel(Raw) -> i32;
    clReleaseEvent(Raw) -> i32;
}

const SYSTEMS_LIBRARY: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// Null until the library is loaded, and again in the child of a `fork`.
static USABLE: AtomicPtr<Functions> = AtomicPtr::new(ptr::null_mut());
static IS_FORKED: AtomicBool = AtomicBool::new(false);

#[inline]
pub(super) fn functions() -> Result<&'static Functions> {
    // SAFETY: only `load` stores an address, which is that of a static.
    unsafe { USABLE.load(Ordering::Acquire).as_ref() }.map_or_else(load, Ok)
}

#[cold]
fn load() -> Result<&'static Functions> {
    static LOADED: OnceLock<Result<Functions>> = OnceLock::new();
    if IS_FORKED.load(Ordering::Relaxed) {
        return Err(codes::forked());
    }
    let functions = LOADED.get_or_init(|| {
        let paths = std::env::var("OPENCL_DYLIB_PATH").unwrap_or_default();
        let mut paths = paths.split(';').filter(|path| !path.is_empty());
        // SAFETY: the user names it as an OpenCL library, whose initialisers are safe to run.
        let chosen = paths.find_map(|path| unsafe { Library::new(path) }.ok());
        let library = chosen.map_or_else(as_if_linked, Ok);
        let library = library.map_err(codes::no_library)?;
        refuse_forked_children();
        Ok(Functions::of(library))
    });
    let functions = functions.as_ref().map_err(Clone::clone)?;
    USABLE.store(ptr::from_ref(functions).cast_mut(), Ordering::Release);
    Ok(functions)
}

/// The system's library behind whatever is preloaded, which is how `oclgrind` puts itself first.
#[cfg(unix)]
fn as_if_linked() -> Result<Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: an OpenCL library's initialisers are safe to run.
    let systems = unsafe { Library::open(Some(SYSTEMS_LIBRARY), RTLD_GLOBAL | RTLD_LAZY) };
    let process = Library::this();
    // SAFETY: the symbol is not used.
    if unsafe { process.get::<Raw>("clGetPlatformIDs") }.is_err() {
        return systems.map(Into::into);
    }
    std::mem::forget(systems);
    Ok(process.into())
}

#[cfg(not(unix))]
fn as_if_linked() -> Result<Library, libloading::Error> {
    // SAFETY: an OpenCL library's initialisers are safe to run.
    unsafe { Library::new(SYSTEMS_LIBRARY) }
}

/// A child has none of the driver's threads, and would wait for them for ever.
fn refuse_forked_children() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
            USABLE.store(ptr::null_mut(), Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to atomics, which a forked child may do.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}
