//! The macro's third stage, which compares the Rust declarations with the OpenCL C source. The outcome is a
//! `BindingPlan`, which says what to generate. Generating code from it cannot fail.

mod device_function;
mod formula;
mod inferred;
mod loaded;
mod meaning;
mod promise;
mod refusals;
mod rules;
mod same_as;
mod signature;
mod type_names;

pub use formula::ResolvedFormula;
pub use inferred::{Inferred, Verdict};
pub use rules::{Rule, Rules};
pub use same_as::SameAs;
pub use type_names::{Naming, TypeNames};

use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::{Declared, Form, Input, SourceOption};
use crate::read::{Reading, Readings};
use clbind_model::{ErrorKind, Passing, Types};
use clbind_syntax::KernelDefinition;

/// What to generate for each function and type, and the errors that were found.
#[derive(Default)]
pub struct BindingPlan<'a> {
    /// For each declared function, how it maps to its kernel, or the errors that prevent a mapping. The list of
    /// errors may be empty if the source's own errors give the reason.
    pub declared: Vec<Result<Binding<'a>, Errors>>,
    /// For a module, the kernels that it does not declare.
    pub inferred: Vec<Inferred<'a>>,
    /// For a module, the Rust names of its structs and enums.
    pub type_names: TypeNames,
    /// For a module, why its function `program` cannot be called. That happens if the source needs macros
    /// that only the declared functions give.
    pub program_error: Option<String>,
    /// For each reading of the source (one for each set of generics and `#[define]` macros), the kernels that get
    /// Rust functions. The device's compiler later checks their parameter types through generated assertions.
    pub bound: Vec<Vec<Bindable<'a>>>,
    pub errors: Errors,
}

/// A kernel that can get a Rust function, since each of its parameters has a Rust type.
#[derive(Clone)]
pub struct Bindable<'a> {
    pub kernel: &'a KernelDefinition,
    /// How each of the kernel's parameters is passed.
    pub kinds: Vec<&'a Passing>,
}

/// A declared function that matches its kernel, as far as the macro can see.
pub struct Binding<'a> {
    /// The index in `Readings::all` of the source as it was read with this function's generics and `#[define]`
    /// macros.
    pub reading: usize,
    /// The index of the kernel in the list `bound[reading]` of [`BindingPlan::bound`], or `None` if the source is
    /// loaded only at run time.
    pub slot: Option<usize>,
    /// How each of the kernel's parameters is passed.
    pub kinds: Vec<Passing>,
    /// For each of the kernel's parameters, whether it may be written through.
    pub writes: Vec<bool>,
    pub rules: Rules<'a>,
}

/// Checks the macro's input against the parsed OpenCL C source, and returns what to generate.
pub fn plan<'a>(input: &'a Input, readings: &'a Readings) -> BindingPlan<'a> {
    let mut plan = BindingPlan {
        bound: vec![Vec::new(); readings.all.len()],
        ..BindingPlan::default()
    };
    if let Form::Module(module) = &input.form
        && let Some(reading) = readings.all.first()
    {
        plan.infer(input, readings, module, reading);
    }
    for (position, function) in input.functions.iter().enumerate() {
        let mut errors = function.errors.clone();
        let reading = readings.of_function.get(position).copied();
        let binding = reading.and_then(|r| plan.bind(input, readings, r, function, &mut errors));
        let binding = binding.filter(|_| errors.is_empty());
        plan.declared.push(binding.ok_or(errors));
    }
    for index in 0..readings.all.len() {
        plan.refuse_declared(input, readings, index);
    }
    plan
}

impl<'a> Binding<'a> {
    fn new(
        reading: usize,
        slot: Option<usize>,
        matched: Vec<signature::Matched<'_>>,
        rules: Rules<'a>,
    ) -> Option<Self> {
        let writes = matched.iter().map(|it| it.writes).collect();
        let kinds = matched
            .into_iter()
            .map(|it| it.kind)
            .collect::<Option<_>>()?;
        Some(Self {
            reading,
            slot,
            kinds,
            writes,
            rules,
        })
    }
}

