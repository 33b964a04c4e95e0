//! The second stage: the source is read once for each set of generics and `#[define]` macros that
//! it will be built with.

mod exports;
mod inline;
mod paths;
mod setting;

pub use inline::Inline;
pub use paths::request;
pub use setting::{BodyCheck, CHECK_VARIABLE};

use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::{Form, Generic, Input, Options, SourceOption, value_type};
use clbind_model::{Diagnostic, Number, Scalar};
use clbind_syntax::{FileSystem, FunctionGeneric, OpenKind, OpenName, Request, Unit};
use proc_macro2::Ident;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The results of reading the source, once for each set of generics and `#[define]` macros.
#[derive(Default)]
pub struct Readings {
    /// One result for each set of generics and `#[define]` macros. For a module, the result for the module's own
    /// generics comes first.
    pub all: Vec<Reading>,
    /// For each declared function, the index in `all` of the source as read with that function's generics and
    /// macros. The list is empty if nothing could be read.
    pub of_function: Vec<usize>,
    /// The constants that `export(...)` names, with their values.
    pub constants: Vec<(Ident, Number)>,
    pub inline: Inline,
    pub body_check: BodyCheck,
    /// The files whose change must rebuild the crate.
    pub files: BTreeSet<PathBuf>,
    pub errors: Errors,
    /// The error messages that have been reported, so that reading the source again with other generics does not
    /// repeat a message.
    shown: BTreeSet<String>,
}

/// The source as read with one set of generics and `#[define]` macros. It becomes one program.
pub struct Reading {
    pub generics: Vec<Generic>,
    /// The names of the `#[define]` macros, whose values come at launch.
    pub launch_macros: Vec<Ident>,
    /// The parsed source with its kernels and types, or `None` if parsing failed or the source is loaded only at
    /// run time.
    pub unit: Option<Unit>,
    /// The files and settings that were given to the OpenCL C parser, with no values for the generics.
    pub request: Request,
}

/// Reads the source as often as the input's module and functions need.
pub fn readings(input: &Input) -> Readings {
    let mut readings = Readings::default();
    let Some(mut request) = paths::request(&input.options, &mut readings.errors) else {
        return readings;
    };
    readings.body_check = BodyCheck::new(input.options.check);
    request.checks_bodies = readings.body_check != BodyCheck::Off;
    readings.inline = match &input.options.source {
        Some(SourceOption::Text(literal)) => Inline::of(literal),
        Some(SourceOption::Expression(literal, _)) => Inline::of(literal).after_a_line(),
        _ => Inline::default(),
    };
    if let Form::DeviceFunction(_) = input.form
        && let [function] = &input.functions[..]
    {
        request.helper = Some(function.kernel_name.0.clone());
    }
    if let Form::Module(_) = input.form {
        readings.find_or_read(input, &request, &input.options.generics, Vec::new());
    }
    for function in &input.functions {
        let macros = function.launch_macros().cloned().collect();
        let index = readings.find_or_read(input, &request, &function.generics, macros);
        readings.of_function.push(index);
    }
    readings.export_constants(input);
    readings
}

impl Readings {
    /// Returns a diagnostic as text, with positions in a `src` literal moved to the Rust file.
    pub fn show(&self, diagnostic: &Diagnostic) -> String {
        let mut diagnostic = diagnostic.clone();
        diagnostic.relocate(&self.inline.file, &self.inline.anchors);
        diagnostic.to_string()
    }

    /// Returns the index in `self.all` of the source as read with these generics and macros. If there is no such
    /// entry yet, the source is read and the entry is added.
    fn find_or_read(
        &mut self,
        input: &Input,
        request: &Request,
        generics: &[Generic],
        launch_macros: Vec<Ident>,
    ) -> usize {
        let known = self.all.iter().position(|known| {
            let has = |generic| known.generics.iter().any(|k| k.is_same_as(generic));
            known.launch_macros == launch_macros
                && known.generics.len() == generics.len()
                && generics.iter().all(has)
        });
        known.unwrap_or_else(|| {
            let mut reading = Reading {
                generics: generics.to_vec(),
                launch_macros,
                unit: None,
                request: Request::default(),
            };
            let mut request = request.clone();
            let bounds = generics.iter().filter_map(|it| allowed_types(input, it));
            request.bounds.extend(bounds);
            reading.unit = self.read(&input.options, &mut request, &reading);
            reading.request = request;
            self.all.push(reading);
            self.all.len() - 1
        })
    }

