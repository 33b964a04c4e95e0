//! The types of OpenCL C, with typedefs resolved.

use crate::{Error, Scalar};
use std::{ops::Deref, sync::Arc};

/// A type of OpenCL C, without qualifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// A vector, and its lane count.
    Vector(Scalar, u8),
    /// A type that the device's compiler knows by this name, and that the host passes as this scalar.
    /// Examples are `signed char`, `bool`, `size_t` and `atomic_int`.
    Spelled(&'static str, Scalar),
    /// A pointer, which is taken to have 8 bytes.
    Pointer(Arc<Qualified>),
    Array(Arc<Qualified>, Length),
    /// A function, with its result type and the index of its parameter list among the source's tokens.
    Function(Arc<Qualified>, usize),
    /// A struct or union, by its index.
    Record(usize),
    /// An enum, by its index.
    Enum(usize),
    /// A type generic, by name.
    Generic(Arc<str>),
    /// A Rust type that `types(...)` lists, by name.
    Host(Arc<str>),
    Image(ImageKind),
    Sampler,
    /// A type that exists only on the device, such as `event_t`, by name.
    Opaque(&'static str),
    /// A type that clbind's parser cannot work out. That matters only if a kernel's signature needs it.
    Error(Arc<Error>),
}

/// The length of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    /// A const generic, by name.
    Generic(Arc<str>),
    /// The length of an array whose brackets are empty.
    Unstated,
    /// A length that clbind's parser cannot work out. That does not matter if the array decays to a pointer.
    Error(Arc<Error>),
}

/// A type with the qualifiers and the alignment that a declaration gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Qualified {
    /// The type without its qualifiers.
    pub bare: Type,
    /// The type's qualifiers. An array has the qualifiers of its elements.
    pub qualifiers: Qualifiers,
    /// The alignment that a typedef gives the type, which may be less than its natural one.
    pub align: Option<u64>,
}

impl Type {
    /// Returns the scalar type if `lanes` is 1, and otherwise a vector of it.
    pub fn number(scalar: Scalar, lanes: u8) -> Self {
        if lanes == 1 {
            Self::Scalar(scalar)
        } else {
            Self::Vector(scalar, lanes)
        }
    }

    pub fn is_bool(&self) -> bool {
        matches!(self, Self::Spelled("bool", _))
    }

    /// Returns the type that a pointer points to, an array holds or a function returns.
    pub fn inner(&self) -> Option<&Qualified> {
        match self {
            Self::Pointer(inner) | Self::Array(inner, _) | Self::Function(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// Returns the innermost element type of an array, or this type if it is no array.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.element(),
            _ => self,
        }
    }

    /// Returns the type that remains once all arrays and pointers are stripped off.
    pub fn base(&self) -> &Self {
        match self {
            Self::Array(inner, _) | Self::Pointer(inner) => inner.base(),
            _ => self,
        }
    }

    /// Returns the type of an array of this type.
    pub fn array(self, length: Length) -> Self {
        Self::Array(Arc::new(self.into()), length)
    }
}

impl From<Type> for Qualified {
    fn from(bare: Type) -> Self {
        Self {
            bare,
            qualifiers: Qualifiers::NONE,
            align: None,
        }
    }
}

impl Deref for Qualified {
    type Target = Type;

    fn deref(&self) -> &Type {
        &self.bare
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<Space>,
    pub access: Option<Access>,
}

impl Qualifiers {
    pub const NONE: Self = Self {
        is_const: false,
        is_volatile: false,
        is_restrict: false,
        space: None,
        access: None,
    };

    /// Adds the qualifiers of `other`, whose address space and access qualifier replace any earlier ones.
    pub fn add(&mut self, other: Self) {
        self.is_const |= other.is_const;
        self.is_volatile |= other.is_volatile;
        self.is_restrict |= other.is_restrict;
        self.space = other.space.or(self.space);
        self.access = other.access.or(self.access);
    }
}

/// An address space of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

impl Space {
    /// Returns the address space's name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Private => "private",
            Self::Generic => "generic",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

impl ImageKind {
    pub const ALL: [Self; 6] = [
        Self::Image1d,
        Self::Image1dArray,
        Self::Image1dBuffer,
        Self::Image2d,
        Self::Image2dArray,
        Self::Image3d,
    ];

    /// Returns the image type's name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Image1d => "image1d_t",
            Self::Image1dArray => "image1d_array_t",
            Self::Image1dBuffer => "image1d_buffer_t",
            Self::Image2d => "image2d_t",
            Self::Image2dArray => "image2d_array_t",
            Self::Image3d => "image3d_t",
        }
    }

    /// Returns, for each coordinate, the suffix of the `get_image_` function that gives its bound.
    pub const fn axes(self) -> &'static [&'static str] {
        match self {
            Self::Image1d | Self::Image1dBuffer => &["width"],
            Self::Image1dArray => &["width", "array_size"],
            Self::Image2d => &["width", "height"],
            Self::Image2dArray => &["width", "height", "array_size"],
            Self::Image3d => &["width", "height", "depth"],
        }
    }

    /// Returns the name of clbind's Rust type for this kind of image.
    pub const fn host_name(self) -> &'static str {
        match self {
            Self::Image1d => "Image1d",
            Self::Image1dArray => "Image1dArray",
            Self::Image1dBuffer => "Image1dBuffer",
            Self::Image2d => "Image2d",
            Self::Image2dArray => "Image2dArray",
            Self::Image3d => "Image3d",
        }
    }
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    /// Returns the access qualifier's name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}
