//! Events.

use super::handle::{Handle, Raw};
use super::{Tick, call, codes, query, value};
use crate::Result;
use opencl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_START,
};
use std::{ffi::c_void, ops::Range};

#[derive(Debug)]
pub(crate) struct Event(pub(super) Handle);

type Callback = Box<dyn FnOnce() + Send>;

impl Event {
    pub(super) fn raw(&self) -> Raw {
        self.0.raw()
    }

    pub(crate) fn wait(&self) -> Result<()> {
        let events = [self.raw()];
        call!(clWaitForEvents(1, events.as_ptr())).map_err(codes::blame_earlier_launch)
    }

    pub(crate) fn is_complete(&self) -> Result<bool> {
        let name = CL_EVENT_COMMAND_EXECUTION_STATUS;
        match value::<i32>(query!(clGetEventInfo(self.raw(), name)))? {
            status @ ..0 => Err(codes::blame_earlier_launch(codes::failure(
                "enqueued work",
                status,
            ))),
            status => Ok(status == CL_COMPLETE),
        }
    }

    /// Returns when the device started and ended the event's command, in nanoseconds of its clock. The event
    /// must be complete, and its queue must profile.
    pub(crate) fn times(&self, tick: Tick) -> Result<Range<u64>> {
        let time = |name| {
            let ticks = value(query!(clGetEventProfilingInfo(self.raw(), name)));
            ticks.map(|ticks| tick.to_nanoseconds(ticks))
        };
        let start = time(CL_PROFILING_COMMAND_START)?;
        Ok(start..time(CL_PROFILING_COMMAND_END)?.max(start))
    }

    /// Has the driver run `callback`, on any thread, once the event has completed or failed. The callback must
    /// neither panic nor call the driver.
    pub(crate) fn on_completion(&self, callback: Callback) -> Result<()> {
        unsafe extern "system" fn run(_: Raw, _: i32, data: *mut c_void) {
            // SAFETY: `data` is the box made below, and the driver calls this once.
            let callback = unsafe { Box::from_raw(data.cast::<Callback>()) };
            callback();
        }
        let data = Box::into_raw(Box::new(callback));
        call!(clSetEventCallback(
            self.raw(),
            CL_COMPLETE,
            run,
            data.cast()
        ))
        // SAFETY: the driver refused the callback, so the box is still ours.
        .inspect_err(|_| drop(unsafe { Box::from_raw(data) }))
    }
}
