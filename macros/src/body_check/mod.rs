//! The check of kernel bodies, by clang. It only adds errors: bindings never depend on it.

mod clang;

use crate::check::Plan;
use crate::errors::Errors;
use crate::names::plain;
use crate::parse::{Input, Options};
use crate::read::{Reading, Readings};
use crate::spelling;
use clbind_model::{Diagnostic, Embedded};
use clbind_syntax::{DeviceDependence, Standard, Unit};
use std::collections::BTreeSet;
use std::env;

pub fn errors(input: &Input, readings: &Readings, plan: &Plan<'_>) -> Errors {
    let (mut errors, options) = (Errors::default(), &input.options);
    let setting = env::var("CLBIND_CHECK").unwrap_or_default();
    // Cargo sets this for the crates being worked on, so a dependency never fails here.
    let is_primary = env::var_os("CARGO_PRIMARY_PACKAGE").is_some();
    // clang would only repeat what has been said of a signature.
    let is_bound = plan.errors.is_empty() && plan.declared.iter().all(Result::is_ok);
    if !options.check || !is_primary || !is_bound || setting == "off" {
        return errors;
    }
    let mut messages = Vec::new();
    if !setting.is_empty() && setting != "require" {
        messages.push(format!(
            "CLBIND_CHECK is `{setting}`: set it to `off` or `require`, or unset it"
        ));
    }
    let used = readings.all.iter();
    let used = used.zip(&plan.bound).filter(|(_, bound)| !bound.is_empty());
    for (reading, unit) in used.filter_map(|(reading, _)| Some((reading, reading.unit.as_ref()?))) {
        match check(options, reading, unit) {
            Ok(found) => messages.extend(found.iter().map(|error| readings.show(error))),
            Err(cause) if setting == "require" => messages.push(format!(
                "CLBIND_CHECK is `require`, but clang cannot check kernel bodies: {cause}. Install \
                 clang and put it on PATH, or unset the variable."
            )),
            Err(_) => {}
        }
    }
    let mut shown = BTreeSet::new();
    for message in messages {
        // Instantiations differ only in the notes.
        if shown.insert(message.lines().take(2).collect::<String>()) {
            errors.at(options.source_span(), message);
        }
    }
    errors
}

/// An error counts only if it stays with other stand-ins and, unless `-cl-std` fixes it, in a
/// later version of the language, which some drivers use unasked.
fn check(options: &Options, reading: &Reading, unit: &Unit) -> Result<Vec<Diagnostic>, String> {
    let (Some(first), Some(second), []) = (
        stand_ins(reading, 0),
        stand_ins(reading, 1),
        &options.types[..],
    ) else {
        return Ok(Vec::new());
    };
    let source = &unit.embedded;
    let text = |macros: &[(String, String)]| {
        let lines = macros
            .iter()
            .map(|(name, value)| format!("#define {name} {value}\n"));
        let mut embedded = Embedded::default();
        embedded.push_generated("<stand-ins>", &lines.collect::<String>());
        embedded.push(&source.text, &source.file_names, &source.runs);
        embedded.text
    };
    let log = clang::log(&text(&first), options.standard, options)?;
    if log.is_empty() {
        return Ok(Vec::new());
    }
    let later = if options.compiler.contains("-cl-std=") {
        options.standard
    } else {
        Standard::Cl20
    };
    let again = source.explain(&clang::log(&text(&second), later, options)?);
    let open_names: Vec<_> = first.iter().map(|(name, _)| name.clone()).collect();
    let dependence = DeviceDependence::of(source, &open_names);
    let mut errors = dependence.portable_errors(source, &log);
    errors.retain(|error| {
        // A name that is pasted from a stand-in differs, though its place does not.
        let is_same = |other: &Diagnostic| open_names.is_empty() || other.message == error.message;
        again
            .iter()
            .any(|other| other.location == error.location && is_same(other))
    });
    for error in &mut errors {
        error.note_instantiation(first.iter().map(|(name, value)| (&**name, &**value)));
    }
    Ok(errors)
}

/// Values for the open names, other ones in each round. `None` if a type could be anything.
fn stand_ins(reading: &Reading, round: usize) -> Option<Vec<(String, String)>> {
    let number = ["4", "16"][round];
    let generics = reading.generics.iter().map(|generic| {
        let has = |bound: &str| generic.bounds.iter().any(|name| name == bound);
        let value = match generic.const_type.as_ref().map(spelling::rust) {
            Some(ty) if ty == "bool" => ["1", "0"][round],
            Some(_) => number,
            None if has("Float") => ["float", "double"][round],
            None if has("Integer") => ["int", "ulong"][round],
            None if has("Scalar") => ["float", "int"][round],
            None => return None,
        };
        Some((plain(&generic.name), value.to_owned()))
    });
    let macros = reading.launch_macros.iter();
    generics
        .chain(macros.map(|name| Some((plain(name), number.to_owned()))))
        .collect()
}
