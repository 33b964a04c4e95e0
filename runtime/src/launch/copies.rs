//! The copies that a kernel gets in place of host memory, and of views that the device cannot point at.

use super::argument::{Argument, Kind};
use super::journaled;
use crate::build::KernelObject;
use crate::memory::Region;
use crate::{DeviceType, Queue, Result};

/// A copy of an argument's memory on the device.
pub(super) struct ArgumentCopy {
    region: Region,
    /// What the host's memory holds, if the argument is such memory and the thread is tuning.
    on_host: Option<Vec<u8>>,
}

impl ArgumentCopy {
    /// Copies the memory of the kernel's argument at this index.
    pub(super) fn of(
        queue: &Queue,
        object: &KernelObject,
        index: usize,
        argument: &Argument<'_>,
    ) -> Result<Self> {
        let region = Region::allocate(queue, argument.memory_bytes(), 1)?;
        let mut on_host = None;
        if let Kind::Host(host) = argument.0 {
            // SAFETY: the copy has the size of the host memory, which is borrowed.
            unsafe { region.write(host.element, host.start) }?;
            on_host = journaled::update_copy(&host, &region)?;
        } else if let Kind::Device { region: view, .. } = argument.0 {
            let name = name_of_copy(object, index);
            crate::journal::without_inputs(|| region.copy_as(&name, queue, view))?;
        }
        Ok(Self { region, on_host })
    }

    /// Returns the argument that stands in for the original.
    pub(super) fn argument(&self) -> Argument<'_> {
        Argument(Kind::Device {
            region: &self.region,
            len: self.region.bytes(),
            element: u8::SHAPE,
            writes: true,
        })
    }

    /// Copies the results to the kernel's argument at this index, if that may be written. It must be the memory that was copied.
    pub(super) fn copy_back(
        &self,
        queue: &Queue,
        object: &KernelObject,
        index: usize,
        argument: &Argument<'_>,
    ) -> Result<()> {
        match argument.0 {
            Kind::Device {
                region,
                writes: true,
                ..
            } => region.copy_as(&name_of_copy(object, index), queue, &self.region),
            Kind::Host(host) if host.writes => {
                let (parameter, _) = &object.parameters[index];
                if let Some(actual) = self.on_host.clone()
                    && !journaled::hand_over(&host, parameter, &self.region, actual)?
                {
                    return Ok(());
                }
                // SAFETY: the copy has the host memory's size, which is borrowed for writing, and every bit pattern is one of its
                // elements.
                unsafe { self.region.read(host.start) }
            }
            _ => Ok(()),
        }
    }
}

/// Returns the name that a profile gives to the copies of the view that is the argument at this index.
fn name_of_copy(object: &KernelObject, index: usize) -> String {
    let (parameter, _) = &object.parameters[index];
    format!("copy of the view `{parameter}` for `{}`", object.name)
}
