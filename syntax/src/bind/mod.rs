//! From declarations to the model: which kernels can be bound, and to what.

mod parameter;
mod problem;
mod spelling;
mod types;

use crate::fault::{Cause, Outcome, fail};
use crate::lex::{Symbol, Token};
use crate::parse::{Declarations, KernelDefinition};
use crate::{Body, Kernel, Parameter, ProblemKind, Type, Unit, limits};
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
    problems: usize,
    /// The last comment looked for, by its place. One macro call can make many kernels.
    last_comment: (u32, Option<String>),
    /// How many more bytes of comments may be repeated.
    repeats_left: usize,
}

/// The kernels, the types and the names of a source. Each body has only its range so far.
pub fn bind(found: &Declarations) -> Outcome<Unit> {
    let mut binder = Binder {
        found,
        tokens: &found.input.tokens,
        unit: Unit::default(),
        lowered: HashMap::new(),
        pointed_to: Vec::new(),
        comparisons_left: 100_000,
        problems: 0,
        last_comment: (0, None),
        repeats_left: limits::SOURCE_BYTES,
    };
    binder.bind_kernels()?;
    binder.lower_pointees();
    let mut names = found.names.clone();
    names.sort_unstable();
    names.dedup();
    binder.unit.declared_names = names
        .into_iter()
        .map(|name| binder.text(name).to_owned())
        .collect();
    binder.unit.declared_names.sort_unstable();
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

    fn check_problem_count(&self, at: Token) -> Outcome<()> {
        if self.problems <= limits::PROBLEMS {
            return Ok(());
        }
        let message = format!(
            "the kernels pass the limit of {} problems",
            limits::PROBLEMS
        );
        fail(
            at,
            message,
            "bind a few of them first, to see what they all lack",
        )
    }

    fn bind_kernels(&mut self) -> Outcome<()> {
        let no_body = Body::default();
        let mut kernels: Vec<(usize, Kernel)> = Vec::new();
        let mut by_name = HashMap::new();
        for definition in &self.found.kernels {
            let name = self.tokens[definition.name];
            self.check_problem_count(name)?;
            match *by_name.entry(name.symbol).or_insert(kernels.len()) {
                new if new == kernels.len() => {
                    kernels.push((definition.start, self.kernel(definition, &no_body)))
                }
                first => self.redefine(&mut kernels[first].1, name),
            }
        }
        for &(place, name) in &self.found.input.skipped_kernels {
            self.check_problem_count(name)?;
            if *by_name.entry(name.symbol).or_insert(kernels.len()) == kernels.len() {
                let fault = self.found.sources.doubt_fault(name, name.doubt);
                let mut kernel = self.bare_kernel(name, &no_body);
                kernel.signature = format!("kernel void {}(...)", kernel.name);
                kernel
                    .problems
                    .push(self.problem(&fault, &kernel.name, None));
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
            problems: Vec::new(),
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
        for fault in &definition.faults {
            kernel
                .problems
                .push(self.problem(fault, &kernel.name, None));
        }
        for (index, declaration) in definition.parameters.iter().enumerate() {
            let name = declaration
                .name
                .map_or("", |name| self.text(self.tokens[name].symbol));
            let at = self.tokens[declaration.name.unwrap_or(declaration.tokens.start)];
            let kind = self.parameter_kind(&declaration.ty, at).map_err(|fault| {
                let label = if name.is_empty() {
                    (index + 1).to_string()
                } else {
                    format!("`{name}`")
                };
                self.problem(&fault, &kernel.name, Some(&label))
            });
            let spelling = spelling::parameter_type(self.tokens, declaration, symbols);
            kernel.parameters.push(Parameter {
                name: name.to_owned(),
                spelling,
                kind,
            });
        }
        kernel
    }

    /// Gives a kernel the problem of a second definition, unless it has one that covers it.
    fn redefine(&mut self, kernel: &mut Kernel, name: Token) {
        if kernel.problems.iter().any(|problem| {
            matches!(
                problem.kind,
                ProblemKind::DecidedLater | ProblemKind::Invalid
            )
        }) {
            return;
        }
        let fault = match name.own_doubt() {
            0 => Cause::Invalid.at(
                name,
                format!("it is defined twice, first at {}", kernel.location),
                "rename or remove one of the two",
            ),
            doubt => self.found.sources.doubt_fault(name, doubt),
        };
        kernel
            .problems
            .push(self.problem(&fault, &kernel.name, None));
    }
}
