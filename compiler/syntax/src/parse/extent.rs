//! This module computes the size and alignment of the types that the parser found.

use super::Declarations;
use super::types::{Tagged, too_deep};
use crate::error::{Error, ErrorKind, Result};
use crate::lex::Token;
use crate::limits;
use crate::tree::{Definition, Extent, Tree};
use clbind_model::{Length, Qualified, Type};
use std::sync::Arc;

const POINTER_BYTES: usize = 8;

impl Extent {
    /// Returns the extent of a simple type whose size and alignment are both `bytes`.
    pub(super) fn of_bytes(bytes: usize) -> Self {
        Self {
            size: bytes as u64,
            align: bytes as u64,
            open: None,
            depth: 0,
            unportable: None,
            holds_pointer: false,
        }
    }

    /// Returns this extent, or an error at `at` if its type is too deep or too large.
    pub(super) fn within_limits(self, at: Token) -> Result<Self> {
        if self.depth > limits::TYPE_DEPTH {
            return Err(too_deep(at));
        }
        if self.size > limits::TYPE_BYTES {
            let message = format!(
                "its type is larger than the limit of {} GiB",
                limits::TYPE_BYTES >> 30
            );
            return Err(ErrorKind::Unsupported.at(
                at,
                message,
                "pass the large array as a buffer of its own",
            ));
        }
        Ok(self)
    }
}

impl Declarations<'_> {
    /// Returns the size and alignment of a type that is used at `at`, or the reason why host and
    /// device cannot share its bytes.
    pub fn extent(&self, tree: &Tree, ty: &Qualified, at: Token) -> Result<Extent> {
        let mut extent = match &ty.bare {
            Type::Scalar(scalar) => Extent::of_bytes(scalar.size()),
            Type::Vector(scalar, lanes) => Extent::of_bytes(scalar.vector_size(*lanes)),
            Type::Spelled(name, _) if name.ends_with("long long") => {
                let message = "OpenCL C reserves `long long`, and devices disagree on its size";
                return Err(ErrorKind::Unsupported.at(
                    at,
                    message,
                    "use `long` or `ulong`, of 64 bits",
                ));
            }
            &Type::Opaque(name) => {
                let kind = if name == "event_t" {
                    ErrorKind::Invalid
                } else {
                    ErrorKind::Unsupported
                };
                let help = "take a buffer, a number or a plain image instead";
                return Err(kind.at(at, format!("`{name}` has no host type"), help));
            }
            &Type::Spelled(name, scalar) => {
                let is_unportable = matches!(
                    name,
                    "bool" | "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t"
                );
                Extent {
                    unportable: is_unportable.then_some(name),
                    ..Extent::of_bytes(scalar.size())
                }
            }
            Type::Pointer(pointee) => match pointee.base() {
                Type::Error(error) if matches!(error.kind, ErrorKind::UnknownType(_)) => {
                    return Err(error.clone());
                }
                _ => Extent {
                    holds_pointer: true,
                    ..Extent::of_bytes(POINTER_BYTES)
                },
            },
            Type::Generic(name) | Type::Host(name) => Extent {
                open: Some(name.clone()),
                ..Extent::of_bytes(1)
            },
            Type::Array(element, count) => {
                let mut extent = self.extent(tree, element, at)?;
                match count {
                    Length::Fixed(length) => extent.size = extent.size.saturating_mul(*length),
                    Length::Generic(name) => extent.open = Some(name.clone()),
                    Length::Unstated => extent.size = 0,
                    Length::Error(error) => return Err(error.clone()),
                }
                extent.depth += 1;
                // An array's size needs rounding only if a typedef has raised the alignment of its
                // elements.
                let mut extent = extent.within_limits(at)?;
                extent.size = extent.size.next_multiple_of(extent.align);
                extent
            }
            Type::Record(index) | Type::Enum(index) => match &tree.definitions[*index] {
                Some(Ok(Definition::Record(members))) => members.extent.clone(),
                Some(Ok(Definition::Enum(scalar, _))) => Extent::of_bytes(scalar.size()),
                Some(Err(error)) => return Err(error.clone()),
                None => return Err(self.incomplete(&self.tagged[*index], at)),
            },
            Type::Error(error) => return Err(error.clone()),
            Type::Void | Type::Function(..) | Type::Image(_) | Type::Sampler => {
                return Err(ErrorKind::Invalid.at(
                    at,
                    "`void`, functions, images and samplers are not data that memory can hold",
                    "use a number, a vector or a struct; an image or a sampler is a parameter \
                     of its own",
                ));
            }
        };
        extent.align = ty.align.unwrap_or(extent.align);
        Ok(extent)
    }

    /// Returns the error for a use at `at` of a struct, union or enum that has no definition.
    fn incomplete(&self, tagged: &Tagged, at: Token) -> Arc<Error> {
        if let Some(&dependence) = tagged
            .tag
            .and_then(|tag| self.input.skipped_names.get(&tag))
        {
            return self.sources.dependence_error(at, dependence);
        }
        let symbols = &self.sources.symbols;
        let keyword = symbols.text(tagged.keyword);
        let tag = tagged.tag.map_or("", |tag| symbols.text(tag));
        ErrorKind::Unsupported.at(
            at,
            format!("`{keyword} {tag}` is incomplete here, so its size is not known"),
            format!("define it first, give it from Rust with `types({tag})`, or point to `void`"),
        )
    }
}