impl<'a> BindingPlan<'a> {
    /// Checks a declared function against its kernel in the parsed source `readings.all[index]`, and returns how
    /// the function maps to the kernel. Mistakes are added to `errors`.
    fn bind(
        &mut self,
        input: &Input,
        readings: &'a Readings,
        index: usize,
        function: &'a Declared,
        errors: &mut Errors,
    ) -> Option<Binding<'a>> {
        let reading = &readings.all[index];
        if input.options.program.is_some() {
            loaded::check(function, errors);
        }
        if let Some(SourceOption::Loaded) = input.options.source {
            let matched = loaded::by_spelling(reading, function, errors);
            let rules = rules::check(
                &input.options,
                &readings.constants,
                reading,
                &Types::default(),
                function,
                &matched,
                errors,
            );
            return Binding::new(index, None, matched, rules);
        }
        let unit = reading.unit.as_ref()?;
        let (name, span) = &function.kernel_name;
        let found = match input.form {
            Form::DeviceFunction(_) => device_function::helper(unit, name),
            _ => unit.kernel(name, "add `#[link_name = \"...\"]`"),
        };
        let kernel = found.map_err(|text| errors.at(*span, text)).ok()?;
        let mut unknown_types = Vec::new();
        for error in kernel.all_errors() {
            if matches!(error.kind, ErrorKind::UnknownType(_)) {
                if unknown_types.contains(&&error.kind) {
                    continue;
                }
                unknown_types.push(&error.kind);
            }
            errors.at(*span, readings.show(error));
        }
        if let Some(text) = missing_macro_error(readings, reading).filter(|_| errors.is_empty()) {
            errors.at(*span, text);
        }
        let groups = function
            .grid
            .as_ref()
            .filter(|it| it.local.is_empty())
            .and_then(|it| it.groups);
        // The attribute may be under a device's `#if`, or in a source that is loaded later.
        let may_require_size =
            input.options.program.is_some() || unit.embedded.text.contains("reqd_work_group_size");
        if let Some(span) = groups.filter(|_| !may_require_size) {
            let message = "nothing gives the size of these work-groups: add `local(...)` to the grid, or `reqd_work_group_size` to the kernel";
            errors.at(span, message);
        }
        let matched = signature::check(&input.options, reading, unit, kernel, function, errors);
        let rules = rules::check(
            &input.options,
            &readings.constants,
            reading,
            &unit.types,
            function,
            &matched,
            errors,
        );
        if let Form::DeviceFunction(result) = &input.form {
            device_function::check_result(reading, &unit.signature(kernel), kernel, result, errors);
        } else if function.is_safe()
            && function.errors.is_empty()
            && input.options.program.is_none()
        {
            promise::check(function, &matched, &rules, errors);
        }
        Binding::new(
            index,
            Some(self.slot(index, bindable(kernel)?)),
            matched,
            rules,
        )
    }

    /// Runs clbind's safety checker on the kernel of each `fn` that is neither `safe` nor `unsafe` and uses the
    /// parsed source `readings.all[reading]`. If the checker refuses a kernel, the function's entry in
    /// `self.declared` becomes an error.
    fn refuse_declared(&mut self, input: &Input, readings: &Readings, reading: usize) {
        let mut positions = Vec::new();
        let mut kernels = Vec::new();
        for (position, (function, binding)) in
            input.functions.iter().zip(&self.declared).enumerate()
        {
            if let Ok(binding) = binding
                && function.is_checked()
                && binding.reading == reading
                && let Some(slot) = binding.slot
            {
                positions.push(position);
                kernels.push((self.bound[reading][slot].kernel, &binding.writes[..]));
            }
        }
        if kernels.is_empty() {
            return;
        }
        let refusals =
            refusals::refusals(&input.options, readings, &readings.all[reading], &kernels);
        for (position, refusal) in positions.into_iter().zip(refusals) {
            if let Some(text) = refusal {
                let mut errors = Errors::default();
                errors.at(input.functions[position].kernel_name.1, text);
                self.declared[position] = Err(errors);
            }
        }
    }

    /// Returns a kernel's index in `self.bound[reading]`, the list of kernels that get Rust functions. The kernel
    /// is added if it is not in the list yet.
    fn slot(&mut self, reading: usize, bindable: Bindable<'a>) -> usize {
        let bound = &mut self.bound[reading];
        let known = bound
            .iter()
            .position(|b| b.kernel.name == bindable.kernel.name);
        known.unwrap_or_else(|| {
            bound.push(bindable);
            bound.len() - 1
        })
    }
}

/// Returns a kernel with how its parameters are passed, or `None` if it has an error.
fn bindable(kernel: &KernelDefinition) -> Option<Bindable<'_>> {
    let kinds = kernel.parameters.iter().map(|p| p.passing.as_ref().ok());
    let kinds = kinds.collect::<Option<_>>()?;
    kernel
        .errors
        .is_empty()
        .then_some(Bindable { kernel, kinds })
}

/// Returns an error message if the source uses a generic or a `#[define]` macro that `reading` lacks and another
/// function declares. The whole source is built for each function, so each function must supply all the macros that
/// the source uses.
fn missing_macro_error(readings: &Readings, reading: &Reading) -> Option<String> {
    let defined = Vec::from_iter(reading.macro_names().map(unraw));
    let all = readings
        .all
        .iter()
        .flat_map(Reading::macro_names)
        .map(unraw);
    reading
        .unit
        .as_ref()?
        .forgotten_macro(all.filter(|name| !defined.contains(name)))
}