    /// Adds the generics and macros of `reading` to `request`, and parses the source. Errors go to `self.errors`.
    fn read(
        &mut self,
        options: &Options,
        request: &mut Request,
        reading: &Reading,
    ) -> Option<Unit> {
        for (index, ident) in reading.macro_names().enumerate() {
            let name = unraw(ident);
            if options
                .defines
                .iter()
                .any(|(define, _)| define.name() == name)
                || options.host_type(&name).is_some()
                || reading
                    .macro_names()
                    .take(index)
                    .any(|earlier| unraw(earlier) == name)
            {
                let message = format!(
                    "`{name}` is given a meaning twice, among the generics, `#[define]`, \
                     `define(...)` and `types(...)`: keep one"
                );
                self.errors.on(ident, message);
                return None;
            }
        }
        for generic in reading.generics.iter().filter(|it| !it.is_opaque) {
            let name = unraw(&generic.name);
            let known = |ty| value_type(&reading.generics, ty);
            let kind = if generic.is_type() {
                OpenKind::Type
            } else {
                OpenKind::Constant
            };
            match &generic.function {
                None => request.open_names.push(OpenName { name, kind }),
                Some(bound) => {
                    let types = [bound.result.as_ref().and_then(known)]
                        .into_iter()
                        .chain(bound.parameters.elems.iter().map(known));
                    request.add_function(&name, FunctionGeneric::Declared(types.collect()));
                }
            }
        }
        let macros = reading.launch_macros.iter().map(unraw);
        request.open_names.extend(macros.map(|name| OpenName {
            name,
            kind: OpenKind::Runtime,
        }));
        if request.inputs.is_empty() {
            return None;
        }
        let files = FileSystem::default();
        let unit = clbind_syntax::read(request, &files).map_err(|error| self.show(&error));
        self.files.extend(files.opened.take());
        if let Err(message) = &unit
            && self.shown.insert(message.clone())
        {
            self.errors.at(options.source_span(), message);
        }
        unit.ok()
    }
}

/// Returns a generic's name and the scalar types that its trait bounds allow, or `None` if they allow any type.
/// Functions that have the same generic with different bounds share one parse of the source, so the list has the
/// types that any of those functions allows.
fn allowed_types(input: &Input, generic: &Generic) -> Option<(String, Vec<Scalar>)> {
    let declared = input.functions.iter().flat_map(|it| &it.generics);
    let namesakes = declared.chain(&input.options.generics);
    let mut types = Vec::new();
    for namesake in namesakes.filter(|it| it.is_same_as(generic)) {
        let has = |bound: &str| namesake.bounds.iter().any(|name| name == bound);
        let is_float = has("Float");
        let is_integer = has("Integer");
        if is_float == is_integer && (is_float || !has("Scalar")) {
            return None;
        }
        let is_allowed = |ty: &Scalar| {
            if ty.is_float() {
                !is_integer
            } else {
                !is_float
            }
        };
        types.extend(Scalar::ALL.into_iter().filter(is_allowed));
    }
    // `float` and `int` go first, since errors are shown for the first type.
    types.sort_by_key(|&ty| (ty != Scalar::Float, ty != Scalar::Int, ty as u8));
    types.dedup();
    Some((unraw(&generic.name), types))
}

impl Reading {
    /// Returns the names that become macros in OpenCL C: the generics, and then the `#[define]`s.
    pub fn macro_names(&self) -> impl Iterator<Item = &Ident> {
        self.generics
            .iter()
            .filter(|generic| !generic.is_opaque)
            .map(|generic| &generic.name)
            .chain(&self.launch_macros)
    }

    pub fn generic(&self, name: &str) -> Option<&Generic> {
        self.generics.iter().find(|g| unraw(&g.name) == name)
    }
}
