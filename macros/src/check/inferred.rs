//! Plans the Rust functions that a `#[kernel]` module gets automatically, for the kernels that the user has not
//! declared in it.

use super::refusals::refusals;
use super::{BindingPlan, TypeNames, bindable, missing_macro_error};
use crate::errors::Errors;
use crate::names::{Namespace, unraw};
use crate::parse::{Input, Options};
use crate::read::{Reading, Readings};
use clbind_model::{ErrorKind, Length, Parameter, Passing, Type, suggestion};
use clbind_syntax::{KernelDefinition, NO_KERNELS, Unit};
use proc_macro2::Ident;

/// The end of the error message for a type that holds `half` while that feature is off.
const NEEDS_HALF: &str =
    "which needs `half::f16`. Turn on clbind's feature for it: `features = [\"half\"]`.";

/// The Rust function that a `#[kernel]` module gets automatically for a kernel that the user has not declared in
/// it.
pub struct Inferred<'a> {
    pub name: Ident,
    pub kernel: &'a KernelDefinition,
    /// For each parameter, whether it may be written through.
    pub writes: Vec<bool>,
    pub verdict: Verdict,
}

/// Whether the function that is generated for an undeclared kernel can be called.
pub enum Verdict {
    /// The kernel gets a working Rust function, and has this index in the module's list in [`BindingPlan::bound`].
    Bound(usize),
    /// The source is valid, but the kernel can have no Rust function. A call is an error with this text.
    Unbindable(String),
    /// An error has already been reported for the kernel.
    Refused,
}

impl<'a> BindingPlan<'a> {
    /// Adds the names of a module's types, and a function for each kernel that the module does not declare.
    pub(super) fn infer(
        &mut self,
        input: &Input,
        readings: &Readings,
        module: &syn::ItemMod,
        reading: &'a Reading,
    ) {
        let options = &input.options;
        let Some(unit) = &reading.unit else {
            return;
        };
        if unit.kernels.is_empty() && input.functions.is_empty() && options.export.is_empty() {
            let message = format!("there is nothing to bind in the source. {NO_KERNELS}");
            self.errors.at(options.source_span(), message);
        }
        check_read_only(options, unit, &mut self.errors);
        check_lengths(reading, unit, &mut self.errors);

        let is_declared = |name: &str| {
            let mut functions = input.functions.iter();
            functions.any(|f| f.kernel_name.0 == name || unraw(&f.name) == name)
        };
        let kernels = unit.kernels.iter();
        let kernels: Vec<_> = kernels.filter(|k| !is_declared(&k.name)).collect();
        let declared = input.functions.iter().map(|function| unraw(&function.name));
        let constants = readings.constants.iter().map(|(name, _)| unraw(name));
        let mut values = Namespace::with(declared.chain(constants).chain(["program".to_owned()]));
        let names = values.claim_all(&kernels.iter().map(|k| &k.name).collect::<Vec<_>>());
        self.type_names = TypeNames::new(unit, module, &values, options.named_arguments);
        for (name, ty) in options.export.iter().zip(&unit.exported) {
            match ty {
                Some(Err(error)) => self.errors.on(name, readings.show(error)),
                Some(Ok(ty)) if self.type_names.needs_half_feature(ty) => self
                    .errors
                    .on(name, format!("`{name}` holds `half`, {NEEDS_HALF}")),
                _ => {}
            }
        }

        self.program_error = missing_macro_error(readings, reading);
        let mut unknown_types = Vec::new();
        for (kernel, name) in kernels.into_iter().zip(names) {
            let mut verdict = None;
            for error in kernel.all_errors() {
                let text = readings.show(error);
                match &error.kind {
                    ErrorKind::Unsupported => {
                        verdict.get_or_insert(Verdict::Unbindable(text));
                        continue;
                    }
                    ErrorKind::UnknownType(name) if unknown_types.contains(&name) => {}
                    kind => {
                        self.errors.at(options.source_span(), text);
                        if let ErrorKind::UnknownType(name) = kind {
                            unknown_types.push(name);
                        }
                    }
                }
                verdict = Some(Verdict::Refused);
            }
            let verdict = verdict.or_else(|| self.program_error.clone().map(Verdict::Unbindable));
            let verdict = verdict.or_else(|| self.needs_half(unit, kernel));
            let verdict = verdict.or_else(|| Some(Verdict::Bound(self.slot(0, bindable(kernel)?))));
            let writes = |parameter: &Parameter| {
                let is_read_only = options.is_read_only(kernel, parameter);
                parameter
                    .passing
                    .as_ref()
                    .is_ok_and(|p| p.writes(is_read_only))
            };
            self.inferred.push(Inferred {
                name,
                kernel,
                writes: kernel.parameters.iter().map(writes).collect(),
                verdict: verdict.unwrap_or(Verdict::Refused),
            });
        }
        if options.checked {
            let kernels =
                Vec::from_iter(self.inferred.iter().map(|it| (it.kernel, &it.writes[..])));
            let refusals = refusals(options, readings, reading, &kernels);
            for (inferred, refusal) in self.inferred.iter_mut().zip(refusals) {
                if let Verdict::Bound(_) = inferred.verdict
                    && let Some(text) = refusal
                {
                    inferred.verdict = Verdict::Unbindable(text);
                }
            }
        }
    }

