//! How a tuner's journal saves an image. It always saves all of it.

use super::Pixels;
use crate::Result;
use crate::journal::{self, Elements, Lane, Place, Restore, Target};
use crate::memory::Region;
use crate::queue::Order;
use opencl3::memory::{CL_FLOAT, CL_HALF_FLOAT};

impl Pixels {
    /// Tells the thread's journal, if it has one, that a command is about to write the image.
    pub(super) fn note_write(&self) -> Result<()> {
        journal::note_write(self, || self.elements())
    }

    /// Describes the pixels, for a comparison of results.
    pub(crate) fn elements(&self) -> Result<Elements> {
        let kind = match self.memory.format_codes()? {
            [_, CL_FLOAT] => Lane::Float,
            [_, CL_HALF_FLOAT] => Lane::Half,
            _ => Lane::Exact,
        };
        Ok(Elements::of_pixels(self.layout.pixel_bytes, kind))
    }

    /// Returns another owner of the image. One of an image that other code has lent holds no lease, so that the image can be lent again.
    fn second_owner(&self) -> Result<Self> {
        if !self.order.is_borrowed() {
            return Ok(self.share());
        }
        // SAFETY: `self` holds a reference to the handle, so the handle is live.
        unsafe { Self::from_raw(&self.order.default_queue(), self.kind, self.memory.raw()) }
    }

    /// Returns a buffer with a copy of the pixels.
    fn to_region(&self) -> Result<Region> {
        let copy = Region::allocate(&self.order.default_queue(), self.layout.bytes(), 1)?;
        self.whole().copy_to_region(&copy)?;
        Ok(copy)
    }
}

impl Target for Pixels {
    fn order(&self) -> &Order {
        &self.order
    }

    fn place(&self) -> Option<Place> {
        Some(Place {
            handle: self.memory.raw().addr(),
            bytes: 0..self.layout.bytes(),
        })
    }

    fn retained(&self) -> Result<Box<dyn Target>> {
        Ok(Box::new(self.second_owner()?))
    }

    fn contents(&self) -> Result<Vec<u8>> {
        self.to_region()?.contents()
    }

    fn set_all_bits(&self) -> Result<()> {
        let bits = Region::allocate(&self.order.default_queue(), self.layout.bytes(), 1)?;
        bits.set_all_bits()?;
        self.share().whole_mut().copy_from_region(&bits)
    }

    fn save(&self) -> Result<Restore> {
        let saved = self.to_region()?;
        let mut image = self.second_owner()?;
        Ok(Box::new(move || image.whole_mut().copy_from_region(&saved)))
    }
}
