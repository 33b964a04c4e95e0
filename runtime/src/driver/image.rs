//! Images and samplers.

use super::handle::{Handle, Object, Raw};
use super::{Context, Memory, call, create, query, value};
use crate::{Addressing, ChannelOrder, ChannelType, Coordinates, Filter, Result};
use clbind_syntax::ImageKind;
use opencl3::memory::*;
use std::ptr;

pub(crate) type ImageFormat = (ChannelOrder, ChannelType);

/// An image's extent as OpenCL's copies take it, and its pixel's size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageLayout {
    pub size: [usize; 3],
    pub pixel_bytes: usize,
}

const ORDERS: [(ChannelOrder, u32); 10] = [
    (ChannelOrder::R, CL_R),
    (ChannelOrder::A, CL_A),
    (ChannelOrder::Rg, CL_RG),
    (ChannelOrder::Ra, CL_RA),
    (ChannelOrder::Rgb, CL_RGB),
    (ChannelOrder::Rgba, CL_RGBA),
    (ChannelOrder::Bgra, CL_BGRA),
    (ChannelOrder::Argb, CL_ARGB),
    (ChannelOrder::Intensity, CL_INTENSITY),
    (ChannelOrder::Luminance, CL_LUMINANCE),
];

const TYPES: [(ChannelType, u32); 15] = [
    (ChannelType::SnormInt8, CL_SNORM_INT8),
    (ChannelType::SnormInt16, CL_SNORM_INT16),
    (ChannelType::UnormInt8, CL_UNORM_INT8),
    (ChannelType::UnormInt16, CL_UNORM_INT16),
    (ChannelType::UnormShort565, CL_UNORM_SHORT_565),
    (ChannelType::UnormShort555, CL_UNORM_SHORT_555),
    (ChannelType::UnormInt101010, CL_UNORM_INT_101010),
    (ChannelType::SignedInt8, CL_SIGNED_INT8),
    (ChannelType::SignedInt16, CL_SIGNED_INT16),
    (ChannelType::SignedInt32, CL_SIGNED_INT32),
    (ChannelType::UnsignedInt8, CL_UNSIGNED_INT8),
    (ChannelType::UnsignedInt16, CL_UNSIGNED_INT16),
    (ChannelType::UnsignedInt32, CL_UNSIGNED_INT32),
    (ChannelType::HalfFloat, CL_HALF_FLOAT),
    (ChannelType::Float, CL_FLOAT),
];

/// Zero is no code of OpenCL's, so the driver refuses what a table lacks.
fn code_of<T: PartialEq>(table: &[(T, u32)], wanted: T) -> u32 {
    let row = table.iter().find(|(name, _)| *name == wanted);
    row.map_or(0, |row| row.1)
}

fn object_type(kind: ImageKind) -> u32 {
    match kind {
        ImageKind::Image1d => CL_MEM_OBJECT_IMAGE1D,
        ImageKind::Image1dArray => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        ImageKind::Image1dBuffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        ImageKind::Image2d => CL_MEM_OBJECT_IMAGE2D,
        ImageKind::Image2dArray => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        ImageKind::Image3d => CL_MEM_OBJECT_IMAGE3D,
    }
}

impl Context {
    /// The formats that kernels can read and write, by channel order.
    pub(crate) fn image_formats(&self, kind: ImageKind) -> Result<Vec<ImageFormat>> {
        let ask = |formats: &mut [[u32; 2]], count: *mut u32| {
            let place = if formats.is_empty() {
                ptr::null_mut()
            } else {
                formats.as_mut_ptr().cast()
            };
            call!(clGetSupportedImageFormats(
                self.raw(),
                CL_MEM_READ_WRITE,
                object_type(kind),
                formats.len() as u32,
                place,
                count
            ))
        };
        let mut count = 0;
        ask(&mut [], &raw mut count)?;
        let mut codes = vec![[0; 2]; count as usize];
        ask(&mut codes, &raw mut count)?;
        let all = ORDERS.iter().flat_map(|order| TYPES.map(|ty| (*order, ty)));
        Ok(all
            .filter(|(order, ty)| codes.contains(&[order.1, ty.1]))
            .map(|(order, ty)| (order.0, ty.0))
            .collect())
    }
}

impl Memory {
    /// `buffer` holds the pixels of an [`ImageKind::Image1dBuffer`].
    pub(crate) fn image(
        context: &Context,
        kind: ImageKind,
        (order, ty): ImageFormat,
        [width, second, third]: [usize; 3],
        buffer: Option<&Memory>,
    ) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: code_of(&ORDERS, order),
            image_channel_data_type: code_of(&TYPES, ty),
        };
        let (height, depth, layers) = match kind {
            ImageKind::Image1d | ImageKind::Image1dBuffer => (0, 0, 0),
            ImageKind::Image1dArray => (0, 0, second),
            ImageKind::Image2d => (second, 0, 0),
            ImageKind::Image2dArray => (second, 0, third),
            ImageKind::Image3d => (second, third, 0),
        };
        let description = cl_image_desc {
            image_type: object_type(kind),
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: buffer.map_or(ptr::null_mut(), Memory::raw),
        };
        let raw = create!(clCreateImage(
            context.raw(),
            CL_MEM_READ_WRITE,
            &raw const format,
            &raw const description,
            ptr::null_mut()
        ))?;
        Ok(Self::created(raw))
    }

    /// `None` unless this is an image of that kind.
    pub(crate) fn image_layout(&self, kind: ImageKind) -> Result<Option<ImageLayout>> {
        if self.object_type()? != object_type(kind) {
            return Ok(None);
        }
        let get = |name| value::<usize>(query!(clGetImageInfo(self.raw(), name)));
        let (second, third) = match kind {
            ImageKind::Image1d | ImageKind::Image1dBuffer => (1, 1),
            ImageKind::Image1dArray => (get(CL_IMAGE_ARRAY_SIZE)?, 1),
            ImageKind::Image2d => (get(CL_IMAGE_HEIGHT)?, 1),
            ImageKind::Image2dArray => (get(CL_IMAGE_HEIGHT)?, get(CL_IMAGE_ARRAY_SIZE)?),
            ImageKind::Image3d => (get(CL_IMAGE_HEIGHT)?, get(CL_IMAGE_DEPTH)?),
        };
        Ok(Some(ImageLayout {
            size: [get(CL_IMAGE_WIDTH)?, second, third],
            pixel_bytes: get(CL_IMAGE_ELEMENT_SIZE)?,
        }))
    }
}

#[derive(Debug)]
pub(crate) struct Sampler(Handle);

impl Sampler {
    pub(crate) fn new(
        context: &Context,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        let addressing = match addressing {
            Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => CL_ADDRESS_CLAMP,
            Addressing::Repeat => CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
            Addressing::None => CL_ADDRESS_NONE,
        };
        let filter = match filter {
            Filter::Nearest => CL_FILTER_NEAREST,
            Filter::Linear => CL_FILTER_LINEAR,
        };
        let normalized = u32::from(coordinates == Coordinates::Normalized);
        let raw = create!(clCreateSampler(
            context.raw(),
            normalized,
            addressing,
            filter
        ))?;
        Ok(Self(Handle::created(Object::Sampler, raw)))
    }

    pub(crate) fn raw(&self) -> Raw {
        self.0.raw()
    }
}
