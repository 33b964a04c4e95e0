//! A function's attributes, as data for the runtime.

use super::variant::Variant;
use crate::check::{ResolvedFormula, Rule, Rules, SameAs};
use crate::names::unraw;
use crate::parse::{Declared, GridAttribute, Options, Races};
use clbind_model::formula::{Node, Quantity};
use proc_macro2::TokenStream;
use quote::quote;

/// Returns an expression for the runtime's `Function`, whose kernel has the index `slot` in its program.
pub(super) fn function(
    options: &Options,
    slot: usize,
    declared: &Declared,
    rules: &Rules<'_>,
) -> TokenStream {
    let private = &options.private();
    let races = races(options, declared.races, declared.is_checked());
    let shared = rules.same_as.iter().map(
        |SameAs {
             argument,
             source,
             writes,
         }| {
            quote!(#private::Rule::SameAs { argument: #argument, source: #source, writes: #writes })
        },
    );
    let before = shared.chain(rules.before_grid.iter().map(|it| rule(private, rules, it)));
    let after = rules.after_grid.iter().map(|it| rule(private, rules, it));
    let is_safe = declared.is_safe();
    let is_checked = declared.is_checked();
    let needs_local_size = rules.needs_local_size();
    quote!(#private::Function {
        kernel: #slot,
        is_safe: #is_safe,
        is_checked: #is_checked,
        races: #races,
        before_grid: &[#(#before),*],
        after_grid: &[#(#after),*],
        needs_local_size: #needs_local_size,
    })
}

/// Returns an expression for the runtime's `Races`, for a function that may have its `own` attribute.
pub(super) fn races(options: &Options, own: Option<Races>, is_checked: bool) -> TokenStream {
    let private = options.private();
    match own.or(options.races).map(|it| it.is_denied) {
        Some(false) => quote!(#private::Races::Allow),
        Some(true) if is_checked => quote!(#private::Races::Deny),
        _ => quote!(#private::Races::unstated(#is_checked, ::core::cfg!(debug_assertions))),
    }
}

/// Returns an expression for the runtime's `GridRule`.
pub(super) fn grid(private: &TokenStream, grid: &GridAttribute, rules: &Rules<'_>) -> TokenStream {
    let attribute = grid_text(grid, rules);
    let round_up = grid.round_up;
    let counts_groups = grid.groups.is_some();
    let global = rules.global.iter().map(|f| formula(private, &attribute, f));
    let local = rules.local.iter().map(|f| formula(private, &attribute, f));
    quote!(#private::GridRule { global: &[#(#global),*], local: &[#(#local),*], round_up: #round_up, counts_groups: #counts_groups })
}

/// Returns the `#[grid(...)]` attribute as messages and docs show it.
pub(super) fn grid_text(grid: &GridAttribute, rules: &Rules<'_>) -> String {
    let texts = |list: &[ResolvedFormula]| list.iter().map(|f| f.text.clone()).collect::<Vec<_>>();
    let mut parts = texts(&rules.global);
    if grid.groups.is_some() {
        parts = vec![format!("groups({})", parts.join(", "))];
    }
    if !rules.local.is_empty() {
        parts.push(format!("local({})", texts(&rules.local).join(", ")));
    }
    parts.extend(grid.round_up.then(|| "round_up".to_owned()));
    format!("#[grid({})]", parts.join(", "))
}

/// Returns an expression for the runtime's `Rule`.
fn rule(private: &TokenStream, rules: &Rules<'_>, rule: &Rule) -> TokenStream {
    let written =
        |name: &str, f: &ResolvedFormula| formula(private, &format!("#[{name}({})]", f.text), f);
    match rule {
        Rule::Value(index, value) => {
            let name = unraw(&rules.arguments[*index].name);
            let value = written("value", value);
            quote!(#private::Rule::Value { argument: #index, name: #name, formula: #value })
        }
        Rule::Length(index, least) => {
            let argument = rules.arguments[*index];
            let name = unraw(&argument.name);
            let least = written("len", least);
            let or_null = argument
                .length
                .as_ref()
                .is_some_and(|length| length.or_null);
            quote!(#private::Rule::Length { argument: #index, name: #name, formula: #least, or_null: #or_null })
        }
        Rule::Requires(condition) => {
            let condition = written("requires", condition);
            quote!(#private::Rule::Requires(#condition))
        }
    }
}

/// Returns an expression for the runtime's `AttributeFormula`, which a launch evaluates. `attribute` is the text of
/// the attribute that `formula` stands in, which error messages quote.
fn formula(private: &TokenStream, attribute: &str, formula: &ResolvedFormula) -> TokenStream {
    let mut constants = formula.constants.iter();
    let nodes = formula.nodes.iter().map(|node| match node {
        Node::Literal(value) => quote!(Literal(#value)),
        Node::Binary(operator, right) => {
            let operator = operator.path(private);
            quote!(Binary(#operator, #right))
        }
        Node::Quantity(text, quantity) => {
            let quantity = match quantity {
                Quantity::Argument(i) => quote!(Argument(#i)),
                Quantity::Length(i) => quote!(Length(#i)),
                Quantity::Generic(i) => quote!(Generic(#i)),
                Quantity::Items => quote!(Items),
                Quantity::Global(d) => quote!(Global(#d)),
                Quantity::Local(d) => quote!(Local(#d)),
                Quantity::Groups(d) => quote!(Groups(#d)),
                Quantity::Constant(_) => {
                    let path = constants.next();
                    quote!(Constant(const { #private::integer(&#path, #path as ::core::primitive::i128) }))
                }
            };
            quote!(Quantity(#text, #private::Quantity::#quantity))
        }
    });
    quote!(#private::AttributeFormula { attribute: #attribute, nodes: &[#(#private::Node::#nodes),*] })
}
