//! Confirms that the constants and the types which Rust has taken from a source are the same on the device.

use super::text::Builder;
use crate::error::{Error, error};
use clbind_model::{Number, Scalar};

/// Returns a declaration that compiles only if the constant `name` has this value. An array's length would not do, since it can
/// depend neither on a float nor on a variable.
pub(super) fn assertion(index: usize, name: &str, number: Number) -> String {
    let value = as_float(number);
    let condition = match value.is_nan() {
        true => format!("({name}) != ({name})"),
        // The conversion to a common type could make a negative integer equal an unsigned one.
        // A compiler warns of `&&` between constants.
        false => format!(
            "(({name}) == {number}) & ((({name}) > 0) == {})",
            u8::from(value > 0.0)
        ),
    };
    format!(
        "__constant int clbind_constant_{index} __attribute__((__unused__)) = 1 / ({condition});"
    )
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
            "the constant `{name}` is {value} in Rust, but {cause} on `{}`. Give it one value in every source and branch.",
            self.device
        )
    }

    /// Fails unless each constant has its value in the source of a checked program, which `request` reads with the branches that the
    /// device takes.
    #[cfg(feature = "checked")]
    pub(super) fn confirm_constants(&self, request: &clbind_syntax::Request) -> crate::Result<()> {
        let exported = self
            .instance
            .constants
            .iter()
            .map(|&(name, number)| (name, number, true));
        let of_enums = self
            .instance
            .enum_constants
            .iter()
            .map(|&(_, name, number)| (name, number, false));
        let constants = Vec::from_iter(exported.chain(of_enums));
        let names = Vec::from_iter(constants.iter().map(|(name, ..)| *name));
        let values = clbind_syntax::constants(request, &clbind_syntax::NoFiles, &names);
        for ((name, expected, must_exist), found) in constants.into_iter().zip(values) {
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
            if !found.map_or(!must_exist, agrees) {
                return Err(self.constant_mismatch(name, expected));
            }
        }
        Ok(())
    }

    /// Fails unless each exported type has its layout in the source that `request` reads. This is for a source that the device's compiler
    /// never gets.
    #[cfg(feature = "checked")]
    pub(super) fn confirm_exported_types(
        &self,
        request: &clbind_syntax::Request,
    ) -> crate::Result<()> {
        const FUNCTION: &str = "clbind_exported_types";
        let shapes = self.instance.exported;
        if shapes.is_empty() {
            return Ok(());
        }
        let spell = |(index, shape)| {
            self.declarations
                .spell(shape, false, &format!("clbind_{index}"))
        };
        let parameters = Vec::from_iter(shapes.iter().copied().enumerate().map(spell)).join(", ");
        let mut request = request.clone();
        request.inputs.push(clbind_syntax::Input::Text {
            name: "<export>".into(),
            text: format!("void {FUNCTION}({parameters}) {{}}\n"),
            folder: ".".into(),
        });
        let tree = clbind_syntax::parse(&request, &clbind_syntax::NoFiles)
            .ok()
            .map(|it| it.tree);
        let agrees = |index: usize| {
            let tree = tree.as_ref()?;
            let function = tree.functions.iter().rfind(|it| &*it.name == FUNCTION)?;
            let ty = &tree.variable(*function.parameters.get(index)?).ty;
            let passing = clbind_model::Passing::Value(shapes[index]);
            Some(super::parameters::is_passed_as(
                tree,
                ty,
                &passing,
                self.instance,
            ))
        };
        let Some(index) = (0..shapes.len()).find(|&index| agrees(index) != Some(true)) else {
            return Ok(());
        };
        let name = self.declarations.spell(shapes[index], false, "");
        let expectation = format!(
            "`{}` is missing or has another layout on the device",
            name.trim_end()
        );
        Err(super::mismatch::mismatch(
            self,
            "`export(...)`",
            &expectation,
        ))
    }
}
