//! Every call to OpenCL. Only version 1.2 is needed, which is all that macOS has.
//!
//! A function here is `unsafe` when its caller must guarantee that a pointer is valid, or that calls happen in a safe
//! order.

mod codes;
mod command;
mod command_queue;
mod device;
mod event;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod exit;
mod format;
mod handle;
mod image;
mod library;
mod mapping;
mod memory;
mod overdue;
mod platform;
mod program;
mod properties;
mod workarounds;

pub(crate) use command::{Command, Pitched, Range};
pub(crate) use command_queue::CommandQueue;
pub(crate) use device::Device;
pub(crate) use event::Event;
pub(crate) use format::pixel_bytes;
pub use format::{Addressing, ChannelOrder, ChannelType, Coordinates, Filter};
pub(crate) use handle::Raw;
pub(crate) use image::{ImageFormat, ImageLayout, ImageUses, Sampler};
pub(crate) use library::check_one_library;
pub(crate) use mapping::Mapping;
pub(crate) use memory::Memory;
pub(crate) use platform::{Context, DeviceId, DeviceInfo, device_ids};
pub(crate) use program::{ArgumentInfo, KernelHandle, Program};
pub use properties::{DeviceKind, Limits};
pub(crate) use workarounds::Tick;

use crate::Result;
use std::{ffi::c_void, ptr};

/// Turns the status that `function` returned into a `Result`.
#[inline]
fn checked(function: &'static str, status: i32) -> Result<()> {
    match status {
        opencl3::error_codes::CL_SUCCESS => Ok(()),
        status => Err(codes::failure(function, status)),
    }
}

/// Calls a function of the library, and gives what it returns.
macro_rules! invoke {
    ($function:ident($($argument:expr),*)) => {
        $crate::driver::library::functions().and_then(|library| match library.$function {
            // SAFETY: this module passes handles that it holds, and pointers to its own variables
            // or, in its `unsafe` functions, those that the caller vouches for.
            Some(function) => Ok(unsafe { function($($argument),*) }),
            None => Err($crate::driver::codes::missing(stringify!($function))),
        })
    };
}

/// Calls a function that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::invoke!($function($($argument),*))
            .and_then(|status| $crate::driver::checked(stringify!($function), status))
    };
}

/// Calls an OpenCL function that returns a pointer and writes its status through its last parameter. The macro
/// supplies that last argument, and gives a `Result`.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        $crate::driver::invoke!($function($($argument,)* &raw mut status))
            .and_then(|made| $crate::driver::checked(stringify!($function), status).map(|()| made))
    }};
}

/// A `clGet*Info` call, short of its last three arguments, for [`value`] and [`text`].
macro_rules! query {
    ($function:ident($($argument:expr),*)) => {
        move |size, place, written| $crate::driver::call!($function($($argument,)* size, place, written))
    };
}
use {call, create, invoke, query};

/// A `clGet*Info` call that still takes the size of the answer's buffer, its address, and the place for the
/// answer's size.
trait Query: Fn(usize, *mut c_void, *mut usize) -> Result<()> {}
impl<F: Fn(usize, *mut c_void, *mut usize) -> Result<()>> Query for F {}

/// Runs a query whose answer has a fixed size.
fn value<T: bytemuck::Pod>(query: impl Query) -> Result<T> {
    let mut value = T::zeroed();
    query(size_of::<T>(), (&raw mut value).cast(), ptr::null_mut())?;
    Ok(value)
}

fn pointer(query: impl Query) -> Result<Raw> {
    value(query).map(ptr::with_exposed_provenance_mut)
}

/// Returns the list that an OpenCL function gives, by calling `ask` twice: once for the list's length, and once for
/// its items. `ask` takes the list's capacity, its address, and the place for its length.
fn list<T: Clone>(blank: T, ask: impl Fn(u32, *mut T, *mut u32) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    ask(0, ptr::null_mut(), &raw mut count)?;
    let mut list = vec![blank; count as usize];
    if count > 0 {
        ask(count, list.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(list)
}

fn bytes(query: impl Query) -> Result<Vec<u8>> {
    let mut size = 0;
    query(0, ptr::null_mut(), &raw mut size)?;
    let mut bytes = vec![0u8; size];
    if size > 0 {
        query(size, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
    }
    Ok(bytes)
}

fn text(query: impl Query) -> Result<String> {
    let bytes = bytes(query)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_end_matches('\0').to_owned())
}
