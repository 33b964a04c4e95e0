//! The eleven numeric types that are the same on every device.

/// A numeric type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Self; 11] = [
        Self::Char,
        Self::Uchar,
        Self::Short,
        Self::Ushort,
        Self::Int,
        Self::Uint,
        Self::Long,
        Self::Ulong,
        Self::Half,
        Self::Float,
        Self::Double,
    ];

    /// The lane counts that vectors come in.
    pub const WIDTHS: [u8; 5] = [2, 3, 4, 8, 16];

    /// Returns the type's name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::Uchar => "uchar",
            Self::Short => "short",
            Self::Ushort => "ushort",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Ulong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// Returns the name of the Rust type that has the same values.
    pub const fn host_name(self) -> &'static str {
        match self {
            Self::Char => "i8",
            Self::Uchar => "u8",
            Self::Short => "i16",
            Self::Ushort => "u16",
            Self::Int => "i32",
            Self::Uint => "u32",
            Self::Long => "i64",
            Self::Ulong => "u64",
            Self::Half => "f16",
            Self::Float => "f32",
            Self::Double => "f64",
        }
    }

    /// Returns clbind's name for a vector of this type, such as `Float4`.
    pub fn host_vector_name(self, lanes: u8) -> String {
        let (first, rest) = self.name().split_at(1);
        format!("{}{rest}{lanes}", first.to_uppercase())
    }

    /// Returns the type's size in bytes, which is also its alignment.
    pub const fn size(self) -> usize {
        match self {
            Self::Char | Self::Uchar => 1,
            Self::Short | Self::Ushort | Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Long | Self::Ulong | Self::Double => 8,
        }
    }

    /// Returns the size in bytes of a vector of this type, which is also its alignment. Three lanes take
    /// the space of four.
    pub const fn vector_size(self, lanes: u8) -> usize {
        self.size() * (lanes as usize).next_power_of_two()
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Returns whether this is an integer type that has negative values.
    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }
}
