//! Regions of images, and all transfers of pixels.

use super::Pixels;
use crate::driver::{Command, ImageLayout, Memory};
use crate::error::{Result, counted, error};
use crate::journal;
use crate::memory::{CopySide, Region, check_inside, copy_on, extend_to_three, host_vec};
use crate::queue::Footprint;
use crate::{DeviceType, Slice};
use bytemuck::Pod;
use std::any::type_name;
use std::fmt;
use std::ops::Deref;

/// A shared borrow of a region of an image of any kind. Its pixels lie row by row on the host or in a buffer.
///
/// ```
/// use clbind::{ChannelOrder, ChannelType, Image2d, Queue};
///
/// let queue = Queue::new()?;
/// let mut image = Image2d::new(&queue, 2, 2, ChannelOrder::Rgba, ChannelType::UnormInt8)?;
/// image.write(&[1u32, 2, 3, 4])?;
/// let column = image.region([1, 0], [1, 2])?;
/// assert_eq!(column.to_vec::<u32>()?, [2, 4]);
///
/// let mut on_host = [0u32; 2];
/// let mut on_device = queue.zeros::<u32>(2)?;
/// column.read(&mut on_host)?;
/// column.copy_to_buffer(&mut on_device)?;
/// assert_eq!(on_device.to_vec()?, on_host);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct ImageView<'a> {
    image: &'a Pixels,
    origin: [usize; 3],
    /// The size of the region, and of each of its pixels.
    part: ImageLayout,
}

/// An exclusive borrow of a region of an image of any kind. It derefs to [`ImageView`].
///
/// ```
/// use clbind::{ChannelOrder, ChannelType, Image2d, Queue};
///
/// let queue = Queue::new()?;
/// let new = || Image2d::new(&queue, 2, 2, ChannelOrder::Rgba, ChannelType::UnormInt8);
/// let mut image = new()?;
/// let mut other = new()?;
/// other.fill(4u32)?;
/// image.region_mut([0, 0], [1, 1])?.fill(1u32)?;
/// image.region_mut([1, 0], [1, 1])?.write(&[2u32])?;
/// image.region_mut([0, 1], [1, 1])?.copy_from_buffer(&queue.upload(&[3u32])?)?;
/// image.region_mut([1, 1], [1, 1])?.copy_from(&other.region([0, 0], [1, 1])?)?;
/// assert_eq!(image.to_vec::<u32>()?, [1, 2, 3, 4]);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Debug)]
pub struct ImageViewMut<'a>(ImageView<'a>);

impl Pixels {
    pub(super) fn whole(&self) -> ImageView<'_> {
        ImageView {
            image: self,
            origin: [0; 3],
            part: self.layout,
        }
    }

    pub(super) fn whole_mut(&mut self) -> ImageViewMut<'_> {
        ImageViewMut(self.whole())
    }

    pub(super) fn region<const N: usize>(
        &self,
        origin: [usize; N],
        size: [usize; N],
    ) -> Result<ImageView<'_>> {
        let whole = std::array::from_fn(|axis| self.layout.size[axis]);
        check_inside("the image", origin, size, whole)?;
        let size = extend_to_three(size, 1);
        Ok(ImageView {
            image: self,
            origin: extend_to_three(origin, 0),
            part: ImageLayout {
                size,
                ..self.layout
            },
        })
    }

    pub(super) fn region_mut<const N: usize>(
        &mut self,
        origin: [usize; N],
        size: [usize; N],
    ) -> Result<ImageViewMut<'_>> {
        self.region(origin, size).map(ImageViewMut)
    }
}

