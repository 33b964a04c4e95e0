//! Work for a device, and the call that enqueues each kind.

use super::{ImageLayout, KernelHandle, Memory, Raw, call, codes, create};
use crate::Result;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use std::ptr;

/// The work-items of one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
}

/// Where a rectangle lies in memory that has rows and slices. The origin counts bytes, rows and slices.
#[derive(Clone, Copy)]
pub(crate) struct Pitched {
    pub origin: [usize; 3],
    pub row: usize,
    pub slice: usize,
}

/// An image, and the coordinates of a pixel in it.
type Corner<'a> = (&'a Memory, [usize; 3]);

/// A command that can be enqueued. Offsets and sizes are in bytes. A rectangle's `size` counts bytes, rows and
/// slices.
#[derive(Clone, Copy)]
#[rustfmt::skip] // One kind a line shows how they differ.
pub(crate) enum Command<'a> {
    Launch(&'a KernelHandle, &'a Range, &'a str),
    Read { from: (&'a Memory, usize), to: *mut u8, bytes: usize },
    Write { from: *const u8, to: (&'a Memory, usize), bytes: usize },
    /// A profile shows the copy under its `name`.
    Copy { from: (&'a Memory, usize), to: (&'a Memory, usize), bytes: usize, name: &'a str },
    /// The pattern's length is a power of two up to 128 that divides the offset and `bytes`.
    Fill { pattern: (*const u8, usize), to: (&'a Memory, usize), bytes: usize },
    ReadRect { from: (&'a Memory, Pitched), to: (*mut u8, Pitched), size: [usize; 3] },
    WriteRect { from: (*const u8, Pitched), to: (&'a Memory, Pitched), size: [usize; 3] },
    CopyRect { from: (&'a Memory, Pitched), to: (&'a Memory, Pitched), size: [usize; 3] },
    /// Maps part of a buffer, and stores its address on the host in `at`.
    Map { from: (&'a Memory, usize), bytes: usize, writes: bool, at: *mut *mut u8 },
    Unmap(&'a Memory, *mut u8),
    ReadImage { from: Corner<'a>, to: *mut u8, part: ImageLayout },
    WriteImage { from: *const u8, to: Corner<'a>, part: ImageLayout },
    CopyImage { from: Corner<'a>, to: Corner<'a>, part: ImageLayout },
    ImageToBuffer { from: Corner<'a>, to: (&'a Memory, usize), part: ImageLayout },
    BufferToImage { from: (&'a Memory, usize), to: Corner<'a>, part: ImageLayout },
    ClearImage(&'a Memory, ImageLayout),
}

impl<'a> Command<'a> {
    /// Returns the command's name in a profile, and the bytes that it moves unless it is a launch.
    pub(crate) fn describe(&self) -> (&'a str, Option<usize>) {
        let (name, bytes) = match *self {
            Self::Launch(_, _, name) => return (name, None),
            Self::Read { bytes, .. } => ("read", bytes),
            Self::Write { bytes, .. } => ("write", bytes),
            Self::Copy { bytes, name, .. } => (name, bytes),
            Self::Fill { bytes, .. } => ("fill", bytes),
            Self::ReadRect { size, .. } => ("read", size.iter().product()),
            Self::WriteRect { size, .. } => ("write", size.iter().product()),
            Self::CopyRect { size, .. } => ("copy", size.iter().product()),
            Self::Map { bytes, .. } => ("map", bytes),
            Self::Unmap(..) => ("unmap", 0),
            Self::ReadImage { part, .. } => ("read", part.bytes()),
            Self::WriteImage { part, .. } => ("write", part.bytes()),
            Self::CopyImage { part, .. }
            | Self::ImageToBuffer { part, .. }
            | Self::BufferToImage { part, .. } => ("copy", part.bytes()),
            Self::ClearImage(_, part) => ("fill", part.bytes()),
        };
        (name, Some(bytes))
    }

    /// Enqueues the command on `queue`. If `blocks` is set, a command that touches host memory is waited for.
    ///
    /// # Safety
    /// `queue` is live, and `event` is null or has room. The command's host pointers are valid for its
    /// size while it uses them, and a launch is sound to run.
    #[inline]
    pub(super) unsafe fn submit(self, queue: Raw, blocks: bool, event: *mut Raw) -> Result<()> {
        let Self::Launch(kernel, range, _) = self else {
            // SAFETY: the caller vouches for `queue`, `event` and the command's host pointers.
            return unsafe { self.submit_transfer(queue, blocks.into(), event) };
        };
        let local = range.local.as_ref().map_or(ptr::null(), |it| it.as_ptr());
        let offset = if range.offset == [0; 3] {
            ptr::null()
        } else {
            range.offset.as_ptr()
        };
        let dimensions = range.dimensions as u32;
        let global = range.global.as_ptr();
        call!(clEnqueueNDRangeKernel(
            queue,
            kernel.raw(),
            dimensions,
            offset,
            global,
            local,
            0,
            ptr::null(),
            event
        ))
    }

    /// Enqueues any command but a launch.
    ///
    /// # Safety
    /// `queue` is live, and `event` is null or has room. The command's host pointers are valid for its size
    /// while it uses them.
    #[rustfmt::skip] // One call a line shows how they differ.
    unsafe fn submit_transfer(self, queue: Raw, blocks: u32, event: *mut Raw) -> Result<()> {
        let none = ptr::null();
        let origin = [0usize; 3];
        let black = [0u32; 4];
        match self {
            Self::Launch(..) => Ok(()),
            Self::Read { from, to, bytes } => call!(clEnqueueReadBuffer(
                queue, from.0.raw(), blocks, from.1, bytes, to.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::Write { from, to, bytes } => call!(clEnqueueWriteBuffer(
                queue, to.0.raw(), blocks, to.1, bytes, from.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::Copy { from, to, bytes, .. } => call!(clEnqueueCopyBuffer(
                queue, from.0.raw(), to.0.raw(), from.1, to.1, bytes, 0, none, event
            )),
            Self::Fill { pattern, to, bytes } => call!(clEnqueueFillBuffer(
                queue, to.0.raw(), pattern.0.cast(), pattern.1, to.1, bytes, 0, none, event
            )),
            Self::ReadRect { from: (from, a), to: (to, b), size } => call!(clEnqueueReadBufferRect(
                queue, from.raw(), blocks, a.origin.as_ptr(), b.origin.as_ptr(), size.as_ptr(),
                a.row, a.slice, b.row, b.slice, to.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::WriteRect { from: (from, a), to: (to, b), size } => call!(clEnqueueWriteBufferRect(
                queue, to.raw(), blocks, b.origin.as_ptr(), a.origin.as_ptr(), size.as_ptr(),
                b.row, b.slice, a.row, a.slice, from.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::CopyRect { from: (from, a), to: (to, b), size } => call!(clEnqueueCopyBufferRect(
                queue, from.raw(), to.raw(), a.origin.as_ptr(), b.origin.as_ptr(), size.as_ptr(),
                a.row, a.slice, b.row, b.slice, 0, none, event
            )),
            Self::Map { from, bytes, writes, at } => {
                let access = if writes { CL_MAP_READ | CL_MAP_WRITE } else { CL_MAP_READ };
                let start = create!(clEnqueueMapBuffer(
                    queue, from.0.raw(), blocks, access, from.1, bytes, 0, none, event
                )).map_err(codes::blame_earlier_launch)?;
                // SAFETY: the caller guarantees that the command's host pointers, of which `at` is one, are
                // valid.
                unsafe { at.write(start.cast()) };
                Ok(())
            }
            Self::Unmap(memory, at) => call!(clEnqueueUnmapMemObject(
                queue, memory.raw(), at.cast(), 0, none, event
            )),
            Self::ReadImage { from, to, part } => call!(clEnqueueReadImage(
                queue, from.0.raw(), blocks, from.1.as_ptr(), part.size.as_ptr(), 0, 0, to.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::WriteImage { from, to, part } => call!(clEnqueueWriteImage(
                queue, to.0.raw(), blocks, to.1.as_ptr(), part.size.as_ptr(), 0, 0, from.cast(), 0, none, event
            )).map_err(codes::blame_earlier_launch),
            Self::CopyImage { from, to, part } => call!(clEnqueueCopyImage(
                queue, from.0.raw(), to.0.raw(), from.1.as_ptr(), to.1.as_ptr(), part.size.as_ptr(), 0, none, event
            )),
            Self::ImageToBuffer { from, to, part } => call!(clEnqueueCopyImageToBuffer(
                queue, from.0.raw(), to.0.raw(), from.1.as_ptr(), part.size.as_ptr(), to.1, 0, none, event
            )),
            Self::BufferToImage { from, to, part } => call!(clEnqueueCopyBufferToImage(
                queue, from.0.raw(), to.0.raw(), from.1, to.1.as_ptr(), part.size.as_ptr(), 0, none, event
            )),
            Self::ClearImage(image, part) => call!(clEnqueueFillImage(
                queue, image.raw(), black.as_ptr().cast(), origin.as_ptr(), part.size.as_ptr(), 0, none, event
            )),
        }
    }
}
