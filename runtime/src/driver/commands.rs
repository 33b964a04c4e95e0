//! Command queues, and what is enqueued on them.

use super::handle::{Handle, Object, Raw};
use super::{Context, DeviceId, Event, Kernel, Memory, call, codes, create, pointer, query, value};
use crate::Result;
use opencl_sys::*;
use std::ptr;

/// The work-items of one launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
}

/// Work for a device. Offsets and sizes are in bytes. Whatever touches host memory blocks.
#[derive(Clone, Copy)]
pub(crate) enum Command<'a> {
    Launch(&'a Kernel, &'a Range),
    Read {
        from: (&'a Memory, usize),
        to: *mut u8,
        bytes: usize,
    },
    Write {
        from: *const u8,
        to: (&'a Memory, usize),
        bytes: usize,
    },
    Copy {
        from: (&'a Memory, usize),
        to: (&'a Memory, usize),
        bytes: usize,
    },
    /// The pattern's length is a power of two up to 128 that divides the offset and `bytes`.
    Fill {
        pattern: (*const u8, usize),
        to: (&'a Memory, usize),
        bytes: usize,
    },
    ReadImage {
        from: &'a Memory,
        to: *mut u8,
        size: [usize; 3],
    },
    WriteImage {
        from: *const u8,
        to: &'a Memory,
        size: [usize; 3],
    },
    ClearImage(&'a Memory, [usize; 3]),
}

#[derive(Debug)]
pub(crate) struct CommandQueue(Handle);

impl CommandQueue {
    pub(crate) fn new(context: &Context, device: &DeviceId, profiling: bool) -> Result<Self> {
        let properties = if profiling {
            CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        let raw = create!(clCreateCommandQueue(
            context.raw(),
            device.raw(),
            properties
        ))?;
        Ok(Self(Handle::created(Object::Queue, raw)))
    }

    /// # Safety
    /// `raw` is a live `cl_command_queue`.
    pub(crate) unsafe fn retain(raw: Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Handle::retain(Object::Queue, raw) }.map(Self)
    }

    #[inline]
    pub(crate) fn raw(&self) -> Raw {
        self.0.raw()
    }

    pub(crate) fn context_and_device(&self) -> Result<(Raw, Raw)> {
        let get = |name| pointer(query!(clGetCommandQueueInfo(self.raw(), name)));
        Ok((get(CL_QUEUE_CONTEXT)?, get(CL_QUEUE_DEVICE)?))
    }

    pub(crate) fn is_in_order(&self) -> Result<bool> {
        let properties: u64 = value(query!(clGetCommandQueueInfo(
            self.raw(),
            CL_QUEUE_PROPERTIES
        )))?;
        Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub(crate) fn finish(&self) -> Result<()> {
        call!(clFinish(self.raw())).map_err(codes::late)
    }

    /// An event that completes after the work so far, which is sent to the device.
    pub(crate) fn marker(&self) -> Result<Event> {
        let mut raw = ptr::null_mut();
        call!(clEnqueueMarkerWithWaitList(
            self.raw(),
            0,
            ptr::null(),
            &raw mut raw
        ))?;
        let event = Event(Handle::created(Object::Event, raw));
        call!(clFlush(self.raw()))?;
        Ok(event)
    }

    /// Holds later work back until `event` completes.
    pub(crate) fn barrier(&self, event: &Event) -> Result<()> {
        let events = [event.raw()];
        call!(clEnqueueBarrierWithWaitList(
            self.raw(),
            1,
            events.as_ptr(),
            ptr::null_mut()
        ))
    }

    /// # Safety
    /// The command's host pointers are valid for its size, and a launch is sound to run.
    #[inline]
    pub(crate) unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise, and a null event is allowed.
        unsafe { self.submit(command, CL_BLOCKING, ptr::null_mut()) }
    }

    /// # Safety
    /// As for [`Self::enqueue`].
    pub(crate) unsafe fn enqueue_with_event(&self, command: Command<'_>) -> Result<Event> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_with_event(command, CL_BLOCKING) }
    }

    /// Blocks on the command's event. NVIDIA's driver runs one blocking call of a queue at a time,
    /// and leaves the bus idle between them.
    ///
    /// # Safety
    /// As for [`Self::enqueue`]. After an error, the driver may go on using the host memory.
    pub(crate) unsafe fn enqueue_beside_others(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        let event = unsafe { self.submit_with_event(command, CL_NON_BLOCKING) }?;
        event.wait().inspect_err(|_| drop(self.finish()))
    }

    /// Sends a command to the device, and does not wait for it.
    ///
    /// # Safety
    /// As for [`Self::enqueue`], until the event completes.
    pub(crate) unsafe fn start(&self, command: Command<'_>) -> Result<Event> {
        // SAFETY: the caller's promise.
        let event = unsafe { self.submit_with_event(command, CL_NON_BLOCKING) }?;
        // The command is under way in any case, and a wait for it flushes too.
        let _ = call!(clFlush(self.raw()));
        Ok(event)
    }

    unsafe fn submit_with_event(&self, command: Command<'_>, blocks: u32) -> Result<Event> {
        let mut raw = ptr::null_mut();
        // SAFETY: the caller's promise, and `raw` has room for an event.
        unsafe { self.submit(command, blocks, &raw mut raw) }?;
        Ok(Event(Handle::created(Object::Event, raw)))
    }

    #[inline]
    #[rustfmt::skip] // One call a line shows how they differ.
    unsafe fn submit(&self, command: Command<'_>, blocks: u32, event: *mut Raw) -> Result<()> {
        let (queue, none, origin) = (self.raw(), ptr::null(), [0usize; 3]);
        let (origin, black) = (origin.as_ptr(), [0u32; 4]);
        match command {
            Command::Launch(kernel, range) => {
                let local = range.local.as_ref().map_or(ptr::null(), |local| local.as_ptr());
                let offset = if range.offset == [0; 3] { ptr::null() } else { range.offset.as_ptr() };
                let global = range.global.as_ptr();
                let dimensions = range.dimensions as u32;
                call!(clEnqueueNDRangeKernel(
                    queue, kernel.raw(), dimensions, offset, global, local, 0, none, event
                ))
            }
            Command::Read { from, to, bytes } => call!(clEnqueueReadBuffer(
                queue, from.0.raw(), blocks, from.1, bytes, to.cast(), 0, none, event
            )).map_err(codes::late),
            Command::Write { from, to, bytes } => call!(clEnqueueWriteBuffer(
                queue, to.0.raw(), blocks, to.1, bytes, from.cast(), 0, none, event
            )).map_err(codes::late),
            Command::Copy { from, to, bytes } => call!(clEnqueueCopyBuffer(
                queue, from.0.raw(), to.0.raw(), from.1, to.1, bytes, 0, none, event
            )),
            Command::Fill { pattern, to, bytes } => call!(clEnqueueFillBuffer(
                queue, to.0.raw(), pattern.0.cast(), pattern.1, to.1, bytes, 0, none, event
            )),
            Command::ReadImage { from, to, size } => call!(clEnqueueReadImage(
                queue, from.raw(), blocks, origin, size.as_ptr(), 0, 0, to.cast(), 0, none, event
            )).map_err(codes::late),
            Command::WriteImage { from, to, size } => call!(clEnqueueWriteImage(
                queue, to.raw(), blocks, origin, size.as_ptr(), 0, 0, from.cast(), 0, none, event
            )).map_err(codes::late),
            Command::ClearImage(image, size) => call!(clEnqueueFillImage(
                queue, image.raw(), black.as_ptr().cast(), origin, size.as_ptr(), 0, none, event
            )),
        }
    }
}
