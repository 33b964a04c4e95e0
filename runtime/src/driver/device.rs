//! A device with its context.

use super::{Context, DeviceId, DeviceInfo, Memory};
use crate::Result;
use crate::lock::lock;
use std::fmt;
use std::mem::MaybeUninit;
use std::sync::{Mutex, OnceLock};

/// A device as the driver knows it: its id, its properties and its context.
pub(crate) struct Device {
    /// The buffer that stands in for empty memory on a driver that refuses null buffers.
    placeholder: OnceLock<Memory>,
    /// The device's context. It is made at first use, since a GPU's context costs time and memory that listing
    /// the devices should not.
    pub context: OnceLock<Context>,
    /// This lock is held while the context is made, and while memory moves from one queue to another.
    pub handover_lock: Mutex<()>,
    pub info: DeviceInfo,
    /// The device's index among the listed devices, if another has the same name.
    pub index: OnceLock<usize>,
    pub id: DeviceId,
}

impl Device {
    pub(crate) fn new(id: DeviceId, context: OnceLock<Context>) -> Result<Self> {
        Ok(Self {
            placeholder: OnceLock::new(),
            context,
            handover_lock: Mutex::default(),
            info: id.info()?,
            index: OnceLock::new(),
            id,
        })
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let _guard = lock(&self.handover_lock);
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let context = Context::new(&self.id)?;
        Ok(self.context.get_or_init(|| context))
    }

    /// Returns the placeholder buffer that a kernel gets for empty memory, if the driver refuses null buffers. Other
    /// drivers get a null pointer, and the result is then `None`.
    pub(crate) fn empty_buffer(&self) -> Result<Option<&Memory>> {
        /// The size of OpenCL C's largest vector.
        const BYTES: usize = 128;
        if !self.info.workarounds.refuses_null_buffers {
            return Ok(None);
        }
        if let Some(placeholder) = self.placeholder.get() {
            return Ok(Some(placeholder));
        }
        let made = Memory::copy_of(self.context()?, &[MaybeUninit::new(0); BYTES])?;
        Ok(Some(self.placeholder.get_or_init(|| made)))
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.info
            .extensions
            .split_whitespace()
            .any(|extension| extension == name)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index.get() {
            Some(index) => f.pad(&format!("{} #{index}", self.info.name)),
            None => f.pad(&self.info.name),
        }
    }
}