/// The example of [`ImageView`] uses each of these methods.
impl ImageView<'_> {
    /// Copies the region's pixels to the host, after all earlier work on the image.
    ///
    /// # Errors
    /// Returns an error if the size of `P` or the number of pixels is not the region's, or the driver fails.
    pub fn read<P: Pod>(&self, pixels: &mut [P]) -> Result<()> {
        self.check::<P>(HOST, pixels.len())?;
        journal::note_read(self.image, || self.image.elements())?;
        self.image.order.marks.report(self.footprint())?;
        let from = self.corner();
        let to = pixels.as_mut_ptr().cast();
        let part = self.part;
        // SAFETY: `pixels` has the region's size, and any bytes are a `P`.
        unsafe { self.block_on(false, Command::ReadImage { from, to, part }) }
    }

    /// Copies the region's pixels into a new vector, as [`read`](Self::read) does into a slice.
    ///
    /// # Errors
    /// Returns an error if the size of `P` is not a pixel's, or the driver fails.
    pub fn to_vec<P: Pod>(&self) -> Result<Vec<P>> {
        let count = self.part.count();
        self.check::<P>(HOST, count)?;
        let mut pixels = host_vec(count)?;
        pixels.resize(count, P::zeroed());
        self.read(&mut pixels)?;
        Ok(pixels)
    }

    /// Overwrites a buffer of the same device with the region's pixels.
    ///
    /// # Errors
    /// Returns an error if the size of `P`, the number of pixels or the device is not the region's, or the
    /// driver fails.
    pub fn copy_to_buffer<P: DeviceType + Pod>(&self, buffer: &mut Slice<P>) -> Result<()> {
        self.check::<P>(BUFFER, buffer.len())?;
        let region = buffer.region_to_write()?;
        region.check_source(&self.image.device)?;
        let is_misplaced = self.image.device.info().workarounds.misplaces_pixels
            && region.start().is_some_and(|start| start.1 > 0);
        if self.can_copy_with(region) && !is_misplaced {
            return self.copy_to_region(region);
        }
        let queue = region.order().default_queue();
        let between = Region::allocate(&queue, region.bytes(), 1)?;
        self.copy_to_region(&between)?;
        region.copy_from(&queue, &between)
    }

    /// Whether `region` starts at a whole pixel of its buffer, as a copy to or from an image needs.
    fn can_copy_with(&self, region: &Region) -> bool {
        region
            .start()
            .is_none_or(|start| start.1.is_multiple_of(self.part.pixel_bytes))
    }

    /// Copies the pixels to `target`, which has as many bytes and starts at a whole pixel.
    pub(super) fn copy_to_region(&self, target: &Region) -> Result<()> {
        let order = target.order();
        let Some(to) = target.start() else {
            return Ok(());
        };
        if let Some(mut host) = self.host_buffer_if_needed()? {
            let from = self.corner();
            let to = host.as_mut_ptr();
            let part = self.part;
            self.image.order.marks.report(self.footprint())?;
            // SAFETY: the host has room for the region, and is written before it is read.
            return unsafe {
                self.block_on(false, Command::ReadImage { from, to, part })?;
                target.write(u8::SHAPE, to)
            };
        }
        let command = Command::ImageToBuffer {
            from: self.corner(),
            to,
            part: self.part,
        };
        let from = self.as_copy_side();
        let to = target.as_copy_side(from.footprint.size);
        // SAFETY: the command has no host pointers, reads only this image and writes only `target`.
        unsafe { copy_on(&order.default_queue(), from, to, command) }
    }

    /// Allocates room on the host for the view's pixels, if the driver cannot copy them to or from a buffer.
    fn host_buffer_if_needed(&self) -> Result<Option<Vec<u8>>> {
        let is_needed = !self
            .image
            .device
            .info()
            .workarounds
            .can_copy(self.image.kind);
        is_needed.then(|| host_vec(self.part.bytes())).transpose()
    }

    /// Returns the image's memory object, and the coordinates of the view's first pixel.
    fn corner(&self) -> (&Memory, [usize; 3]) {
        (&self.image.memory, self.origin)
    }

    /// Returns the bytes that the view would cover if the image's pixels were laid out row by row.
    fn footprint(&self) -> Footprint {
        let pixel_bytes = self.part.pixel_bytes;
        let [image_width, image_height, _] = self.image.layout.size;
        let row_pitch = image_width * pixel_bytes;
        let slice_pitch = image_height * row_pitch;
        let [x, y, z] = self.origin;
        let [width, height, depth] = self.part.size;
        Footprint {
            start: x * pixel_bytes + y * row_pitch + z * slice_pitch,
            size: [width * pixel_bytes, height, depth],
            row_pitch,
            slice_pitch,
        }
    }

    fn as_copy_side(&self) -> CopySide<'_> {
        CopySide {
            order: &self.image.order,
            footprint: self.footprint(),
        }
    }

    fn is_whole(&self) -> bool {
        self.part.size == self.image.layout.size
    }

    /// Runs a command that reads the image's pixels to the host or writes them from there, after conflicting work in
    /// other queues, and blocks until the host memory is no longer needed.
    ///
    /// # Safety
    /// The command's host memory has the region's size, and the image is borrowed exclusively if it `writes`.
    unsafe fn block_on(&self, writes: bool, command: Command<'_>) -> Result<()> {
        if self.part.count() == 0 {
            return Ok(());
        }
        let order = &self.image.order;
        journal::note_input(order);
        let claim = crate::queue::Claim { order, writes };
        let queue = order.default_queue();
        let locked = queue.lock([claim])?;
        // SAFETY: the caller guarantees that the command's host memory has the region's size.
        locked.unlock_and_run(claim, |queue| unsafe { queue.run(command) })?;
        if writes {
            order.marks.note_overwritten(self.footprint());
        }
        Ok(())
    }

    /// Fails unless `P` has the size of a pixel, and `len` is the view's number of pixels. In the error, `other`
    /// names the memory that has that length.
    fn check<P>(&self, other: &str, len: usize) -> Result<()> {
        let bytes = self.part.pixel_bytes;
        if size_of::<P>() != bytes {
            return Err(error!(
                InvalidArgument,
                "a pixel of this image has {}, but `{}` has {}. Use one value for a whole pixel, \
                 such as an array of its channels; `bytemuck::cast_slice` regroups a slice.",
                counted(bytes, "byte"),
                type_name::<P>(),
                size_of::<P>()
            ));
        }
        if len != self.part.count() {
            return Err(error!(
                InvalidArgument,
                "the {} has {}, but {other} has {len}. Pass all of them, row by row.",
                if self.is_whole() { "image" } else { "region" },
                counted(self.part.count(), "pixel")
            ));
        }
        Ok(())
    }
}

