//! How a tuner's journal saves a range of a buffer.

use super::{Region, Slice, host_vec};
use crate::DeviceType;
use crate::driver::Memory;
use crate::error::{Result, error};
use crate::journal::{self, Elements, Place, Restore, Target};
use crate::queue::Order;
use std::mem::MaybeUninit;

impl<T: DeviceType> Slice<T> {
    /// Returns the region, for a command that writes it.
    #[inline]
    pub(crate) fn region_to_write(&mut self) -> Result<&Region> {
        journal::note_write(self.region(), || Ok(Elements::of(T::SHAPE)))?;
        Ok(self.region())
    }

    /// Returns the region, for a command that reads it back to the host.
    #[inline]
    pub(super) fn region_to_read(&self) -> Result<&Region> {
        journal::note_read(self.region(), || Ok(Elements::of(T::SHAPE)))?;
        Ok(self.region())
    }
}

impl Region {
    /// Enqueues a write for which the region is not borrowed. Another thread may then have a mapping, which must not change under it.
    fn unless_mapped(&self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let mappings = self.lock_mapping();
        if *mappings > 0 {
            return Err(error!(
                InvalidArgument,
                "memory that the closure wrote cannot be put back, since another thread has mapped it. Keep other threads off that memory."
            ));
        }
        write()
    }

    /// Returns another region of the same bytes. One of memory that other code has lent holds no lease, so that the memory can be lent again.
    fn second_owner(&self) -> Result<Self> {
        match self.start().filter(|_| self.order().is_borrowed()) {
            None => Ok(self.part(0, self.bytes())),
            Some((memory, offset)) => {
                // SAFETY: the region holds a reference to the handle, so the handle is live.
                let memory = unsafe { Memory::retain(memory.raw()) }?;
                let whole = Self::borrow(&self.order().default_queue(), memory)?;
                Ok(whole.part(offset, self.bytes()))
            }
        }
    }
}

impl Target for Region {
    fn order(&self) -> &Order {
        self.order()
    }

    fn place(&self) -> Option<Place> {
        Some(Place {
            handle: self.start()?.0.raw().addr(),
            bytes: self.range(),
        })
    }

    fn retained(&self) -> Result<Box<dyn Target>> {
        Ok(Box::new(self.second_owner()?))
    }

    fn contents(&self) -> Result<Vec<u8>> {
        let mut bytes = host_vec(self.bytes())?;
        bytes.resize(self.bytes(), 0);
        // SAFETY: the vector has as many bytes as the region.
        unsafe { self.read(bytes.as_mut_ptr()) }?;
        Ok(bytes)
    }

    fn save(&self) -> Result<Restore> {
        let queue = self.order().default_queue();
        let saved = Self::allocate(&queue, self.bytes(), 1)?;
        saved.copy_from(&queue, self)?;
        let region = self.second_owner()?;
        Ok(Box::new(move || {
            region.unless_mapped(|| region.copy_from(&queue, &saved))
        }))
    }

    fn set_all_bits(&self) -> Result<()> {
        self.unless_mapped(|| self.fill(&[MaybeUninit::new(u8::MAX)]))
    }
}
