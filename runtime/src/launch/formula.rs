//! Evaluates formulas at a launch. A formula is an expression in an attribute, such as `n - 1` in `#[len(n - 1)]`.

#![allow(missing_docs, reason = "public only for generated code")]

use super::argument::{Argument, Kind};
use crate::Device;
use crate::build::{Generic, Instance};
use crate::driver::Range;
use crate::error::{Error, Result, error};
use clbind_model::formula::{Domain, Node, Quantity, Undefined, evaluate};

/// An expression in an attribute, with its text for error messages.
pub struct AttributeFormula {
    /// The text of the whole attribute, such as `#[len(n - 1)]`.
    pub attribute: &'static str,
    pub nodes: &'static [Node],
}

/// The values of a launch that the expressions in its function's attributes can refer to.
pub(super) struct Scope<'s, 'a> {
    pub device: &'s Device,
    pub instance: &'s Instance<'s>,
    pub arguments: &'s mut [Argument<'a>],
    /// The launch's grid. It is `None` while the attributes that do not depend on the grid are applied.
    pub range: Option<Range>,
}

impl Scope<'_, '_> {
    #[inline]
    pub(super) fn evaluate(&self, formula: &AttributeFormula, domain: Domain) -> Result<i128> {
        evaluate(formula.nodes, domain, &|quantity| self.quantity(quantity))
            .map_err(|cause| self.explain(formula, cause))
    }

    /// Returns the error for a formula that has no value.
    #[cold]
    fn explain(&self, formula: &AttributeFormula, cause: Undefined) -> Error {
        let what = match cause {
            Undefined::Overflow => "overflows 64 bits".to_owned(),
            Undefined::DivisionByZero => "divides by zero".to_owned(),
            Undefined::Negative(value) => format!("meets {value}, but a size cannot be negative"),
        };
        error!(
            InvalidArgument,
            "`{}` {what}{}. Pass values for which it can be computed.",
            formula.attribute,
            self.inputs(formula)
        )
    }

    /// Lists the quantities in a formula with their values, as the end of a sentence: ", where `n` is 3".
    #[cold]
    pub(super) fn inputs(&self, formula: &AttributeFormula) -> String {
        let mut facts = Vec::new();
        for node in formula.nodes {
            if let Node::Quantity(text, quantity) = *node {
                let fact = format!("`{text}` is {}", self.quantity(quantity));
                facts.extend((!facts.contains(&fact)).then_some(fact));
            }
        }
        match facts.is_empty() {
            true => String::new(),
            false => format!(", where {}", facts.join(" and ")),
        }
    }

    /// Returns the number of elements of a pointer argument or of local memory.
    #[inline]
    pub(super) fn length(&self, argument: usize) -> i128 {
        match self.arguments[argument].0 {
            Kind::Device { len, .. } => len as i128,
            Kind::Host(host) => host.len as i128,
            Kind::Local(count, _) => count.len(self.range.and_then(|r| r.local)) as i128,
            _ => 0,
        }
    }

    /// Returns the value of an operand in an attribute's expression, such as an argument, a length or a size of the
    /// grid. The macro has ensured that the grid is known where an expression needs it, and that such arguments are
    /// integers.
    #[inline]
    fn quantity(&self, quantity: Quantity) -> i128 {
        let global = |d: usize| self.range.map_or(0, |r| r.global[d]) as i128;
        let local = |d: usize| self.range.and_then(|r| r.local).map_or(1, |l| l[d]) as i128;
        match quantity {
            Quantity::Argument(i) => self.arguments[i].number().map_or(0, |n| n.value()),
            Quantity::Length(i) => self.length(i),
            Quantity::Generic(i) => match self.instance.generics[i].1 {
                Generic::Number(number) => number.value(),
                Generic::Type(_) | Generic::Function(_) => 0,
            },
            Quantity::Constant(value) => value,
            Quantity::Items => global(0).saturating_mul(global(1)) * global(2),
            Quantity::Global(d) => global(d),
            Quantity::Local(d) => local(d),
            Quantity::Groups(d) => global(d) / local(d),
        }
    }
}
