//! One type for each kind of image, so that a kernel can only be given its own.

use super::{ImageView, ImageViewMut, Pixels};
use crate::{ChannelOrder, ChannelType, Device, DeviceType, Queue, Result, Slice};
use bytemuck::Pod;
use clbind_model::ImageKind;
use std::ffi::c_void;
use std::fmt;

/// The trait of the six image types, such as [`Image2d`].
pub trait Image {
    /// Returns the untyped image inside.
    fn pixels(&self) -> &Pixels;

    /// Calls the type's own `from_raw`, for generic code.
    ///
    /// # Safety
    /// The conditions are those of [`Image2d::from_raw`].
    unsafe fn adopt(queue: &Queue, image: *mut c_void) -> Result<Self>
    where
        Self: Sized;
}

macro_rules! image {
    ($name:ident, $summary:literal, $example:literal, $sides:literal, $($index:literal $side:ident),+) => {
        #[doc = $summary]
        ///
        /// Kernels take it as `&` where it is `read_only`, and as `&mut` otherwise. On the host a
        /// pixel is any [`Pod`] type of its size, and pixels lie row by row without gaps.
        ///
        /// ```
        #[doc = concat!("use clbind::{ChannelOrder, ChannelType, ", stringify!($name), ", Queue};")]
        ///
        /// let queue = Queue::new()?;
        /// let order = ChannelOrder::Rgba;
        /// let ty = ChannelType::UnormInt8;
        #[doc = concat!(
            "let mut image = ", stringify!($name), "::new(&queue, ", $example, ", order, ty)?;"
        )]
        /// let red = [[255u8, 0, 0, 255]; 8];
        /// image.write(&red)?;
        /// assert_eq!(image.to_vec::<[u8; 4]>()?, red);
        ///
        /// let mut words = [0u32; 8];
        /// image.read(&mut words)?;
        /// assert_eq!(words[0].to_ne_bytes(), red[0]);
        /// assert!(image.width() >= 2);
        ///
        #[doc = concat!("assert!(", stringify!($name), "::formats(queue.device())?.contains(&(order, ty)));")]
        #[doc = concat!("let mut copy = ", stringify!($name), "::new(&queue, ", $example, ", order, ty)?;")]
        /// let mut buffer = queue.zeros::<u32>(8)?;
        /// copy.copy_from(&image)?;
        /// copy.copy_to_buffer(&mut buffer)?;
        /// image.fill(0u32)?;
        /// image.copy_from_buffer(&buffer)?;
        ///
        /// // SAFETY: the handle is live, and `image` is not used again.
        #[doc = concat!("let same = unsafe { ", stringify!($name), "::from_raw(&queue, image.as_raw()) }?;")]
        /// assert_eq!(same.to_vec::<u32>()?, words);
        /// # Ok::<(), clbind::Error>(())
        /// ```
        pub struct $name(Pixels);

        /// The example of this type uses each of these methods.
        impl $name {
            /// Creates an image whose channels are all zero.
            ///
            /// # Errors
            /// Returns an error if a side is 0 or too long, or the device lacks the format. The error then
            /// lists the formats that it has.
            pub fn new(
                queue: &Queue,
                $($side: usize,)+
                order: ChannelOrder,
                channel_type: ChannelType,
            ) -> Result<Self> {
                let sides = [$((stringify!($side), $side)),+];
                Pixels::new(queue, ImageKind::$name, &sides, (order, channel_type)).map(Self)
            }

            $(
                #[doc = concat!("The `", stringify!($side), "` that it was made with.")]
                #[must_use]
                pub fn $side(&self) -> usize {
                    self.0.layout.size[$index]
                }
            )+

            /// Overwrites every pixel.
            ///
            /// # Errors
            /// Returns an error if the size of `P` or the number of pixels is not the image's, or the driver
            /// fails.
            pub fn write<P: Pod>(&mut self, pixels: &[P]) -> Result<()> {
                self.0.whole_mut().write(pixels)
            }

            /// Copies every pixel to the host, after all earlier work on the image.
            ///
            /// # Errors
            /// Returns an error if the size of `P` or the number of pixels is not the image's, or the driver
            /// fails.
            pub fn read<P: Pod>(&self, pixels: &mut [P]) -> Result<()> {
                self.0.whole().read(pixels)
            }

            /// Copies every pixel into a new vector, as [`read`](Self::read) does into a slice.
            ///
            /// # Errors
            /// Returns an error if the size of `P` is not a pixel's, or the driver fails.
            pub fn to_vec<P: Pod>(&self) -> Result<Vec<P>> {
                self.0.whole().to_vec()
            }

            /// Sets every pixel to the bytes of `pixel`.
            ///
            /// # Errors
            /// Fails in the same cases as [`ImageViewMut::fill`].
            pub fn fill<P: Pod>(&mut self, pixel: P) -> Result<()> {
                self.0.whole_mut().fill(pixel)
            }

            /// Overwrites the image with another of its size, format and device.
            ///
            /// # Errors
            /// Fails in the same cases as [`ImageViewMut::copy_from`].
            pub fn copy_from(&mut self, source: &Self) -> Result<()> {
                self.0.whole_mut().copy_from(&source.0.whole())
            }

            /// Overwrites the image with the pixels in a buffer of the same device.
            ///
            /// # Errors
            /// Fails in the same cases as [`ImageViewMut::copy_from_buffer`].
            pub fn copy_from_buffer<P: DeviceType + Pod>(&mut self, buffer: &Slice<P>) -> Result<()> {
                self.0.whole_mut().copy_from_buffer(buffer)
            }

            /// Overwrites a buffer of the same device with the image's pixels.
            ///
            /// # Errors
            /// Fails in the same cases as [`ImageView::copy_to_buffer`].
            pub fn copy_to_buffer<P: DeviceType + Pod>(&self, buffer: &mut Slice<P>) -> Result<()> {
                self.0.whole().copy_to_buffer(buffer)
            }

            /// Returns a view of `size` pixels from `origin`, whose sides are in the order of
            /// [`new`](Self::new). [`ImageView`] has an example.
            ///
            /// # Errors
            /// Returns an error if the region does not lie inside the image.
            pub fn region(&self, origin: [usize; $sides], size: [usize; $sides]) -> Result<ImageView<'_>> {
                self.0.region(origin, size)
            }

            /// Returns a view of a [`region`](Self::region), for writing. [`ImageViewMut`] has an example.
            ///
            /// # Errors
            /// Returns an error if the region does not lie inside the image.
            pub fn region_mut(
                &mut self,
                origin: [usize; $sides],
                size: [usize; $sides],
            ) -> Result<ImageViewMut<'_>> {
                self.0.region_mut(origin, size)
            }

            /// Returns the formats that `device` has for such images, which are none if it has no images.
            ///
            /// # Errors
            /// Returns an error if the driver fails.
            pub fn formats(device: &Device) -> Result<Vec<(ChannelOrder, ChannelType)>> {
                Pixels::formats(device, ImageKind::$name)
            }

            /// Returns the image's `cl_mem`, on the terms of [`Buffer::as_raw`](crate::Buffer::as_raw).
            #[must_use]
            pub fn as_raw(&self) -> *mut c_void {
                self.0.order.expose();
                self.0.memory.raw()
            }

            /// Wraps an image that other code made in the context of `queue`. The handle is retained.
            ///
            /// # Safety
            /// `image` is a live `cl_mem`, and meets the other conditions of
            /// [`Buffer::from_raw`](crate::Buffer::from_raw).
            ///
            /// # Errors
            /// Returns an error if the handle is null, of another kind, or of another context.
            pub unsafe fn from_raw(queue: &Queue, image: *mut c_void) -> Result<Self> {
                // SAFETY: the caller guarantees that `image` is a live `cl_mem`.
                unsafe { Pixels::from_raw(queue, ImageKind::$name, image) }.map(Self)
            }
        }

        impl Image for $name {
            fn pixels(&self) -> &Pixels {
                &self.0
            }

            unsafe fn adopt(queue: &Queue, image: *mut c_void) -> Result<Self> {
                // SAFETY: the caller meets the conditions of `from_raw`, which are those of `adopt`.
                unsafe { Self::from_raw(queue, image) }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($side), &self.$side()))+
                    .finish_non_exhaustive()
            }
        }
    };
}

image!(Image1d, "An `image1d_t`: one row of pixels.", "8", 1, 0 width);
image!(Image1dArray, "An `image1d_array_t`: layers of one row each.", "4, 2", 2, 0 width, 1 layers);
image!(Image1dBuffer, "An `image1d_buffer_t`: one row, which may be far longer.", "8", 1, 0 width);
image!(Image2d, "An `image2d_t`: a picture.", "4, 2", 2, 0 width, 1 height);
image!(Image2dArray, "An `image2d_array_t`: layers of pictures.", "2, 2, 2", 3, 0 width, 1 height, 2 layers);
image!(Image3d, "An `image3d_t`: a volume.", "2, 2, 2", 3, 0 width, 1 height, 2 depth);
