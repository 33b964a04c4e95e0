//! This module chooses among overloads, by clang's ranks of implicit conversions. A lower rank is a
//! better match.

use super::conversion::{integer, promoted};
use super::{Checker, Class, plain_type};
use crate::Standard;
use crate::builtin::{Builtin, Suffix};
use crate::keyword::builtin_type;
use crate::tree::{Callee, ExpressionId};
use clbind_model::{ImageKind, Qualified, Scalar, Space, Type};
use std::sync::Arc;

/// The rank of an argument that has the parameter's type.
const EXACT: u8 = 0;
/// The rank of a pointer that gains a qualifier or is converted to the generic address space.
const QUALIFICATION: u8 = 1;
/// The rank of an integer promotion, or of a `float` that becomes a `double`.
const PROMOTION: u8 = 2;
/// The rank of an ordinary implicit conversion, such as one between two scalar types.
const CONVERSION: u8 = 3;
/// The rank of a scalar that is widened to a vector.
const WIDENING: u8 = 4;
/// The rank of a pointer conversion that C allows only with a warning.
const INCOMPATIBLE: u8 = 5;

/// An overload that the arguments can be converted to.
pub(super) struct Candidate {
    pub callee: Callee,
    /// The overload's result type, followed by the types of its parameters.
    pub types: Vec<Arc<Qualified>>,
    /// The rank of each argument's conversion.
    ranks: Vec<u8>,
}

impl Candidate {
    fn is_exact(&self) -> bool {
        self.ranks.iter().all(|&rank| rank == EXACT)
    }
}

/// Chooses the overload to call: the candidate that converts every argument at least as well as
/// each other candidate does. Returns `None` if there is no such candidate. If several candidates
/// have the same ranks, the first is chosen when they match exactly or have identical types, and
/// otherwise the call is ambiguous and gives `None`. A candidate that needs an incompatible pointer
/// conversion is considered only if all candidates need one.
pub(super) fn best_candidate(mut candidates: Vec<Candidate>) -> Option<Candidate> {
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
    /// Ranks the conversion of each argument for one overload. `types` holds the overload's result
    /// type, followed by its parameter types. Returns `None` if the arguments do not fit the
    /// parameters.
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

    /// Returns the rank of converting `argument` to the type `to`, or `None` if it cannot be
    /// converted.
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

    /// Returns the rank of converting a pointer to `from` into a pointer to `to`, or `None` if
    /// their address spaces forbid it.
    fn pointer_rank(&self, from: &Qualified, to: &Qualified) -> Option<u8> {
        let have = from.qualifiers;
        let want = to.qualifiers;
        let changes_space = self.space(from) != self.space(to);
        if changes_space
            && (self.space(to) != Space::Generic || self.space(from) == Space::Constant)
        {
            return None;
        }
        let drops_qualifier =
            have.is_const && !want.is_const || have.is_volatile && !want.is_volatile;
        Some(match self.is_same(from, to) {
            true if !drops_qualifier => {
                let gains_qualifier =
                    have.is_const != want.is_const || have.is_volatile != want.is_volatile;
                if changes_space || gains_qualifier {
                    QUALIFICATION
                } else {
                    EXACT
                }
            }
            false if !drops_qualifier && (to.bare == Type::Void || from.bare == Type::Void) => {
                CONVERSION
            }
            _ => INCOMPATIBLE,
        })
    }

    /// Returns the overloads of a built-in function that the arguments fit. If one fits exactly,
    /// only that one is returned.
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
                    types.extend(self.type_of_table_word(word, scalar, lanes, argument, arguments));
                }
                match self.candidate(callee, types, arguments) {
                    Some(candidate) if candidate.is_exact() => return vec![candidate],
                    candidate => found.extend(candidate),
                }
            }
        }
        found
    }

    /// Returns the type that a `word` of `table.txt` stands for, in the overload for `scalar` and
    /// `lanes`. A word is one type in a signature, such as `T`. `argument` is the argument that is
    /// passed for that parameter, or `None` for the result, and `all` are the call's arguments.
    fn type_of_table_word(
        &self,
        word: &str,
        scalar: Scalar,
        lanes: u8,
        argument: Option<ExpressionId>,
        all: &[ExpressionId],
    ) -> Option<Arc<Qualified>> {
        let size = scalar.size();
        let is_signed = scalar.is_signed_integer();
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
            b"T" => self.number_type(scalar, lanes),
            b"S" => self.number_type(scalar, 1),
            b"uint" => self.number_type(Scalar::Uint, 1),
            b"size_t" => plain_type(
                self.tree
                    .sized_for_device(Type::Spelled("size_t", Scalar::Ulong)),
            ),
            b"U" => self.number_type(integer(size, false), lanes),
            b"I" => self.number_type(integer(size, true), lanes),
            b"R" => self.comparison_type(scalar, lanes),
            b"W" => self.number_type(integer(2 * size, is_signed), lanes),
            b"intN" => self.number_type(Scalar::Int, lanes),
            b"M" => self.number_type(integer(size, false), mask_lanes()?),
            b"X" => self.number_type(scalar, mask_lanes()?),
            b"A" => plain_type(builtin_type(
                &format!("atomic_{}", scalar.name()),
                Standard::Cl30,
            )?),
            b"image" => image().map(|_| self.tree[all[0]].ty.clone())?,
            b"ints" => self.number_type(Scalar::Int, axes()?),
            b"floats" => self.number_type(Scalar::Float, axes()?),
            b"size" => self.number_type(
                Scalar::Int,
                if image()? == ImageKind::Image3d { 4 } else { 2 },
            ),
            _ => match word.split_once('&') {
                // A pointer parameter has an overload for each address space, so it takes the
                // argument's qualifiers.
                Some((_, to)) => {
                    let given = self.tree[argument?].ty.inner().map(|to| to.qualifiers);
                    let mut to =
                        Qualified::clone(&*self.type_of_table_word(to, scalar, lanes, None, all)?);
                    to.qualifiers = given.unwrap_or_default();
                    plain_type(Type::Pointer(to.into()))
                }
                None => plain_type(builtin_type(word, Standard::Cl30)?),
            },
        })
    }
}
