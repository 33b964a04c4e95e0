//! Reports the errors in kernel bodies. The generated bindings never depend on them.

use crate::check::BindingPlan;
use crate::errors::Errors;
use crate::parse::Input;
use crate::read::{BodyCheck, CHECK_VARIABLE, Readings};
use std::collections::BTreeSet;

/// Returns the errors in the function bodies of the OpenCL C source. The source is read once for each set of
/// generics and `#[define]` macros, and only the readings in which some kernel gets a Rust function count.
pub fn errors(input: &Input, readings: &Readings, plan: &BindingPlan<'_>) -> Errors {
    let mut errors = Errors::default();
    let span = input.options.source_span();
    // After an error in a signature, the errors in bodies would only repeat it.
    if readings.body_check == BodyCheck::Off
        || !plan.errors.is_empty()
        || plan.declared.iter().any(Result::is_err)
    {
        return errors;
    }
    if let BodyCheck::Misspelt(setting) = &readings.body_check {
        let fix = "set it to `off`, or unset it";
        errors.at(span, format!("{CHECK_VARIABLE} is `{setting}`: {fix}"));
    }
    let used = readings
        .all
        .iter()
        .zip(&plan.bound)
        .filter(|(_, bound)| !bound.is_empty());
    let units = used.filter_map(|(reading, _)| reading.unit.as_ref());
    let mut shown = BTreeSet::new();
    for error in units.flat_map(|unit| &unit.body_errors) {
        // Each location is reported once, since its errors differ only in the types of the generics.
        if shown.insert(error.location.as_ref().map(ToString::to_string)) {
            errors.at(span, readings.show(error));
        }
    }
    errors
}
