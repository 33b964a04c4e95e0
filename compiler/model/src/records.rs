//! A source's structs, unions and enums, and the names and sizes of the types that refer to them.

use crate::{Layout, Length, Location, Scalar, Type};
use std::collections::HashSet;

/// The definitions that [`Type::Record`] and [`Type::Enum`] refer to by index.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
}

/// The names of a struct, union or enum. A type that a parameter names directly has at least one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub tag: Option<String>,
    /// The file-scope typedefs that name the type with no qualifier or address space, in source order.
    pub typedefs: Vec<String>,
}

/// The definition of a struct or union.
#[derive(Clone, Debug)]
pub struct Record {
    pub names: Names,
    pub is_union: bool,
    /// The fields, of which there is at least one.
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub location: Location,
    /// The comment just above the definition, or above its typedef.
    pub comment: Option<String>,
}

/// A field of a struct or union.
#[derive(Clone, Debug)]
pub struct Field {
    /// The field's name, or `None` for an anonymous struct or union member.
    pub name: Option<String>,
    /// The field's type. A flexible array member has the length 0.
    pub ty: Type,
}

/// The definition of an enum.
#[derive(Clone, Debug)]
pub struct Enum {
    pub names: Names,
    /// The integer type that clang gives the enum.
    pub integer: Scalar,
    pub constants: Vec<(String, i128)>,
    pub location: Location,
    /// The comment just above the definition, or above its typedef.
    pub comment: Option<String>,
}

impl Names {
    /// Returns the name to show for the type: its first typedef, or else its tag.
    pub fn title(&self) -> Option<&str> {
        self.typedefs.first().or(self.tag.as_ref()).map(|n| &**n)
    }

    /// Returns how OpenCL C that is appended to the source can name the type. `keyword` is `struct`, `union` or `enum`.
    pub fn in_source(&self, keyword: &str) -> Option<String> {
        let by_tag = self.tag.as_ref().map(|tag| format!("{keyword} {tag}"));
        by_tag.or_else(|| self.typedefs.first().cloned())
    }
}

impl Record {
    /// Returns the names of the fields, with one made up for each anonymous member.
    pub fn field_names(&self) -> Vec<String> {
        let taken = HashSet::<_>::from_iter(self.fields.iter().flat_map(|field| &field.name));
        let mut made_up = (0..).map(|index| {
            let mut name = format!("anonymous{index}");
            while taken.contains(&name) {
                name.push('_');
            }
            name
        });
        self.fields
            .iter()
            .filter_map(|field| field.name.clone().or_else(|| made_up.next()))
            .collect()
    }
}

impl Types {
    /// Returns the scalar that the host passes for a number, an enum or a stored pointer.
    pub fn scalar_of(&self, ty: &Type) -> Option<Scalar> {
        match *ty {
            Type::Scalar(scalar) | Type::Spelled(_, scalar) => Some(scalar),
            Type::Enum(index) => Some(self.enums[index].integer),
            Type::Pointer(_) => Some(Scalar::Ulong),
            _ => None,
        }
    }

    /// Returns the Rust type to write for a device's type.
    pub fn host_name(&self, ty: &Type) -> String {
        match ty {
            Type::Vector(scalar, lanes) => scalar.host_vector_name(*lanes),
            Type::Array(element, len) => format!("[{}; {}]", self.host_name(element), length(len)),
            Type::Record(_) | Type::Generic(_) | Type::Host(_) => self.device_name(ty),
            _ => self
                .scalar_of(ty)
                .map_or("u8", Scalar::host_name)
                .to_owned(),
        }
    }

    /// Returns the OpenCL C spelling of a type that the host can pass.
    pub fn device_name(&self, ty: &Type) -> String {
        match ty {
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Array(element, len) => {
                let inner = self.device_name(element);
                let (base, rest) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
                format!("{base}[{}]{rest}", length(len))
            }
            Type::Record(index) => self.records[*index]
                .names
                .title()
                .unwrap_or("struct")
                .into(),
            Type::Generic(name) | Type::Host(name) => name.to_string(),
            Type::Spelled(name, _) => (*name).to_owned(),
            _ => self.scalar_of(ty).map_or("void", Scalar::name).to_owned(),
        }
    }

    /// Returns a type's size and alignment, unless a generic decides them.
    pub fn size_and_align(&self, ty: &Type) -> Option<(u64, u64)> {
        let aligned_to_size = |size: usize| (size as u64, size as u64);
        match ty {
            Type::Vector(scalar, lanes) => Some(aligned_to_size(scalar.vector_size(*lanes))),
            Type::Array(element, Length::Fixed(len)) => {
                let (size, align) = self.size_and_align(element)?;
                Some((size.checked_mul(*len)?, align))
            }
            Type::Record(index) => match self.records[*index].layout {
                Layout::Fixed { size, align, .. } => Some((size, align)),
                Layout::Open { .. } => None,
            },
            _ => self
                .scalar_of(ty)
                .map(|scalar| aligned_to_size(scalar.size())),
        }
    }
}

/// Returns the text between an array's brackets.
fn length(length: &Length) -> String {
    match length {
        Length::Fixed(len) => len.to_string(),
        Length::Generic(name) => name.to_string(),
        Length::Unstated | Length::Error(_) => String::new(),
    }
}
