//! The built-in functions of integers whose results the prover can reason about.

use super::values::Value;
use super::{Executor, ONE, Term, TermId, ZERO};
use crate::ir::{Numeric, PureCall, Type};
use clbind_model::checks::Known;
use clbind_model::{ImageKind, Number, Scalar};

impl Executor<'_> {
    /// The terms of a call's result, whose type is `ty`, if anything is known of it.
    pub(super) fn pure_call(
        &mut self,
        call: &PureCall,
        arguments: &[Value],
        ty: Type,
    ) -> Option<Value> {
        let result = ty.numeric().filter(|ty| !ty.is_float())?;
        let name = &*call.name;
        if name == "get_work_dim" {
            return Some(vec![self.known(Known::Dimensions, result.scalar)]);
        }
        if arguments.is_empty() {
            return Some(vec![self.linear_function(name)?]);
        }
        // Floats are not tracked and so have no terms. Nothing is known of the result if an argument is one.
        let first = arguments
            .first()
            .filter(|_| !arguments.iter().any(Vec::is_empty))?;
        let first_type = match self.module.type_of(call.arguments[0]) {
            Type::Image(kind, _) => return self.sides(name, kind, first, result),
            other => other.numeric()?,
        };
        match (name, arguments) {
            _ if name.starts_with("get_") => {
                let dimension = self
                    .terms
                    .value(first[0])
                    .filter(|it| (0..3).contains(it))?;
                Some(vec![self.work_item_function(name, dimension as usize)?])
            }
            _ if name.starts_with("as_") => {
                (first_type.unsigned() == result.unsigned()).then(|| self.wrapped(first, result))
            }
            _ if name.starts_with("convert_") && !name.contains("_sat") => {
                Some(self.wrapped(first, result))
            }
            ("select", [otherwise, then, masks]) if result.is_vector() => {
                self.choose_lanes(result.scalar, masks, then, otherwise)
            }
            ("any", _) => self.join_masks(first, ZERO, Term::Or),
            ("all", _) => self.join_masks(first, ONE, Term::And),
            _ => {
                // A scalar argument of a function of vectors stands for each lane.
                let lane = |lane: usize| {
                    let operands = Vec::from_iter(arguments.iter().map(|it| it[lane % it.len()]));
                    self.function_of_lane(name, &operands, result.scalar)
                };
                (0..result.lanes.into()).map(lane).collect()
            }
        }
    }

    /// The result of a function such as `get_image_width`, for an image whose sides are `sides`.
    fn sides(
        &mut self,
        name: &str,
        kind: ImageKind,
        sides: &[TermId],
        result: Numeric,
    ) -> Option<Value> {
        let side = |wanted: &str| {
            let axis = kind.axes().iter().position(|&axis| axis == wanted)?;
            Some(sides[axis])
        };
        let chosen = match name.strip_prefix("get_image_")? {
            "dim" if kind != ImageKind::Image3d => vec![side("width")?, side("height")?],
            axis => vec![side(axis)?],
        };
        Some(self.wrapped(&chosen, result))
    }

    /// Joins the lanes of a vector comparison with `operator`, which is `&&` or `||` and has the identity `start`.
    /// Returns `None` if a lane is not the result of a comparison.
    fn join_masks(
        &mut self,
        masks: &[TermId],
        start: TermId,
        operator: fn(TermId, TermId) -> Term,
    ) -> Option<Value> {
        let mut joined = start;
        for &mask in masks {
            let condition = self.terms.condition_of_mask(mask)?;
            joined = self.make(operator(joined, condition));
        }
        Some(vec![joined])
    }

    fn function_of_lane(
        &mut self,
        name: &str,
        operands: &[TermId],
        scalar: Scalar,
    ) -> Option<TermId> {
        let exact = match (name, operands) {
            // The conversions that do not saturate have been dealt with.
            (_, &[value]) if name.starts_with("convert_") => {
                let (least, most) = Number::range(scalar);
                let least = self.terms.constant(least);
                let raised = self.make(Term::Max(value, least));
                Term::Min(raised, self.terms.constant(most))
            }
            ("min", &[a, b]) => Term::Min(a, b),
            ("max", &[a, b]) => Term::Max(a, b),
            ("abs", &[a]) => Term::Max(a, self.make(Term::Subtract(ZERO, a))),
            ("abs_diff", &[a, b]) => Term::Max(
                self.make(Term::Subtract(a, b)),
                self.make(Term::Subtract(b, a)),
            ),
            ("select", &[otherwise, then, test]) => {
                let holds = self.terms.truth(test);
                let fails = self.make(Term::Not(holds));
                return Some(
                    self.terms
                        .choice(scalar, [(holds, then), (fails, otherwise)]),
                );
            }
            _ => return None,
        };
        let exact = self.make(exact);
        Some(self.terms.wrap(scalar, exact))
    }
}
