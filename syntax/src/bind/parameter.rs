//! How a parameter is passed, or why it cannot be.

use super::Binder;
use crate::fault::{Cause, Outcome};
use crate::lex::Token;
use crate::parse::{Shape, Ty};
use crate::{Access, ParameterKind, Pointer, Standard, Type};

impl Binder<'_> {
    pub(super) fn parameter_kind(&mut self, ty: &Ty, at: Token) -> Outcome<ParameterKind> {
        let access = ty.qualifiers.access.unwrap_or(Access::ReadOnly);
        match &*ty.shape {
            Shape::Flawed(fault) => Err(fault.clone()),
            _ if ty.qualifiers.space.is_some() => Err(Cause::Invalid.at(
                at,
                "only what a parameter points to can have an address space",
                "remove the address space, or put it before a `*`, as in `global float *x`",
            )),
            Shape::Image(_) if access == Access::ReadWrite && self.standard() < Standard::Cl20 => {
                Err(Cause::Invalid.at(
                    at,
                    "`read_write` images are new in OpenCL C 2.0",
                    "add `options = \"-cl-std=CL2.0\"`, or take one image to read and one to write",
                ))
            }
            Shape::Image(kind) => Ok(ParameterKind::Image(*kind, access)),
            Shape::Sampler => Ok(ParameterKind::Sampler),
            Shape::Pointer(element) => self.pointer(element, at).map(ParameterKind::Pointer),
            _ => self.value(ty, at).map(ParameterKind::Value),
        }
    }

    fn standard(&self) -> Standard {
        self.found.sources.request.standard
    }

    fn pointer(&mut self, element: &Ty, at: Token) -> Outcome<Pointer> {
        if let Shape::Flawed(fault) = &*element.base().shape {
            return Err(fault.clone());
        }
        if let Shape::Pointer(_) = *element.element().shape {
            return Err(Cause::Unsupported.at(
                at,
                "it points to pointers, which the host cannot fill in",
                "pass one buffer, and offsets into it",
            ));
        }
        let qualifiers = element.qualifiers;
        let Some(space) = qualifiers.space else {
            return Err(Cause::Invalid.at(
                at,
                "it is a pointer with no address space that a kernel can be given",
                "put `global`, `constant` or `local` before the type that it points to",
            ));
        };
        let element = match *element.shape {
            Shape::Void => Type::Void,
            _ => self.named_type(element, at)?,
        };
        Ok(Pointer {
            space,
            is_const: qualifiers.is_const,
            is_volatile: qualifiers.is_volatile,
            element,
        })
    }

    fn value(&mut self, ty: &Ty, at: Token) -> Outcome<Type> {
        let extent = self.found.extent(ty, at)?;
        let is_record = matches!(*ty.shape, Shape::Tagged(_));
        if let Some(name) = extent.unportable {
            let mend = match name {
                "bool" => "uchar",
                "size_t" | "uintptr_t" => "ulong",
                _ => "long",
            };
            let (what, or) = if is_record {
                ("a struct that holds ", ", or pass the struct by pointer")
            } else {
                ("", "")
            };
            return Err(Cause::Invalid.at(
                at,
                format!(
                    "a kernel cannot take {what}`{name}` by value, since its size depends \
                 on the device"
                ),
                format!("use `{mend}` in place of `{name}`{or}"),
            ));
        }
        if extent.holds_pointer && self.standard() < Standard::Cl20 {
            return Err(Cause::Invalid.at(
                at,
                "a kernel cannot take a struct that holds a pointer by value",
                "make the pointer a parameter of its own",
            ));
        }
        self.named_type(ty, at)
    }

    /// A type that a Rust signature must spell, and that has bytes to cross.
    fn named_type(&mut self, ty: &Ty, at: Token) -> Outcome<Type> {
        if self.found.extent(ty, at)?.size == 0 {
            return Err(Cause::Unsupported.at(
                at,
                "it points to arrays of no length",
                "give the array a length",
            ));
        }
        if let Shape::Tagged(index) = *ty.element().shape {
            let tagged = &self.found.tagged[index];
            if tagged.tag.is_none() && tagged.typedefs.is_empty() {
                let keyword = self.text(tagged.keyword);
                return Err(Cause::Unsupported.at(
                    tagged.at,
                    format!("its {keyword} has no name for Rust to use"),
                    format!("give it a tag, as in `{keyword} Name {{ ... }}`"),
                ));
            }
        }
        Ok(self.lower(ty))
    }
}
