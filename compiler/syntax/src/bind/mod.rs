//! From declarations to the model: which kernels can be bound, and to what.

mod diagnostic;
mod export;
mod parameter;
mod spelling;
mod types;

use crate::error::{ErrorKind, Result, past_limit};
use crate::lex::{Symbol, Token};
use crate::parse::{Declarations, KernelDefinition};
use crate::{Body, Kernel, Unit, limits};
use clbind_model::{Parameter, Type};
use std::collections::HashMap;

struct Binder<'a> {
    found: &'a Declarations<'a>,
    tokens: &'a [Token],
    unit: Unit,
    /// What each struct, union or enum has become, by its index in `found`.
    lowered: HashMap<usize, Type>,
    /// Those that stored pointers lead to, still to be lowered.
    pointed_to: Vec<usize>,
    /// How many more names may be compared in search of suggestions.
    comparisons_left: usize,
    errors: usize,
    /// The last comment looked for, by its place. One macro call can make many kernels.
    last_comment: (u32, Option<String>),
    /// How many more bytes of comments may be repeated.
    repeats_left: usize,
}

/// The kernels, the types and the names of a source. Each body has only its range so far.
pub fn bind(found: &Declarations) -> Result<Unit> {
    let mut binder = Binder {
        found,
        tokens: &found.input.tokens,
        unit: Unit::default(),
        lowered: HashMap::new(),
        pointed_to: Vec::new(),
        comparisons_left: 100_000,
        errors: 0,
        last_comment: (0, None),
        repeats_left: limits::SOURCE_BYTES,
    };
    binder.bind_kernels()?;
    for name in &found.sources.request.exported {
        let ty = binder.export(name);
        binder.unit.exported.push(ty);
    }
    binder.lower_pointees();
    let mut names = found.names.clone();
    names.sort_unstable();
    names.dedup();
    binder.unit.declared_names = names
        .into_iter()
        .map(|name| binder.text(name).to_owned())
        .collect();
    binder.unit.declared_names.sort_unstable();
    binder.unit.has_state = found.tree.variables.iter().any(|it| it.is_state());
    Ok(binder.unit)
}

impl<'a> Binder<'a> {
    fn text(&self, symbol: Symbol) -> &'a str {
        self.found.sources.symbols.text(symbol)
    }

    fn comment(&mut self, declaration: usize) -> Option<String> {
        let (sources, first) = (self.found.sources, self.tokens[declaration]);
        if self.last_comment.0 == sources.site(first) {
            let bytes = self.last_comment.1.as_ref()?.len();
            self.repeats_left = self.repeats_left.checked_sub(bytes)?;
        } else {
            let previous = self.tokens[..declaration].last().copied();
            self.last_comment = (sources.site(first), sources.comment_above(first, previous));
        }
        self.last_comment.1.clone()
    }

    fn check_error_count(&self, at: Token) -> Result<()> {
        if self.errors <= limits::ERRORS {
            return Ok(());
        }
        let help = "bind a few of them first, to see what they all lack";
        past_limit(at, "the kernels' errors pass", limits::ERRORS, help)
    }

    fn bind_kernels(&mut self) -> Result<()> {
        let no_body = Body::default();
        let mut kernels: Vec<(usize, Kernel)> = Vec::new();
        let mut by_name = HashMap::new();
        for definition in &self.found.kernels {
            let name = self.tokens[definition.name];
            self.check_error_count(name)?;
            match *by_name.entry(name.symbol).or_insert(kernels.len()) {
                new if new == kernels.len() => {
                    kernels.push((definition.start, self.kernel(definition, &no_body)))
                }
                first => self.redefine(&mut kernels[first].1, name),
            }
        }
        let skipped = self.found.input.skipped_kernels.iter();
        for &(place, name) in skipped.filter(|_| self.found.sources.request.helper.is_none()) {
            self.check_error_count(name)?;
            if *by_name.entry(name.symbol).or_insert(kernels.len()) == kernels.len() {
                let error = self.found.sources.dependence_error(name, name.dependence);
                let mut kernel = self.bare_kernel(name, &no_body);
                kernel.signature = format!("kernel void {}(...)", kernel.name);
                kernel
                    .errors
                    .push(self.diagnose(&error, &kernel.name, None));
                kernels.push((place, kernel));
            }
        }
        // A skipped kernel comes before the one that starts at its place.
        kernels.sort_by_key(|(place, kernel)| (*place, kernel.body.range.end));
        self.unit.kernels = kernels.into_iter().map(|(_, kernel)| kernel).collect();
        Ok(())
    }

    fn bare_kernel(&self, name: Token, no_body: &Body) -> Kernel {
        let sources = self.found.sources;
        Kernel {
            name: self.text(name.symbol).to_owned(),
            location: sources.location(sources.site(name)).unwrap_or_default(),
            comment: None,
            signature: String::new(),
            parameters: Vec::new(),
            result: None,
            errors: Vec::new(),
            ignores_groups: false,
            has_barrier: false,
            body: no_body.clone(),
        }
    }

    fn kernel(&mut self, definition: &KernelDefinition, no_body: &Body) -> Kernel {
        let symbols = &self.found.sources.symbols;
        let mut kernel = self.bare_kernel(self.tokens[definition.name], no_body);
        kernel.comment = self.comment(definition.start);
        kernel.signature = spelling::tidy(
            &self.tokens[definition.start..definition.body.start - 1],
            symbols,
        );
        kernel.body.range = definition.body.clone();
        for error in &definition.errors {
            kernel.errors.push(self.diagnose(error, &kernel.name, None));
        }
        for (index, declaration) in definition.parameters.iter().enumerate() {
            let name = declaration
                .name
                .map_or("", |name| self.text(self.tokens[name].symbol));
            let at = self.tokens[declaration.name.unwrap_or(declaration.tokens.start)];
            let passing = self.passing(&declaration.ty, at).map_err(|error| {
                let label = if name.is_empty() {
                    (index + 1).to_string()
                } else {
                    format!("`{name}`")
                };
                Box::new(self.diagnose(&error, &kernel.name, Some(&label)))
            });
            let spelling = spelling::parameter_type(self.tokens, declaration, symbols);
            kernel.parameters.push(Parameter {
                name: name.to_owned(),
                spelling,
                passing,
            });
        }
        if let Some(result) = &definition.result {
            let passing = self.passing(result, self.tokens[definition.name]);
            let passing =
                passing.map_err(|error| Box::new(self.diagnose(&error, &kernel.name, None)));
            let ty = passing.iter().find_map(|passing| passing.element());
            let spelling = ty
                .map(|ty| self.unit.types.device_name(ty))
                .unwrap_or_default();
            kernel.result = Some(Parameter {
                name: "return".into(),
                spelling,
                passing,
            });
        }
        kernel
    }

    /// Gives a kernel the error of a second definition, unless it has one that covers it.
    fn redefine(&mut self, kernel: &mut Kernel, name: Token) {
        if kernel
            .errors
            .iter()
            .any(|error| matches!(error.kind, ErrorKind::DecidedLater | ErrorKind::Invalid))
        {
            return;
        }
        let error = match name.own_dependence() {
            0 => ErrorKind::Invalid.at(
                name,
                format!("it is defined twice, first at {}", kernel.location),
                "rename or remove one of the two",
            ),
            dependence => self.found.sources.dependence_error(name, dependence),
        };
        kernel
            .errors
            .push(self.diagnose(&error, &kernel.name, None));
    }
}
