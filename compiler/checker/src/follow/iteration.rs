//! Loops. The body is followed once, for any turn, and then formulas are found for what it carries.

use super::{Follower, Outcome};
use crate::claims::{Check, Goal};
use crate::origins::assigned_variable;
use crate::terms::{self, Carried, Id, ONE, Term, ZERO};
use clbind_model::{Scalar, Span};
use clbind_syntax::tree::{Loop, VariableId};
use std::collections::BTreeSet;
use std::mem::{replace, take};

/// How many terms the search for a step may look at.
const MAX_SEARCH: usize = 256;

impl Follower<'_> {
    pub(super) fn iteration(&mut self, it: &Loop, span: Span) -> Outcome {
        self.statements(&it.start)?;
        let (by, entry) = (self.terms.loops.len(), self.state.guard);
        let (turns, outer) = (self.terms.unique(Term::Turns(by)), self.within.replace(by));
        let (carried, is_geometric) = (Vec::new(), false);
        self.terms.loops.push(terms::Loop {
            entry,
            repeats: ZERO,
            turns,
            carried,
            outer,
            is_geometric,
        });
        let mut carried = Vec::new();
        for id in self.assigned_in(it) {
            let Some(mut value) = self.state.variables.get(&id).cloned() else {
                continue;
            };
            for (index, &(scalar, _)) in self.layout(&self.tree.variable(id).ty).iter().enumerate()
            {
                let own = Carried {
                    by,
                    scalar,
                    first: value[index],
                    next: ZERO,
                    formula: None,
                };
                value[index] = self.terms.unique(Term::Carried(own));
                carried.push((id, index, value[index], own));
            }
            self.set(id, value);
        }

        let jumps = (
            take(&mut self.jumps.breaks),
            take(&mut self.jumps.continues),
        );
        if !it.is_do {
            self.test(it)?;
        }
        let (inside, returns) = (self.state.guard, self.jumps.returns.len());
        let breaks = self.jumps.breaks.len();
        self.statements(&it.body)?;
        let mut ends = take(&mut self.jumps.continues);
        ends.push(self.leave());
        self.join(inside, ends)?;
        if (self.jumps.breaks.len(), self.jumps.returns.len()) == (breaks, returns) {
            self.state.guard = inside;
        }
        it.step.map_or(Some(Vec::new()), |step| self.value(step))?;
        if it.is_do {
            self.test(it)?;
        }

        self.terms.loops[by].repeats = self.state.guard;
        for (variable, index, id, own) in carried {
            let next = self
                .state
                .variables
                .get(&variable)
                .map(|value| value[index])?;
            self.settle(
                id,
                Carried {
                    next: self.terms.resolve(next),
                    ..own
                },
            );
        }
        self.jumps.continues = jumps.1;
        let exits = replace(&mut self.jumps.breaks, jumps.0);
        self.join(entry, exits)?;
        (self.state.guard, self.within) = (entry, outer);
        if self.loops.get(it).is_some() {
            self.claim(Check::end(it), span, Goal::Ends(by));
        }
        Some(())
    }

    fn assigned_in(&mut self, it: &Loop) -> BTreeSet<VariableId> {
        let (tree, mut found) = (self.tree, BTreeSet::new());
        let mut note = |id| {
            self.steps += 1;
            found.extend(assigned_variable(tree, id));
        };
        tree.walk(&it.body, &mut |_| {}, &mut note);
        for id in it.condition.into_iter().chain(it.step) {
            tree.walk_expression(id, &mut |_| {}, &mut note);
        }
        found
    }

    fn test(&mut self, it: &Loop) -> Outcome {
        if self
            .loops
            .get(it)
            .is_some_and(|treatment| treatment.is_left)
        {
            self.jumps.breaks.push(self.state.clone());
        }
        let condition = it.condition.map_or(Some(ONE), |test| self.truth(test))?;
        let exit = self.split(condition);
        self.jumps.breaks.push(exit);
        Some(())
    }

    fn settle(&mut self, id: Id, mut it: Carried) {
        if it.next == id {
            return self.terms.replace(id, Term::Same(it.first));
        }
        let turns = self.terms.loops[it.by].turns;
        let exact = match self.step(it.next, (id, it.scalar), &mut { MAX_SEARCH }) {
            Some(step) => {
                let sum = match self.terms.is_older(step, turns) {
                    true => self.make(Term::Multiply(step, turns)),
                    false => self.terms.unique(Term::Sum(it.by, step)),
                };
                Some(self.make(Term::Add(it.first, sum)))
            }
            None => self
                .geometric(id, it, turns)
                .inspect(|_| self.terms.loops[it.by].is_geometric = true),
        };
        it.formula = exact.map(|exact| self.terms.wrap(it.scalar, exact));
        self.terms.replace(id, Term::Carried(it));
        self.terms.loops[it.by].carried.push(id);
    }

    /// What a term adds to a carried value, as far as that one's bits go.
    fn step(&mut self, id: Id, of: (Id, Scalar), fuel: &mut usize) -> Option<Id> {
        *fuel = fuel.checked_sub(1)?;
        let (rest, operator, other): (_, fn(Id, Id) -> Term, _) = match self.terms[id].clone() {
            _ if id == of.0 => return Some(ZERO),
            _ if self.terms.is_older(id, of.0) => return None,
            Term::Wrap(own, inner, _) if own.size() >= of.1.size() => {
                return self.step(inner, of, fuel);
            }
            Term::Same(inner) => return self.step(inner, of, fuel),
            Term::Carried(inner) if inner.by > self.within? => {
                return self.step(inner.formula?, of, fuel);
            }
            Term::Choice(_, arms) => {
                let arms = arms.iter().map(|&(when, value)| {
                    let step = self.step(value, of, fuel)?;
                    Some((when, self.terms.wrap(Scalar::Long, step)))
                });
                let arms = arms.collect::<Option<Vec<_>>>()?;
                return Some(self.terms.choice(Scalar::Long, arms));
            }
            Term::Add(a, b) => match self.step(a, of, fuel) {
                Some(rest) => (rest, Term::Add, b),
                None => (self.step(b, of, fuel)?, Term::Add, a),
            },
            Term::Subtract(a, b) => (self.step(a, of, fuel)?, Term::Subtract, b),
            _ => return None,
        };
        let other = self.terms.congruent(of.1, other);
        Some(self.make(operator(rest, other)))
    }

    /// The formula of a value that is multiplied or divided by a power of two in each turn.
    fn geometric(&mut self, id: Id, it: Carried, turns: Id) -> Option<Id> {
        let mut next = it.next;
        while let Term::Wrap(own, inner, _) = self.terms[next]
            && own.size() >= it.scalar.size()
        {
            next = inner;
        }
        let term = self.terms[next].clone();
        let (Term::Multiply(a, b) | Term::Divide(a, b, _) | Term::ShiftRight(a, b)) = term else {
            return None;
        };
        let (a, b) = match term {
            Term::Multiply(..) if self.terms.resolve(b) == id => (b, a),
            _ => (a, b),
        };
        let by = self
            .terms
            .value(b)
            .filter(|&by| by > 0 && self.terms.resolve(a) == id)?;
        if let Term::ShiftRight(..) = term {
            let count = self.make(Term::Multiply(b, turns));
            return Some(self.make(Term::ShiftRight(it.first, count)));
        }
        let bits = (by.count_ones() == 1).then(|| self.terms.constant(by.ilog2().into()))?;
        let count = self.make(Term::Multiply(bits, turns));
        let power = self.make(Term::PowerOfTwo(count));
        Some(self.make(match term {
            Term::Multiply(..) => Term::Multiply(it.first, power),
            _ => Term::Divide(it.first, power, it.scalar),
        }))
    }
}
