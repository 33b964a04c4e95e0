//! How an image keeps its pixels, and how a sampler reads them.

/// The channels of an image's pixels, in memory order. The names follow OpenCL's `CL_R`, `CL_RGBA`, ...
///
/// Every device with images has `Rgba`. See [`Image2d`](crate::Image2d) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelOrder {
    /// A pixel has only a red channel.
    R,
    /// A pixel has only an alpha channel.
    A,
    /// The channels are red and green.
    Rg,
    /// The channels are red and alpha.
    Ra,
    /// The channels are red, green and blue. This order needs a packed [`ChannelType`].
    Rgb,
    /// The channels are red, green, blue and alpha.
    Rgba,
    /// The channels are blue, green, red and alpha.
    Bgra,
    /// The channels are alpha, red, green and blue.
    Argb,
    /// A pixel has one value, which is read as all four channels.
    Intensity,
    /// A pixel has one value, which is read as red, green and blue.
    Luminance,
}

/// How each channel is stored. The names follow OpenCL's `CL_UNORM_INT8`, `CL_FLOAT`, ...
///
/// See [`Image2d`](crate::Image2d) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelType {
    /// Each channel is an `i8` that kernels see as -1.0 to 1.0.
    SnormInt8,
    /// Each channel is an `i16` that kernels see as -1.0 to 1.0.
    SnormInt16,
    /// Each channel is a `u8` that kernels see as 0.0 to 1.0.
    UnormInt8,
    /// Each channel is a `u16` that kernels see as 0.0 to 1.0.
    UnormInt16,
    /// Three channels are packed in a `u16`, of 5, 6 and 5 bits.
    UnormShort565,
    /// Three channels are packed in a `u16`, of 5 bits each.
    UnormShort555,
    /// Three channels are packed in a `u32`, of 10 bits each.
    UnormInt101010,
    /// Each channel is an `i8`.
    SignedInt8,
    /// Each channel is an `i16`.
    SignedInt16,
    /// Each channel is an `i32`.
    SignedInt32,
    /// Each channel is a `u8`.
    UnsignedInt8,
    /// Each channel is a `u16`.
    UnsignedInt16,
    /// Each channel is a `u32`.
    UnsignedInt32,
    /// Each channel is a 16-bit float.
    HalfFloat,
    /// Each channel is an `f32`.
    Float,
}

/// Returns the size of a pixel of this format, in bytes.
pub(crate) fn pixel_bytes(order: ChannelOrder, ty: ChannelType) -> usize {
    use {ChannelOrder::*, ChannelType::*};
    let channels = match order {
        R | A | Intensity | Luminance => 1,
        Rg | Ra => 2,
        Rgb => 3,
        Rgba | Bgra | Argb => 4,
    };
    match ty {
        UnormShort565 | UnormShort555 => 2,
        UnormInt101010 => 4,
        SnormInt8 | UnormInt8 | SignedInt8 | UnsignedInt8 => channels,
        SnormInt16 | UnormInt16 | SignedInt16 | UnsignedInt16 | HalfFloat => 2 * channels,
        SignedInt32 | UnsignedInt32 | Float => 4 * channels,
    }
}

/// The unit of the coordinates that a [`Sampler`](crate::Sampler) is given. That type has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// Coordinates run from 0 to the image's size.
    Pixels,
    /// Coordinates run from 0.0 to 1.0.
    Normalized,
}

/// What a [`Sampler`](crate::Sampler) reads outside the image. That type has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// A read outside gives the nearest pixel of the edge.
    ClampToEdge,
    /// A read outside gives a black border.
    Clamp,
    /// The image repeats. This needs [`Coordinates::Normalized`].
    Repeat,
    /// The image repeats, mirrored each time. This needs [`Coordinates::Normalized`].
    MirroredRepeat,
    /// The kernel must not read outside the image.
    None,
}

/// What a [`Sampler`](crate::Sampler) reads between pixels. That type has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// A read gives the nearest pixel.
    Nearest,
    /// A read gives a linear blend of the surrounding pixels.
    Linear,
}
