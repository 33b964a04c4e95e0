//! The check of one declared parameter's kind and mutability.

use super::element;
use super::host_type::{Host, classify};
use crate::errors::Errors;
use crate::read::Reading;
use crate::spelling::{self, innermost};
use clbind_syntax::{Access, Kernel, Parameter, ParameterKind, Space, Type, Unit};

/// A kernel's parameter that a Rust type is held against.
pub struct Target<'a> {
    pub reading: &'a Reading,
    pub unit: &'a Unit,
    pub kernel: &'a Kernel,
    pub parameter: &'a Parameter,
    pub kind: &'a ParameterKind,
    pub writes: bool,
}

/// Whether the kernel may write through a parameter, as far as its source says.
pub fn is_writable(kind: &ParameterKind) -> bool {
    match kind {
        ParameterKind::Pointer(pointer) => pointer.space == Space::Global && !pointer.is_const,
        ParameterKind::Image(_, access) => *access != Access::ReadOnly,
        _ => false,
    }
}

/// How a message about a parameter starts: ``kernel `k`: `x` is `int` on the device``.
pub fn introduction(unit: &Unit, kernel: &Kernel, parameter: &Parameter) -> String {
    let resolved = match &parameter.kind {
        Ok(ParameterKind::Value(ty)) => Some(ty),
        Ok(ParameterKind::Pointer(pointer)) => Some(&pointer.element),
        _ => None,
    };
    let resolved = resolved.map(|ty| spelling::device(unit, innermost(ty)));
    let mut words = parameter
        .spelling
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    let aside = match resolved.filter(|name| !words.any(|word| word == name)) {
        Some(name) => format!(" (`{name}`)"),
        None => String::new(),
    };
    let Parameter { name, spelling, .. } = parameter;
    format!(
        "kernel `{}`: `{name}` is `{spelling}`{aside} on the device",
        kernel.name
    )
}

/// The Rust type to write for a parameter.
pub fn usual_type(unit: &Unit, kind: &ParameterKind, writes: bool) -> String {
    let borrow = if writes { "&mut " } else { "&" };
    match kind {
        ParameterKind::Value(ty) => spelling::host(unit, ty),
        ParameterKind::Pointer(pointer) => {
            let element = spelling::host(unit, &pointer.element);
            match pointer.space {
                Space::Local => format!("Local<{element}>"),
                _ => format!("{borrow}Slice<{element}>"),
            }
        }
        ParameterKind::Image(kind, _) => format!("{borrow}{kind:?}"),
        ParameterKind::Sampler => "&Sampler".to_owned(),
    }
}

impl Target<'_> {
    pub fn check(&self, ty: &syn::Type, errors: &mut Errors) {
        let mut host = classify(self.reading, ty);
        let is_memory = matches!(self.kind, ParameterKind::Pointer(p) if p.space != Space::Local);
        if let (Host::Optional(inner), true) = (&host, is_memory) {
            host = classify(self.reading, inner);
        }
        match (self.kind, host) {
            (_, Host::Unknown) => {}
            (ParameterKind::Value(device), Host::Known(_) | Host::Foreign) => {
                self.check_element((device, false), ty, ty, errors);
            }
            (ParameterKind::Pointer(pointer), Host::Local(element)) if !is_memory => {
                self.check_element((&pointer.element, true), element, ty, errors);
            }
            (ParameterKind::Value(_), _) => self.wrong_kind(ty, errors),
            (ParameterKind::Pointer(_), _) if !is_memory => self.wrong_kind(ty, errors),
            (_, Host::Reference { is_mut, to }) => self.check_reference(ty, is_mut, to, errors),
            _ => self.wrong_kind(ty, errors),
        }
    }

    fn check_reference(&self, ty: &syn::Type, is_mut: bool, to: &syn::Type, errors: &mut Errors) {
        match (self.kind, classify(self.reading, to)) {
            (_, Host::Unknown) | (ParameterKind::Sampler, Host::Sampler) => {}
            (ParameterKind::Image(wanted, _), Host::Image(given)) if *wanted == given => {}
            (ParameterKind::Pointer(pointer), Host::Memory(element)) => {
                self.check_element((&pointer.element, true), element, ty, errors);
            }
            (ParameterKind::Pointer(pointer), Host::Known(_) | Host::Foreign) => {
                self.check_element((&pointer.element, true), to, ty, errors);
            }
            _ => return self.wrong_kind(ty, errors),
        }
        let written = spelling::rust(ty);
        let ending = match (is_mut, self.writes, self.kind) {
            (true, false, _) => format!(", and is only read, but `{written}` is `&mut`. Use `&`."),
            (false, true, ParameterKind::Image(..)) => {
                format!(", and is written, but `{written}` is shared. Use `&mut`.")
            }
            (false, true, _) => format!(
                ", and may be written, but `{written}` is shared. Use `&mut`. If the kernel only \
                 reads it, add `const` there or `#[read_only]` here."
            ),
            _ => return,
        };
        self.refuse(ty, &ending, errors);
    }

    fn check_element(
        &self,
        device: (&Type, bool),
        element: &syn::Type,
        whole: &syn::Type,
        errors: &mut Errors,
    ) {
        if let Some(ending) = element::mismatch(self.reading, self.unit, device, element) {
            self.refuse(whole, &ending, errors);
        }
    }

    fn wrong_kind(&self, ty: &syn::Type, errors: &mut Errors) {
        let what = match self.kind {
            ParameterKind::Value(_) => "a value",
            ParameterKind::Pointer(p) if p.space == Space::Local => "a group's scratch memory",
            ParameterKind::Pointer(_) => "a pointer",
            ParameterKind::Image(..) => "an image",
            ParameterKind::Sampler => "a sampler",
        };
        let (written, usual) = (
            spelling::rust(ty),
            usual_type(self.unit, self.kind, self.writes),
        );
        let ending = format!(", {what}, which `{written}` cannot stand for. Use `{usual}` here.");
        self.refuse(ty, &ending, errors);
    }

    fn refuse(&self, ty: &syn::Type, ending: &str, errors: &mut Errors) {
        errors.on(
            ty,
            introduction(self.unit, self.kernel, self.parameter) + ending,
        );
    }
}
