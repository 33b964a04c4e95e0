//! This module turns parsed declarations into a [`Unit`]. It decides which kernels can be bound,
//! and with which types.

mod diagnostic;
mod export;
mod parameter;
mod spelling;
mod types;

use crate::error::{ErrorKind, Result, past_limit};
use crate::lex::{Symbol, Token};
use crate::parse::{Declarations, ParsedKernel};
use crate::{Body, KernelDefinition, Unit, limits};
use clbind_model::{Parameter, Type};
use std::collections::HashMap;

/// The state while a source's declarations are turned into a [`Unit`].
struct Binder<'a> {
    declarations: &'a Declarations<'a>,
    tokens: &'a [Token],
    unit: Unit,
    /// For each struct, union or enum that has been added to `unit`, its type there. The key is its
    /// index in `declarations`.
    lowered: HashMap<usize, Type>,
    /// The indices of the structs, unions and enums that pointers in memory lead to, and that are
    /// still to be added to `unit`.
    pointed_to: Vec<usize>,
    /// How many more names may be compared in the search for a "did you mean".
    comparisons_left: usize,
    /// The number of errors so far, in all kernels.
    errors: usize,
    /// The position at which a comment was last looked for, and the result. The result is cached
    /// because one macro call can define many kernels, which all get the comment above that call.
    last_comment: (u32, Option<String>),
    /// How many more bytes of comments may be copied from `last_comment`.
    repeats_left: usize,
}

/// Collects the kernels, the types and the declared names of a source. Each kernel's body gets only
/// its range of tokens, and the caller must attach the tokens.
pub fn bind(declarations: &Declarations) -> Result<Unit> {
    let mut binder = Binder {
        declarations,
        tokens: &declarations.input.tokens,
        unit: Unit::default(),
        lowered: HashMap::new(),
        pointed_to: Vec::new(),
        comparisons_left: 100_000,
        errors: 0,
        last_comment: (0, None),
        repeats_left: limits::SOURCE_BYTES,
    };
    binder.bind_kernels()?;
    for name in &declarations.sources.request.exported {
        let ty = binder.export(name);
        binder.unit.exported.push(ty);
    }
    binder.lower_pointees();
    let mut names = declarations.names.clone();
    names.sort_unstable();
    names.dedup();
    binder.unit.declared_names = names
        .into_iter()
        .map(|name| binder.text(name).to_owned())
        .collect();
    binder.unit.declared_names.sort_unstable();
    binder.unit.has_state = declarations.tree.variables.iter().any(|it| it.is_state());
    Ok(binder.unit)
}

impl<'a> Binder<'a> {
    fn text(&self, symbol: Symbol) -> &'a str {
        self.declarations.sources.symbols.text(symbol)
    }

    /// Returns the comment above the declaration that starts at this token index.
    fn comment(&mut self, declaration: usize) -> Option<String> {
        let sources = self.declarations.sources;
        let first = self.tokens[declaration];
        if self.last_comment.0 == sources.call_site(first) {
            let bytes = self.last_comment.1.as_ref()?.len();
            self.repeats_left = self.repeats_left.checked_sub(bytes)?;
        } else {
            let previous = self.tokens[..declaration].last().copied();
            self.last_comment = (
                sources.call_site(first),
                sources.comment_above(first, previous),
            );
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
        let mut kernels: Vec<(usize, KernelDefinition)> = Vec::new();
        let mut by_name = HashMap::new();
        for definition in &self.declarations.kernels {
            let name = self.tokens[definition.name];
            self.check_error_count(name)?;
            match *by_name.entry(name.symbol).or_insert(kernels.len()) {
                new if new == kernels.len() => {
                    kernels.push((definition.start, self.kernel(definition, &no_body)))
                }
                first => self.report_redefinition(&mut kernels[first].1, name),
            }
        }
        let skipped = self.declarations.input.skipped_kernels.iter();
        for &(place, name) in skipped.filter(|_| self.declarations.sources.request.helper.is_none())
        {
            self.check_error_count(name)?;
            if *by_name.entry(name.symbol).or_insert(kernels.len()) == kernels.len() {
                let error = self
                    .declarations
                    .sources
                    .dependence_error(name, name.dependence);
                let mut kernel = self.bare_kernel(name, &no_body);
                kernel.signature = format!("kernel void {}(...)", kernel.name);
                kernel
                    .errors
                    .push(self.diagnose(&error, &kernel.name, None));
                kernels.push((place, kernel));
            }
        }
        // A kernel from a skipped `#if` branch has an empty body, so it sorts before any other
        // kernel that starts at the same token.
        kernels.sort_by_key(|(place, kernel)| (*place, kernel.body.range.end));
        self.unit.kernels = kernels.into_iter().map(|(_, kernel)| kernel).collect();
        Ok(())
    }

    /// Returns a kernel that has only its name and its location filled in.
    fn bare_kernel(&self, name: Token, no_body: &Body) -> KernelDefinition {
        let sources = self.declarations.sources;
        KernelDefinition {
            name: self.text(name.symbol).to_owned(),
            location: sources
                .location(sources.call_site(name))
                .unwrap_or_default(),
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

    /// Binds a parsed kernel's parameters and result, and records the errors of those that cannot
    /// be bound.
    fn kernel(&mut self, definition: &ParsedKernel, no_body: &Body) -> KernelDefinition {
        let symbols = &self.declarations.sources.symbols;
        let mut kernel = self.bare_kernel(self.tokens[definition.name], no_body);
        kernel.comment = self.comment(definition.start);
        kernel.signature = spelling::with_regular_spacing(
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

    /// Reports that `kernel` is defined a second time at `name`, unless the kernel already has an
    /// error of the kind `Invalid` or `DecidedLater`.
    fn report_redefinition(&mut self, kernel: &mut KernelDefinition, name: Token) {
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
            dependence => self.declarations.sources.dependence_error(name, dependence),
        };
        kernel
            .errors
            .push(self.diagnose(&error, &kernel.name, None));
    }
}
