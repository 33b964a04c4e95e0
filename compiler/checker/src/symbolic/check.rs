//! Turns a `Check` statement into claims: properties for the prover, which together imply that the check passes.

use super::{Executor, Goal, ONE, Outcome, Precaution, Term, Topic, ZERO};
use crate::ir::{Check, CheckId, Condition, ExpressionId, ExpressionKind};
use clbind_model::{Number, Span};

impl Executor<'_> {
    pub(super) fn check(&mut self, check: &Check, span: Span) -> Outcome {
        let first = self.claims.len();
        let (topic, goals) = match check.condition {
            Condition::Inside {
                pointer: id,
                bytes,
                align,
                needs_alignment,
                ..
            } => {
                let pointer = self.pointer(id)?;
                let offset = self.byte_offset(id, pointer)?;
                if !self.module.is_aligned_by_type(id, align) {
                    let precaution = match needs_alignment {
                        true => Precaution::Check(check.id),
                        false => Precaution::Alignment(check.id),
                    };
                    let base = pointer.align;
                    let goal = Goal::Aligned {
                        offset,
                        base,
                        align,
                    };
                    self.claim(precaution, Topic::Alignment, span, goal);
                }
                let bytes = self.terms.constant(bytes.into());
                let most = self.make(Term::Subtract(pointer.length, bytes));
                self.checked_pointers.insert(check.id, (id, pointer));
                (Topic::Memory, vec![Goal::Inside { offset, most }])
            }
            Condition::HasWorkItem { id, count } => {
                let value = *self.value(id)?.first()?;
                let count = *self.value(count)?.first()?;
                let most = self.make(Term::Subtract(count, ONE));
                let least = ZERO;
                (Topic::Index, vec![Goal::Within { value, least, most }])
            }
            // Only the passes add such a check, after this stage.
            Condition::InStep { .. } | Condition::Holds(_) | Condition::Unraced(_) => return None,
            // An instrument's check has no claim, and so it stays.
            Condition::Expected { .. } => return Some(()),
            Condition::HasLane { lane, count } => {
                let lane = *self.value(lane)?.first()?;
                (
                    Topic::Index,
                    vec![self.within(lane, 0, i128::from(count) - 1)],
                )
            }
            // Without its check, the division is emitted as C's plain operator. So it must be proved to have a result
            // in all lanes, even those that are not chosen.
            Condition::HasQuotient { division, .. } => {
                (Topic::Division, self.has_quotient(division)?)
            }
            Condition::HasPixel {
                coordinates,
                ref sides,
                ..
            } => self.has_pixel(check.id, coordinates, sides)?,
        };
        for goal in goals {
            self.claim(Precaution::Check(check.id), topic, span, goal);
        }

        if let Condition::Inside { pointer: id, .. } | Condition::HasPixel { image: id, .. } =
            check.condition
        {
            let module = self.module;
            let set = self.analyses.points_to.of_expression(module, id);
            let element_bytes = set
                .objects
                .first()
                .map(|&id| module.objects[id].element_bytes);
            let claims = self.claims[first..].iter_mut();
            for claim in claims.filter(|it| it.topic != Topic::Overflow) {
                claim.object = set.objects.first().copied();
                claim.object_names = set.names(module);
                claim.element_bytes = element_bytes.unwrap_or(1).max(1);
            }
        }
        Some(())
    }

    /// The goals that no lane divides by zero, or divides the least integer by -1.
    fn has_quotient(&mut self, division: ExpressionId) -> Outcome<Vec<Goal>> {
        let expression = &self.module.expressions[division];
        let ExpressionKind::Binary { left, right, .. } = expression.kind else {
            return None;
        };
        let ty = expression.ty.numeric()?;
        let mut goals = Vec::new();
        for (dividend, divisor) in self.value(left)?.into_iter().zip(self.value(right)?) {
            let mut conditions = vec![self.make(Term::Equal(divisor, ZERO))];
            if ty.is_signed() {
                let least = self.terms.constant(Number::range(ty.scalar).0);
                let minus_one = self.terms.constant(-1);
                let is_minus_one = self.make(Term::Equal(divisor, minus_one));
                let is_least = self.make(Term::Equal(dividend, least));
                conditions.push(self.make(Term::And(is_minus_one, is_least)));
            }
            goals.extend(conditions.into_iter().map(|condition| Goal::Never {
                condition,
                value: divisor,
            }));
        }
        Some(goals)
    }

    fn has_pixel(
        &mut self,
        check: CheckId,
        coordinates: ExpressionId,
        sides: &[ExpressionId],
    ) -> Outcome<(Topic, Vec<Goal>)> {
        let values = self.value(coordinates)?;
        if values.is_empty() {
            // The coordinates are floats, which are not tracked. So the prover must show that this check is never
            // reached, because the launch's sampler keeps reads inside the image.
            let goal = Goal::Never {
                condition: ONE,
                value: ZERO,
            };
            return Some((Topic::Sampler, vec![goal]));
        }
        let mut goals = Vec::new();
        let mut axes = Vec::new();
        for (value, &side) in values.into_iter().zip(sides) {
            let side = *self.value(side)?.first()?;
            axes.push((value, side));
            goals.push(Goal::Within {
                value,
                least: ZERO,
                most: self.make(Term::Subtract(side, ONE)),
            });
        }
        self.sharing.pixels.insert(check, axes);
        Some((Topic::Index, goals))
    }
}
