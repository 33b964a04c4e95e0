//! The driver's error codes, in words.

use crate::error::{Error, error};
use opencl3::error_codes::*;

/// The advice on which driver to install, for this operating system.
pub(super) const INSTALL: &str = if cfg!(target_os = "windows") {
    "Install your GPU's driver, or Intel's OpenCL runtime for CPUs."
} else if cfg!(target_os = "macos") {
    "macOS has OpenCL built in; where it has no device, as in a virtual machine, run `brew install \
     pocl`, and set OPENCL_DYLIB_PATH to `$(brew --prefix opencl-icd-loader)/lib/libOpenCL.dylib`."
} else {
    "Install your GPU's OpenCL driver, or PoCL to run on the CPU \
     (Debian and Ubuntu: `sudo apt install ocl-icd-libopencl1 pocl-opencl-icd`)."
};

#[cold]
pub(super) fn no_library(error: libloading::Error) -> Error {
    let cause = std::error::Error::source(&error).unwrap_or(&error);
    error!(
        NoDevice,
        "the OpenCL library could not be loaded ({cause}). {INSTALL}"
    )
    .with_code(DLOPEN_RUNTIME_LOAD_FAILED)
}

/// Returns the error for a function that the OpenCL library lacks.
#[cold]
pub(super) fn missing(function: &str) -> Error {
    error!(
        Driver,
        "the OpenCL library lacks {function}: install one for OpenCL 1.2 or later."
    )
    .with_code(DLOPEN_FUNCTION_NOT_AVAILABLE)
}

#[cold]
pub(super) fn two_libraries() -> Error {
    let preloaded = match std::env::var("LD_PRELOAD") {
        Ok(paths) => format!(" (LD_PRELOAD is `{paths}`)"),
        Err(_) => String::new(),
    };
    error!(
        Unsupported,
        "there are two OpenCL libraries in this process, so clbind and opencl3 cannot share objects: clbind uses \
         a preloaded library, as under `oclgrind`, and opencl3 does not. Set OPENCL_DYLIB_PATH to that \
         library{preloaded} before the program starts, and both will use it."
    )
}

#[cold]
pub(super) fn forked() -> Error {
    error!(
        Unsupported,
        "this process was made by `fork` after its parent used OpenCL, and drivers do not survive \
         that. Fork before the first use of clbind, or start a program with `std::process::Command`."
    )
}

/// Returns the error for a call that gave the status `code`, with the code's name and its likely cause.
#[cold]
pub(super) fn failure(function: &str, code: i32) -> Error {
    let error = error!(Driver, "{function} failed with {} ({code}).", name(code)).with_code(code);
    match likely_cause(code) {
        Some(cause) => error.followed_by(cause),
        None => error,
    }
}

/// Adds to an error that an earlier launch may have caused it. Launches are asynchronous, so their failures
/// surface at the next call that waits.
#[cold]
pub(super) fn blame_earlier_launch(error: Error) -> Error {
    error.followed_by(
        "An earlier launch may have caused this, by reaching outside its memory or running too \
         long. Call `queue.finish()` after each launch to find which.",
    )
}

fn name(code: i32) -> &'static str {
    match code {
        NVIDIA_ILLEGAL_ACCESS => "NVIDIA's illegal memory access",
        _ if error_text(code).starts_with("CL_") => error_text(code),
        _ => "a code of the driver's own",
    }
}

const NVIDIA_ILLEGAL_ACCESS: i32 = -9999;

fn likely_cause(code: i32) -> Option<&'static str> {
    Some(match code {
        CL_DEVICE_NOT_AVAILABLE => "Another process may hold the device in exclusive mode.",
        CL_COMPILER_NOT_AVAILABLE => "This driver was installed without its compiler.",
        CL_MEM_OBJECT_ALLOCATION_FAILURE => {
            "The device's memory is probably full: drop buffers, or work in smaller parts."
        }
        CL_OUT_OF_RESOURCES => {
            "The device may be out of memory or registers (try a smaller local size), or a kernel \
             may have reached outside its memory."
        }
        CL_OUT_OF_HOST_MEMORY => {
            "The host may be out of memory, or the driver may not match the system's kernel module."
        }
        CL_MEM_COPY_OVERLAP => "The source and the destination overlap: copy through a buffer.",
        CL_IMAGE_FORMAT_NOT_SUPPORTED | CL_INVALID_IMAGE_FORMAT_DESCRIPTOR => {
            "The device lacks this channel order with this channel type."
        }
        CL_INVALID_IMAGE_SIZE => "The image is larger than the device allows.",
        CL_INVALID_BUFFER_SIZE => "The buffer is larger than the device allows.",
        CL_MISALIGNED_SUB_BUFFER_OFFSET => "A raw sub-buffer is not aligned for this device.",
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => "Work that this waited for has failed.",
        CL_INVALID_COMMAND_QUEUE => "Some drivers close the queue when a kernel faults.",
        CL_INVALID_CONTEXT | CL_INVALID_DEVICE | CL_INVALID_MEM_OBJECT | CL_INVALID_SAMPLER => {
            "A raw handle may have been released too often, or belong to another context."
        }
        CL_INVALID_BUILD_OPTIONS => "The driver does not know something in `options = \"...\"`.",
        CL_INVALID_ARG_VALUE => "A raw image or buffer may have been made for another access.",
        CL_INVALID_ARG_SIZE | CL_INVALID_KERNEL_ARGS => {
            "The arguments may be too large together: pass big structs by pointer."
        }
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => "Try a smaller local size.",
        CL_INVALID_GLOBAL_WORK_SIZE | CL_INVALID_GLOBAL_OFFSET => {
            "The grid is larger than the device allows: launch it in parts."
        }
        CL_INVALID_OPERATION => {
            "The device may lack the feature, or raw memory may have been made without host access."
        }
        NVIDIA_ILLEGAL_ACCESS => "A kernel reached outside its memory.",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::failure;

    #[test]
    fn every_code_of_the_specification_has_its_name() {
        for code in (-19..=-1).chain(-72..=-30).chain([-1001]) {
            let text = failure("clFinish", code).to_string();
            assert!(text.starts_with("clFinish failed with CL_"), "{text}");
        }
        assert_eq!(super::name(-19), "CL_KERNEL_ARG_INFO_NOT_AVAILABLE");
        assert_eq!(super::name(-71), "CL_INVALID_SPEC_ID");
    }

    #[test]
    fn a_known_cause_follows_the_name() {
        let text = failure("clCreateBuffer", -4).to_string();
        assert!(text.contains("CL_MEM_OBJECT_ALLOCATION_FAILURE (-4). The device's memory"));
    }
}
