//! Linear forms: a constant, plus multiples of terms that are only known by their intervals.

use super::interval::{floor, gcd, is_tame, multiply};
use crate::symbolic::TermId;

const MAX_PARTS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i128,
    count: usize,
    /// In rising order.
    terms: [TermId; MAX_PARTS],
    factors: [i64; MAX_PARTS],
}

impl Linear {
    pub fn constant(constant: i128) -> Self {
        Self {
            constant,
            ..Self::default()
        }
    }

    pub fn term(id: TermId) -> Self {
        let mut form = Self {
            count: 1,
            ..Self::default()
        };
        (form.terms[0], form.factors[0]) = (id, 1);
        form
    }

    pub fn value(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    pub fn is_relation(&self) -> bool {
        self.count > 1
    }

    /// Each term with its factor, which is not 0.
    pub fn parts(&self) -> impl Iterator<Item = (TermId, i128)> {
        (0..self.count).map(|index| (self.terms[index], self.factors[index].into()))
    }

    pub fn factor(&self, id: TermId) -> i128 {
        self.parts()
            .find(|part| part.0 == id)
            .map_or(0, |part| part.1)
    }

    /// `a * self + b * other`, unless that is too large or has too many terms.
    pub fn combine(&self, a: i128, other: &Self, b: i128) -> Option<Self> {
        if a == 1 && other.count == 0 {
            return self.plus(multiply(b, other.constant)?);
        }
        let constant = multiply(a, self.constant)?.checked_add(multiply(b, other.constant)?);
        let (mut sum, mut i, mut j) = (Self::constant(constant.filter(|&it| is_tame(it))?), 0, 0);
        while i < self.count || j < other.count {
            let next = |form: &Self, at: usize| form.terms[..form.count].get(at).copied();
            let id = [next(self, i), next(other, j)]
                .into_iter()
                .flatten()
                .min()?;
            let mut factor = 0i64;
            for (form, at, by) in [(self, &mut i, a), (other, &mut j, b)] {
                if next(form, *at) == Some(id) {
                    factor =
                        factor.checked_add(form.factors[*at].checked_mul(by.try_into().ok()?)?)?;
                    *at += 1;
                }
            }
            if factor != 0 {
                *sum.terms.get_mut(sum.count)? = id;
                sum.factors[sum.count] = factor;
                sum.count += 1;
            }
        }
        Some(sum)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, -1)
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        self.combine(factor, &Self::default(), 0)
    }

    pub fn plus(mut self, constant: i128) -> Option<Self> {
        self.constant = self
            .constant
            .checked_add(constant)
            .filter(|&it| is_tame(it))?;
        Some(self)
    }

    /// What all of its factors are multiples of.
    pub fn divisor(&self) -> i128 {
        let factors = self.factors[..self.count].iter();
        factors
            .fold(0, |all, factor| gcd(all, factor.unsigned_abs()))
            .max(1)
            .into()
    }

    /// The form with the least factors that is at most 0 for the same integers.
    pub fn reduced(mut self) -> Self {
        let divisor = self.divisor();
        if divisor > 1 {
            self.constant = -floor(-self.constant, divisor);
            self.factors = self
                .factors
                .map(|factor| (i128::from(factor) / divisor) as i64);
        }
        self
    }
}
