//! One type for each kind of image, so that a kernel can only be given its own.

use super::Pixels;
use crate::{ChannelOrder, ChannelType, Queue, Result};
use bytemuck::Pod;
use clbind_model::ImageKind;
use std::ffi::c_void;
use std::fmt;

/// An image type.
pub trait Image {
    /// The untyped image inside.
    fn pixels(&self) -> &Pixels;
}

macro_rules! image {
    ($name:ident, $summary:literal, $example:literal, $($index:literal $side:ident),+) => {
        #[doc = $summary]
        ///
        /// Kernels take it as `&` where it is `read_only`, and as `&mut` otherwise. On the host a
        /// pixel is any [`Pod`] type of its size, and pixels lie row by row without gaps.
        ///
        /// ```
        #[doc = concat!("use clbind::{ChannelOrder, ChannelType, ", stringify!($name), ", Queue};")]
        ///
        /// let queue = Queue::new()?;
        /// let (order, ty) = (ChannelOrder::Rgba, ChannelType::UnormInt8);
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
        /// // SAFETY: the handle is live, and `image` is not used again.
        #[doc = concat!("let same = unsafe { ", stringify!($name), "::from_raw(&queue, image.as_raw()) }?;")]
        /// assert_eq!(same.to_vec::<u32>()?, words);
        /// # Ok::<(), clbind::Error>(())
        /// ```
        pub struct $name(Pixels);

        /// The example above uses each of these.
        impl $name {
            /// A new image whose channels are all zero.
            ///
            /// # Errors
            /// If a side is 0 or too long, or the device lacks the format. The error then lists
            /// the formats that it has.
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
            /// If the size of `P` or the number of pixels is not the image's, or the driver fails.
            pub fn write<P: Pod>(&mut self, pixels: &[P]) -> Result<()> {
                self.0.write(pixels)
            }

            /// Copies every pixel to the host, after all earlier work on the image.
            ///
            /// # Errors
            /// If the size of `P` or the number of pixels is not the image's, or the driver fails.
            pub fn read<P: Pod>(&self, pixels: &mut [P]) -> Result<()> {
                self.0.read(pixels)
            }

            /// As [`read`](Self::read), into a new vector.
            ///
            /// # Errors
            /// If the size of `P` is not a pixel's, or the driver fails.
            pub fn to_vec<P: Pod>(&self) -> Result<Vec<P>> {
                self.0.to_vec()
            }

            /// Its `cl_mem`, on the terms of [`Buffer::as_raw`](crate::Buffer::as_raw).
            #[must_use]
            pub fn as_raw(&self) -> *mut c_void {
                self.0.memory.raw()
            }

            /// An image that other code made in the context of `queue`. It is retained.
            ///
            /// # Safety
            /// As for [`Buffer::from_raw`](crate::Buffer::from_raw).
            ///
            /// # Errors
            /// If the handle is null, of another kind, or of another context.
            pub unsafe fn from_raw(queue: &Queue, image: *mut c_void) -> Result<Self> {
                // SAFETY: the caller's promise.
                unsafe { Pixels::from_raw(queue, ImageKind::$name, image) }.map(Self)
            }
        }

        impl Image for $name {
            fn pixels(&self) -> &Pixels {
                &self.0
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

image!(Image1d, "An `image1d_t`: one row of pixels.", "8", 0 width);
image!(Image1dArray, "An `image1d_array_t`: layers of one row each.", "4, 2", 0 width, 1 layers);
image!(Image1dBuffer, "An `image1d_buffer_t`: one row, which may be far longer.", "8", 0 width);
image!(Image2d, "An `image2d_t`: a picture.", "4, 2", 0 width, 1 height);
image!(Image2dArray, "An `image2d_array_t`: layers of pictures.", "2, 2, 2", 0 width, 1 height, 2 layers);
image!(Image3d, "An `image3d_t`: a volume.", "2, 2, 2", 0 width, 1 height, 2 depth);
