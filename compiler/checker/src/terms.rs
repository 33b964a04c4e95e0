//! Terms: what a kernel's integers are, as exact functions of a launch's numbers.
//!
//! A term has one value for each work-item. Inside a loop, that is its value in the present turn, and
//! after the loop, in the last one. A condition is 0 or 1.

use clbind_model::{Number, Scalar};
use rustc_hash::FxHashMap;

pub type Id = u32;

pub const ZERO: Id = 0;
pub const ONE: Id = 1;

/// Arithmetic is that of whole numbers, and only [`Term::Wrap`] wraps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(i128),
    /// One of the launch's numbers, by its index.
    Known(usize, Scalar),
    /// Any value of the type.
    Data(Scalar),
    /// Any value from the first to the second.
    Between(Id, Id),
    Add(Id, Id),
    Subtract(Id, Id),
    Multiply(Id, Id),
    /// A count of elements of this size, in bytes. It is any value if that passes `FAR_OFFSET`.
    Bytes(Id, u64),
    /// As in C, but 0 where that has no result.
    Divide(Id, Id, Scalar),
    /// Likewise. The third is the quotient.
    Remainder(Id, Id, Id),
    /// It rounds down.
    ShiftRight(Id, Id),
    PowerOfTwo(Id),
    BitAnd(Id, Id),
    BitOr(Id, Id),
    BitXor(Id, Id),
    Min(Id, Id),
    Max(Id, Id),
    /// The value of the type that is congruent to both. The second has no wrapping that this undoes.
    Wrap(Scalar, Id, Id),
    Less(Id, Id),
    Equal(Id, Id),
    Not(Id),
    And(Id, Id),
    Or(Id, Id),
    /// The value of an arm whose condition holds.
    Choice(Scalar, Box<[(Id, Id)]>),
    /// How often a loop has gone back to its start.
    Turns(usize),
    /// The sum of a term over a loop's earlier turns.
    Sum(usize, Id),
    Carried(Carried),
    /// What a carried value has turned out to be.
    Same(Id),
}

/// What a variable holds at the start of a loop's turn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Carried {
    pub by: usize,
    pub scalar: Scalar,
    pub first: Id,
    pub next: Id,
    /// Its value by the count of turns.
    pub formula: Option<Id>,
}

pub struct Loop {
    /// What holds when it is entered.
    pub entry: Id,
    /// What holds when it goes back to its start.
    pub repeats: Id,
    pub turns: Id,
    pub carried: Vec<Id>,
    pub outer: Option<usize>,
    /// Whether it halves or doubles a variable.
    pub is_geometric: bool,
}

#[derive(Default)]
pub struct Terms {
    list: Vec<Term>,
    /// For each, the latest term in it that is not a function of its operands.
    latest: Vec<Id>,
    ids: FxHashMap<Term, Id>,
    pub loops: Vec<Loop>,
}

