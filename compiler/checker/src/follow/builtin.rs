//! Calls of built-in functions.

use super::values::Value;
use super::{Follower, Outcome};
use crate::claims::{Check, Goal};
use crate::queries::Queries;
use crate::terms::{Id, ONE, Term, ZERO};
use clbind_model::checks::Known;
use clbind_model::{ImageKind, Number, Scalar, Space, Type};
use clbind_syntax::tree::ExpressionId;
use clbind_syntax::{Binary, Effect};

impl Follower<'_> {
    /// The inner `None` is any value.
    pub(super) fn builtin(
        &mut self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Outcome<Option<Value>> {
        match effect {
            Effect::Load | Effect::Store | Effect::Output | Effect::Atomic => {
                return self
                    .through_pointers(id, effect, name, arguments)
                    .map(|()| None);
            }
            Effect::AsyncCopy => return self.copy(arguments).map(|()| None),
            _ => {}
        }
        let values = arguments
            .iter()
            .map(|&id| self.value(id))
            .collect::<Outcome<Vec<_>>>()?;
        if let Effect::ImageRead | Effect::ImageWrite = effect {
            return self.image(id, arguments, &values).map(|()| None);
        }
        Some(self.result(id, effect, name, arguments, &values))
    }

    fn result(
        &mut self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
        values: &[Value],
    ) -> Option<Value> {
        let (tree, ty) = (self.tree, &self.tree[id].ty);
        let (scalar, lanes) = tree.number(ty).filter(|it| !it.0.is_float())?;
        if name == "get_work_dim" {
            return Some(vec![self.known(Known::Dimensions, scalar)]);
        }
        let (first, given) = (
            values
                .first()
                .filter(|_| values.iter().all(|it| !it.is_empty()))?,
            &tree[arguments[0]].ty,
        );
        if let Type::Image(kind) = given.bare {
            let axes = kind.axes();
            let side = |side| {
                axes.iter()
                    .position(|it| *it == side)
                    .map(|axis| first[axis])
            };
            let sides = match name.strip_prefix("get_image_")? {
                "dim" if kind != ImageKind::Image3d => vec![side("width")?, side("height")?],
                name => vec![side(name)?],
            };
            return Some(self.converted(&sides, ty));
        }
        let own = tree.number(given)?;
        match (effect, name, values) {
            (Effect::GlobalId | Effect::WorkItem | Effect::WorkGroup, ..) => {
                let d = self.terms.value(first[0]).filter(|d| (0..3).contains(d))?;
                return Some(vec![self.of_grid(name, d as usize)?]);
            }
            (Effect::Reinterpret, ..) if own.0.size() != scalar.size() || own.1 != lanes => {
                return None;
            }
            (Effect::Reinterpret | Effect::Convert, ..) if !name.contains("_sat") => {
                return Some(self.converted(first, ty));
            }
            (_, "mul24" | "mad24", [a, b, rest @ ..]) => {
                let product = self.operation(id, Binary::Multiply, a, b, own)?;
                return rest.first().map_or(Some(product.clone()), |c| {
                    self.operation(id, Binary::Add, &product, c, own)
                });
            }
            (_, "select", [a, b, test]) if lanes > 1 => return self.select(ty, a, b, test),
            (_, "any" | "all", _) => {
                let (join, start): (fn(Id, Id) -> Term, _) = if name == "any" {
                    (Term::Or, ZERO)
                } else {
                    (Term::And, ONE)
                };
                let next = |all, &lane| {
                    let condition = self.terms.condition_of_mask(lane)?;
                    Some(self.make(join(all, condition)))
                };
                return first
                    .iter()
                    .try_fold(start, next)
                    .map(|condition| vec![condition]);
            }
            _ => {}
        }
        let lane = |lane: usize| {
            let operands = Vec::from_iter(values.iter().map(|value| value[lane % value.len()]));
            self.of_integers(effect, name, &operands, scalar)
        };
        (0..lanes.into()).map(lane).collect()
    }

    fn of_integers(
        &mut self,
        effect: Effect,
        name: &str,
        operands: &[Id],
        scalar: Scalar,
    ) -> Option<Id> {
        let exact = match (name, operands) {
            (_, &[a]) if effect == Effect::Convert => {
                let (least, most) = Number::range(scalar);
                let [least, most] = [least, most].map(|n| self.terms.constant(n));
                return self.of_integers(Effect::Pure, "clamp", &[a, least, most], scalar);
            }
            ("min", &[a, b]) => Term::Min(a, b),
            ("max", &[a, b]) => Term::Max(a, b),
            ("clamp", &[a, least, most]) => Term::Min(self.make(Term::Max(a, least)), most),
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

    fn through_pointers(
        &mut self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Outcome {
        let (tree, moved) = (
            self.tree,
            self.tree.moved_lanes(id, effect, name, arguments),
        );
        for (index, &argument) in arguments.iter().enumerate() {
            let Type::Pointer(to) = &tree[argument].ty.bare else {
                if moved.is_none() || index + 2 != arguments.len() {
                    self.value(argument)?;
                }
                continue;
            };
            let (size, align) = tree.stored_size_and_align(&to.bare.clone().into())?;
            let mut pointer = self.pointer(argument)?;
            if let Some((_, step)) = moved {
                let bytes = self.bytes(arguments[index - 1], step * size)?;
                pointer = self.moved(pointer, Term::Add, bytes);
            }
            let bytes = self
                .terms
                .constant((moved.map_or(1, |it| it.0) * size).into());
            self.claim_inside(
                argument,
                self.origins.pointed_to(argument),
                pointer,
                bytes,
                align,
            );
        }
        Some(())
    }

    fn copy(&mut self, arguments: &[ExpressionId]) -> Outcome {
        let tree = self.tree;
        let pointers = [self.pointer(arguments[0])?, self.pointer(arguments[1])?];
        let numbers = arguments[2..]
            .iter()
            .map(|&id| self.value(id))
            .collect::<Outcome<Vec<_>>>()?;
        let (count, stride) = (
            *numbers[0].first()?,
            if numbers.len() == 3 {
                *numbers[1].first()?
            } else {
                ONE
            },
        );
        let (guard, is_any) = (self.state.guard, self.terms.truth(count));
        self.split(is_any);
        for (&argument, pointer) in arguments.iter().zip(pointers) {
            let to = tree[argument].ty.inner()?;
            let (size, align) = tree.stored_size_and_align(to)?;
            let before = self.make(Term::Subtract(count, ONE));
            let last = self.make(Term::Multiply(
                before,
                if to.qualifiers.space == Some(Space::Local) {
                    ONE
                } else {
                    stride
                },
            ));
            let elements = self.make(Term::Add(last, ONE));
            let bytes = self.make(Term::Bytes(elements, size));
            self.claim_inside(
                argument,
                self.origins.pointed_to(argument),
                pointer,
                bytes,
                align,
            );
        }
        self.state.guard = guard;
        Some(())
    }

    fn image(&mut self, id: ExpressionId, arguments: &[ExpressionId], values: &[Value]) -> Outcome {
        let (tree, guard) = (self.tree, self.state.guard);
        let Type::Image(kind) = tree[arguments[0]].ty.bare else {
            return None;
        };
        let (has_sampler, first) = (
            tree[arguments[1]].ty.bare == Type::Sampler,
            self.claims.len(),
        );
        let (check, span, at) = (
            Check::Access(id),
            tree[id].span,
            &values[1 + usize::from(has_sampler)],
        );
        if has_sampler {
            let flags = *values[1].first()?;
            let strays = self.may_stray(flags, at.is_empty());
            if at.is_empty() {
                self.claim(
                    check,
                    span,
                    Goal::Never {
                        condition: strays,
                        value: flags,
                    },
                );
            }
            self.split(strays);
        }
        for (&value, &side) in at.iter().zip(&values[0][..kind.axes().len()]) {
            let most = self.make(Term::Subtract(side, ONE));
            self.claim(
                check,
                span,
                Goal::Within {
                    value,
                    least: ZERO,
                    most,
                },
            );
        }
        for claim in &mut self.claims[first..] {
            claim.object.0 = self.origins.names(self.origins.pointed_to(arguments[0]));
        }
        self.state.guard = guard;
        Some(())
    }

    /// The condition that a sampler does not keep a read inside, as the printed check has it.
    fn may_stray(&mut self, flags: Id, has_floats: bool) -> Id {
        let repeating: &[_] = if has_floats {
            &[(0xf, 7), (0xf, 9)]
        } else {
            &[]
        };
        [(0xe, 2), (0xe, 4)]
            .iter()
            .chain(repeating)
            .fold(ONE, |all, &(mask, mode)| {
                let [mask, mode] = [mask, mode].map(|n| self.terms.constant(n));
                let own = self.make(Term::BitAnd(flags, mask));
                let is_mode = self.make(Term::Equal(own, mode));
                let is_other = self.make(Term::Not(is_mode));
                self.make(Term::And(all, is_other))
            })
    }
}
