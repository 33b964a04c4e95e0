//! Finds the values of the constants that `export(...)` names, and reports the names that can be neither a constant nor a type.

use super::Readings;
use crate::names::unraw;
use crate::parse::{Form, Input, SourceOption};
use clbind_model::suggestion;
use clbind_syntax::FileSystem;

impl Readings {
    /// Fills `self.constants` from the first reading. The device confirms them in every program.
    pub(super) fn export_constants(&mut self, input: &Input) {
        let names = &input.options.export;
        if let (Some(SourceOption::Loaded), Some(first)) = (&input.options.source, names.first()) {
            let message = "`export(...)` needs a source while Rust compiles: add `file` or `src`, with which each loaded source must then agree";
            return self.errors.on(first, message);
        }
        let Some((reading, unit)) = self
            .all
            .first()
            .and_then(|it| Some((it, it.unit.as_ref()?)))
        else {
            return;
        };
        let known = || {
            unit.declared_names
                .iter()
                .chain(&unit.macro_names)
                .map(String::as_str)
        };
        let mut constants = Vec::new();
        for (index, (name, ty)) in names.iter().zip(&unit.exported).enumerate() {
            let text = unraw(name);
            let message = match ty {
                _ if names[..index].contains(name) => continue,
                Some(_) if matches!(input.form, Form::Module(_)) => continue,
                Some(_) => format!(
                    "`{text}` is a type, and only a module gets the source's types: put one around this"
                ),
                None if known().any(|it| it == text) => {
                    constants.push((name, text));
                    continue;
                }
                None => {
                    let fix = suggestion(&text, known());
                    format!(
                        "the source declares no struct, union, enum or constant `{text}`. {fix}"
                    )
                }
            };
            self.errors.on(name, message);
        }
        let texts = Vec::from_iter(constants.iter().map(|(_, text)| text.as_str()));
        let values = clbind_syntax::constants(&reading.request, &FileSystem::default(), &texts);
        for ((name, _), value) in constants.iter().zip(values) {
            match value {
                Ok(number) => self.constants.push(((*name).clone(), number)),
                Err(error) => self.errors.on(name, &error.message),
            }
        }
    }
}
