//! What the attributes of a declared function compute and demand at each launch.

#![allow(missing_docs, reason = "public only for generated code")]

use super::Grid;
use super::argument::Kind;
use super::formula::{AttributeFormula, Scope};
use super::local::Count;
use crate::error::{Result, counted, error};
use clbind_model::{Number, formula::Domain};

/// What one attribute of a launch function computes or demands at each launch. `#[grid]` has its own type,
/// `GridRule`.
pub enum Rule {
    /// Gives a pointer argument the memory of the argument `source`.
    SameAs {
        argument: usize,
        source: usize,
        writes: bool,
    },
    /// Computes an integer argument, a macro's value or the length of local memory.
    Value {
        argument: usize,
        name: &'static str,
        formula: AttributeFormula,
    },
    /// Demands a least number of elements of a pointer argument, which may also be null if `or_null` is set.
    Length {
        argument: usize,
        name: &'static str,
        formula: AttributeFormula,
        or_null: bool,
    },
    /// Demands that a condition holds.
    Requires(AttributeFormula),
}

/// A `#[grid]` attribute, with one formula for each dimension.
pub struct GridRule {
    pub global: &'static [AttributeFormula],
    /// The formulas of the local size: none, or as many as `global` has.
    pub local: &'static [AttributeFormula],
    pub round_up: bool,
    /// Whether `global` counts work-groups.
    pub counts_groups: bool,
}

impl Scope<'_, '_> {
    /// Applies `rules` in order, and fails at the first that is not met.
    #[inline]
    pub(super) fn apply(&mut self, rules: &[Rule]) -> Result<()> {
        for rule in rules {
            match *rule {
                Rule::SameAs {
                    argument,
                    source,
                    writes,
                } => {
                    self.arguments[argument] = self.arguments[source].second(writes);
                }
                Rule::Value {
                    argument,
                    name,
                    ref formula,
                } => self
                    .compute_argument(argument, formula)
                    .map_err(|error| error.in_parameter(name))?,
                Rule::Length {
                    argument, or_null, ..
                } if or_null && matches!(self.arguments[argument].0, Kind::Null) => {}
                Rule::Length {
                    argument,
                    name,
                    ref formula,
                    or_null,
                } => {
                    self.check_length(argument, name, formula)?;
                    if or_null {
                        self.refuse_placeholder(argument, name)?;
                    }
                }
                Rule::Requires(ref formula) => self.require(formula)?,
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn grid(&self, rule: &GridRule) -> Result<Grid> {
        let extent = |formulas: &[AttributeFormula]| -> Result<Grid> {
            let mut sides = [1; 3];
            for (side, formula) in sides.iter_mut().zip(formulas) {
                *side = self.size(formula)?;
            }
            Ok(Grid::of(formulas.len(), sides))
        };
        let mut grid = extent(rule.global)?;
        if !rule.local.is_empty() {
            grid = grid.local(extent(rule.local)?);
        }
        grid.round_up = rule.round_up;
        grid.counts_groups = rule.counts_groups;
        Ok(grid)
    }

    #[inline]
    fn size(&self, formula: &AttributeFormula) -> Result<usize> {
        let size = self.evaluate(formula, Domain::Sizes)?;
        usize::try_from(size).map_err(|_| {
            let attribute = formula.attribute;
            error!(
                Limit,
                "`{attribute}` is {size}, more than `usize` holds. Work in parts."
            )
        })
    }

    /// Computes `formula`, and stores its value in the placeholder at the index `argument`.
    fn compute_argument(&mut self, argument: usize, formula: &AttributeFormula) -> Result<()> {
        self.arguments[argument].0 = match self.arguments[argument].0 {
            Kind::Local(_, element) => Kind::Local(Count::PerGroup(self.size(formula)?), element),
            Kind::Number(Number { scalar, .. }) => {
                let value = self.evaluate(formula, Domain::Integers)?;
                Kind::Number(Number::integer(scalar, value).ok_or_else(|| {
                    let (min, max) = Number::range(scalar);
                    error!(
                        InvalidArgument,
                        "`{}` is {value}, but `{}` holds {min} to {max}. Work on less at a time, \
                         or widen the parameter.",
                        formula.attribute,
                        scalar.host_name()
                    )
                })?)
            }
            other => other,
        };
        Ok(())
    }

    /// Fails if an `or_null` argument is empty and the driver would get a placeholder buffer for it. A kernel
    /// that tests the pointer for null would take the placeholder for real elements.
    #[inline(never)]
    fn refuse_placeholder(&self, argument: usize, name: &str) -> Result<()> {
        let device = self.device;
        if !device.info().workarounds.refuses_null_buffers || self.length(argument) > 0 {
            return Ok(());
        }
        Err(error!(
            Unsupported,
            "`{name}` is empty and has `or_null`, but `{device}` cannot pass empty memory as a null \
             pointer. Pass memory, and tell the kernel through another parameter not to use it."
        ))
    }

    #[inline]
    fn check_length(&self, argument: usize, name: &str, formula: &AttributeFormula) -> Result<()> {
        let needed = self.evaluate(formula, Domain::Sizes);
        let needed = needed.map_err(|error| error.in_parameter(name))?;
        let len = self.length(argument);
        if len >= needed {
            return Ok(());
        }
        let (has, fix) = match self.arguments[argument].0 {
            Kind::Null => (
                "is `None`, of length 0".to_owned(),
                "Pass memory, or add `or_null` to the attribute if the kernel tests for null",
            ),
            _ => (
                format!("has {}", counted(len, "element")),
                "Pass longer memory",
            ),
        };
        let inputs = match formula.nodes {
            [_, _, ..] => self.inputs(formula),
            _ => String::new(),
        };
        Err(error!(
            InvalidArgument,
            "`{name}` {has}, but `{}` needs {needed}{inputs}. {fix}.", formula.attribute
        ))
    }

    #[inline]
    fn require(&self, formula: &AttributeFormula) -> Result<()> {
        if self.evaluate(formula, Domain::Integers)? != 0 {
            return Ok(());
        }
        Err(error!(
            InvalidArgument,
            "`{}` does not hold{}. Pass values for which it does.",
            formula.attribute,
            self.inputs(formula)
        ))
    }
}
