//! The OpenCL library, loaded at run time, and the functions that clbind calls. All are of OpenCL 1.2, but for
//! those that ask about sub-groups.
//!
//! The types are opencl3's, but the calls are not. opencl3 calls the library by Rust's ABI, where C's is needed,
//! and passes over a library that is preloaded.

use super::{call, codes, list};
use crate::Result;
use libloading::Library;
use opencl3::types::*;
use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

type Status = *mut cl_int;
type Data = *mut c_void;
type Sizes = *const usize;
type Events = *const cl_event;
type EventCallback = unsafe extern "system" fn(cl_event, cl_int, Data);
type MemoryCallback = unsafe extern "system" fn(cl_mem, Data);
/// The type of a callback parameter for which clbind always passes null.
type NoCallback = Option<unsafe extern "system" fn()>;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)+) => {
        /// The functions of the OpenCL library. Each is `None` if the library lacks it.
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
    clGetPlatformIDs(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
    clGetExtensionFunctionAddressForPlatform(cl_platform_id, *const c_char) -> Data;
    clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint, *mut cl_device_id, *mut cl_uint) -> cl_int;
    clGetSupportedImageFormats(cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, *mut cl_image_format, *mut cl_uint) -> cl_int;
    clGetPlatformInfo(cl_platform_id, cl_platform_info, usize, Data, *mut usize) -> cl_int;
    clGetDeviceInfo(cl_device_id, cl_device_info, usize, Data, *mut usize) -> cl_int;
    clGetCommandQueueInfo(cl_command_queue, cl_command_queue_info, usize, Data, *mut usize) -> cl_int;
    clGetMemObjectInfo(cl_mem, cl_mem_info, usize, Data, *mut usize) -> cl_int;
    clGetImageInfo(cl_mem, cl_image_info, usize, Data, *mut usize) -> cl_int;
    clGetProgramInfo(cl_program, cl_program_info, usize, Data, *mut usize) -> cl_int;
    clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, usize, Data, *mut usize) -> cl_int;
    clGetKernelInfo(cl_kernel, cl_kernel_info, usize, Data, *mut usize) -> cl_int;
    clGetKernelArgInfo(cl_kernel, cl_uint, cl_kernel_arg_info, usize, Data, *mut usize) -> cl_int;
    clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info, usize, Data, *mut usize) -> cl_int;
    clGetKernelSubGroupInfo(cl_kernel, cl_device_id, cl_kernel_sub_group_info, usize, *const c_void, usize, Data, *mut usize) -> cl_int;
    clGetKernelSubGroupInfoKHR(cl_kernel, cl_device_id, cl_kernel_sub_group_info, usize, *const c_void, usize, Data, *mut usize) -> cl_int;
    clGetEventInfo(cl_event, cl_event_info, usize, Data, *mut usize) -> cl_int;
    clGetEventProfilingInfo(cl_event, cl_profiling_info, usize, Data, *mut usize) -> cl_int;

    clCreateContext(*const cl_context_properties, cl_uint, *const cl_device_id, NoCallback, Data, Status) -> cl_context;
    clCreateCommandQueue(cl_context, cl_device_id, cl_command_queue_properties, Status) -> cl_command_queue;
    clCreateBuffer(cl_context, cl_mem_flags, usize, Data, Status) -> cl_mem;
    clCreateSubBuffer(cl_mem, cl_mem_flags, cl_buffer_create_type, *const c_void, Status) -> cl_mem;
    clCreateImage(cl_context, cl_mem_flags, *const cl_image_format, *const cl_image_desc, Data, Status) -> cl_mem;
    clCreateSampler(cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, Status) -> cl_sampler;
    clCreateProgramWithSource(cl_context, cl_uint, *const *const c_char, Sizes, Status) -> cl_program;
    clCreateProgramWithBinary(cl_context, cl_uint, *const cl_device_id, Sizes, *const *const u8, Status, Status) -> cl_program;
    clCreateKernel(cl_program, *const c_char, Status) -> cl_kernel;
    clBuildProgram(cl_program, cl_uint, *const cl_device_id, *const c_char, NoCallback, Data) -> cl_int;
    clSetKernelArg(cl_kernel, cl_uint, usize, *const c_void) -> cl_int;
    clSetEventCallback(cl_event, cl_int, EventCallback, Data) -> cl_int;
    clSetMemObjectDestructorCallback(cl_mem, MemoryCallback, Data) -> cl_int;
    clWaitForEvents(cl_uint, Events) -> cl_int;
    clFlush(cl_command_queue) -> cl_int;
    clFinish(cl_command_queue) -> cl_int;

    clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, cl_uint, Sizes, Sizes, Sizes, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueReadBuffer(cl_command_queue, cl_mem, cl_bool, usize, usize, Data, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueWriteBuffer(cl_command_queue, cl_mem, cl_bool, usize, usize, *const c_void, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueCopyBuffer(cl_command_queue, cl_mem, cl_mem, usize, usize, usize, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueFillBuffer(cl_command_queue, cl_mem, *const c_void, usize, usize, usize, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueReadBufferRect(cl_command_queue, cl_mem, cl_bool, Sizes, Sizes, Sizes, usize, usize, usize, usize, Data, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueWriteBufferRect(cl_command_queue, cl_mem, cl_bool, Sizes, Sizes, Sizes, usize, usize, usize, usize, *const c_void, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueCopyBufferRect(cl_command_queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, usize, usize, usize, usize, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueCopyImage(cl_command_queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueCopyImageToBuffer(cl_command_queue, cl_mem, cl_mem, Sizes, Sizes, usize, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueCopyBufferToImage(cl_command_queue, cl_mem, cl_mem, usize, Sizes, Sizes, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueReadImage(cl_command_queue, cl_mem, cl_bool, Sizes, Sizes, usize, usize, Data, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueWriteImage(cl_command_queue, cl_mem, cl_bool, Sizes, Sizes, usize, usize, *const c_void, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueFillImage(cl_command_queue, cl_mem, *const c_void, Sizes, Sizes, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueMapBuffer(cl_command_queue, cl_mem, cl_bool, cl_map_flags, usize, usize, cl_uint, Events, *mut cl_event, Status) -> Data;
    clEnqueueUnmapMemObject(cl_command_queue, cl_mem, Data, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueMarkerWithWaitList(cl_command_queue, cl_uint, Events, *mut cl_event) -> cl_int;
    clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint, Events, *mut cl_event) -> cl_int;

    clRetainContext(cl_context) -> cl_int;
    clRetainDevice(cl_device_id) -> cl_int;
    clRetainCommandQueue(cl_command_queue) -> cl_int;
    clRetainMemObject(cl_mem) -> cl_int;
    clReleaseContext(cl_context) -> cl_int;
    clReleaseDevice(cl_device_id) -> cl_int;
    clReleaseCommandQueue(cl_command_queue) -> cl_int;
    clReleaseMemObject(cl_mem) -> cl_int;
    clReleaseSampler(cl_sampler) -> cl_int;
    clReleaseProgram(cl_program) -> cl_int;
    clReleaseKernel(cl_kernel) -> cl_int;
    clReleaseEvent(cl_event) -> cl_int;
}

const SYSTEM_LIBRARY: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// The loaded library's functions. This is null until the library is loaded, and again in the child of a
/// `fork`.
static FUNCTIONS: AtomicPtr<Functions> = AtomicPtr::new(ptr::null_mut());
static IS_FORKED: AtomicBool = AtomicBool::new(false);

#[inline]
pub(super) fn functions() -> Result<&'static Functions> {
    // SAFETY: only `load` stores an address, which is that of a static.
    unsafe { FUNCTIONS.load(Ordering::Acquire).as_ref() }.map_or_else(load, Ok)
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
        let library = chosen.map_or_else(open_system_library, Ok);
        let library = library.map_err(codes::no_library)?;
        refuse_forked_children();
        Ok(Functions::of(library))
    });
    let functions = functions.as_ref().map_err(Clone::clone)?;
    FUNCTIONS.store(ptr::from_ref(functions).cast_mut(), Ordering::Release);
    Ok(functions)
}

/// Fails unless clbind and the crate opencl3 reach the same OpenCL drivers, so that they can share handles.
///
/// The platforms are compared and not the libraries, since a preloaded one that only forwards calls, as a tracer
/// does, is no obstacle.
pub(crate) fn check_one_library() -> Result<()> {
    static IS_ONE: OnceLock<bool> = OnceLock::new();
    // Loading the functions also fails in a forked child, which must not call the driver.
    functions()?;
    let is_one = match IS_ONE.get() {
        Some(is_one) => is_one,
        None => {
            let ask = |room, place, count| call!(clGetPlatformIDs(room, place, count));
            let ours = list(ptr::null_mut(), ask)?;
            let theirs = opencl3::platform::get_platforms().unwrap_or_default();
            IS_ONE.get_or_init(|| theirs.iter().map(|platform| platform.id()).eq(ours))
        }
    };
    is_one.then_some(()).ok_or_else(codes::two_libraries)
}

/// Opens the system's OpenCL library, but lets the symbols of a preloaded library take precedence, as the dynamic
/// linker would. `oclgrind` relies on that, since it replaces OpenCL by preloading.
#[cfg(unix)]
fn open_system_library() -> Result<Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
    // SAFETY: an OpenCL library's initialisers are safe to run.
    let system_library = unsafe { Library::open(Some(SYSTEM_LIBRARY), RTLD_GLOBAL | RTLD_LAZY) };
    let process = Library::this();
    // SAFETY: the symbol is only looked up and never used, so its type does not matter.
    if unsafe { process.get::<Data>("clGetPlatformIDs") }.is_err() {
        return system_library.map(Into::into);
    }
    std::mem::forget(system_library);
    Ok(process.into())
}

#[cfg(not(unix))]
fn open_system_library() -> Result<Library, libloading::Error> {
    // SAFETY: an OpenCL library's initialisers are safe to run.
    unsafe { Library::new(SYSTEM_LIBRARY) }
}

/// Makes each call of the library fail in the child of a `fork`, which has none of the driver's threads and
/// would wait for them for ever.
fn refuse_forked_children() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
            FUNCTIONS.store(ptr::null_mut(), Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to atomics, which a forked child may do.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}
