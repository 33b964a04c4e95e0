//! Confirms that each exported constant has the value on the device that Rust has for it.

use super::text::Builder;
use crate::error::{Error, error};
use clbind_model::{Number, Scalar};

/// Returns a declaration that compiles only if the constant `name` has this value. An array's length would not do, since it can
/// depend neither on a float nor on a variable.
pub(super) fn assertion(name: &str, number: Number) -> String {
    let value = as_float(number);
    let condition = match value.is_nan() {
        true => format!("({name}) != ({name})"),
        // The conversion to a common type could make a negative integer equal an unsigned one.
        false => format!(
            "({name}) == {number} && (({name}) > 0) == {}",
            u8::from(value > 0.0)
        ),
    };
    format!("__constant int clbind_assertion_{name} = 1 / ({condition});")
}

fn as_float(number: Number) -> f64 {
    match number.scalar {
        Scalar::Float => f32::from_bits(number.bits as u32).into(),
        Scalar::Double => f64::from_bits(number.bits),
        _ => number.value() as f64,
    }
}

impl Builder<'_> {
    /// Returns the error for a constant that is missing on the device, or has another value than `number`.
    pub(super) fn constant_mismatch(&self, name: &str, number: Number) -> Error {
        let value = match number.scalar {
            Scalar::Float => format!("{:?}", as_float(number) as f32),
            Scalar::Double => format!("{:?}", as_float(number)),
            _ => number.value().to_string(),
        };
        let cause = match self.instance.is_loaded {
            true => "the loaded source does not give it that value",
            false => {
                "has another value, most likely through an `#if` on one of the device's macros,"
            }
        };
        error!(
            Mismatch,
            "`export({name})`: it is {value} in Rust, but {cause} on `{}`. Give it one value in every source and branch, or do not export it.",
            self.device
        )
    }

    /// Fails unless each constant has its value in the source of a checked program, which `request` reads with the branches that the
    /// device takes.
    #[cfg(feature = "checked")]
    pub(super) fn confirm_constants(&self, request: &clbind_syntax::Request) -> crate::Result<()> {
        let constants = self.instance.constants;
        let names = Vec::from_iter(constants.iter().map(|(name, _)| *name));
        let values = clbind_syntax::constants(request, &clbind_syntax::NoFiles, &names);
        for (&(name, expected), found) in constants.iter().zip(values) {
            let agrees = |found: Number| match (expected.scalar, found.scalar) {
                // A device without `double` reads such a literal as a `float`.
                (Scalar::Double, Scalar::Float) if request.single_precision_constants => {
                    (as_float(expected) as f32).to_bits() == found.bits as u32
                }
                (a, b) if a.is_float() || b.is_float() => {
                    found == expected || as_float(found) == as_float(expected)
                }
                _ => found.value() == expected.value(),
            };
            if !found.is_ok_and(agrees) {
                return Err(self.constant_mismatch(name, expected));
            }
        }
        Ok(())
    }
}
