//! What all kinds of image have in common.

use crate::driver::{Command, ImageFormat, ImageLayout, ImageUses, Memory, Raw, pixel_bytes};
use crate::error::{Result, error};
use crate::memory::{allocation_size, fill, zero_pattern};
use crate::queue::Order;
use crate::{Device, Queue};
use clbind_model::{Access, ImageKind};
use std::ops::Deref;
use std::sync::Arc;

/// An image of any kind. It has one owner, except while a tuner keeps it to put its pixels back.
pub struct Pixels(Arc<ImageAllocation>);

/// One image of the driver's.
pub struct ImageAllocation {
    pub(crate) memory: Memory,
    /// The buffer that holds the pixels of an `image1d_buffer_t`. Not every driver keeps it alive by itself.
    buffer: Option<Memory>,
    pub(crate) kind: ImageKind,
    /// The kinds of access that kernels may have to the image.
    uses: ImageUses,
    pub(crate) layout: ImageLayout,
    pub(crate) order: Order,
    pub(crate) device: Device,
}

impl Deref for Pixels {
    type Target = ImageAllocation;

    #[inline]
    fn deref(&self) -> &ImageAllocation {
        &self.0
    }
}

impl Pixels {
    /// Returns another owner of the image.
    pub(super) fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    pub(super) fn new(
        queue: &Queue,
        kind: ImageKind,
        sides: &[(&str, usize)],
        format: ImageFormat,
    ) -> Result<Self> {
        let device = queue.device();
        check_has_images(device)?;
        let uses = uses_of(device, kind, format)?;
        let size = checked_size(device, kind, sides)?;
        let pixel_bytes = pixel_bytes(format.0, format.1);
        let count = size.iter().map(|&side| side as u128).product();
        let bytes = allocation_size(device, count, pixel_bytes)?;
        queue.check_host_has(bytes)?;

        let context = device.context()?;
        let buffer = (kind == ImageKind::Image1dBuffer).then(|| Memory::buffer(context, bytes));
        let buffer = buffer.transpose()?;
        let memory = Memory::image(context, kind, format, uses, size, buffer.as_ref())?;
        let image = Self::with(
            queue,
            memory,
            buffer,
            kind,
            uses,
            ImageLayout { size, pixel_bytes },
        );
        let locked = queue.lock([image.order.writing()])?;
        // SAFETY: `locked` was taken for writing the image, and clearing the image takes no host pointer.
        unsafe {
            match &image.buffer {
                // PoCL 3.1 crashes when such an image is filled as an image.
                Some(buffer) => fill(&locked, buffer, 0, bytes, zero_pattern(bytes)),
                None => locked.enqueue(Command::ClearImage(&image.memory, image.layout)),
            }
        }?;
        drop(locked);
        Ok(image)
    }

    /// Retains an image that other code made, if it is of this kind and of the queue's context.
    ///
    /// # Safety
    /// `raw` is null or a live `cl_mem`.
    pub(super) unsafe fn from_raw(queue: &Queue, kind: ImageKind, raw: Raw) -> Result<Self> {
        // SAFETY: the caller guarantees that `raw` is null or a live `cl_mem`.
        let memory = unsafe { queue.adopt_memory(raw) }?;
        match memory.image_layout(kind)? {
            Some(layout) => {
                let uses = memory.image_uses(queue.device().context()?, kind)?;
                let image = Self::with(queue, memory, None, kind, uses, layout);
                image.order.expose();
                Ok(image)
            }
            None => Err(error!(
                InvalidArgument,
                "the `cl_mem` is no `{}`. Use the image type that it is.",
                kind.name()
            )),
        }
    }

    fn with(
        queue: &Queue,
        memory: Memory,
        buffer: Option<Memory>,
        kind: ImageKind,
        uses: ImageUses,
        layout: ImageLayout,
    ) -> Self {
        Self(Arc::new(ImageAllocation {
            memory,
            buffer,
            kind,
            uses,
            layout,
            order: Order::new(queue, true),
            device: queue.device().clone(),
        }))
    }

    /// Fails unless the image can stand for a parameter with this access.
    pub(crate) fn check_access(&self, access: Access) -> Result<()> {
        let device = &self.device;
        let name = access.name();
        if !self.uses.allows(access) {
            return Err(error!(
                Unsupported,
                "it is `{name}`, which `{device}` does not allow for this image's format, or the \
                 image was made without. Use another format, such as Rgba with Float."
            ));
        }
        let is_written = self.kind == ImageKind::Image1dBuffer && access != Access::ReadOnly;
        if is_written && device.info().workarounds.crashes_on_image_buffer_writes {
            return Err(error!(
                Unsupported,
                "this version of PoCL crashes when a kernel writes an `image1d_buffer_t`. Write a \
                 buffer or an `image1d_t`, or use PoCL 7 or later."
            ));
        }
        Ok(())
    }

    /// Returns the formats that a device has for images of this kind.
    pub(super) fn formats(device: &Device, kind: ImageKind) -> Result<Vec<ImageFormat>> {
        match device.info().has_images {
            true => device.context()?.image_formats(kind),
            false => Ok(Vec::new()),
        }
    }
}

impl Drop for ImageAllocation {
    fn drop(&mut self) {
        match self.kind {
            // For queued work on such an image, PoCL keeps only the underlying buffer alive and not the image
            // itself, so the drop must wait for that work.
            ImageKind::Image1dBuffer => {
                if !self.order.wait_for_drop() {
                    self.memory.leak();
                    self.buffer.iter().for_each(Memory::leak);
                }
            }
            _ => self.order.note_dropped(self.layout.bytes()),
        }
    }
}

pub(super) fn check_has_images(device: &Device) -> Result<()> {
    if device.info().has_images {
        return Ok(());
    }
    Err(error!(
        Unsupported,
        "`{device}` has no images or samplers. Use buffers, or another device."
    ))
}

/// Returns what kernels may do with a new image of this format, or an error that lists the device's formats.
fn uses_of(device: &Device, kind: ImageKind, format: ImageFormat) -> Result<ImageUses> {
    if let Some(uses) = device.context()?.image_uses(kind, format)? {
        return Ok(uses);
    }
    let formats = device.context()?.image_formats(kind)?;
    let mut list = String::new();
    for row in formats.chunk_by(|a, b| a.0 == b.0) {
        let types: Vec<_> = row.iter().map(|(_, ty)| format!("{ty:?}")).collect();
        list += &format!("\n  {:?}: {}", row[0].0, types.join(", "));
    }
    Err(error!(
        Unsupported,
        "`{device}` has no `{}` of {:?} with {:?}. Use one of the formats that it has:{list}",
        kind.name(),
        format.0,
        format.1
    ))
}

/// Returns the size of a new image in three dimensions, or fails if one of the named sides is 0 or too long.
fn checked_size(device: &Device, kind: ImageKind, sides: &[(&str, usize)]) -> Result<[usize; 3]> {
    let limits = device.driver().id.max_image_size(kind)?;
    let mut size = [1; 3];
    for ((&(name, side), limit), place) in sides.iter().zip(limits).zip(&mut size) {
        if side == 0 {
            return Err(error!(
                InvalidArgument,
                "the image's `{name}` is 0, but OpenCL has no empty images. Make it at least 1."
            ));
        }
        if side > limit {
            return Err(error!(
                Limit,
                "the image's `{name}` is {side}, but `{device}` allows {limit}. Work in tiles."
            ));
        }
        *place = side;
    }
    Ok(size)
}
