//! From a function's attributes to the rules of its launches, in an order that can be computed.

use super::formula::{Formula, Meaning, Names, Sort};
use super::host_type::classify;
use super::signature::Matched;
use crate::errors::Errors;
use crate::names::plain;
use crate::parse::{Declared, DeclaredParameter, Options};
use crate::read::Reading;
use crate::spelling;
use clbind_model::formula::Quantity;
use clbind_model::{HostKind, Passing, Space, Type};
use clbind_syntax::Unit;

#[derive(Default)]
pub struct Rules<'a> {
    /// The kernel's arguments, then the `#[define]` parameters. Formulas count in these.
    pub arguments: Vec<&'a DeclaredParameter>,
    pub global: Vec<Formula>,
    pub local: Vec<Formula>,
    pub before_grid: Vec<Rule>,
    pub after_grid: Vec<Rule>,
    /// What the attributes look at, in any of them.
    pub mentioned: Vec<Quantity>,
    /// Whether every formula could be resolved.
    pub is_whole: bool,
    /// For each argument, what formulas can do with it.
    pub(super) meanings: Vec<Meaning>,
    pub(super) generics: Vec<(&'a syn::Ident, Meaning)>,
}

pub enum Rule {
    Value(usize, Formula),
    Length(usize, Formula),
    Requires(Formula),
}

pub fn check<'a>(
    options: &Options,
    reading: &Reading,
    unit: &Unit,
    function: &'a Declared,
    matched: &[Matched<'a>],
    errors: &mut Errors,
) -> Rules<'a> {
    let mut rules = Rules {
        is_whole: true,
        ..Rules::default()
    };
    for Matched { declared, kind, .. } in matched {
        let meaning = meaning_of_argument(unit, *kind, rules.arguments.len());
        check_placement(reading, declared, *kind, meaning, errors);
        rules.arguments.push(declared);
        rules.meanings.push(meaning);
    }
    for declared in function.parameters.iter().filter(|p| p.define.is_some()) {
        let quantity = Quantity::Argument(rules.arguments.len());
        let meaning = meaning_of_macro(reading, &declared.ty, quantity, errors);
        check_placement(reading, declared, None, meaning, errors);
        rules.arguments.push(declared);
        rules.meanings.push(meaning);
    }
    for generic in &function.generics {
        let index = reading.generics.iter().position(|g| g.name == generic.name);
        if let (Some(ty), Some(index)) = (&generic.const_type, index) {
            let meaning = meaning_of_macro(reading, ty, Quantity::Generic(index), errors);
            rules.generics.push((&generic.name, meaning));
        }
    }
    let is_local = |i: usize| {
        let kind = matched.get(i).and_then(|matched| matched.kind);
        matches!(kind, Some(Passing::Pointer(p)) if p.space == Space::Local)
    };
    rules.resolve(options, function, &is_local, errors);
    rules
}

impl Rules<'_> {
    fn resolve(
        &mut self,
        options: &Options,
        function: &Declared,
        is_local: &dyn Fn(usize) -> bool,
        errors: &mut Errors,
    ) {
        let arguments = self.arguments.iter();
        let arguments = arguments.map(|a| &a.name).zip(self.meanings.clone());
        let names = arguments.chain(self.generics.iter().copied());
        let fixed = options.defines.iter().filter_map(|(define, _)| {
            let value = define.text.trim_end_matches(['u', 'U', 'L']).parse().ok()?;
            // C reads a leading zero as octal.
            (value == 0 || !define.text.starts_with('0'))
                .then(|| (define.head.clone(), Meaning::Fixed(value)))
        });
        let names = Names(
            names
                .map(|(name, meaning)| (plain(name), meaning))
                .chain(fixed)
                .collect(),
        );
        let mut resolve = |expr, sort| {
            let formula = errors.keep(names.resolve(expr, sort));
            self.is_whole &= formula.is_some();
            self.mentioned
                .extend(formula.iter().flat_map(Formula::quantities));
            formula
        };
        let (mut values, mut others, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for expr in &function.requires {
            others.extend(resolve(expr, Sort::Condition).map(Rule::Requires));
        }
        for (i, argument) in self.arguments.iter().enumerate() {
            values.push(
                argument
                    .value
                    .as_ref()
                    .and_then(|e| resolve(e, Sort::Integer)),
            );
            let least = argument
                .length
                .as_ref()
                .and_then(|l| resolve(&l.least, Sort::Integer));
            others.extend(least.map(|formula| Rule::Length(i, formula)));
        }
        if let Some(grid) = &function.grid {
            for (is_global, list) in [(true, &grid.global), (false, &grid.local)] {
                let resolved = list
                    .iter()
                    .filter_map(|e| Some((e, resolve(e, Sort::Integer)?)));
                sizes.extend(resolved.map(|size| (is_global, size)));
            }
        }

        // `is_late[i]` is whether argument `i` waits for the grid, once that is known.
        let unset = |i: usize| values[i].is_none().then(|| is_local(i));
        let mut is_late: Vec<_> = (0..values.len()).map(unset).collect();
        while let Some((i, late)) = (0..values.len())
            .filter(|&i| is_late[i].is_none())
            .find_map(|i| Some((i, waits_for_grid(values[i].as_ref()?, &is_late)?)))
        {
            is_late[i] = Some(late);
            self.push(
                late,
                values[i].take().map(|formula| Rule::Value(i, formula)),
            );
        }
        for (argument, late) in self.arguments.iter().zip(&is_late) {
            let message = match late {
                None => {
                    "this value depends on itself, or on one that does: pass one of them instead"
                }
                Some(true) if argument.define.is_some() => {
                    "a macro's value cannot depend on the grid, which is settled after the build: \
                     compute it from the parameters"
                }
                Some(_) => continue,
            };
            errors.on(&argument.value, message);
        }
        for (is_global, (expr, formula)) in sizes {
            if waits_for_grid(&formula, &is_late) == Some(true) {
                let message = "the grid cannot depend on itself, nor on the length of a `Local` \
                    that is passed: compute it from the other parameters";
                errors.on(expr, message);
            }
            if is_global {
                &mut self.global
            } else {
                &mut self.local
            }
            .push(formula);
        }
        for rule in others {
            let (Rule::Value(_, formula) | Rule::Length(_, formula) | Rule::Requires(formula)) =
                &rule;
            let is_of_late = matches!(rule, Rule::Length(i, _) if is_late[i] == Some(true));
            let late = is_of_late || waits_for_grid(formula, &is_late) == Some(true);
            self.push(late, Some(rule));
        }
    }

    fn push(&mut self, is_late: bool, rule: Option<Rule>) {
        if is_late {
            &mut self.after_grid
        } else {
            &mut self.before_grid
        }
        .extend(rule);
    }

    /// Whether a formula needs the size of the work-groups.
    pub fn needs_local_size(&self) -> bool {
        let is_of_groups = |q: &Quantity| matches!(q, Quantity::Local(_) | Quantity::Groups(_));
        self.mentioned.iter().any(is_of_groups)
    }
}

