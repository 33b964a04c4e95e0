//! Loops. The body is executed once, for any iteration. Then a formula is sought for each value that the loop
//! carries from one iteration to the next.

use super::{
    Carried, Executor, Goal, Loop, NodeKind, Outcome, Precaution, Term, TermId, Topic, ZERO,
};
use crate::ir::{self, Bound, StatementKind, VariableId, walk};
use clbind_model::{Scalar, Span};
use std::collections::BTreeSet;

/// How many terms may be looked at in the search for what one iteration adds to a variable.
const MAX_SEARCH: usize = 256;

/// One of the terms of a variable that a loop assigns to.
struct CarriedPart {
    variable: VariableId,
    /// The term's position in the variable's value.
    position: usize,
    /// The term for the part's value at the start of an iteration.
    term: TermId,
    carried: Carried,
}

impl Executor<'_> {
    pub(super) fn repeat(&mut self, repeated: &ir::Loop, span: Span) -> Outcome {
        let position = self.terms.loops.len();
        let entry = self.state.guard;
        let outer = self.innermost_loop.replace(position);
        let iterations = self.terms.unique(Term::Iterations(position));
        self.terms.loops.push(Loop {
            entry,
            repeats: ZERO,
            iterations,
            carried: Vec::new(),
            outer,
            is_geometric: false,
        });
        let head = self.pass_node(NodeKind::LoopHead(None));
        let parts = self.carry_variables(repeated, position);
        if repeated.bound == Bound::ExitAfterFault {
            self.add_exit(repeated.label, self.state.clone());
        }

        // The work-items leave such a loop together, or else the claims about its tests fail.
        if self.analyses.uniformity.premises.is_some()
            && let Some(group) = self.analyses.calls.synchronized_group(&repeated.body)
        {
            self.terms.mark_as_uniform(iterations, group);
        }

        self.local.enter_loop(repeated);
        self.block(&repeated.body);
        self.local.leave_loop(repeated);
        // The claims inside a loop rest on what its whole body does.
        if self.has_given_up() {
            return None;
        }
        self.terms.loops[position].repeats = self.state.guard;
        self.go_back_to(head);
        for mut part in parts {
            let next = self.state.variables.get(&part.variable)?[part.position];
            part.carried.next = self.terms.resolve(next);
            self.find_formula(part.term, part.carried);
        }

        let exits = self.take_exits(repeated.label);
        self.join(entry, exits, None)?;
        self.state.guard = entry;
        self.innermost_loop = outer;
        if repeated.bound != Bound::None {
            let bound = Precaution::Bound(repeated.label);
            self.claim(bound, Topic::LoopEnd, span, Goal::Ends(position));
        }
        Some(())
    }

    /// Gives new terms to the variables that a loop assigns to, for their values at the start of any iteration.
    fn carry_variables(&mut self, repeated: &ir::Loop, loop_position: usize) -> Vec<CarriedPart> {
        let module = self.module;
        let mut assigned = BTreeSet::new();
        walk(&repeated.body, &mut |statement| {
            self.steps += 1;
            if let StatementKind::Assign { target, .. } = statement.kind {
                assigned.extend(module.root_variable(target));
            }
        });
        // A variable that is declared inside the loop carries no value between iterations, even if the state still
        // holds one from an earlier execution.
        walk(&repeated.body, &mut |statement| {
            if let Some(variable) = statement.declared_variable() {
                assigned.remove(&variable);
            }
        });

        let mut parts = Vec::new();
        for variable in assigned {
            let Some(mut value) = self.state.variables.get(&variable).cloned() else {
                continue;
            };
            for (position, part) in self
                .layout(module.variables[variable].ty)
                .iter()
                .enumerate()
            {
                let carried = Carried {
                    by: loop_position,
                    scalar: part.scalar,
                    first: value[position],
                    next: ZERO,
                    formula: None,
                };
                value[position] = self.terms.unique(Term::Carried(carried));
                parts.push(CarriedPart {
                    variable,
                    position,
                    term: value[position],
                    carried,
                });
            }
            self.set(variable, value);
        }
        parts
    }

    /// Completes the term `id`, which is a variable's value at the start of an iteration. It gets a formula in the
    /// count of iterations, if one can be found.
    fn find_formula(&mut self, id: TermId, mut carried: Carried) {
        if carried.next == id {
            return self.terms.replace(id, Term::Same(carried.first));
        }
        let iterations = self.terms.loops[carried.by].iterations;
        let mut search = StepSearch {
            carried: id,
            scalar: carried.scalar,
            fuel: MAX_SEARCH,
        };
        let exact = match self.step(carried.next, &mut search) {
            Some(step) => {
                let sum = if self.terms.is_older(step, iterations) {
                    self.make(Term::Multiply(step, iterations))
                } else {
                    self.terms.unique(Term::Sum(carried.by, step))
                };
                Some(self.make(Term::Add(carried.first, sum)))
            }
            None => {
                let formula = self.geometric_formula(id, carried, iterations);
                self.terms.loops[carried.by].is_geometric |= formula.is_some();
                formula
            }
        };
        carried.formula = exact.map(|exact| self.terms.wrap(carried.scalar, exact));
        self.terms.replace(id, Term::Carried(carried));
        self.terms.loops[carried.by].carried.push(id);
    }

    /// Returns `id - search.carried` modulo the range of the carried value's type, if `id` is that value plus some
    /// step.
    fn step(&mut self, id: TermId, search: &mut StepSearch) -> Option<TermId> {
        search.fuel = search.fuel.checked_sub(1)?;
        if id == search.carried {
            return Some(ZERO);
        } else if self.terms.is_older(id, search.carried) {
            return None;
        }
        match self.terms[id].clone() {
            Term::Wrap(scalar, inner, _) if scalar.size() >= search.scalar.size() => {
                self.step(inner, search)
            }
            Term::Same(inner) => self.step(inner, search),
            Term::Carried(inner) if inner.by > self.innermost_loop? => {
                self.step(inner.formula?, search)
            }
            Term::Choice(_, arms) => {
                let mut steps = Vec::new();
                for &(guard, value) in &arms {
                    let step = self.step(value, search)?;
                    steps.push((guard, self.terms.wrap(Scalar::Long, step)));
                }
                Some(self.terms.choice(Scalar::Long, steps))
            }
            Term::Add(left, right) => {
                let (step, addend) = match self.step(left, search) {
                    Some(step) => (step, right),
                    None => (self.step(right, search)?, left),
                };
                let addend = self.terms.congruent(search.scalar, addend);
                Some(self.make(Term::Add(step, addend)))
            }
            Term::Subtract(left, right) => {
                let step = self.step(left, search)?;
                let subtrahend = self.terms.congruent(search.scalar, right);
                Some(self.make(Term::Subtract(step, subtrahend)))
            }
            _ => None,
        }
    }

    /// The formula of a value that each iteration multiplies or divides by a power of two.
    fn geometric_formula(
        &mut self,
        id: TermId,
        carried: Carried,
        iterations: TermId,
    ) -> Option<TermId> {
        let mut next = carried.next;
        while let Term::Wrap(scalar, inner, _) = self.terms[next]
            && scalar.size() >= carried.scalar.size()
        {
            next = inner;
        }
        let term = self.terms[next].clone();
        let (value, factor) = match term {
            Term::Multiply(left, right) if self.terms.resolve(right) == id => (right, left),
            Term::Multiply(left, right)
            | Term::Divide(left, right, _)
            | Term::ShiftRight(left, right) => (left, right),
            _ => return None,
        };
        let constant = self.terms.value(factor)?;
        if constant <= 0 || self.terms.resolve(value) != id {
            return None;
        }
        if let Term::ShiftRight(..) = term {
            let count = self.make(Term::Multiply(factor, iterations));
            return Some(self.make(Term::ShiftRight(carried.first, count)));
        }
        if constant.count_ones() != 1 {
            return None;
        }
        let bits = self.terms.constant(constant.ilog2().into());
        let count = self.make(Term::Multiply(bits, iterations));
        let power = self.make(Term::PowerOfTwo(count));
        Some(self.make(match term {
            Term::Multiply(..) => Term::Multiply(carried.first, power),
            _ => Term::Divide(carried.first, power, carried.scalar),
        }))
    }
}

/// The search for what one iteration adds to a carried value.
struct StepSearch {
    carried: TermId,
    scalar: Scalar,
    /// How many more terms may be looked at.
    fuel: usize,
}
