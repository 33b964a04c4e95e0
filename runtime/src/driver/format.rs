//! How an image keeps its pixels, and how a sampler reads them.

/// The channels of an image's pixels, in memory order. Named as OpenCL's `CL_R`, `CL_RGBA`, ...
///
/// Every device with images has `Rgba`. See [`Image2d`](crate::Image2d) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelOrder {
    /// Red.
    R,
    /// Alpha.
    A,
    /// Red, green.
    Rg,
    /// Red, alpha.
    Ra,
    /// Red, green, blue. Only with a packed [`ChannelType`].
    Rgb,
    /// Red, green, blue, alpha.
    Rgba,
    /// Blue, green, red, alpha.
    Bgra,
    /// Alpha, red, green, blue.
    Argb,
    /// One value, read as all four channels.
    Intensity,
    /// One value, read as red, green and blue.
    Luminance,
}

/// How each channel is stored. Named as OpenCL's `CL_UNORM_INT8`, `CL_FLOAT`, ...
///
/// See [`Image2d`](crate::Image2d) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelType {
    /// An `i8` that kernels see as -1.0 to 1.0.
    SnormInt8,
    /// An `i16` that kernels see as -1.0 to 1.0.
    SnormInt16,
    /// A `u8` that kernels see as 0.0 to 1.0.
    UnormInt8,
    /// A `u16` that kernels see as 0.0 to 1.0.
    UnormInt16,
    /// Three channels packed in a `u16`, of 5, 6 and 5 bits.
    UnormShort565,
    /// Three channels packed in a `u16`, of 5 bits each.
    UnormShort555,
    /// Three channels packed in a `u32`, of 10 bits each.
    UnormInt101010,
    /// An `i8`.
    SignedInt8,
    /// An `i16`.
    SignedInt16,
    /// An `i32`.
    SignedInt32,
    /// A `u8`.
    UnsignedInt8,
    /// A `u16`.
    UnsignedInt16,
    /// A `u32`.
    UnsignedInt32,
    /// A 16-bit float.
    HalfFloat,
    /// An `f32`.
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
    /// From 0 to the image's size.
    Pixels,
    /// From 0.0 to 1.0.
    Normalized,
}

/// What a [`Sampler`](crate::Sampler) reads outside the image. That type has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest pixel of the edge.
    ClampToEdge,
    /// A black border.
    Clamp,
    /// The image again. Needs [`Coordinates::Normalized`].
    Repeat,
    /// The image again, mirrored each time. Needs [`Coordinates::Normalized`].
    MirroredRepeat,
    /// The kernel must not read outside.
    None,
}

/// What a [`Sampler`](crate::Sampler) reads between pixels. That type has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the pixels around.
    Linear,
}