const HOST: &str = "the host's slice";
const BUFFER: &str = "the buffer";

/// The example of [`ImageViewMut`] uses each of these methods.
impl ImageViewMut<'_> {
    /// Overwrites the region's pixels.
    ///
    /// # Errors
    /// Returns an error if the size of `P` or the number of pixels is not the region's, or the driver fails.
    pub fn write<P: Pod>(&mut self, pixels: &[P]) -> Result<()> {
        self.check::<P>(HOST, pixels.len())?;
        self.image.note_write()?;
        let from = pixels.as_ptr().cast();
        let to = self.corner();
        let part = self.part;
        // SAFETY: `pixels` has the region's size, and the image is borrowed exclusively.
        unsafe { self.block_on(true, Command::WriteImage { from, to, part }) }
    }

    /// Sets each pixel to the bytes of `pixel`. It takes temporary memory of the region's size.
    ///
    /// # Errors
    /// Returns an error if the size of `P` is not a pixel's, or the driver fails.
    pub fn fill<P: Pod>(&mut self, pixel: P) -> Result<()> {
        self.check::<P>(HOST, self.part.count())?;
        // `clEnqueueFillImage` takes a colour and rounds it, so the exact bytes are copied from a filled buffer.
        let pixels = Region::allocate(
            &self.image.order.default_queue(),
            self.part.count(),
            size_of::<P>(),
        )?;
        // SAFETY: the slice covers exactly the bytes of `pixel`.
        pixels.fill(unsafe {
            std::slice::from_raw_parts((&raw const pixel).cast(), size_of::<P>())
        })?;
        self.copy_from_region(&pixels)
    }

    /// Overwrites the region with one of another image of the same device, which may be of another kind.
    ///
    /// # Errors
    /// Returns an error if the sizes, the formats or the devices differ, or the driver fails.
    pub fn copy_from(&mut self, source: &ImageView<'_>) -> Result<()> {
        let target_image = self.image;
        let source_image = source.image;
        let part = self.part;
        let owned = target_image.device.check_owns(&source_image.device);
        owned.map_err(|error| error.in_parameter("source"))?;
        let formats = [
            target_image.memory.format_name()?,
            source_image.memory.format_name()?,
        ];
        if part.size != source.part.size || formats[0] != formats[1] {
            return Err(error!(
                InvalidArgument,
                "`copy_from` needs equal sizes and formats, but this region is {:?} of {} and the source is \
                 {:?} of {}. Take a `region` of the larger one, or convert with a kernel.",
                part.size,
                formats[0],
                source.part.size,
                formats[1]
            ));
        }
        if part.count() == 0 {
            return Ok(());
        }
        target_image.note_write()?;
        let workarounds = &target_image.device.info().workarounds;
        if !workarounds.can_copy(target_image.kind) || !workarounds.can_copy(source_image.kind) {
            let between = Region::allocate(&target_image.order.default_queue(), part.bytes(), 1)?;
            source.copy_to_region(&between)?;
            return self.copy_from_region(&between);
        }
        let command = Command::CopyImage {
            from: source.corner(),
            to: self.corner(),
            part,
        };
        // SAFETY: the command has no host pointers, reads only `source` and writes only this image.
        unsafe {
            copy_on(
                &target_image.order.default_queue(),
                source.as_copy_side(),
                self.as_copy_side(),
                command,
            )
        }
    }

    /// Overwrites the region with the pixels in a buffer of the same device.
    ///
    /// # Errors
    /// Returns an error if the size of `P`, the number of pixels or the device is not the region's, or the
    /// driver fails.
    pub fn copy_from_buffer<P: DeviceType + Pod>(&mut self, buffer: &Slice<P>) -> Result<()> {
        self.check::<P>(BUFFER, buffer.len())?;
        let owned = self.image.device.check_owns(buffer.region().device());
        owned.map_err(|error| error.in_parameter("buffer"))?;
        match self.can_copy_with(buffer.region()) {
            true => self.copy_from_region(buffer.region()),
            false => self.copy_from_region(
                buffer
                    .to_buffer(&self.image.order.default_queue())?
                    .region(),
            ),
        }
    }

    /// Overwrites the pixels with `source`, which has as many bytes and starts at a whole pixel.
    pub(super) fn copy_from_region(&mut self, source: &Region) -> Result<()> {
        self.image.note_write()?;
        let order = &self.image.order;
        let Some(from) = source.start() else {
            return Ok(());
        };
        if let Some(mut host) = self.host_buffer_if_needed()? {
            let from = host.as_mut_ptr();
            let to = self.corner();
            let part = self.part;
            // SAFETY: the host has room for the region, and is written before it is read.
            return unsafe {
                source.read(from)?;
                self.block_on(true, Command::WriteImage { from, to, part })
            };
        }
        let command = Command::BufferToImage {
            from,
            to: self.corner(),
            part: self.part,
        };
        let to = self.as_copy_side();
        let from = source.as_copy_side(to.footprint.size);
        // SAFETY: the command has no host pointers, reads only `source` and writes only this image.
        unsafe { copy_on(&order.default_queue(), from, to, command) }
    }
}

impl<'a> Deref for ImageViewMut<'a> {
    type Target = ImageView<'a>;

    fn deref(&self) -> &ImageView<'a> {
        &self.0
    }
}

impl fmt::Debug for ImageView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ImageView");
        fields
            .field("origin", &self.origin)
            .field("size", &self.part.size);
        fields.finish_non_exhaustive()
    }
}
