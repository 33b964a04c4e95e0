//! The variables' values on a set of paths, and how such sets split and join.

use super::values::Value;
use super::{Executor, NodeId, Outcome, START, Term, TermId, ZERO};
use crate::ir::VariableId;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A point that some paths reach.
#[derive(Clone)]
pub(super) struct State {
    /// A condition that holds on those paths, and perhaps on others. It is `ZERO` if there are none.
    pub guard: TermId,
    /// The values of the variables that are tracked and that a later statement still mentions.
    pub variables: Rc<BTreeMap<VariableId, Value>>,
    /// How many stores of local memory had been noted when the paths last passed a barrier that fences it.
    pub fenced_stores: usize,
    /// The last node of the graph of control flow that the paths have passed.
    pub node: NodeId,
}

impl State {
    /// A state that has no variables yet.
    pub(super) fn under(guard: TermId) -> Self {
        Self {
            guard,
            variables: Rc::default(),
            fenced_stores: 0,
            node: START,
        }
    }
}

impl Executor<'_> {
    /// Goes on where a condition holds, and returns the state in which it does not.
    pub(super) fn split(&mut self, condition: TermId) -> State {
        let guard = self.state.guard;
        let negation = self.make(Term::Not(condition));
        self.state.guard = self.make(Term::And(guard, condition));
        State {
            guard: self.make(Term::And(guard, negation)),
            ..self.state.clone()
        }
    }

    /// Ends the present paths, and returns their state.
    pub(super) fn leave(&mut self) -> State {
        let state = self.state.clone();
        self.state.guard = ZERO;
        state
    }

    /// Goes on where paths meet, on all of which `common` holds.
    ///
    /// If there are two states, `test` may be the condition that held for the first and failed for the second.
    pub(super) fn join(
        &mut self,
        common: TermId,
        mut states: Vec<State>,
        test: Option<TermId>,
    ) -> Outcome {
        states.retain(|state| state.guard != ZERO);
        let [first, others @ ..] = &states[..] else {
            self.state.guard = ZERO;
            return Some(());
        };
        self.state = first.clone();
        if others.is_empty() {
            return Some(());
        }
        self.join_nodes(states.iter().map(|it| it.node).collect());
        let mut any = first.guard;
        for other in others {
            any = self.make(Term::Or(any, other.guard));
            self.state.fenced_stores = self.state.fenced_stores.min(other.fenced_stores);
        }
        self.state.guard = self.make(Term::And(common, any));
        if others
            .iter()
            .all(|other| Rc::ptr_eq(&other.variables, &first.variables))
        {
            return Some(());
        }

        self.steps += states.len() * first.variables.len();
        let mut variables = BTreeMap::new();
        for &id in first.variables.keys() {
            let arm = |state: &State| Some((state.guard, state.variables.get(&id)?.clone()));
            let Some(arms) = states.iter().map(arm).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let logical = test.and_then(|test| self.as_logical_operator(test, &arms));
            let ty = self.module.variables[id].ty;
            variables.insert(id, logical.unwrap_or_else(|| self.choose(ty, &arms)));
        }
        self.state.variables = Rc::new(variables);
        Some(())
    }

    /// Recognises `t = a; if (t) t = b;` as `a && b`, and `t = a; if (!t) t = b;` as `a || b`. Lowering
    /// makes these where `b` needs statements, and the prover learns more from them than from a choice.
    fn as_logical_operator(&mut self, test: TermId, arms: &[(TermId, Value)]) -> Option<Value> {
        let [(_, assigned), (_, kept)] = arms else {
            return None;
        };
        let (&[second], &[first]) = (&assigned[..], &kept[..]) else {
            return None;
        };
        if first == second || !self.terms.is_condition(first) || !self.terms.is_condition(second) {
            return None;
        }
        let term = if test == first {
            Term::And(first, second)
        } else if test == self.make(Term::Not(first)) {
            Term::Or(first, second)
        } else {
            return None;
        };
        Some(vec![self.make(term)])
    }

    /// Records a variable's value. It records nothing for a type that is not tracked, such as a float, or for a
    /// variable that may be written through a pointer.
    pub(super) fn set(&mut self, id: VariableId, value: Value) {
        let premises = self.analyses.uniformity.premises.as_ref();
        if let Some(group) = premises.and_then(|it| it.group_of(self.module, id)) {
            for &term in &value {
                self.terms.mark_as_uniform(term, group);
            }
        }
        let object = self.module.variables[id].object;
        if !value.is_empty() && !object.is_some_and(|it| self.analyses.uses.is_written(it)) {
            self.variables_mut().insert(id, value);
        }
    }

    /// Drops the value of a variable that no later statement mentions, unless a pointer may still reach it.
    pub(super) fn forget(&mut self, id: VariableId) {
        if self.module.variables[id].object.is_none() && self.state.variables.contains_key(&id) {
            self.variables_mut().remove(&id);
        }
    }

    fn variables_mut(&mut self) -> &mut BTreeMap<VariableId, Value> {
        if Rc::strong_count(&self.state.variables) > 1 {
            self.steps += self.state.variables.len();
        }
        Rc::make_mut(&mut self.state.variables)
    }
}
