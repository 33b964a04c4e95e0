//! Reads a [`Source`], once for each set of generics and `#[define]`s.

use super::files::{Files, VIRTUAL_FOLDER};
use super::interface::{Entry, Interface, Reading};
use super::source::{Part, Source};
use crate::error::{Error, Result, error};
use clbind_model::shape::Fingerprint;
use clbind_model::{Diagnostic, ErrorKind, suggestion};
use clbind_syntax::{
    Define, FunctionGeneric, Input, KernelDefinition, OpenName, Request, Unit, refusal_of_option,
};
use std::sync::OnceLock;

/// What was read from a [`Source`].
pub(super) struct ParsedSource {
    /// The parsed source for each set of generics and `#[define]`s, in the order of `Interface::readings`.
    pub units: Vec<Unit>,
    /// The options for the device's compiler, from the attribute and from the source.
    pub options: String,
    id: OnceLock<u128>,
}

impl ParsedSource {
    /// Returns a fingerprint of all that a driver could be given for this source.
    pub(super) fn id(&self) -> u128 {
        *self.id.get_or_init(|| {
            let texts = self.units.iter().map(|unit| &*unit.embedded.text);
            let start = Fingerprint::START.with_text(&self.options);
            texts.fold(start, Fingerprint::with_text).0
        })
    }
}

impl Source {
    /// Returns the name of the kernel that a declared function launches in this source.
    pub(super) fn kernel_of<'a>(&'a self, function: &'a Entry) -> &'a str {
        let renamed = self
            .link_names
            .iter()
            .rfind(|(name, _)| name == function.name);
        renamed.map_or(function.kernel, |(_, kernel)| kernel)
    }

    /// Parses this source once for each of the interface's sets of generics and `#[define]`s. Returns the results,
    /// and the parser's input for each. It reports the errors that show without a device or a generic's value.
    pub(super) fn read(
        &self,
        interface: &Interface,
        files: &Files<'_>,
    ) -> Result<(ParsedSource, Vec<Request>)> {
        let options = [interface.options]
            .into_iter()
            .chain(self.options.iter().map(String::as_str));
        let options = Vec::from_iter(options.flat_map(str::split_whitespace));
        self.check_settings(interface, &options)?;
        let options = options.join(" ");
        let mut units = Vec::new();
        let mut requests = Vec::new();
        for reading in interface.readings {
            let request = self.request(interface, reading, &options);
            let unit = clbind_syntax::read(&request, files)
                .map_err(|error| error!(Build, "{}", show(&error)))?;
            let others = interface.readings.iter().flat_map(Reading::names);
            let others = others.filter(|&name| reading.names().all(|it| it != name));
            if let Some(text) = unit.forgotten_macro(others.map(str::to_owned)) {
                return Err(error!(Build, "{text}"));
            }
            if unit.past_limit.is_some() || !unit.body_errors.is_empty() {
                return Err(combined_error(
                    crate::ErrorKind::Build,
                    unit.past_limit.iter().chain(&unit.body_errors),
                ));
            }
            units.push(unit);
            requests.push(request);
        }
        let id = OnceLock::new();
        Ok((ParsedSource { units, options, id }, requests))
    }

    /// Fails if this source has a refused option, defines a name that the declaration defines, or renames
    /// an unknown function.
    fn check_settings(&self, interface: &Interface, options: &[&str]) -> Result<()> {
        if let Some(refusal) = options.iter().find_map(|word| refusal_of_option(word)) {
            return Err(error!(
                InvalidArgument,
                "{}",
                advice_for_loaded_source(&refusal)
            ));
        }
        let fixed = Vec::from_iter(
            interface
                .defines
                .iter()
                .map(|&(head, text)| define(head, text)),
        );
        let taken = interface
            .readings
            .iter()
            .flat_map(Reading::names)
            .chain(interface.host_types.iter().copied());
        let taken = Vec::from_iter(
            taken
                .map(str::to_owned)
                .chain(fixed.iter().map(|it| it.name().to_owned())),
        );
        let mut names = self
            .defines
            .iter()
            .map(|(head, text)| define(head, text).name().to_owned());
        if let Some(name) = names.find(|name| taken.contains(name)) {
            return Err(error!(
                InvalidArgument,
                "`{name}` is given a meaning twice, by `Source::define` and by the declaration of `{}`: keep one",
                interface.name
            ));
        }
        let functions = interface.functions.iter();
        match self
            .link_names
            .iter()
            .find(|(name, _)| functions.clone().all(|it| it.name != name))
        {
            Some((name, _)) => {
                let fix = suggestion(name, functions.map(|it| it.name));
                Err(error!(
                    InvalidArgument,
                    "`Source::link_name` names `{name}`, which is no function of `{}`. {fix}",
                    interface.name
                ))
            }
            None => Ok(()),
        }
    }

