//! A source's structs, unions and enums, and what types mean in their light.

use crate::{Layout, Length, Location, Scalar, Type};
use std::collections::HashSet;

/// What [`Type::Record`] and [`Type::Enum`] index.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
}

/// The names of a struct, union or enum. One that a parameter names directly has at least one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub tag: Option<String>,
    /// The file-scope typedefs that name it with no qualifier or address space, in source order.
    pub typedefs: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub names: Names,
    pub is_union: bool,
    /// Its fields, at least one.
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub location: Location,
    /// The comment just above it, or above its typedef.
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Its name. `None` for an anonymous struct or union member.
    pub name: Option<String>,
    /// Its type. A flexible array member has the length 0.
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub names: Names,
    /// The integer type that clang gives it.
    pub integer: Scalar,
    pub constants: Vec<(String, i128)>,
    pub location: Location,
    /// The comment just above it, or above its typedef.
    pub comment: Option<String>,
}

impl Names {
    /// The name that people use, which is a typedef's if there is one.
    pub fn title(&self) -> Option<&str> {
        self.typedefs.first().or(self.tag.as_ref()).map(|n| &**n)
    }

    /// How OpenCL C after the source can name the type.
    pub fn in_source(&self, keyword: &str) -> Option<String> {
        let by_tag = self.tag.as_ref().map(|tag| format!("{keyword} {tag}"));
        by_tag.or_else(|| self.typedefs.first().cloned())
    }
}

impl Record {
    /// The names of its fields, with one made up for each anonymous member.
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
    /// The number that a type crosses as, if it is one.
    pub fn scalar_of(&self, ty: &Type) -> Option<Scalar> {
        match *ty {
            Type::Scalar(scalar) | Type::Spelled(_, scalar) => Some(scalar),
            Type::Enum(index) => Some(self.enums[index].integer),
            Type::Pointer(_) => Some(Scalar::Ulong),
            _ => None,
        }
    }

    /// The Rust type to write for a device's type.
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

    /// A type that crosses, in OpenCL C.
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

    /// A type's size and alignment, unless a generic decides them.
    pub fn size_and_align(&self, ty: &Type) -> Option<(u64, u64)> {
        let square = |size: usize| (size as u64, size as u64);
        match ty {
            Type::Vector(scalar, lanes) => Some(square(scalar.vector_size(*lanes))),
            Type::Array(element, Length::Fixed(len)) => {
                let (size, align) = self.size_and_align(element)?;
                Some((size.checked_mul(*len)?, align))
            }
            Type::Record(index) => match self.records[*index].layout {
                Layout::Fixed { size, align, .. } => Some((size, align)),
                Layout::Open { .. } => None,
            },
            _ => self.scalar_of(ty).map(|scalar| square(scalar.size())),
        }
    }
}

fn length(length: &Length) -> String {
    match length {
        Length::Fixed(len) => len.to_string(),
        Length::Generic(name) => name.to_string(),
        Length::Unstated | Length::Error(_) => String::new(),
    }
}
