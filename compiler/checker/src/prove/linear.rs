//! Linear forms: a constant plus multiples of variables. A variable is a term that is not linear in other terms.

#[cfg(test)]
mod tests;

use super::interval::{floor, gcd, is_below_limit, multiply};
use crate::symbolic::TermId;

/// The most variables that one form can have. The limit lets a form be copied without an allocation.
const MAX_VARIABLES: usize = 8;

/// The value `constant + factors[0] * terms[0] + factors[1] * terms[1] + ...`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i128,
    /// The number of variables. The later elements of both arrays keep their defaults, so equal forms compare equal.
    count: usize,
    /// The variables, in ascending order of their ids.
    terms: [TermId; MAX_VARIABLES],
    /// The factor of each variable, which is never 0.
    factors: [i64; MAX_VARIABLES],
}

impl Linear {
    pub fn constant(constant: i128) -> Self {
        Self {
            constant,
            ..Self::default()
        }
    }

    /// Makes the form `1 * id`.
    pub fn term(id: TermId) -> Self {
        let mut form = Self {
            count: 1,
            ..Self::default()
        };
        form.terms[0] = id;
        form.factors[0] = 1;
        form
    }

    /// Returns the form's value, if it has no variables.
    pub fn value(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    pub fn has_several_variables(&self) -> bool {
        self.count > 1
    }

    /// Returns each variable with its factor, which is never 0.
    pub fn variables(&self) -> impl Iterator<Item = (TermId, i128)> {
        (0..self.count).map(|index| (self.terms[index], self.factors[index].into()))
    }

    /// Returns the factor of the variable `id`, or 0 if the form does not have that variable.
    pub fn factor(&self, id: TermId) -> i128 {
        self.variables()
            .find(|&(variable, _)| variable == id)
            .map_or(0, |(_, factor)| factor)
    }

    /// Returns `a * self + b * other`, or `None` if a factor overflows an `i64` on the way, the constant fails
    /// [`is_below_limit`], or the result has more than [`MAX_VARIABLES`] variables.
    pub fn combine(&self, a: i128, other: &Self, b: i128) -> Option<Self> {
        if a == 1 && other.count == 0 {
            return self.plus(multiply(b, other.constant)?);
        }
        let constant = multiply(a, self.constant)?.checked_add(multiply(b, other.constant)?);
        let mut sum = Self::constant(constant.filter(|&it| is_below_limit(it))?);
        // Both lists of variables are sorted, so one pass merges them.
        let mut i = 0;
        let mut j = 0;
        while i < self.count || j < other.count {
            let next = |form: &Self, at: usize| form.terms[..form.count].get(at).copied();
            let id = [next(self, i), next(other, j)]
                .into_iter()
                .flatten()
                .min()?;
            let mut factor = 0i64;
            for (form, at, scale) in [(self, &mut i, a), (other, &mut j, b)] {
                if next(form, *at) == Some(id) {
                    let scaled = form.factors[*at].checked_mul(scale.try_into().ok()?)?;
                    factor = factor.checked_add(scaled)?;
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

    /// Returns `self - other`, within the limits of [`Self::combine`].
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, -1)
    }

    /// Returns `factor * self`, within the limits of [`Self::combine`].
    pub fn times(&self, factor: i128) -> Option<Self> {
        self.combine(factor, &Self::default(), 0)
    }

    /// Returns `self + constant`, unless the new constant fails [`is_below_limit`].
    pub fn plus(mut self, constant: i128) -> Option<Self> {
        self.constant = self
            .constant
            .checked_add(constant)
            .filter(|&it| is_below_limit(it))?;
        Some(self)
    }

    /// Returns the greatest common divisor of the factors, or 1 if the form has no variables.
    pub fn divisor(&self) -> i128 {
        let factors = self.factors[..self.count].iter();
        factors
            .fold(0, |common, factor| gcd(common, factor.unsigned_abs()))
            .max(1)
            .into()
    }

    /// Divides the form by the greatest common divisor of its factors, and rounds the constant up. The result is at
    /// most 0 for exactly the same integer values of the variables.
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
