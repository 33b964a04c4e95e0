//! A device with its context.

use super::{Context, DeviceId, DeviceInfo};
use crate::Result;
use crate::lock::lock;
use std::fmt;
use std::sync::{Mutex, OnceLock};

pub(crate) struct Device {
    /// Made at first use: a GPU's context costs time and memory, which listing should not.
    pub context: OnceLock<Context>,
    /// Held while the context is made, and while memory changes queues.
    pub changes: Mutex<()>,
    pub info: DeviceInfo,
    /// Its index among the listed devices, if another has the same name.
    pub index: OnceLock<usize>,
    pub id: DeviceId,
}

impl Device {
    pub(crate) fn new(id: DeviceId, context: OnceLock<Context>) -> Result<Self> {
        Ok(Self {
            context,
            changes: Mutex::default(),
            info: id.info()?,
            index: OnceLock::new(),
            id,
        })
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let _alone = lock(&self.changes);
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let context = Context::new(&self.id)?;
        Ok(self.context.get_or_init(|| context))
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