    /// Returns the parser's input for this source, with the generics and `#[define]`s of `reading` left without
    /// values.
    fn request(&self, interface: &Interface, reading: &Reading, options: &str) -> Request {
        let inputs = self
            .parts
            .iter()
            .enumerate()
            .map(|(index, part)| match part {
                Part::File(path) => Input::File(path.clone()),
                Part::Text(text) => Input::Text {
                    name: if self.parts.len() == 1 {
                        "<text>".into()
                    } else {
                        format!("<text {}>", index + 1)
                    },
                    text: text.clone(),
                    folder: VIRTUAL_FOLDER.into(),
                },
            });
        let mut defines = Vec::from_iter(
            interface
                .defines
                .iter()
                .map(|&(head, text)| define(head, text)),
        );
        for new in self.defines.iter().map(|(head, text)| define(head, text)) {
            defines.retain(|old| old.name() != new.name());
            defines.push(new);
        }
        let memory = (!self.headers.is_empty()).then(|| VIRTUAL_FOLDER.into());
        let bounded = reading.open.iter().filter(|open| !open.2.is_empty());
        let mut request = Request {
            inputs: inputs.collect(),
            include_dirs: memory
                .into_iter()
                .chain(self.folders.iter().cloned())
                .collect(),
            defines,
            undefined: (interface.undefined.iter().map(|&name| name.to_owned()))
                .chain(self.undefined.iter().cloned())
                .collect(),
            open_names: reading
                .open
                .iter()
                .map(|&(name, kind, _)| OpenName {
                    name: name.into(),
                    kind,
                })
                .collect(),
            bounds: bounded
                .map(|&(name, _, types)| (name.into(), types.into()))
                .collect(),
            checks_bodies: interface.checks_bodies
                && std::env::var_os("CLBIND_CHECK").is_none_or(|it| it != "off"),
            host_types: interface
                .host_types
                .iter()
                .map(|&name| name.into())
                .collect(),
            is_loaded: true,
            display_root: std::env::current_dir().ok(),
            ..Request::under(options)
        };
        for name in reading.functions {
            request.add_function(name, FunctionGeneric::Unknown);
        }
        request
    }
}

fn define(head: &str, text: &str) -> Define {
    Define {
        head: head.into(),
        text: text.into(),
    }
}

/// Returns the kernel of this name, or fails if there is none or if a Rust function cannot be bound to it, as for a
/// parameter of an unsupported type.
pub(super) fn bindable<'a>(unit: &'a Unit, name: &str) -> Result<&'a KernelDefinition> {
    let kernel = unit
        .kernel(name, "call `Source::link_name`")
        .map_err(|text| error!(Mismatch, "{text}"))?;
    match kernel.all_errors().next().map(|error| &error.kind) {
        None => Ok(kernel),
        Some(ErrorKind::Unsupported | ErrorKind::DecidedLater) => Err(combined_error(
            crate::ErrorKind::Unsupported,
            kernel.all_errors(),
        )),
        Some(_) => Err(combined_error(crate::ErrorKind::Build, kernel.all_errors())),
    }
}

/// Returns one error that shows all of these diagnostics.
fn combined_error<'a>(
    kind: crate::ErrorKind,
    errors: impl Iterator<Item = &'a Diagnostic>,
) -> Error {
    Error::new(kind, Vec::from_iter(errors.map(show)).join("\n"))
}

/// Returns a diagnostic as text, with its advice adapted to a loaded source.
pub(super) fn show(diagnostic: &Diagnostic) -> String {
    Diagnostic {
        help: diagnostic.help.as_deref().map(advice_for_loaded_source),
        ..diagnostic.clone()
    }
    .to_string()
}

/// Rewrites advice about the macro's options so that it names the methods of [`Source`].
fn advice_for_loaded_source(advice: &str) -> String {
    let advice = advice.replace("`include = [\"folder\"]`", "`Source::include`");
    match advice.contains("`define(") {
        true => advice + ". For one source alone, `Source::define` does the same",
        false => advice,
    }
}
