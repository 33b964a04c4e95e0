//! The errors in kernel bodies. They only add to the others: bindings never depend on them.

use crate::check::Plan;
use crate::errors::Errors;
use crate::parse::Input;
use crate::read::{BodyCheck, CHECK_VARIABLE, Readings};
use std::collections::BTreeSet;

pub fn errors(input: &Input, readings: &Readings, plan: &Plan<'_>) -> Errors {
    let (mut errors, span) = (Errors::default(), input.options.source_span());
    // They would only repeat what has been said of a signature.
    if readings.body_check == BodyCheck::Off
        || !plan.errors.is_empty()
        || plan.declared.iter().any(Result::is_err)
    {
        return errors;
    }
    if let BodyCheck::Misspelt(setting) = &readings.body_check {
        let fix = "set it to `off` or `require`, or unset it";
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
        // Instantiations differ only in the types that they name.
        if shown.insert(error.location.as_ref().map(ToString::to_string)) {
            errors.at(span, readings.show(error));
        }
    }
    errors
}
