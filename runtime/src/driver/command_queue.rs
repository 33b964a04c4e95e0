//! Command queues.

use super::handle::{Handle, Object, Raw};
use super::{
    Command, Context, DeviceId, Event, call, codes, create, overdue, pointer, query, value,
};
use crate::Result;
use opencl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES,
};
use std::ptr;
use std::sync::Arc;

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
        call!(clRetainCommandQueue(raw))?;
        Ok(Self(Handle::created(Object::Queue, raw)))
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
        call!(clFinish(self.raw())).map_err(codes::blame_earlier_launch)
    }

    /// Notes that a wait for one of the queue's events has been given up. Until the event completes, releases of
    /// objects in the queue's OpenCL context are put off, since they could block.
    pub(crate) fn note_overdue(&self, event: &Arc<Event>) -> Result<()> {
        let (context, _) = self.context_and_device()?;
        overdue::note(context, event);
        Ok(())
    }

    /// Whether any queue of this one's context still has work for which a wait has timed out.
    #[inline]
    pub(crate) fn has_overdue_work(&self) -> bool {
        overdue::is_possible()
            && self
                .context_and_device()
                .is_ok_and(|(context, _)| overdue::check(context, || None))
    }

    /// Sends the work so far to the device.
    pub(crate) fn flush(&self) -> Result<()> {
        call!(clFlush(self.raw()))
    }

    /// Returns an event that completes after the work so far, and sends that work to the device.
    pub(crate) fn marker(&self) -> Result<Event> {
        let mut raw = ptr::null_mut();
        call!(clEnqueueMarkerWithWaitList(
            self.raw(),
            0,
            ptr::null(),
            &raw mut raw
        ))?;
        let event = Event(Handle::created(Object::Event, raw));
        self.flush()?;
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

    /// Enqueues a command without an event. A command that touches host memory blocks.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size, and a launch is sound to run.
    #[inline]
    pub(crate) unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the queue is live, a null event is allowed, and the caller vouches for the command, which
        // blocks.
        unsafe { command.submit(self.raw(), true, ptr::null_mut()) }
    }

    /// Enqueues a command, and returns its event.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size, and a launch is sound to run. Unless `blocks` is
    /// set, the pointers stay valid until the event completes.
    pub(crate) unsafe fn enqueue_with_event(
        &self,
        command: Command<'_>,
        blocks: bool,
    ) -> Result<Event> {
        let mut raw = ptr::null_mut();
        // SAFETY: the queue is live, `raw` has room for an event, and the caller vouches for the command.
        unsafe { command.submit(self.raw(), blocks, &raw mut raw) }?;
        Ok(Event(Handle::created(Object::Event, raw)))
    }
}