impl std::ops::Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.list[id as usize]
    }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self::default();
        terms.constant(0);
        terms.constant(1);
        terms
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Visits all that a term's value follows from.
    pub fn for_each_operand(&self, id: Id, visit: &mut dyn FnMut(Id)) {
        use Term::*;
        match self[id] {
            Constant(_) | Known(..) | Data(_) => {}
            Bytes(a, _) | PowerOfTwo(a) | Not(a) | Same(a) => visit(a),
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
            | Or(a, b) => [a, b].into_iter().for_each(visit),
            Choice(_, ref arms) => arms.iter().flat_map(|arm| [arm.0, arm.1]).for_each(visit),
            Turns(of) => [self.loops[of].entry, self.loops[of].repeats]
                .into_iter()
                .for_each(visit),
            Sum(of, step) => [self.loops[of].turns, step].into_iter().for_each(visit),
            Carried(it) => [self.loops[it.by].turns, it.first, it.next]
                .into_iter()
                .for_each(visit),
        }
    }

    /// A term that is equal to no other.
    pub fn unique(&mut self, term: Term) -> Id {
        self.latest.push(self.list.len() as Id);
        self.list.push(term);
        self.list.len() as Id - 1
    }

    /// Says what a unique term has turned out to be.
    pub fn replace(&mut self, id: Id, term: Term) {
        if let Term::Same(same) = term {
            self.latest[id as usize] = self.latest[same as usize];
        }
        self.list[id as usize] = term;
    }

    /// Says that a unique term has had its value from the start.
    pub fn make_oldest(&mut self, id: Id) {
        self.latest[id as usize] = 0;
    }

    /// Whether a term had its value before a unique one was made.
    pub fn is_older(&self, id: Id, unique: Id) -> bool {
        self.latest[id as usize] < unique
    }

    pub fn resolve(&self, mut id: Id) -> Id {
        while let Term::Same(same) = self[id] {
            id = same;
        }
        id
    }

    pub fn constant(&mut self, value: i128) -> Id {
        self.make(Term::Constant(value))
    }

    pub fn value(&self, id: Id) -> Option<i128> {
        match self[id] {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// A term that is a function of its operands.
    pub fn make(&mut self, term: Term) -> Id {
        if let Some(id) = self
            .simplified(&term)
            .or_else(|| self.ids.get(&term).copied())
        {
            return id;
        }
        let (id, mut latest) = (self.unique(term.clone()), 0);
        self.for_each_operand(id, &mut |it| latest = self.latest[it as usize].max(latest));
        self.latest[id as usize] = latest;
        self.ids.insert(term, id);
        id
    }

    fn simplified(&mut self, term: &Term) -> Option<Id> {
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
            Add(a, b) => both(a, b).and_then(|(a, b)| a.checked_add(b))?,
            Subtract(a, b) => both(a, b).and_then(|(a, b)| a.checked_sub(b))?,
            Multiply(a, b) => both(a, b).and_then(|(a, b)| a.checked_mul(b))?,
            BitAnd(a, b) => both(a, b).map(|(a, b)| a & b)?,
            Less(a, b) => both(a, b).map(|(a, b)| (a < b).into())?,
            Equal(a, b) => both(a, b).map(|(a, b)| (a == b).into())?,
            PowerOfTwo(a) => 1 << self.value(a).filter(|count| (0..64).contains(count))?,
            _ => return None,
        };
        Some(self.constant(value))
    }

    pub fn is_condition(&self, id: Id) -> bool {
        use Term::*;
        id <= ONE || matches!(self[id], Less(..) | Equal(..) | Not(_) | And(..) | Or(..))
    }

    /// The condition that a term is not 0.
    pub fn truth(&mut self, id: Id) -> Id {
        if self.is_condition(id) {
            return id;
        }
        self.condition_of_mask(id).unwrap_or_else(|| {
            let is_zero = self.make(Term::Equal(id, ZERO));
            self.make(Term::Not(is_zero))
        })
    }

    /// The condition, if this is -1 where one holds and otherwise 0, as vectors compare.
    pub fn condition_of_mask(&self, id: Id) -> Option<Id> {
        match self[id] {
            Term::Subtract(ZERO, condition) if self.is_condition(condition) => Some(condition),
            _ => None,
        }
    }

    pub fn wrap(&mut self, scalar: Scalar, id: Id) -> Id {
        let (least, most) = Number::range(scalar);
        let (low, high) = match self[id] {
            Term::Constant(value) => {
                return self
                    .constant(value.wrapping_sub(least).rem_euclid(most - least + 1) + least);
            }
            Term::Known(_, own) | Term::Data(own) | Term::Wrap(own, ..) | Term::Choice(own, _) => {
                Number::range(own)
            }
            Term::Carried(it) => Number::range(it.scalar),
            _ if self.is_condition(id) => (0, 1),
            _ => (i128::MIN, i128::MAX),
        };
        if least <= low && high <= most {
            return id;
        }
        let congruent = match self[id] {
            Term::Add(a, b) | Term::Subtract(a, b) | Term::Multiply(a, b) => {
                let (a, b) = (self.congruent(scalar, a), self.congruent(scalar, b));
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

    /// A term with the same low bits, as many as the type has, that is likelier not to wrap.
    pub fn congruent(&mut self, scalar: Scalar, id: Id) -> Id {
        match self[id] {
            Term::Wrap(own, _, congruent) if own.size() >= scalar.size() => congruent,
            Term::Constant(value) => {
                let spare = 128 - 8 * scalar.size();
                self.constant(value << spare >> spare)
            }
            _ => id,
        }
    }

    pub fn choice(&mut self, scalar: Scalar, arms: impl IntoIterator<Item = (Id, Id)>) -> Id {
        let arms = arms.into_iter().filter(|arm| arm.0 != ZERO);
        let arms: Box<[_]> = arms
            .map(|(when, value)| (when, self.resolve(value)))
            .collect();
        match arms.first() {
            Some(&(_, first)) if arms.iter().all(|arm| arm.1 == first) => first,
            None => ZERO,
            _ => self.unique(Term::Choice(scalar, arms)),
        }
    }
}
