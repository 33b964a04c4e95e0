//! The third stage: what was declared is held against what was read. The outcome is a plan, from
//! which generation cannot fail.

mod device_function;
mod formula;
mod inferred;
mod loaded;
mod meaning;
mod promise;
mod refusals;
mod rules;
mod signature;
mod type_names;

pub use formula::Formula;
pub use inferred::{Inferred, Verdict};
pub use rules::{Rule, Rules};
pub use type_names::{Naming, TypeNames};

use crate::errors::Errors;
use crate::names::plain;
use crate::parse::{Declared, Form, Input, Source};
use crate::read::{Reading, Readings};
use clbind_model::{ErrorKind, Passing, Types};
use clbind_syntax::KernelDefinition;

#[derive(Default)]
pub struct Plan<'a> {
    /// For each declared function, its binding, or why it has none. Those errors may be empty if
    /// the source's own say it all.
    pub declared: Vec<Result<Binding<'a>, Errors>>,
    /// For a module, its other kernels.
    pub inferred: Vec<Inferred<'a>>,
    /// For a module, the Rust names of its structs and enums.
    pub type_names: TypeNames,
    /// For a module, why its `program` cannot be built, if only its declared functions can.
    pub no_program: Option<String>,
    /// For each reading, the kernels that are bound, and so get ABI assertions.
    pub bound: Vec<Vec<Bindable<'a>>>,
    pub errors: Errors,
}

/// A kernel all of whose parameters have host types.
#[derive(Clone)]
pub struct Bindable<'a> {
    pub kernel: &'a KernelDefinition,
    pub kinds: Vec<&'a Passing>,
}

/// A declared function that matches its kernel, as far as the macro can see.
pub struct Binding<'a> {
    pub reading: usize,
    /// In the reading's [`Plan::bound`]. `None` if there is no source yet.
    pub slot: Option<usize>,
    /// How each of the kernel's parameters is passed.
    pub kinds: Vec<Passing>,
    /// For each of the kernel's parameters, whether it may be written through.
    pub writes: Vec<bool>,
    pub rules: Rules<'a>,
}

pub fn plan<'a>(input: &'a Input, readings: &'a Readings) -> Plan<'a> {
    let mut plan = Plan {
        bound: vec![Vec::new(); readings.all.len()],
        ..Plan::default()
    };
    if let (Form::Module(module), Some(reading)) = (&input.form, readings.all.first()) {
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

impl<'a> Plan<'a> {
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
        if let Some(Source::Loaded) = input.options.source {
            let matched = loaded::by_spelling(reading, function, errors);
            let rules = rules::check(
                &input.options,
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
        if let Some(text) = forgotten_macro(readings, reading).filter(|_| errors.is_empty()) {
            errors.at(*span, text);
        }
        let matched = signature::check(&input.options, reading, unit, kernel, function, errors);
        let rules = rules::check(
            &input.options,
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

    /// Takes the binding from each bare `fn` of a reading whose kernel cannot be checked.
    fn refuse_declared(&mut self, input: &Input, readings: &Readings, reading: usize) {
        let (mut positions, mut kernels) = (Vec::new(), Vec::new());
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

fn bindable(kernel: &KernelDefinition) -> Option<Bindable<'_>> {
    let kinds = kernel.parameters.iter().map(|p| p.passing.as_ref().ok());
    let kinds = kinds.collect::<Option<_>>()?;
    kernel
        .errors
        .is_empty()
        .then_some(Bindable { kernel, kinds })
}

/// The whole source is built for each function, so it needs the generics and `#[define]`s of its
/// neighbours too.
fn forgotten_macro(readings: &Readings, reading: &Reading) -> Option<String> {
    let own = Vec::from_iter(reading.macro_names().map(plain));
    let all = readings
        .all
        .iter()
        .flat_map(Reading::macro_names)
        .map(plain);
    reading
        .unit
        .as_ref()?
        .forgotten_macro(all.filter(|name| !own.contains(name)))
}
