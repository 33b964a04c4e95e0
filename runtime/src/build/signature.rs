//! The signatures that `#[kernel]` writes, and what they ask of a device.

#![allow(missing_docs, reason = "public only for generated code")]

use super::Definition;
use crate::ErrorKind;
use crate::driver::Device;
use crate::error::{Error, Result, error};
use clbind_model::shape::{Form, Shape};
use clbind_model::{Number, Passing, Pointer};

/// What Rust declares about a program, with its generics chosen.
#[derive(Clone, Copy)]
pub struct Signatures<'a> {
    pub generics: &'a [(&'static str, Generic)],
    /// The macros of `#[define]` parameters, in the order of their values.
    pub launch_macros: &'a [&'static str],
    /// The types that `types(...)` lists, with the names that the source knows them by.
    pub host_types: &'a [(&'static str, &'a Shape<'a>)],
    /// The types that `export(...)` lists, as they were read from the source.
    pub exported: &'a [&'a Shape<'a>],
    /// The constants that `export(...)` lists, with the values that Rust has for them.
    pub constants: &'a [(&'static str, Number)],
    /// The constants of the enums that a module has Rust types for, each after the spelling of its enum.
    pub enum_constants: &'a [(&'static str, &'static str, Number)],
    pub kernels: &'a [KernelSignature<'a>],
}

/// A generic's value.
pub enum Generic {
    Type(&'static Shape<'static>),
    Number(Number),
    Function(&'static Definition),
}

/// The signature of a kernel, as `#[kernel]` read it.
pub struct KernelSignature<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter<'a>],
    /// Whether the kernel ignores how work-items are grouped, and so cannot tell one launch from several.
    pub ignores_groups: bool,
    pub has_barrier: bool,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    pub passing: Passing<&'a Shape<'a>>,
}

pub(super) const FP64: &str = "cl_khr_fp64";
pub(super) const FP16: &str = "cl_khr_fp16";
pub(super) const INT64: &str = "cles_khr_int64";

/// Returns the extensions without which a type cannot be named.
pub(super) fn extensions_of(shape: &Shape) -> impl Iterator<Item = &'static str> + use<> {
    let needs = [(shape.has_double, FP64), (shape.has_half, FP16)];
    needs.into_iter().filter(|need| need.0).map(|need| need.1)
}

/// Returns the error for a type that needs an `extension` which the device lacks. `subject` names what uses the
/// type.
pub(super) fn missing_extension(device: &Device, subject: &str, extension: &str) -> crate::Error {
    let (ty, instead) = match extension {
        FP64 => ("`double`", "`f32`"),
        FP16 => ("`half`", "`f32`"),
        _ => ("`long` or `ulong`", "32-bit integers"),
    };
    error!(
        Unsupported,
        "{subject} uses {ty}, which needs the extension {extension}, but `{device}` lacks it. \
         Use {instead}, or another device."
    )
}

impl Parameter<'_> {
    /// Fails if the parameter points to a type that is aligned more strictly than the device's memory is.
    fn check_alignment(&self, device: &Device) -> Result<()> {
        let name = self.name;
        let most = device.info.alignment;
        match self.passing {
            Passing::Pointer(Pointer { element, .. }) if element.align > most => Err(error!(
                Limit,
                "`{name}` points to a type that is aligned to {} bytes, but `{device}` aligns memory \
                 to {most}. Lower the type's alignment, and pad it instead.",
                element.align
            )),
            _ => Ok(()),
        }
    }

    /// Returns the extensions that a device needs for the parameter's type.
    pub(super) fn extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        // Every device has pointers to `half`, for `vload_half` and `vstore_half`.
        let is_half_pointer = matches!(self.passing, Passing::Pointer(Pointer { element, .. })
            if matches!(element.plain_form(), Form::Scalar(clbind_model::Scalar::Half)));
        let shape = self.passing.element().copied().filter(|_| !is_half_pointer);
        shape.map(extensions_of).into_iter().flatten()
    }
}

impl KernelSignature<'_> {
    /// Fails if the device cannot take the kernel's arguments.
    pub(crate) fn check(&self, device: &Device) -> Result<()> {
        self.check_extensions(device)?;
        self.check_argument_bytes(device)?;
        let mut parameters = self.parameters.iter();
        parameters.try_for_each(|parameter| parameter.check_alignment(device))
    }

    /// Returns the size of all the kernel's arguments together.
    pub(crate) fn argument_bytes(&self, device: &Device) -> usize {
        let bytes = |parameter: &Parameter| match parameter.passing {
            Passing::Value(shape) => shape.size,
            _ => device.info.address_bits as usize / 8,
        };
        self.parameters
            .iter()
            .map(bytes)
            .fold(0, usize::saturating_add)
    }

    /// Fails if the arguments are so large that they would crash the driver. Drivers accept far larger arguments than
    /// their stated limit, so exceeding that limit alone is not refused.
    fn check_argument_bytes(&self, device: &Device) -> Result<()> {
        /// The bytes of stack that the driver's own frames need. The rest must hold the arguments twice.
        const RESERVE: usize = 64 << 10;
        let info = &device.info;
        let bytes = self.argument_bytes(device);
        let room = info
            .workarounds
            .work_group_stack
            .map(|stack| stack.saturating_sub(RESERVE) / 2);
        match room {
            Some(room) if bytes > room.max(info.max_parameter_bytes) => Err(self.too_large(device)),
            _ => Ok(()),
        }
    }

    /// Rewords `error` to say that the arguments are too large, if it looks like a refusal of them and they are
    /// past the driver's stated limit.
    #[cold]
    pub(crate) fn blame_argument_bytes(&self, device: &Device, error: Error) -> Error {
        use opencl3::error_codes::{
            CL_INVALID_ARG_SIZE, CL_INVALID_KERNEL_ARGS, CL_OUT_OF_RESOURCES,
        };
        let is_refusal = match error.kind() {
            ErrorKind::Build => error
                .log()
                .is_some_and(|log| log.contains("parameter space")),
            _ => matches!(
                error.code(),
                Some(CL_INVALID_ARG_SIZE | CL_INVALID_KERNEL_ARGS | CL_OUT_OF_RESOURCES)
            ),
        };
        match is_refusal && self.argument_bytes(device) > device.info.max_parameter_bytes {
            true => error.reworded(self.too_large(device)),
            false => error,
        }
    }

    fn too_large(&self, device: &Device) -> Error {
        error!(
            Limit,
            "its arguments have {} bytes together, but `{device}` allows {}. Pass large structs by \
             pointer, as `global const` or `constant`.",
            self.argument_bytes(device),
            device.info.max_parameter_bytes
        )
    }

    /// Fails if the device lacks a type that the kernel takes.
    pub(crate) fn check_extensions(&self, device: &Device) -> Result<()> {
        for parameter in self.parameters {
            if !device.info.has_long
                && parameter
                    .passing
                    .element()
                    .is_some_and(|shape| shape.has_long)
            {
                return Err(missing_extension(
                    device,
                    &format!("`{}`", parameter.name),
                    INT64,
                ));
            }
            if let Some(missing) = parameter.extensions().find(|e| !device.has_extension(e)) {
                return Err(missing_extension(
                    device,
                    &format!("`{}`", parameter.name),
                    missing,
                ));
            }
        }
        Ok(())
    }
}
