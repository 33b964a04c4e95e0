//! Terms: symbolic expressions for a kernel's integers, as exact functions of a launch's arguments and sizes.
//!
//! A term has one value for each work-item. Inside a loop, that is its value in the present iteration, and
//! after the loop, its value in the last one. A condition is a term whose value is 0 or 1.

use crate::ir::Group;
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Number, Scalar};
use rustc_hash::FxHashMap;

/// The position of a term in its [`Terms`]. A term that was made later has a greater id.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct TermId(u32);

pub const ZERO: TermId = TermId(0);
pub const ONE: TermId = TermId(1);

impl TermId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Arithmetic on terms is that of whole numbers, and only [`Term::Wrap`] wraps.
#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Term {
    Constant(i128),
    /// An argument, a length or a grid size of the launch, by its position in [`Claims::known`](super::Claims::known).
    Known(usize, Scalar),
    /// Any value of the type.
    Data(Scalar),
    /// Any value of the type, which a load gives only if it strays from the integers that it is meant to choose among.
    Stray(Scalar),
    /// Any value that the operand, a [`Term::Choice`] among all that an array is given, takes at any time.
    Element(Scalar, TermId),
    /// Any value from the first operand to the second.
    Between(TermId, TermId),
    Add(TermId, TermId),
    Subtract(TermId, TermId),
    Multiply(TermId, TermId),
    /// A count times a pointer's stride. It is any value if that product passes `FAR_OFFSET`.
    Scaled(TermId, u64),
    /// C's quotient in this type, or 0 where that has no result.
    Divide(TermId, TermId, Scalar),
    /// C's remainder, or 0 where that has no result. The third operand is the quotient.
    Remainder(TermId, TermId, TermId),
    /// The first operand divided by 2 to the power of the second, rounded down.
    ShiftRight(TermId, TermId),
    PowerOfTwo(TermId),
    BitAnd(TermId, TermId),
    BitOr(TermId, TermId),
    BitXor(TermId, TermId),
    Min(TermId, TermId),
    Max(TermId, TermId),
    /// An integer result after it has wrapped into the type's range. The first term is the result before wrapping. The
    /// second is the same computation with the wrapping of its own operands left out, where that cannot change the low
    /// bits. Both wrap to the same value.
    Wrap(Scalar, TermId, TermId),
    Less(TermId, TermId),
    Equal(TermId, TermId),
    Not(TermId),
    And(TermId, TermId),
    Or(TermId, TermId),
    /// The value of an arm whose condition holds. Each arm is a condition and a value.
    Choice(Scalar, Box<[(TermId, TermId)]>),
    /// How often the loop at this position has gone back to its start.
    Iterations(usize),
    /// The sum of a term over the earlier iterations of the loop at this position.
    Sum(usize, TermId),
    Carried(Carried),
    /// Another name for a term. A carried value becomes this if its loop turns out not to change it.
    Same(TermId),
}

/// What a variable holds at the start of a loop's iteration.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Carried {
    /// The position of the loop in [`Terms::loops`].
    pub by: usize,
    pub scalar: Scalar,
    /// The value when the loop is entered.
    pub first: TermId,
    /// The value when the loop goes back to its start.
    pub next: TermId,
    /// The value as a function of the count of iterations, if one was found.
    pub formula: Option<TermId>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Loop {
    /// A condition that holds when the loop is entered.
    pub entry: TermId,
    /// A condition that holds when the loop goes back to its start.
    pub repeats: TermId,
    /// The loop's [`Term::Iterations`].
    pub iterations: TermId,
    /// The loop's [`Term::Carried`] values.
    pub carried: Vec<TermId>,
    /// The position in [`Terms::loops`] of the loop around this one.
    pub outer: Option<usize>,
    /// Whether the loop multiplies or divides a variable by a power of two.
    pub is_geometric: bool,
}

/// All terms of one kernel. A term that is a function of its operands is kept only once.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Terms {
    list: Vec<Term>,
    /// For each term, the latest [unique](Self::unique) term that its value depends on.
    latest_unique: Vec<TermId>,
    /// This serves only to make terms, which nothing does once they are stored.
    #[serde(skip)]
    ids: FxHashMap<Term, TermId>,
    pub loops: Vec<Loop>,
    /// The terms that are known to have one value in each group of this kind, as long as its work-items are in step.
    uniform: FxHashMap<TermId, Group>,
    pub global_ids: Vec<GlobalId>,
}

/// How a global id follows from the id of a work-group and a local id.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct GlobalId {
    pub id: TermId,
    pub sum: TermId,
    /// The condition that the local size is not known, in which case `sum` means nothing.
    pub is_unknown: TermId,
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.list[id.index()]
    }
}

