//! Images and samplers.

use super::handle::{Handle, Object, Raw};
use super::{
    Addressing, ChannelOrder, ChannelType, Context, Coordinates, Filter, Memory, call, create,
    list, query, value,
};
use crate::Result;
use clbind_model::checks::Channels;
use clbind_model::{Access, ImageKind};
use opencl3::memory::*;
use opencl3::types::{cl_image_desc, cl_image_format};
use std::ptr;

pub(crate) type ImageFormat = (ChannelOrder, ChannelType);

/// An image's extent as OpenCL's copies take it, and its pixel's size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageLayout {
    pub size: [usize; 3],
    pub pixel_bytes: usize,
}

impl ImageLayout {
    /// Returns the number of pixels.
    pub(crate) fn count(&self) -> usize {
        self.size.iter().product()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.count() * self.pixel_bytes
    }
}

/// What kernels may do with an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageUses {
    /// The access that the image is made with: `CL_MEM_READ_WRITE`, `CL_MEM_READ_ONLY` or `CL_MEM_WRITE_ONLY`.
    flags: u64,
    /// Whether one kernel may both read and write the image, through a `read_write` parameter.
    in_one_kernel: bool,
}

impl ImageUses {
    pub(crate) fn allows(self, access: Access) -> bool {
        match access {
            Access::ReadOnly => self.flags != CL_MEM_WRITE_ONLY,
            Access::WriteOnly => self.flags != CL_MEM_READ_ONLY,
            Access::ReadWrite => self.flags == CL_MEM_READ_WRITE && self.in_one_kernel,
        }
    }
}

/// The kinds of access that an image can be made with, the most permissive first.
const ACCESS_FLAGS: [u64; 3] = [CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY];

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

/// Returns OpenCL's code for `wanted`, or 0 if the table lacks it. Zero is no code of OpenCL's, so the driver
/// refuses it.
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

/// Returns OpenCL's codes for a format's channel order and channel type.
fn codes_of(format: ImageFormat) -> [u32; 2] {
    let (order, ty) = format;
    [code_of(&ORDERS, order), code_of(&TYPES, ty)]
}

impl Context {
    /// Returns the codes of the formats that the context supports for this kind of image and this access.
    fn format_codes(&self, kind: ImageKind, flags: u64) -> Result<Vec<[u32; 2]>> {
        list([0; 2], |room, place, count| {
            let context = self.raw();
            let kind = object_type(kind);
            call!(clGetSupportedImageFormats(
                context,
                flags,
                kind,
                room,
                place.cast(),
                count
            ))
        })
    }

    /// Returns the formats that the context supports with any access, sorted by channel order.
    pub(crate) fn image_formats(&self, kind: ImageKind) -> Result<Vec<ImageFormat>> {
        let mut codes = Vec::new();
        for flags in ACCESS_FLAGS {
            codes.extend(self.format_codes(kind, flags)?);
        }
        let all = ORDERS
            .iter()
            .flat_map(|order| TYPES.map(|ty| (order.0, ty.0)));
        Ok(all
            .filter(|&format| codes.contains(&codes_of(format)))
            .collect())
    }

    /// Returns the most that kernels can do with a new image of this format, or `None` if the device lacks the
    /// format.
    pub(crate) fn image_uses(
        &self,
        kind: ImageKind,
        format: ImageFormat,
    ) -> Result<Option<ImageUses>> {
        for flags in ACCESS_FLAGS {
            if self.format_codes(kind, flags)?.contains(&codes_of(format)) {
                return Ok(Some(self.uses(kind, codes_of(format), flags)));
            }
        }
        Ok(None)
    }

    /// Returns what kernels may do with an image of this format that is made with `flags`. A driver for OpenCL
    /// 1.2 has no list of formats for `read_write`, so its compiler is left to decide.
    fn uses(&self, kind: ImageKind, format: [u32; 2], flags: u64) -> ImageUses {
        let listed = self
            .format_codes(kind, CL_MEM_KERNEL_READ_AND_WRITE)
            .unwrap_or_default();
        let in_one_kernel = listed.is_empty() || listed.contains(&format);
        ImageUses {
            flags,
            in_one_kernel,
        }
    }
}

impl Memory {
    /// Creates an image. For an [`ImageKind::Image1dBuffer`], `buffer` holds the pixels.
    pub(crate) fn image(
        context: &Context,
        kind: ImageKind,
        format: ImageFormat,
        uses: ImageUses,
        [width, second, third]: [usize; 3],
        buffer: Option<&Memory>,
    ) -> Result<Self> {
        let [image_channel_order, image_channel_data_type] = codes_of(format);
        let format = cl_image_format {
            image_channel_order,
            image_channel_data_type,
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
            uses.flags,
            &raw const format,
            &raw const description,
            ptr::null_mut()
        ))?;
        Ok(Self::created(raw))
    }

    /// Returns what kernels may do with an image that other code made.
    pub(crate) fn image_uses(&self, context: &Context, kind: ImageKind) -> Result<ImageUses> {
        let format = self.format_codes()?;
        let all = self.flags()?;
        let flags = ACCESS_FLAGS.into_iter().find(|flag| all & flag != 0);
        Ok(context.uses(kind, format, flags.unwrap_or(CL_MEM_READ_WRITE)))
    }

    /// Returns OpenCL's codes for an image's channel order and channel type.
    pub(crate) fn format_codes(&self) -> Result<[u32; 2]> {
        value(query!(clGetImageInfo(self.raw(), CL_IMAGE_FORMAT)))
    }

    /// Returns an image's format in words, for an error message.
    pub(crate) fn format_name(&self) -> Result<String> {
        fn name<T: std::fmt::Debug>(table: &[(T, u32)], code: u32) -> String {
            let row = table.iter().find(|row| row.1 == code);
            row.map_or_else(|| format!("{code:#x}"), |row| format!("{:?}", row.0))
        }
        let [order, ty] = self.format_codes()?;
        Ok(format!(
            "{} with {}",
            name(&ORDERS, order),
            name(&TYPES, ty)
        ))
    }

    /// Returns whether kernels read and write this image's channels as floats, signed integers or unsigned
    /// integers.
    pub(crate) fn channels(&self) -> Result<Channels> {
        Ok(match self.format_codes()?[1] {
            CL_SIGNED_INT8..=CL_SIGNED_INT32 => Channels::Signed,
            CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => Channels::Unsigned,
            _ => Channels::Float,
        })
    }

    /// Returns the image's size and that of its pixels, or `None` unless this is an image of that kind.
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
