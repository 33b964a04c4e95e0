//! Every call to OpenCL. No other module names opencl3 or cl3, and only OpenCL 1.2 is used.
//!
//! opencl3's owning types panic when a release fails and make an event for every command, so
//! handles are owned here and the calls go straight to the library that cl3 loads. cl3 marks those
//! calls safe; a function here is `unsafe` when its caller must vouch for a pointer or an order.

mod codes;
mod commands;
mod event;
mod handle;
mod image;
mod mapping;
mod memory;
mod platform;
mod program;

pub(crate) use commands::{Command, CommandQueue, Range};
pub(crate) use event::Event;
pub(crate) use handle::Raw;
pub(crate) use image::{ImageFormat, ImageLayout, Sampler};
pub(crate) use mapping::Mapping;
pub(crate) use memory::Memory;
pub(crate) use platform::{Context, DeviceId, DeviceInfo, device_ids};
pub(crate) use program::{ArgumentInfo, Kernel, Program};

use crate::Result;
use opencl3::error_codes::{CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE};
use std::{ffi::c_void, ptr, sync::OnceLock};

#[inline]
fn library() -> Result<&'static cl3::OpenClRuntime> {
    // cl3's own lookup cannot be inlined, and a launch would make it for each argument.
    static LIBRARY: OnceLock<&cl3::OpenClRuntime> = OnceLock::new();
    if let Some(library) = LIBRARY.get() {
        return Ok(library);
    }
    let library = cl3::load_library().as_ref().map_err(codes::no_library)?;
    Ok(LIBRARY.get_or_init(|| library))
}

#[inline]
fn checked(function: &'static str, status: Option<i32>) -> Result<()> {
    match status {
        Some(CL_SUCCESS) => Ok(()),
        status => Err(codes::failure(
            function,
            status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE),
        )),
    }
}

/// Calls a function that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| {
            $crate::driver::checked(stringify!($function), library.$function($($argument),*))
        })
    };
}

/// Calls a function that returns a pointer, and takes the place for its status last.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| {
            let mut status = 0;
            let made = library.$function($($argument,)* &raw mut status);
            $crate::driver::checked(stringify!($function), made.map(|_| status))?;
            Ok(made.unwrap_or(::std::ptr::null_mut()))
        })
    };
}

/// A `clGet*Info` call, short of its last three arguments, for [`value`] and [`text`].
macro_rules! query {
    ($function:ident($($argument:expr),*)) => {
        move |size, place, written| $crate::driver::call!($function($($argument,)* size, place, written))
    };
}
use {call, create, query};

trait Query: Fn(usize, *mut c_void, *mut usize) -> Result<()> {}
impl<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>> Query for F {}

fn value<T: bytemuck::Pod>(query: impl Query) -> Result<T> {
    let mut value = T::zeroed();
    query(size_of::<T>(), (&raw mut value).cast(), ptr::null_mut())?;
    Ok(value)
}

fn pointer(query: impl Query) -> Result<Raw> {
    value(query).map(ptr::with_exposed_provenance_mut)
}

fn text(query: impl Query) -> Result<String> {
    let mut size = 0;
    query(0, ptr::null_mut(), &raw mut size)?;
    let mut bytes = vec![0u8; size];
    if size > 0 {
        query(size, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_end_matches('\0').to_owned())
}
