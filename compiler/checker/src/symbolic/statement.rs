//! Statements and calls.

use super::state::State;
use super::values::Value;
use super::{Executor, Goal, NodeKind, ONE, Outcome, Precaution, Term, TermId, Topic, ZERO};
use crate::ir::{
    Argument, Arm, Block, Case, ExpressionId, ExpressionKind, FunctionId, LabelId, Statement,
    StatementKind, VariableId,
};
use clbind_model::Span;
use std::mem::{replace, take};

impl Executor<'_> {
    /// Executes a function's body, and returns its result.
    pub(super) fn call(&mut self, id: FunctionId, arguments: Vec<Value>) -> Value {
        let function = &self.module.functions[id];
        let callee = State {
            fenced_stores: self.state.fenced_stores,
            node: self.state.node,
            ..State::under(self.state.guard)
        };
        self.callers.push(replace(&mut self.state, callee));
        let callers_returns = take(&mut self.returns);
        let callers_fenced_stores = replace(&mut self.fenced_stores_at_returns, usize::MAX);
        let callers_last_nodes = take(&mut self.sharing.returns);
        for (&parameter, value) in function.parameters.iter().zip(arguments) {
            self.set(parameter, value);
        }
        self.block(&function.body);
        let returns = replace(&mut self.returns, callers_returns);
        self.waiting_paths -= returns.len();
        let at_returns = replace(&mut self.fenced_stores_at_returns, callers_fenced_stores);
        self.note_return(NodeKind::End);
        let last_nodes = replace(&mut self.sharing.returns, callers_last_nodes);
        if let Some(caller) = self.callers.pop() {
            self.state = State {
                fenced_stores: at_returns.min(self.state.fenced_stores),
                ..caller
            };
        }
        self.join_nodes(last_nodes);
        self.choose(function.result, &returns)
    }

    /// Notes the node at which the present paths leave their function. If that is the kernel, they end in a node of this kind.
    fn note_return(&mut self, kind: NodeKind) {
        if self.state.guard == ZERO {
            return;
        }
        if self.callers.len() == 1 {
            self.pass_node(kind);
        } else {
            self.sharing.returns.push(self.state.node);
        }
    }

    /// Executes a block. Once the execution has given up, it only notes what it passes over.
    pub(super) fn block(&mut self, block: &Block) {
        self.depth += 1;
        for statement in block {
            self.steps += 1;
            if self.has_given_up() || self.is_exhausted() || self.statement(statement).is_none() {
                self.pass_over(statement);
            }
            for &variable in self.last_uses.dead_after(statement.id) {
                self.forget(variable);
            }
        }
        self.depth -= 1;
    }

    /// Executes one statement. The pointer of a memory access is not executed here, since the check before the access
    /// has just executed the same expression.
    fn statement(&mut self, statement: &Statement) -> Outcome {
        self.note_local_accesses(statement);
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                let value = self.initial_value(*variable, *value)?;
                self.set(*variable, value);
                // A variable may be at another address each time that its declaration runs.
                if let Some(object) = self.module.variables[*variable].object {
                    self.addresses.remove(&object);
                }
            }
            StatementKind::Assign { target, value } => self.assign(*target, *value)?,
            StatementKind::Check(check) => self.check(check, statement.span)?,
            StatementKind::Load {
                result,
                access,
                guards,
            } => {
                self.note_sharing(statement, &[]);
                match self.load(access, guards) {
                    Some(value) => self.set(*result, value),
                    None => self.set_to_any_value(*result),
                }
            }
            StatementKind::Store { access, value, .. } => {
                let value = self.value(*value)?;
                self.note_store(access, &value);
                self.note_sharing(statement, &value);
            }
            StatementKind::Builtin(call) => {
                for argument in &call.arguments {
                    if let Argument::Value(value) = argument {
                        self.value(*value)?;
                    }
                }
                self.note_sharing(statement, &[]);
                if let Some(result) = call.result {
                    self.set_to_any_value(result);
                }
            }
            StatementKind::Call {
                result,
                function,
                arguments,
            } => {
                let arguments = self.values(arguments)?;
                let value = self.call(*function, arguments);
                if let Some(result) = *result {
                    self.set(result, value);
                }
            }
            StatementKind::Converge(_) => {}
            StatementKind::WorkItems { .. } | StatementKind::Versions { .. } => return None,
            StatementKind::If { arms, otherwise } => self.if_statement(arms, otherwise)?,
            StatementKind::Switch {
                label,
                value,
                cases,
            } => self.labelled(*label, |this| this.switch(*label, *value, cases))?,
            StatementKind::Loop(repeated) => self.repeat(repeated, statement.span)?,
            StatementKind::Block { label, body, .. } => {
                self.labelled(*label, |this| {
                    this.block(body);
                    Some(())
                })?;
            }
            StatementKind::Exit(label) => {
                let state = self.leave();
                self.add_exit(*label, state);
            }
            StatementKind::Return(value) => {
                let value = value.map_or(Some(Value::new()), |value| self.value(value))?;
                self.note_return(NodeKind::Return);
                let state = self.leave();
                self.returns.push((state.guard, value));
                if state.guard != ZERO {
                    let least = &mut self.fenced_stores_at_returns;
                    *least = state.fenced_stores.min(*least);
                }
                self.waiting_paths += 1;
            }
        }
        Some(())
    }

    fn set_to_any_value(&mut self, variable: VariableId) {
        let value = self.any_value(self.module.variables[variable].ty);
        self.set(variable, value);
    }

    fn assign(&mut self, target: ExpressionId, value: ExpressionId) -> Outcome {
        let value = self.value(value)?;
        let variable = self.module.root_variable(target)?;
        self.note_assignment(variable, &value);
        let Some(mut all) = self.state.variables.get(&variable).cloned() else {
            return Some(());
        };
        for (position, term) in self.positions_in_variable(target).into_iter().zip(value) {
            all[position] = term;
        }
        self.set(variable, all);
        Some(())
    }

    /// The positions of an assignment target's terms among those of its variable.
    fn positions_in_variable(&mut self, target: ExpressionId) -> Vec<usize> {
        let module = self.module;
        match &module.expressions[target].kind {
            ExpressionKind::Variable(_) => (0..self.layout(module.type_of(target)).len()).collect(),
            &ExpressionKind::Field(record, position) => {
                let all = self.positions_in_variable(record);
                let range = self.field_range(module.type_of(record), position);
                range
                    .and_then(|range| all.get(range))
                    .unwrap_or_default()
                    .to_vec()
            }
            ExpressionKind::Swizzle(vector, lanes) => {
                let all = self.positions_in_variable(*vector);
                lanes
                    .iter()
                    .filter_map(|&lane| all.get(usize::from(lane)).copied())
                    .collect()
            }
            &ExpressionKind::Element(array, index) => {
                let all = self.positions_in_variable(array);
                let count = self.layout(module.type_of(target)).len();
                all.into_iter()
                    .skip(index as usize * count)
                    .take(count)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn add_exit(&mut self, label: LabelId, state: State) {
        self.exits.entry(label).or_default().push(state);
        self.waiting_paths += 1;
    }

    pub(super) fn take_exits(&mut self, label: LabelId) -> Vec<State> {
        let exits = self.exits.remove(&label).unwrap_or_default();
        self.waiting_paths -= exits.len();
        exits
    }

    /// Executes a statement at whose end its exits meet the other paths.
    fn labelled(&mut self, label: LabelId, execute: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let entry = self.state.guard;
        let waiting_before = self.waiting_paths;
        execute(self)?;
        let mut ends = self.take_exits(label);
        ends.push(self.leave());
        self.join_within(entry, ends, None, waiting_before)
    }

    /// Joins the paths through a statement. If none of them has jumped out past it, the path condition is again
    /// `entry`, as it was before the statement.
    fn join_within(
        &mut self,
        entry: TermId,
        ends: Vec<State>,
        test: Option<TermId>,
        waiting_before: usize,
    ) -> Outcome {
        self.join(entry, ends, test)?;
        if self.waiting_paths == waiting_before {
            self.state.guard = entry;
        }
        Some(())
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: &Block) -> Outcome {
        let entry = self.state.guard;
        let waiting_before = self.waiting_paths;
        let mut ends = Vec::new();
        let mut only_test = None;
        for arm in arms {
            let test = self.truth(arm.test)?;
            self.claim_uniform(arm.test, test, arm.span);
            only_test = Some(test).filter(|_| arms.len() == 1);
            let rest = self.split(test);
            self.block(&arm.body);
            ends.push(replace(&mut self.state, rest));
        }
        self.block(otherwise);
        ends.push(self.leave());
        self.join_within(entry, ends, only_test, waiting_before)
    }

    /// Claims that the test `id`, whose term is `value`, is uniform, if the barriers depend on that.
    fn claim_uniform(&mut self, id: ExpressionId, value: TermId, span: Span) {
        let premises = self.analyses.uniformity.premises.as_ref();
        if let Some(&group) = premises.and_then(|it| it.tests.get(&id)) {
            let goal = Goal::Uniform { value, group };
            self.claim(Precaution::Vote, Topic::Barrier, span, goal);
        }
    }

    fn switch(&mut self, label: LabelId, id: ExpressionId, cases: &[Case]) -> Outcome {
        let value = *self.value(id)?.first()?;
        self.claim_uniform(id, value, self.module.expressions[id].span);
        let mut conditions = Vec::new();
        let mut is_unlisted = ONE;
        for case in cases {
            let is_listed = self.is_listed(value, case);
            let is_not_listed = self.make(Term::Not(is_listed));
            is_unlisted = self.make(Term::And(is_unlisted, is_not_listed));
            conditions.push(is_listed);
        }
        let entry = self.leave();
        let entering_if = |this: &mut Self, condition| State {
            guard: this.make(Term::And(entry.guard, condition)),
            ..entry.clone()
        };
        for (case, mut condition) in cases.iter().zip(conditions) {
            if case.is_default {
                condition = self.make(Term::Or(condition, is_unlisted));
            }
            let ways = vec![self.leave(), entering_if(self, condition)];
            self.join(entry.guard, ways, None)?;
            self.block(&case.body);
        }
        if cases.iter().all(|case| !case.is_default) {
            let skipping = entering_if(self, is_unlisted);
            self.add_exit(label, skipping);
        }
        Some(())
    }

    /// The condition that a case lists a value.
    fn is_listed(&mut self, value: TermId, case: &Case) -> TermId {
        let mut any = ZERO;
        for range in &case.values {
            let first = self.terms.constant(*range.start());
            let last = self.terms.constant(*range.end());
            let is_below = self.make(Term::Less(value, first));
            let is_above = self.make(Term::Less(last, value));
            let is_outside = self.make(Term::Or(is_below, is_above));
            let is_inside = self.make(Term::Not(is_outside));
            any = self.make(Term::Or(any, is_inside));
        }
        any
    }
}
