//! Choosing among overloads, by clang's ranks of conversions.

use super::conversion::{integer, promoted};
use super::{Checker, Class, plain};
use crate::Standard;
use crate::builtin::{Builtin, Suffix};
use crate::keyword::builtin_type;
use crate::tree::{Callee, ExpressionId};
use clbind_model::{ImageKind, Qualified, Scalar, Space, Type};
use std::sync::Arc;

const EXACT: u8 = 0;
/// A pointer gains a qualifier or becomes generic.
const QUALIFICATION: u8 = 1;
const PROMOTION: u8 = 2;
const CONVERSION: u8 = 3;
const WIDENING: u8 = 4;
/// C allows it with a warning.
const INCOMPATIBLE: u8 = 5;

/// An overload that the arguments can be converted to.
pub(super) struct Candidate {
    pub callee: Callee,
    /// The result, then the parameters.
    pub types: Vec<Arc<Qualified>>,
    ranks: Vec<u8>,
}

impl Candidate {
    fn is_exact(&self) -> bool {
        self.ranks.iter().all(|&rank| rank == EXACT)
    }
}

/// The candidate that no other beats in any argument. Of equal ones, the first.
pub(super) fn best(mut candidates: Vec<Candidate>) -> Option<Candidate> {
    if candidates
        .iter()
        .any(|it| !it.ranks.contains(&INCOMPATIBLE))
    {
        candidates.retain(|it| !it.ranks.contains(&INCOMPATIBLE));
    }
    let beats = |a: &Candidate, b: &Candidate| {
        a.ranks.iter().zip(&b.ranks).all(|(x, y)| x <= y)
            && (a.ranks != b.ranks || a.types == b.types || a.is_exact())
    };
    let sum = |index: &usize| {
        candidates[*index]
            .ranks
            .iter()
            .map(|&rank| u32::from(rank))
            .sum::<u32>()
    };
    let index = (0..candidates.len()).min_by_key(sum)?;
    let is_best = candidates
        .iter()
        .all(|other| beats(&candidates[index], other));
    is_best.then(|| candidates.swap_remove(index))
}

impl Checker {
    pub(super) fn candidate(
        &self,
        callee: &Callee,
        types: Vec<Arc<Qualified>>,
        arguments: &[ExpressionId],
    ) -> Option<Candidate> {
        let mut ranks = Vec::with_capacity(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            ranks.push(self.rank(argument, types.get(index + 1)?)?);
        }
        (types.len() == arguments.len() + 1).then(|| Candidate {
            callee: callee.clone(),
            types,
            ranks,
        })
    }

    fn rank(&self, argument: ExpressionId, to: &Qualified) -> Option<u8> {
        let from = &self.tree.expressions[argument as usize].ty;
        Some(match (self.class(&from.bare), self.class(&to.bare)) {
            (Class::Number(a, 1), Class::Number(b, 1)) => {
                let is_enum = |ty: &Type| matches!(ty, Type::Enum(_));
                if from.bare == to.bare
                    || a == b && from.is_bool() == to.is_bool() && !is_enum(from) && !is_enum(to)
                {
                    EXACT
                } else if (b == promoted(a) || (a, b) == (Scalar::Float, Scalar::Double))
                    && !is_enum(to)
                {
                    PROMOTION
                } else {
                    CONVERSION
                }
            }
            (Class::Number(_, 1), Class::Number(..)) => WIDENING,
            (a @ Class::Number(..), b) if a == b => EXACT,
            (Class::Number(a, 1), Class::Other) if !a.is_float() => CONVERSION,
            (Class::Other, Class::Number(_, 1)) if matches!(from.bare, Type::Opaque(_)) => {
                CONVERSION
            }
            (_, Class::Pointer) if self.is_null(argument) => CONVERSION,
            (Class::Pointer, Class::Number(..)) if to.is_bool() => CONVERSION,
            (Class::Pointer, Class::Pointer) => self.pointer_rank(from.inner()?, to.inner()?)?,
            (Class::Record | Class::Other, _) if self.is_same(from, to) => {
                let access = |ty: &Qualified| {
                    ty.qualifiers
                        .access
                        .unwrap_or(clbind_model::Access::ReadOnly)
                };
                (access(from) == access(to)).then_some(EXACT)?
            }
            _ => return None,
        })
    }

    fn pointer_rank(&self, from: &Qualified, to: &Qualified) -> Option<u8> {
        let (have, want) = (from.qualifiers, to.qualifiers);
        let is_moved = self.space(from) != self.space(to);
        if is_moved && (self.space(to) != Space::Generic || self.space(from) == Space::Constant) {
            return None;
        }
        let is_dropped = have.is_const && !want.is_const || have.is_volatile && !want.is_volatile;
        Some(match self.is_same(from, to) {
            true if !is_dropped => {
                let is_gained =
                    have.is_const != want.is_const || have.is_volatile != want.is_volatile;
                if is_moved || is_gained {
                    QUALIFICATION
                } else {
                    EXACT
                }
            }
            false if !is_dropped && (to.bare == Type::Void || from.bare == Type::Void) => {
                CONVERSION
            }
            _ => INCOMPATIBLE,
        })
    }

