//! The constants that `#[kernel]` writes about a program.

#![allow(missing_docs, reason = "public only for generated code")]

use crate::Device;
use crate::error::{Result, error};
use crate::types::{Form, Shape};
use clbind_syntax::{Access, Anchor, ImageKind, Number, Run, Space};

/// What all instantiations of a program share.
pub struct Source {
    /// The parts of a `clbind_syntax::Embedded`.
    pub text: &'static str,
    pub file_names: &'static [&'static str],
    pub runs: &'static [Run],
    /// For `src = "..."`, the Rust file and where the text lies in it.
    pub inline: (&'static str, &'static [Anchor]),
    pub options: &'static str,
    /// The macros that the text may define, with a space between them.
    pub macro_names: &'static str,
    /// What the text declares at file scope, likewise. Empty if no Rust type is declared.
    pub declared_names: &'static str,
    /// The macros of `#[define]` parameters, in the order of their values.
    pub launch_macros: &'static [&'static str],
}

/// A program with its generics chosen.
pub struct Instance {
    pub source: &'static Source,
    pub generics: &'static [(&'static str, Generic)],
    /// Those of `types(...)`, with the names that the source knows them by.
    pub host_types: &'static [(&'static str, &'static Shape)],
    pub kernels: &'static [Kernel],
}

/// A generic's value.
pub enum Generic {
    Type(&'static Shape),
    Number(Number),
}

/// A bound kernel, as `#[kernel]` read it.
pub struct Kernel {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether it cannot tell one launch from several.
    pub ignores_groups: bool,
}

/// A kernel's parameter.
pub struct Parameter {
    pub name: &'static str,
    pub passing: Passing,
}

/// A parameter's type.
pub enum Passing {
    Value(&'static Shape),
    Pointer {
        space: Space,
        is_const: bool,
        is_volatile: bool,
        element: &'static Shape,
    },
    Image(ImageKind, Access),
    Sampler,
}

pub(super) const FP64: &str = "cl_khr_fp64";
pub(super) const FP16: &str = "cl_khr_fp16";

/// The extensions without which a type cannot be named.
pub(super) fn extensions_of(shape: &Shape) -> impl Iterator<Item = &'static str> + use<> {
    let needs = [(shape.has_double, FP64), (shape.has_half, FP16)];
    needs.into_iter().filter(|need| need.0).map(|need| need.1)
}

/// The error for a type that needs `extension`, in what `subject` names.
pub(super) fn lacking(device: &Device, subject: &str, extension: &str) -> crate::Error {
    let ty = if extension == FP64 { "double" } else { "half" };
    error!(
        Unsupported,
        "{subject} uses `{ty}`, which needs the extension {extension}, but `{device}` lacks it. \
         Use `f32`, or another device."
    )
}

impl Parameter {
    /// Fails if it points to a type that is aligned more strictly than the device's memory is.
    pub(crate) fn check_alignment(&self, device: &Device) -> Result<()> {
        let (name, most) = (self.name, device.info().alignment);
        match self.passing {
            Passing::Pointer { element, .. } if element.align > most => Err(error!(
                Limit,
                "`{name}` points to a type that is aligned to {} bytes, but `{device}` aligns memory \
                 to {most}. Lower the type's alignment, and pad it instead.",
                element.align
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn shape(&self) -> Option<&'static Shape> {
        match self.passing {
            Passing::Value(element) | Passing::Pointer { element, .. } => Some(element),
            Passing::Image(..) | Passing::Sampler => None,
        }
    }

    pub(super) fn extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        // Every device has pointers to `half`, for `vload_half` and `vstore_half`.
        let is_half_pointer = matches!(self.passing, Passing::Pointer { element, .. }
            if element.plain_form() == Form::Scalar(clbind_syntax::Scalar::Half));
        let shape = self.shape().filter(|_| !is_half_pointer);
        shape.into_iter().flat_map(extensions_of)
    }
}

impl Kernel {
    /// Fails if the device lacks a type that the kernel takes.
    pub(crate) fn check_extensions(&self, device: &Device) -> Result<()> {
        for parameter in self.parameters {
            if let Some(missing) = parameter.extensions().find(|e| !device.has_extension(e)) {
                return Err(lacking(device, &format!("`{}`", parameter.name), missing));
            }
        }
        Ok(())
    }
}