    /// Returns `Verdict::Unbindable` with the reason if a parameter of `kernel` holds `half` while the Cargo
    /// feature `half` is off, and otherwise `None`.
    fn needs_half(&self, unit: &Unit, kernel: &KernelDefinition) -> Option<Verdict> {
        let lacks_type = |p: &&Parameter| {
            element_type(p).is_some_and(|ty| self.type_names.needs_half_feature(ty))
        };
        let parameter = kernel.parameters.iter().find(lacks_type)?;
        Some(Verdict::Unbindable(format!(
            "{}, {NEEDS_HALF}",
            unit.signature(kernel).introduce(parameter)
        )))
    }
}

/// Returns the type that a parameter holds or points to.
fn element_type(parameter: &Parameter) -> Option<&Type> {
    parameter.passing.as_ref().ok()?.element()
}

/// Reports each entry of `read_only(...)` that names no kernel or no `global` pointer.
fn check_read_only(options: &Options, unit: &Unit, errors: &mut Errors) {
    for (owner, name) in &options.read_only {
        let is_meant =
            |k: &&KernelDefinition| owner.as_ref().is_none_or(|owner| unraw(owner) == k.name);
        let kernels: Vec<_> = unit.kernels.iter().filter(is_meant).collect();
        if let Some(owner) = owner.as_ref().filter(|_| kernels.is_empty()) {
            let fix = suggestion(&unraw(owner), unit.kernels.iter().map(|k| &*k.name));
            errors.on(owner, format!("the source has no kernel `{owner}`. {fix}"));
            continue;
        }
        let parameters = kernels.iter().flat_map(|kernel| &kernel.parameters);
        let pointers = parameters.filter(|p| p.passing.as_ref().map_or(true, Passing::is_memory));
        let mut names: Vec<_> = pointers.map(|pointer| &*pointer.name).collect();
        names.sort_unstable();
        names.dedup();
        let text = unraw(name);
        if !names.contains(&&*text) {
            let subject = owner.as_ref().map_or("no kernel has a".to_owned(), |o| {
                format!("kernel `{o}` has no")
            });
            let fix = suggestion(&text, names);
            errors.on(
                name,
                format!("{subject} `global` pointer called `{text}`. {fix}"),
            );
        }
    }
}

/// Reports each const generic that is an array's length but no `usize`, as Rust's arrays require.
fn check_lengths(reading: &Reading, unit: &Unit, errors: &mut Errors) {
    fn has_length(ty: &Type, name: &str) -> bool {
        matches!(ty, Type::Array(element, length)
            if matches!(length, Length::Generic(n) if **n == *name) || has_length(element, name))
    }
    let fields = unit.types.records.iter();
    let fields = fields.flat_map(|r| &r.fields).map(|f| &f.ty);
    let parameters = unit.kernels.iter();
    let parameters = parameters
        .flat_map(|k| &k.parameters)
        .filter_map(element_type);
    let types: Vec<_> = fields.chain(parameters).collect();
    for generic in &reading.generics {
        let name = unraw(&generic.name);
        let ty = generic
            .const_type
            .as_ref()
            .filter(|_| generic.is_other_than_usize());
        if let Some(ty) = ty.filter(|_| types.iter().any(|ty| has_length(ty, &name))) {
            let message = format!(
                "`{name}` is the length of an array that crosses, and Rust's lengths are `usize`: \
                 write `const {name}: usize`"
            );
            errors.on(ty, message);
        }
    }
}