    /// The overloads of a built-in function that fit. One that fits exactly comes alone.
    pub(super) fn builtin_candidates(
        &self,
        callee: &Callee,
        builtin: &Builtin,
        suffix: &Suffix,
        arguments: &[ExpressionId],
    ) -> Vec<Candidate> {
        let numbers = arguments.iter().filter_map(|&id| {
            let ty = &self.tree[id].ty.bare;
            match self.class(if let Type::Pointer(to) = ty {
                &to.bare
            } else {
                ty
            }) {
                Class::Number(scalar, lanes) => Some((scalar, lanes)),
                _ => None,
            }
        });
        let numbers = Vec::from_iter(numbers);
        let lanes = match (suffix, &builtin.lanes[..]) {
            (&Suffix::Lanes(lanes), _) | (_, &[lanes]) => lanes,
            _ => numbers
                .iter()
                .map(|number| number.1)
                .find(|&lanes| lanes > 1)
                .unwrap_or(1),
        };
        let mut found = Vec::new();
        let likely = numbers
            .first()
            .map(|number| number.0)
            .filter(|scalar| builtin.scalars.contains(scalar));
        let others = builtin
            .scalars
            .iter()
            .copied()
            .filter(|&scalar| Some(scalar) != likely);
        for scalar in likely
            .into_iter()
            .chain(others)
            .filter(|_| builtin.lanes.contains(&lanes))
        {
            for form in builtin
                .forms
                .iter()
                .filter(|form| form.len() == arguments.len() + 1)
            {
                let mut types = Vec::with_capacity(form.len());
                for (index, word) in form.iter().enumerate() {
                    let argument = index.checked_sub(1).map(|index| arguments[index]);
                    types.extend(self.word(word, (scalar, lanes), argument, arguments));
                }
                match self.candidate(callee, types, arguments) {
                    Some(candidate) if candidate.is_exact() => return vec![candidate],
                    candidate => found.extend(candidate),
                }
            }
        }
        found
    }

    /// The type that a word of the table stands for.
    fn word(
        &self,
        word: &str,
        (scalar, lanes): (Scalar, u8),
        argument: Option<ExpressionId>,
        all: &[ExpressionId],
    ) -> Option<Arc<Qualified>> {
        let (size, is_signed) = (scalar.size(), scalar.is_signed_integer());
        let mask_lanes = || match self.class_of(*all.last()?) {
            Class::Number(_, lanes @ (2 | 4 | 8 | 16)) => Some(lanes),
            _ => None,
        };
        let image = || match self.tree[*all.first()?].ty.bare {
            Type::Image(kind) => Some(kind),
            _ => None,
        };
        let axes = || {
            Some(match image()? {
                ImageKind::Image1d | ImageKind::Image1dBuffer => 1,
                ImageKind::Image1dArray | ImageKind::Image2d => 2,
                ImageKind::Image2dArray | ImageKind::Image3d => 4,
            })
        };
        Some(match word.as_bytes() {
            b"T" => self.number(scalar, lanes),
            b"S" => self.number(scalar, 1),
            b"uint" => self.number(Scalar::Uint, 1),
            b"size_t" => plain(Type::Spelled("size_t", Scalar::Ulong)),
            b"U" => self.number(integer(size, false), lanes),
            b"I" => self.number(integer(size, true), lanes),
            b"R" => self.truth(scalar, lanes),
            b"W" => self.number(integer(2 * size, is_signed), lanes),
            b"intN" => self.number(Scalar::Int, lanes),
            b"M" => self.number(integer(size, false), mask_lanes()?),
            b"X" => self.number(scalar, mask_lanes()?),
            b"A" => plain(builtin_type(
                &format!("atomic_{}", scalar.name()),
                Standard::Cl30,
            )?),
            b"image" => image().map(|_| self.tree[all[0]].ty.clone())?,
            b"ints" => self.number(Scalar::Int, axes()?),
            b"floats" => self.number(Scalar::Float, axes()?),
            b"size" => self.number(
                Scalar::Int,
                if image()? == ImageKind::Image3d { 4 } else { 2 },
            ),
            _ => match word.split_once('&') {
                // Each address space has its overload.
                Some((_, to)) => {
                    let given = self.tree[argument?].ty.inner().map(|to| to.qualifiers);
                    let mut to = Qualified::clone(&*self.word(to, (scalar, lanes), None, all)?);
                    to.qualifiers = given.unwrap_or_default();
                    plain(Type::Pointer(to.into()))
                }
                None => plain(builtin_type(word, Standard::Cl30)?),
            },
        })
    }
}