impl Terms {
    /// Makes a list that holds [`ZERO`] and [`ONE`].
    pub fn new() -> Self {
        let mut terms = Self::default();
        terms.constant(0);
        terms.constant(1);
        terms
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = TermId> + use<> {
        (0..self.list.len() as u32).map(TermId)
    }

    /// Visits all the terms that a term's value follows from.
    pub fn for_each_operand(&self, id: TermId, visit: &mut dyn FnMut(TermId)) {
        use Term::*;
        let mut visit_all = |operands: &[TermId]| operands.iter().copied().for_each(&mut *visit);
        match self[id] {
            Constant(_) | Known(..) | Data(_) | Stray(_) => {}
            Scaled(a, _) | PowerOfTwo(a) | Not(a) | Same(a) | Element(_, a) => visit_all(&[a]),
            Between(a, b)
            | Add(a, b)
            | Subtract(a, b)
            | Multiply(a, b)
            | Divide(a, b, _)
            | Remainder(a, b, _)
            | ShiftRight(a, b)
            | BitAnd(a, b)
            | BitOr(a, b)
            | BitXor(a, b)
            | Min(a, b)
            | Max(a, b)
            | Wrap(_, a, b)
            | Less(a, b)
            | Equal(a, b)
            | And(a, b)
            | Or(a, b) => visit_all(&[a, b]),
            Choice(_, ref arms) => arms
                .iter()
                .for_each(|&(condition, value)| visit_all(&[condition, value])),
            Iterations(of) => visit_all(&[self.loops[of].entry, self.loops[of].repeats]),
            Sum(of, step) => visit_all(&[self.loops[of].iterations, step]),
            Carried(it) => visit_all(&[self.loops[it.by].iterations, it.first, it.next]),
        }
    }

    /// Adds a term that is taken to differ from all others, even from one that is written alike.
    pub fn unique(&mut self, term: Term) -> TermId {
        let id = TermId(self.list.len() as u32);
        self.latest_unique.push(id);
        self.list.push(term);
        id
    }

    /// Replaces the term `id`, which `Self::unique` made as a placeholder, now that its definition is known.
    pub fn replace(&mut self, id: TermId, term: Term) {
        if let Term::Same(same) = term {
            self.latest_unique[id.index()] = self.latest_unique[same.index()];
        }
        self.list[id.index()] = term;
    }

    /// Notes that the term `id`, which `Self::unique` made, has had its value from the start of the kernel, so that no
    /// loop is taken to change it.
    pub fn make_oldest(&mut self, id: TermId) {
        self.latest_unique[id.index()] = ZERO;
    }

    /// Whether the term `id` had its value before the term `unique` was made.
    pub fn is_older(&self, id: TermId, unique: TermId) -> bool {
        self.latest_unique[id.index()] < unique
    }

    pub fn mark_as_uniform(&mut self, id: TermId, group: Group) {
        let known = self.uniform.entry(id).or_insert(group);
        *known = group.max(*known);
    }

    /// Whether a term is marked as having one value in each group of this kind.
    pub fn is_marked_as_uniform(&self, id: TermId, group: Group) -> bool {
        self.uniform.get(&id).is_some_and(|&known| known >= group)
    }

    /// The term that `id` is another name for, or `id` itself.
    pub fn resolve(&self, mut id: TermId) -> TermId {
        while let Term::Same(same) = self[id] {
            id = same;
        }
        id
    }

    pub fn constant(&mut self, value: i128) -> TermId {
        self.make(Term::Constant(value))
    }

    /// The value of a term that is a constant.
    pub fn value(&self, id: TermId) -> Option<i128> {
        match self[id] {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Adds a term that is a function of its operands, unless an equal one is there already.
    pub fn make(&mut self, term: Term) -> TermId {
        if let Some(id) = self
            .simplified(&term)
            .or_else(|| self.ids.get(&term).copied())
        {
            return id;
        }
        let id = self.unique(term.clone());
        let mut latest = ZERO;
        self.for_each_operand(id, &mut |operand| {
            latest = self.latest_unique[operand.index()].max(latest)
        });
        self.latest_unique[id.index()] = latest;
        self.ids.insert(term, id);
        id
    }

    /// A simpler term that has the same value, if an identity or constant operands give one.
    fn simplified(&mut self, term: &Term) -> Option<TermId> {
        use Term::*;
        let both = |a, b| self.value(a).zip(self.value(b));
        let value = match *term {
            Add(a, ZERO)
            | Add(ZERO, a)
            | Subtract(a, ZERO)
            | Multiply(a, ONE)
            | Multiply(ONE, a)
            | And(a, ONE)
            | And(ONE, a)
            | Or(a, ZERO)
            | Or(ZERO, a) => return Some(a),
            And(_, ZERO) | And(ZERO, _) | Not(ONE) => 0,
            Or(_, ONE) | Or(ONE, _) | Not(ZERO) => 1,
            Not(a) => match self[a] {
                Not(condition) => return Some(condition),
                _ => return None,
            },
            Add(a, b) => both(a, b).and_then(|(a, b)| a.checked_add(b))?,
            Subtract(a, b) => both(a, b).and_then(|(a, b)| a.checked_sub(b))?,
            Multiply(a, b) => both(a, b).and_then(|(a, b)| a.checked_mul(b))?,
            Scaled(a, stride) => {
                let product = self.value(a)?.checked_mul(stride.into())?;
                Some(product).filter(|it| it.abs() <= FAR_OFFSET.into())?
            }
            BitAnd(a, b) => both(a, b).map(|(a, b)| a & b)?,
            Less(a, b) => both(a, b).map(|(a, b)| (a < b).into())?,
            Equal(a, b) => both(a, b).map(|(a, b)| (a == b).into())?,
            PowerOfTwo(a) => 1 << self.value(a).filter(|count| (0..64).contains(count))?,
            _ => return None,
        };
        Some(self.constant(value))
    }

    pub fn is_condition(&self, id: TermId) -> bool {
        use Term::*;
        id <= ONE || matches!(self[id], Less(..) | Equal(..) | Not(_) | And(..) | Or(..))
    }

    /// The condition that a term is not 0.
    pub fn truth(&mut self, id: TermId) -> TermId {
        if self.is_condition(id) {
            return id;
        }
        self.condition_of_mask(id).unwrap_or_else(|| {
            let is_zero = self.make(Term::Equal(id, ZERO));
            self.make(Term::Not(is_zero))
        })
    }

    /// The condition behind a lane of a vector comparison, which is -1 where that holds and otherwise 0.
    pub fn condition_of_mask(&self, id: TermId) -> Option<TermId> {
        match self[id] {
            Term::Subtract(ZERO, condition) if self.is_condition(condition) => Some(condition),
            _ => None,
        }
    }

    /// The term for `id`, an unbounded integer, after it has wrapped into the range of the type `scalar`.
    pub fn wrap(&mut self, scalar: Scalar, id: TermId) -> TermId {
        let (least, most) = Number::range(scalar);
        let (low, high) = match self[id] {
            Term::Constant(value) => {
                return self
                    .constant(value.wrapping_sub(least).rem_euclid(most - least + 1) + least);
            }
            Term::Known(_, ty)
            | Term::Data(ty)
            | Term::Element(ty, _)
            | Term::Wrap(ty, ..)
            | Term::Choice(ty, _) => Number::range(ty),
            Term::Carried(carried) => Number::range(carried.scalar),
            _ if self.is_condition(id) => (0, 1),
            _ => (i128::MIN, i128::MAX),
        };
        if least <= low && high <= most {
            return id;
        }
        let congruent = match self[id] {
            Term::Add(a, b) | Term::Subtract(a, b) | Term::Multiply(a, b) => {
                let a = self.congruent(scalar, a);
                let b = self.congruent(scalar, b);
                self.make(match self[id] {
                    Term::Add(..) => Term::Add(a, b),
                    Term::Subtract(..) => Term::Subtract(a, b),
                    _ => Term::Multiply(a, b),
                })
            }
            _ => self.congruent(scalar, id),
        };
        self.make(Term::Wrap(scalar, id, congruent))
    }

    /// A term that wraps to the same value of the type `scalar` as `id` does, but is likelier to fit that type without
    /// wrapping.
    pub fn congruent(&mut self, scalar: Scalar, id: TermId) -> TermId {
        match self[id] {
            Term::Wrap(ty, _, congruent) if ty.size() >= scalar.size() => congruent,
            Term::Constant(value) => {
                let spare_bits = 128 - 8 * scalar.size();
                self.constant(value << spare_bits >> spare_bits)
            }
            _ => id,
        }
    }

    /// The value of an arm whose condition holds. Each arm is a condition and a value.
    pub fn choice(
        &mut self,
        scalar: Scalar,
        arms: impl IntoIterator<Item = (TermId, TermId)>,
    ) -> TermId {
        let possible = arms.into_iter().filter(|&(condition, _)| condition != ZERO);
        let arms: Box<[_]> = possible
            .map(|(condition, value)| (condition, self.resolve(value)))
            .collect();
        match arms.first() {
            None => ZERO,
            Some(&(_, first)) if arms.iter().all(|&(_, value)| value == first) => first,
            Some(_) => self.unique(Term::Choice(scalar, arms)),
        }
    }
}
