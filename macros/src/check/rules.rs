//! Turns a function's attributes into the steps that each launch runs to compute values and check conditions. The
//! steps are ordered so that each needs only values from earlier steps.

use super::formula::{Meaning, Names, ResolvedFormula, Sort};
use super::meaning::{
    check_placement, is_on_device, meaning_of_argument, meaning_of_host, meaning_of_macro,
};
use super::same_as::{self, SameAs};
use super::signature::Matched;
use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::{Declared, DeclaredParameter, Options, classify};
use crate::read::Reading;
use clbind_model::formula::Quantity;
use clbind_model::{Number, Passing, Space, Types};
use std::cell::RefCell;

/// The resolved attributes of one function.
#[derive(Default)]
pub struct Rules<'a> {
    /// The kernel's arguments, then the `#[define]` parameters, and then the `#[host]` parameters.
    pub arguments: Vec<&'a DeclaredParameter>,
    /// The fields of arguments that attributes read. In a resolved expression, field `i` has the argument index
    /// `arguments.len() + i`.
    pub fields: Vec<syn::ExprField>,
    /// The arguments that get the memory of others, which a launch settles first.
    pub same_as: Vec<SameAs>,
    /// The global sizes of `#[grid]`.
    pub global: Vec<ResolvedFormula>,
    /// The local sizes of `#[grid]`, if it gives any.
    pub local: Vec<ResolvedFormula>,
    /// The `#[value]`, `#[len]` and `#[requires]` attributes that a launch applies before it computes the grid.
    pub before_grid: Vec<Rule>,
    /// The `#[value]`, `#[len]` and `#[requires]` attributes that depend on the grid, and so are applied after it.
    pub after_grid: Vec<Rule>,
    /// The values, such as arguments, lengths and grid sizes, that any of the attributes names.
    pub mentioned: Vec<Quantity>,
    /// Whether the expression of every attribute could be resolved.
    pub is_resolved: bool,
    /// For each argument, how the expressions in attributes may use it.
    pub(super) meanings: Vec<Meaning>,
    /// Each const generic, with how the expressions in attributes may use it.
    pub(super) generics: Vec<(&'a syn::Ident, Meaning)>,
}

/// An attribute that a launch applies.
pub enum Rule {
    /// `#[value]` on the argument with this index.
    Value(usize, ResolvedFormula),
    /// `#[len]` on the argument with this index.
    Length(usize, ResolvedFormula),
    Requires(ResolvedFormula),
}

/// Checks and resolves the attributes of a function and of its parameters.
pub fn check<'a>(
    options: &Options,
    constants: &[(syn::Ident, Number)],
    reading: &Reading,
    types: &Types,
    function: &'a Declared,
    matched: &[Matched<'a>],
    errors: &mut Errors,
) -> Rules<'a> {
    let mut rules = Rules {
        is_resolved: true,
        same_as: same_as::check(function, matched, errors),
        ..Rules::default()
    };
    for Matched { declared, kind, .. } in matched {
        let meaning = meaning_of_argument(types, kind.as_ref(), rules.arguments.len());
        check_placement(reading, declared, kind.as_ref(), meaning, errors);
        rules.arguments.push(declared);
        rules.meanings.push(meaning);
    }
    let macros = function.parameters.iter().filter(|p| p.define.is_some());
    for declared in macros.chain(function.parameters.iter().filter(|p| p.host.is_some())) {
        let index = rules.arguments.len();
        let meaning = match declared.host {
            Some(_) => meaning_of_host(reading, &declared.ty, index, errors),
            None => meaning_of_macro(reading, &declared.ty, Quantity::Argument(index), errors),
        };
        check_placement(reading, declared, None, meaning, errors);
        rules.arguments.push(declared);
        rules.meanings.push(meaning);
    }
    for generic in &function.generics {
        let index = reading.generics.iter().position(|g| g.name == generic.name);
        if let Some(ty) = &generic.const_type
            && let Some(index) = index
        {
            let meaning = meaning_of_macro(reading, ty, Quantity::Generic(index), errors);
            rules.generics.push((&generic.name, meaning));
        }
    }
    let is_local = |i: usize| {
        let kind = matched.get(i).and_then(|matched| matched.kind.as_ref());
        matches!(kind, Some(Passing::Pointer(p)) if p.space == Space::Local)
    };
    rules.resolve(options, constants, reading, function, &is_local, errors);
    rules
}

