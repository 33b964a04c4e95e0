//! The checks that a device function needs beyond those of a kernel.

use crate::errors::Errors;
use crate::parse::{host_type, value_type};
use crate::read::Reading;
use clbind_model::{Declared, HostKind, Signature, nearest};
use clbind_syntax::{KernelDefinition, Unit};

/// Returns the OpenCL C function that a `#[function]` declares, or an error message with a suggestion. `unit` was
/// read for the function `name` alone, so that function is its only entry in `kernels`.
pub fn helper<'a>(unit: &'a Unit, name: &str) -> Result<&'a KernelDefinition, String> {
    unit.kernels.first().ok_or_else(|| {
        let fix = match nearest(name, unit.declared_names.iter().map(String::as_str)) {
            Some(near) if near != name => format!("Did you mean `{near}`?"),
            _ => "It needs a body, and cannot be a `kernel` or a macro.".to_owned(),
        };
        format!("the source has no function `{name}`. {fix} To keep this Rust name, add `#[link_name = \"...\"]` with the source's.")
    })
}

/// Compares the declared result type of a device function with the source's.
pub fn check_result(
    reading: &Reading,
    signature: &Signature<'_>,
    helper: &KernelDefinition,
    result: &syn::Type,
    errors: &mut Errors,
) {
    let mut ty = host_type(&reading.generics, result);
    ty.kind = value_type(&reading.generics, result).map_or(ty.kind, HostKind::Known);
    let ours = Declared {
        name: String::new(),
        namesake: None,
        ty,
        is_read_only: false,
    };
    let signature = Signature {
        parameters: helper.result.as_slice(),
        ..*signature
    };
    for mismatch in signature.compare(&[ours]).err().unwrap_or_default() {
        errors.on(result, mismatch.message);
    }
}
