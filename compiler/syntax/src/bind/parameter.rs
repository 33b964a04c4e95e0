//! This module decides how a parameter is passed, or why it cannot be.

use super::Binder;
use crate::Standard;
use crate::error::{ErrorKind, Result};
use crate::lex::Token;
use clbind_model::{Access, Passing, Pointer, Qualified, Space, Type};

impl Binder<'_> {
    /// Returns how the host passes a parameter of this type, or why it cannot.
    pub(super) fn passing(&mut self, ty: &Qualified, at: Token) -> Result<Passing> {
        let access = ty.qualifiers.access.unwrap_or(Access::ReadOnly);
        let is_helper = self.declarations.sources.request.helper.is_some();
        match &ty.bare {
            Type::Error(error) => Err(error.clone()),
            Type::Pointer(_) | Type::Image(_) | Type::Sampler | Type::Void if is_helper => {
                Err(ErrorKind::Invalid.at(
                    at,
                    "a device function takes values and returns one",
                    "write a helper that does, and that calls this one",
                ))
            }
            _ if is_helper => self.named_type(ty, at).map(Passing::Value),
            _ if ty.qualifiers.space.is_some_and(is_parameter_space) => Err(ErrorKind::Invalid.at(
                at,
                "only what a parameter points to can have an address space",
                "remove the address space, or put it before a `*`, as in `global float *x`",
            )),
            Type::Image(_) if access == Access::ReadWrite && self.standard() < Standard::Cl20 => {
                Err(ErrorKind::Invalid.at(
                    at,
                    "`read_write` images are new in OpenCL C 2.0",
                    "add `options = \"-cl-std=CL2.0\"`, or take one image to read and one to write",
                ))
            }
            Type::Image(kind) => Ok(Passing::Image(*kind, access)),
            Type::Sampler => Ok(Passing::Sampler),
            Type::Pointer(element) => self.pointer(element, at).map(Passing::Pointer),
            _ => self.value(ty, at).map(Passing::Value),
        }
    }

    fn standard(&self) -> Standard {
        self.declarations.sources.request.standard
    }

    /// Describes a pointer parameter that points to `element`, or says why the host cannot pass it.
    fn pointer(&mut self, element: &Qualified, at: Token) -> Result<Pointer> {
        if let Type::Error(error) = element.base() {
            return Err(error.clone());
        }
        if let Type::Pointer(_) = element.element() {
            return Err(ErrorKind::Unsupported.at(
                at,
                "it points to pointers, which the host cannot fill in",
                "pass one buffer, and offsets into it",
            ));
        }
        let qualifiers = element.qualifiers;
        let Some(space) = qualifiers.space.filter(|&space| is_parameter_space(space)) else {
            return Err(ErrorKind::Invalid.at(
                at,
                "it is a pointer with no address space that a kernel can be given",
                "put `global`, `constant` or `local` before the type that it points to",
            ));
        };
        let element = match element.bare {
            Type::Void => Type::Void,
            _ => self.named_type(element, at)?,
        };
        Ok(Pointer {
            space,
            is_const: qualifiers.is_const,
            is_volatile: qualifiers.is_volatile,
            element,
        })
    }

    /// Returns the type of a by-value parameter as the output `Unit` stores it, or says why a
    /// kernel cannot take that type.
    fn value(&mut self, ty: &Qualified, at: Token) -> Result<Type> {
        let extent = self.declarations.extent(&self.declarations.tree, ty, at)?;
        let is_record = matches!(ty.bare, Type::Record(_) | Type::Enum(_));
        if let Some(name) = extent.unportable {
            let fix = match name {
                "bool" => "uchar",
                "size_t" | "uintptr_t" => "ulong",
                _ => "long",
            };
            let (what, or) = if is_record {
                ("a struct that holds ", ", or pass the struct by pointer")
            } else {
                ("", "")
            };
            return Err(ErrorKind::Invalid.at(
                at,
                format!(
                    "a kernel cannot take {what}`{name}` by value, since its size depends \
                 on the device"
                ),
                format!("use `{fix}` in place of `{name}`{or}"),
            ));
        }
        if extent.holds_pointer && self.standard() < Standard::Cl20 {
            return Err(ErrorKind::Invalid.at(
                at,
                "a kernel cannot take a struct that holds a pointer by value",
                "make the pointer a parameter of its own",
            ));
        }
        self.named_type(ty, at)
    }

    /// Returns `ty` as the output `Unit` stores it, for use in a generated Rust signature. Fails if
    /// the type has no name or no bytes.
    pub(super) fn named_type(&mut self, ty: &Qualified, at: Token) -> Result<Type> {
        if self
            .declarations
            .extent(&self.declarations.tree, ty, at)?
            .size
            == 0
        {
            return Err(ErrorKind::Unsupported.at(
                at,
                "it points to arrays of no length",
                "give the array a length",
            ));
        }
        if let Type::Record(index) | Type::Enum(index) = *ty.element() {
            let tagged = &self.declarations.tagged[index];
            if tagged.tag.is_none() && tagged.typedefs.is_empty() {
                let keyword = self.text(tagged.keyword);
                return Err(ErrorKind::Unsupported.at(
                    tagged.at,
                    format!("its {keyword} has no name for Rust to use"),
                    format!("give it a tag, as in `{keyword} Name {{ ... }}`"),
                ));
            }
        }
        Ok(self.lower(ty))
    }
}

/// Returns whether a kernel's pointer parameter may point into this address space.
fn is_parameter_space(space: Space) -> bool {
    !matches!(space, Space::Private | Space::Generic)
}
