//! An OpenCL library that stands in front of the real one, to count, record and fail its calls.
//!
//! A test points `OPENCL_DYLIB_PATH` at [`path`] and steers it through [`state`]. It has only
//! functions of OpenCL 1.2, so a run through it also shows that no later one is needed.

mod destructors;
mod exports;
mod programs;

use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

/// The names of `clGet*Info` questions, each with the bytes of its answer.
pub type Answers = &'static [(u32, &'static [u8])];

/// What the shim has seen, and what it is to do.
pub struct State {
    /// The calls so far, by name.
    pub calls: Vec<&'static str>,
    /// The call with this index fails with `CL_OUT_OF_RESOURCES`.
    pub failing_call: Option<usize>,
    /// For each live handle, the call that made it and the references that the caller holds.
    pub live: BTreeMap<usize, (&'static str, usize)>,
    /// The releases of handles that were not held.
    pub stray_releases: Vec<&'static str>,
    /// How many events have been made.
    pub events: usize,
    /// How many programs have been made from source.
    pub compilations: usize,
    /// While this is set, a build waits.
    pub holds_builds: bool,
    /// Text in devices' answers, and text of the same length to put in its place.
    pub rewrite: Option<(&'static str, &'static str)>,
    /// Whether devices after the first claim to be GPUs.
    pub has_gpu: bool,
    /// Whether all devices do.
    pub is_gpu: bool,
    /// What kernels claim as their largest work-group.
    pub max_group_size: Option<usize>,
    /// Whether a platform whose every call fails is listed first.
    pub has_broken_platform: bool,
    /// Whether devices claim to have memory of their own.
    pub is_discrete: bool,
    /// Once a program's binary has been fetched, no file may grow past this many bytes.
    pub file_size_limit: Option<u64>,
    /// Whether PoCL goes by another name, and so is spared clbind's workarounds.
    pub hides_pocl: bool,
    /// Questions to a platform or a device, or about a build or a command's times, each with the answer to give.
    pub answers: Answers,
    /// Further answers, which only the devices after the first give.
    pub answers_of_later_devices: Answers,
    /// Whether a null buffer is refused as a kernel's argument.
    pub refuses_null_buffers: bool,
    /// Whether the destructor callbacks of memory objects are called late, in order, on a thread of the shim's.
    pub delays_destructors: bool,
    /// Whether launches succeed without reaching the driver. They must not ask for an event.
    pub drops_launches: bool,
    /// While this is set, it is given the text of each new program.
    pub last_source: Option<String>,
    /// For each of these memory flags, the only image formats to list.
    pub image_formats: &'static [(u64, &'static [[u32; 2]])],
    /// A word that the compiler does not know.
    pub unknown_word: Option<&'static str>,
    /// An option for which a build fails with an empty log.
    pub unknown_option: Option<&'static str>,
    /// The local size of each launch, which is zeros where the driver chooses.
    pub local_sizes: Vec<[usize; 3]>,
    /// The number of work-groups along the first axis of each launch that has a local size.
    pub groups: Vec<usize>,
    first_device: Option<usize>,
}

static STATE: Mutex<State> = Mutex::new(State {
    calls: Vec::new(),
    failing_call: None,
    live: BTreeMap::new(),
    stray_releases: Vec::new(),
    events: 0,
    compilations: 0,
    holds_builds: false,
    rewrite: None,
    has_gpu: false,
    is_gpu: false,
    max_group_size: None,
    has_broken_platform: false,
    is_discrete: false,
    file_size_limit: None,
    hides_pocl: false,
    answers: &[],
    answers_of_later_devices: &[],
    refuses_null_buffers: false,
    delays_destructors: false,
    drops_launches: false,
    last_source: None,
    image_formats: &[],
    unknown_word: None,
    unknown_option: None,
    local_sizes: Vec::new(),
    groups: Vec::new(),
    first_device: None,
});

#[unsafe(no_mangle)]
extern "C" fn clbind_shim_state() -> *const Mutex<State> {
    &raw const STATE
}

/// The shared library, which Cargo puts beside the test programs.
#[must_use]
pub fn path() -> PathBuf {
    let name = format!("libclbind_shim{}", std::env::consts::DLL_SUFFIX);
    std::env::current_exe().unwrap().with_file_name(name)
}

/// The environment variable that tells the shim which library to stand in front of.
pub const REAL_LIBRARY: &str = "CLBIND_SHIM_LIBRARY";

/// The OpenCL library under test.
#[must_use]
pub fn real_library() -> String {
    let usual = match cfg!(target_os = "macos") {
        true => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
        false => "libOpenCL.so.1",
    };
    let chosen = std::env::var(REAL_LIBRARY).or(std::env::var("OPENCL_DYLIB_PATH"));
    chosen
        .ok()
        .filter(|path| !path.contains("libclbind_shim"))
        .unwrap_or(usual.into())
}

/// The state inside the shared library, not that of the copy which a test links.
pub fn state() -> MutexGuard<'static, State> {
    let path = CString::new(path().into_os_string().into_encoded_bytes()).unwrap();
    // SAFETY: the library is this crate, built in the same run, so the function has this type.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "{path:?} does not load");
        let function = libc::dlsym(library, c"clbind_shim_state".as_ptr());
        let function: extern "C" fn() -> *const Mutex<State> = std::mem::transmute(function);
        (*function()).lock().unwrap()
    }
}
