//! The types of OpenCL C, with typedefs resolved.

use crate::{Error, Scalar};
use std::{ops::Deref, sync::Arc};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// A vector, and its lane count.
    Vector(Scalar, u8),
    /// A type of its own to the device's compiler, which crosses as a number: `signed char`,
    /// `bool`, `size_t` and its kin, `atomic_int` and its kin.
    Spelled(&'static str, Scalar),
    /// It is taken to have 8 bytes.
    Pointer(Arc<Qualified>),
    Array(Arc<Qualified>, Length),
    /// What it returns, and where its parameters are among the source's tokens.
    Function(Arc<Qualified>, usize),
    /// A struct or union, by its index.
    Record(usize),
    /// An enum, by its index.
    Enum(usize),
    /// A type generic, by name.
    Generic(Arc<str>),
    /// One that the host declares with `types(...)`, by name.
    Host(Arc<str>),
    Image(ImageKind),
    Sampler,
    /// One that lives only on the device, by name: `event_t`.
    Opaque(&'static str),
    /// It cannot be worked out, which matters only if a kernel's signature needs it.
    Error(Arc<Error>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    /// A const generic, by name.
    Generic(Arc<str>),
    /// The brackets are empty.
    Unstated,
    /// It cannot be worked out, which does not matter if the array decays to a pointer.
    Error(Arc<Error>),
}

/// A type as a declaration gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Qualified {
    pub bare: Type,
    /// An array has those of its elements.
    pub qualifiers: Qualifiers,
    /// The alignment that a typedef gives it, which may be less than its own.
    pub align: Option<u64>,
}

impl Type {
    /// A scalar if it has one lane, and otherwise a vector.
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

    /// What it points to, holds or returns.
    pub fn inner(&self) -> Option<&Qualified> {
        match self {
            Self::Pointer(inner) | Self::Array(inner, _) | Self::Function(inner, _) => Some(inner),
            _ => None,
        }
    }

    /// What is left under all arrays.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.element(),
            _ => self,
        }
    }

    /// What is left under all arrays and pointers.
    pub fn base(&self) -> &Self {
        match self {
            Self::Array(inner, _) | Self::Pointer(inner) => inner.base(),
            _ => self,
        }
    }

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

    pub fn add(&mut self, other: Self) {
        self.is_const |= other.is_const;
        self.is_volatile |= other.is_volatile;
        self.is_restrict |= other.is_restrict;
        self.space = other.space.or(self.space);
        self.access = other.access.or(self.access);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    Generic,
}

impl Space {
    /// Its name in OpenCL C.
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

    /// Its name in OpenCL C.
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

    /// What its coordinates count, as the `get_image_` functions name that.
    pub const fn axes(self) -> &'static [&'static str] {
        match self {
            Self::Image1d | Self::Image1dBuffer => &["width"],
            Self::Image1dArray => &["width", "array_size"],
            Self::Image2d => &["width", "height"],
            Self::Image2dArray => &["width", "height", "array_size"],
            Self::Image3d => &["width", "height", "depth"],
        }
    }

    /// The name of clbind's type for it.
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
    /// Its name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}