/// `None` while it needs a value that is not settled.
fn waits_for_grid(formula: &Formula, is_late: &[Option<bool>]) -> Option<bool> {
    let mut quantities = formula.quantities();
    quantities.try_fold(false, |late, quantity| match quantity {
        Quantity::Argument(i) | Quantity::Length(i) => Some(is_late[i]? || late),
        Quantity::Generic(_) | Quantity::Constant(_) => Some(late),
        _ => Some(true),
    })
}

fn meaning_of_argument(unit: &Unit, kind: Option<&Passing>, index: usize) -> Meaning {
    let integer = Meaning::Number(Quantity::Argument(index), Sort::Integer);
    match kind {
        None => Meaning::Broken(index),
        Some(Passing::Pointer(_)) => Meaning::Memory(index),
        // rustc is asked whether these are integers.
        Some(Passing::Value(Type::Generic(_) | Type::Host(_))) => integer,
        Some(Passing::Value(ty)) if unit.types.scalar_of(ty).is_some_and(|s| !s.is_float()) => {
            integer
        }
        Some(_) => Meaning::Other,
    }
}

fn meaning_of_macro(
    reading: &Reading,
    ty: &syn::Type,
    quantity: Quantity,
    errors: &mut Errors,
) -> Meaning {
    let written = spelling::rust(ty);
    match classify(reading, ty) {
        _ if written == "bool" => Meaning::Number(quantity, Sort::Condition),
        HostKind::Known(Type::Scalar(scalar)) if scalar.is_float() => Meaning::Other,
        HostKind::Known(Type::Scalar(_)) | HostKind::Unknown => {
            Meaning::Number(quantity, Sort::Integer)
        }
        _ if written == "usize" || written == "isize" => Meaning::Number(quantity, Sort::Integer),
        _ => {
            let message = format!(
                "`{written}` cannot become a macro: use an integer of at most 64 bits, a float or \
                 `bool`. Text can only be fixed, with `define(...)`."
            );
            errors.on(ty, message);
            Meaning::Other
        }
    }
}

/// Checks that a parameter's attributes suit it.
fn check_placement(
    reading: &Reading,
    declared: &DeclaredParameter,
    kind: Option<&Passing>,
    meaning: Meaning,
    errors: &mut Errors,
) {
    let (name, is_global) = (&declared.name, kind.is_some_and(Passing::is_memory));
    if let Meaning::Broken(_) = meaning {
        return;
    }
    if let Some(span) = declared.read_only.filter(|_| !is_global) {
        errors.at(
            span,
            format!("`#[read_only]` is for `global` pointers, and `{name}` is none: remove it"),
        );
    }
    if let Some(length) = &declared.length {
        let is_optional = matches!(
            classify(reading, &declared.ty),
            HostKind::Optional(_) | HostKind::Unknown
        );
        if !matches!(meaning, Meaning::Memory(_)) {
            let message = format!(
                "`#[len]` is for pointers and `Local`, and `{name}` is neither: to bound a number, \
                 use `#[requires(...)]` on the function"
            );
            errors.on(&length.least, message);
        } else if length.or_null && !is_optional {
            let message =
                format!("`{name}` is never null: wrap its type in `Option`, or remove `or_null`");
            errors.on(&declared.ty, message);
        }
    }
    let takes_value = match meaning {
        Meaning::Memory(_) => !is_global,
        other => matches!(other, Meaning::Number(_, Sort::Integer)),
    };
    if let Some(value) = declared.value.as_ref().filter(|_| !takes_value) {
        let message = format!(
            "`#[value]` is for integers and `Local`, and `{name}` is neither: let the caller pass it"
        );
        errors.on(value, message);
    }
}