impl Rules<'_> {
    /// Resolves each attribute's expression, and sorts the rules into those before and after the grid.
    /// `is_local` says whether an argument is local memory.
    fn resolve(
        &mut self,
        options: &Options,
        constants: &[(syn::Ident, Number)],
        reading: &Reading,
        function: &Declared,
        is_local: &dyn Fn(usize) -> bool,
        errors: &mut Errors,
    ) {
        let arguments = self.arguments.iter();
        let arguments = arguments.map(|a| &a.name).zip(self.meanings.clone());
        let names = arguments.chain(self.generics.iter().copied());
        let fixed = options.defines.iter().filter_map(|(define, _)| {
            let value: u64 = define.text.trim_end_matches(['u', 'U', 'L']).parse().ok()?;
            // A number with a leading zero is left out, since C reads it as octal.
            (value == 0 || !define.text.starts_with('0'))
                .then(|| (define.head.clone(), Meaning::Fixed(value.into())))
        });
        let exported = constants
            .iter()
            .map(|(name, number)| match number.scalar.is_float() {
                true => (unraw(name), Meaning::Other),
                false => (unraw(name), Meaning::Fixed(number.value())),
            });
        let is_readable = |argument: &&DeclaredParameter| {
            argument.is_passed() && !is_on_device(&classify(&reading.generics, &argument.ty))
        };
        let names = Names {
            known: names
                .map(|(name, meaning)| (unraw(name), meaning))
                .chain(fixed)
                .chain(exported)
                .collect(),
            readable: self.arguments.iter().map(is_readable).collect(),
            fields: RefCell::default(),
        };
        let mut resolve = |expr, sort| {
            let formula = errors.keep(names.resolve(expr, sort));
            self.is_resolved &= formula.is_some();
            self.mentioned
                .extend(formula.iter().flat_map(ResolvedFormula::quantities));
            formula
        };
        let mut values = Vec::new();
        let mut others = Vec::new();
        let mut sizes = Vec::new();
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
        self.fields = names.fields.take();

        // `needs_grid[i]` says whether argument `i` depends on the grid. It is `None` until that is known.
        let unset = |i: usize| values[i].is_none().then(|| is_local(i));
        let mut needs_grid: Vec<_> = (0..values.len()).map(unset).collect();
        while let Some((i, late)) = (0..values.len())
            .filter(|&i| needs_grid[i].is_none())
            .find_map(|i| Some((i, waits_for_grid(values[i].as_ref()?, &needs_grid)?)))
        {
            needs_grid[i] = Some(late);
            self.push(
                late,
                values[i].take().map(|formula| Rule::Value(i, formula)),
            );
        }
        for (argument, late) in self.arguments.iter().zip(&needs_grid) {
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
            if waits_for_grid(&formula, &needs_grid) == Some(true) {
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
            let is_length_after_grid =
                matches!(rule, Rule::Length(i, _) if needs_grid[i] == Some(true));
            let late = is_length_after_grid || waits_for_grid(formula, &needs_grid) == Some(true);
            self.push(late, Some(rule));
        }
    }

    /// Appends a rule, if there is one, to those after the grid or to those before it.
    fn push(&mut self, needs_grid: bool, rule: Option<Rule>) {
        if needs_grid {
            &mut self.after_grid
        } else {
            &mut self.before_grid
        }
        .extend(rule);
    }

    /// Returns whether any attribute uses `grid.local` or `grid.groups`, and so needs the size of the work-groups.
    pub fn needs_local_size(&self) -> bool {
        let is_of_groups = |q: &Quantity| matches!(q, Quantity::Local(_) | Quantity::Groups(_));
        self.mentioned.iter().any(is_of_groups)
    }
}

/// Returns whether the expression `formula` depends on the grid. `needs_grid` says the same for each argument. The
/// result is `None` if the expression names an argument whose entry is still `None`.
fn waits_for_grid(formula: &ResolvedFormula, needs_grid: &[Option<bool>]) -> Option<bool> {
    let mut quantities = formula.quantities();
    quantities.try_fold(false, |late, quantity| match quantity {
        Quantity::Argument(i) | Quantity::Length(i) => {
            Some(needs_grid.get(i).map_or(Some(false), |it| *it)? || late)
        }
        Quantity::Generic(_) | Quantity::Constant(_) => Some(late),
        _ => Some(true),
    })
}
