//! The text and the options that a device's compiler is given.

use super::assertions::{Assertions, Subject, Syntax};
use super::declarations::Declarations;
use super::signature::{FP64, extensions_of, missing_extension};
use super::{Generic, Instance, KernelSignature, Parameter, exports};
use crate::Result;
use crate::driver::Device;
use clbind_model::shape::Shape;
use clbind_model::{Diagnostic, Embedded, Number};
use std::collections::BTreeSet;

const PRELUDE: &str = "<clbind prelude>";
const ASSERTIONS: &str = "<clbind assertions>";

/// Builds the programs of one source, with its generics chosen, for one device. It holds all that their texts need,
/// apart from the ABI assertions, which are appended to confirm signatures and layouts.
pub(super) struct Builder<'a> {
    pub device: &'a Device,
    pub instance: &'a Instance<'a>,
    pub declarations: Declarations<'a>,
    pub options: String,
    /// Each generic and `#[define]`, with its value in OpenCL C.
    pub macros: Vec<(&'static str, String)>,
    /// The extensions that the generics and the Rust types need, as pairs of the type's name and the extension.
    pub needs: Vec<(&'static str, &'static str)>,
}

/// The whole text that a compiler gets, with what each of its assertions is about.
pub(super) struct Text<'a> {
    pub embedded: Embedded,
    /// The subject of each line of the part that follows the source, if that line is an assertion.
    subjects: Vec<Option<Subject<'a>>>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        device: &'a Device,
        instance: &'a Instance<'a>,
        values: &[Number],
    ) -> Result<Self> {
        let mut declarations = Declarations::new(instance);
        let mut options = Vec::new();
        let mut macros = Vec::new();
        let mut needs = Vec::new();
        let mut need = |name, shape: &Shape| needs.extend(extensions_of(shape).map(|e| (name, e)));
        for &(name, ref generic) in instance.generics {
            let value = match generic {
                Generic::Number(number) => number.to_string(),
                Generic::Function(_) => name.to_owned(),
                Generic::Type(shape) => {
                    need(name, shape);
                    declarations.word_for(shape)
                }
            };
            options.push(format!("-D {name}={value}"));
            macros.push((name, value));
        }
        for (&name, number) in instance.launch_macros.iter().zip(values) {
            need(name, &Shape::scalar(number.scalar));
            macros.push((name, number.to_string()));
        }
        for &(name, shape) in instance.host_types {
            need(name, shape);
        }
        // Some compilers would quietly take `double` as `float`. `half` may still build.
        let double = needs.iter().find(|need| need.1 == FP64);
        if let Some((name, _)) = double.filter(|_| !device.has_extension(FP64)) {
            return Err(missing_extension(device, &format!("`{name}`"), FP64));
        }
        options.extend(
            instance
                .source
                .options
                .split_whitespace()
                .map(str::to_owned),
        );
        Ok(Self {
            device,
            instance,
            declarations,
            options: options.join(" "),
            macros,
            needs,
        })
    }

    /// Returns the kernels for whose parameter types the device has the needed extensions. Launching any other kernel
    /// gives an error.
    pub(super) fn supported_kernels(&self) -> Vec<&'a KernelSignature<'a>> {
        let kernels = self.instance.kernels.iter();
        kernels
            .filter(|kernel| kernel.check_extensions(self.device).is_ok())
            .collect()
    }

    /// Returns the whole text, with ABI assertions for `kernels` and for what is exported.
    pub(super) fn asserted<'s>(
        &'s self,
        kernels: &[&'s KernelSignature<'s>],
        syntax: Syntax,
    ) -> Text<'s> {
        let mut assertions = Assertions::new(&self.declarations, kernels, syntax);
        for shape in self.instance.exported {
            let can_name = extensions_of(shape).all(|it| self.device.has_extension(it));
            if can_name && (self.device.info.has_long || !shape.has_long) {
                assertions.export(shape);
            }
        }
        // An enum that only a missing kernel takes may be missing too.
        let of_enums = self
            .instance
            .enum_constants
            .iter()
            .filter(|it| assertions.cover_type(it.0));
        let mut constants = Vec::from_iter(of_enums.map(|&(_, name, number)| (name, number)));
        constants.extend(self.instance.constants);
        let constants = constants.iter().enumerate();
        let constants = constants.map(|(index, &(name, number))| {
            (
                exports::assertion(index, name, number),
                Subject::Constant(name, number),
            )
        });
        assertions.lines.extend(constants);
        self.text(assertions.lines)
    }

    /// Returns the whole text: clbind's declarations, the source, and then these assertions.
    pub(super) fn text<'s>(&self, assertions: Vec<(String, Subject<'s>)>) -> Text<'s> {
        let source = self.instance.source;
        let (of_constants, of_types): (Vec<_>, Vec<_>) = assertions
            .into_iter()
            .partition(|it| matches!(it.1, Subject::Constant(..)));
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
        let words = of_types
            .iter()
            .flat_map(|(line, _)| line.split(is_separator));
        let words: BTreeSet<_> = words.filter(|word| !word.is_empty()).collect();

        let mut prelude = String::new();
        let mut epilogue = String::new();
        let mut subjects = Vec::new();
        let mut append = |epilogue: &mut String, assertions: Vec<(String, Subject<'s>)>| {
            subjects.resize(epilogue.lines().count(), None);
            for (line, subject) in assertions {
                epilogue.extend([&line, "\n"]);
                subjects.push(Some(subject));
            }
        };
        // A constant may be a macro, so its assertion comes while the macros are still defined.
        append(&mut epilogue, of_constants);
        for name in source.macro_names.split(' ').filter(|n| words.contains(n)) {
            // The source's macros are undefined ahead of the assertions, whose words they could change. A macro that
            // the driver had already defined stays, since PoCL renames even a field called `min` through such a
            // macro.
            prelude += &format!("#ifdef {name}\n#define clbind_keeps_{name}\n#endif\n");
            epilogue += &format!("#ifndef clbind_keeps_{name}\n#undef {name}\n#endif\n");
        }
        for (name, _) in &self.macros {
            epilogue += &format!("#undef {name}\n");
        }
        prelude += &self.enable(self.needs.iter().map(|need| need.1));
        prelude += &self.declarations.text;
        for (name, value) in &self.macros[self.instance.generics.len()..] {
            prelude += &format!("#define {name} {value}\n");
        }
        let parameters = self.instance.kernels.iter().flat_map(|k| k.parameters);
        let for_rust_types = self.needs.iter().map(|need| need.1);
        epilogue += &self.enable(
            parameters
                .flat_map(Parameter::extensions)
                .chain(
                    self.instance
                        .exported
                        .iter()
                        .flat_map(|it| extensions_of(it)),
                )
                .chain(for_rust_types),
        );
        append(&mut epilogue, of_types);

        let mut embedded = Embedded::default();
        if !prelude.is_empty() {
            embedded.push_generated(PRELUDE, &prelude);
        }
        embedded.push(source.text, source.file_names, source.runs);
        embedded.push_generated(ASSERTIONS, &epilogue);
        Text { embedded, subjects }
    }

    /// Returns the pragmas that enable those of `extensions` that the device has.
    fn enable(&self, extensions: impl Iterator<Item = &'static str>) -> String {
        let extensions: BTreeSet<_> = extensions.collect();
        let present = extensions.iter().filter(|e| self.device.has_extension(e));
        present
            .map(|extension| format!("#pragma OPENCL EXTENSION {extension} : enable\n"))
            .collect()
    }
}

impl<'a> Text<'a> {
    /// Returns the subject of the assertion that `error` lies in, if it lies in one.
    pub(super) fn subject_of(&self, error: &Diagnostic) -> Option<&Subject<'a>> {
        let location = error.location.as_ref().filter(|at| at.file == ASSERTIONS)?;
        self.subjects
            .get(location.line.checked_sub(1)? as usize)?
            .as_ref()
    }
}
