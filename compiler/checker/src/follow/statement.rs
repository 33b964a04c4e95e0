//! Statements and calls.

use super::values::Value;
use super::{Follower, Outcome, State};
use crate::queries::Queries;
use crate::terms::{Id, ONE, Term, ZERO};
use clbind_model::Type;
use clbind_syntax::tree::{ExpressionId, FunctionId, Statement, StatementKind, VariableId};
use std::mem::{replace, take};
use std::rc::Rc;

impl Follower<'_> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: Vec<Value>) -> Outcome<Value> {
        let function = self.tree.function(id);
        let (caller, jumps) = (self.state.clone(), take(&mut self.jumps));
        self.state.variables = Rc::default();
        for (&id, value) in function.parameters.iter().zip(arguments) {
            self.set(id, value);
        }
        self.statements(function.body.as_deref()?)?;
        let returns = replace(&mut self.jumps, jumps).returns.into_iter();
        let mut arms = Vec::from_iter(returns.map(|(state, value)| (state.guard, value)));
        arms.push((self.state.guard, self.zeros(&function.returns)));
        self.state = caller;
        Some(self.choose(&function.returns, &arms))
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Outcome {
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Outcome {
        match &statement.kind {
            StatementKind::Expression(id) => drop(self.value(*id)?),
            StatementKind::Declaration(id) => self.declaration(*id)?,
            StatementKind::Block(statements) => self.statements(statements)?,
            StatementKind::If(arms, otherwise) => self.branches(arms, otherwise)?,
            StatementKind::Loop(it) => self.iteration(it, statement.span)?,
            StatementKind::Switch(test, body) => self.switch(*test, body)?,
            StatementKind::Break => {
                let state = self.leave();
                self.jumps.breaks.push(state);
            }
            StatementKind::Continue => {
                let state = self.leave();
                self.jumps.continues.push(state);
            }
            StatementKind::Return(value) => {
                let value = value.map_or(Some(Vec::new()), |value| self.value(value))?;
                let state = self.leave();
                self.jumps.returns.push((state, value));
            }
            StatementKind::Label(_) | StatementKind::Pragma(_) => {}
            _ => return None,
        }
        Some(())
    }

    fn declaration(&mut self, id: VariableId) -> Outcome {
        let variable = self.tree.variable(id);
        if self.tree.is_private(id) {
            let zeros = self.zeros(&variable.ty);
            self.set(id, zeros);
            if let Some(value) = variable.initializer {
                let value = self.value(value)?;
                self.set(id, value);
            }
        }
        Some(())
    }

    fn branches(
        &mut self,
        arms: &[(ExpressionId, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Outcome {
        let (common, mut ends, mut is_whole) = (self.state.guard, Vec::new(), true);
        let mut follow = |follower: &mut Self, statements| {
            let guard = follower.state.guard;
            follower.statements(statements)?;
            is_whole &= follower.state.guard == guard;
            ends.push(follower.leave());
            Some(())
        };
        for (test, then) in arms {
            let test = self.truth(*test)?;
            let other = self.split(test);
            follow(self, then)?;
            self.state = other;
        }
        follow(self, otherwise)?;
        self.join(common, ends)?;
        if is_whole {
            self.state.guard = common;
        }
        Some(())
    }

    fn switch(&mut self, test: ExpressionId, body: &[Statement]) -> Outcome {
        let value = *self.value(test)?.first()?;
        let (mut conditions, mut is_other, mut has_default) = (Vec::new(), ONE, false);
        for statement in body {
            match statement.kind {
                StatementKind::Case(first, last) => {
                    let condition =
                        self.case(value, &self.tree[test].ty, [first, last.unwrap_or(first)])?;
                    let negation = self.make(Term::Not(condition));
                    is_other = self.make(Term::And(is_other, negation));
                    conditions.push(condition);
                }
                StatementKind::Default => has_default = true,
                // A jump may pass its initializer.
                StatementKind::Declaration(id) if self.tree.is_private(id) => {
                    let zeros = self.zeros(&self.tree.variable(id).ty);
                    self.set(id, zeros);
                }
                _ => {}
            }
        }
        let (entry, outer) = (self.leave(), take(&mut self.jumps.breaks));
        let (mut conditions, jumps) = (conditions.into_iter(), self.live_jumps());
        let entered = |follower: &mut Self, condition| State {
            guard: follower.make(Term::And(entry.guard, condition)),
            ..entry.clone()
        };
        for statement in body {
            let condition = match statement.kind {
                StatementKind::Case(..) => conditions.next()?,
                StatementKind::Default => is_other,
                _ => {
                    self.statement(statement)?;
                    continue;
                }
            };
            let states = vec![self.leave(), entered(self, condition)];
            self.join(entry.guard, states)?;
        }
        let mut ends = replace(&mut self.jumps.breaks, outer);
        ends.extend([
            self.leave(),
            entered(self, if has_default { ZERO } else { is_other }),
        ]);
        self.join(entry.guard, ends)?;
        if self.live_jumps() == jumps {
            self.state.guard = entry.guard;
        }
        Some(())
    }

    /// The condition that leads to a label.
    fn case(&mut self, value: Id, ty: &Type, ends: [ExpressionId; 2]) -> Outcome<Id> {
        let scalar = self.tree.scalar(ty).filter(|scalar| scalar.size() >= 4)?;
        let [first, last] = ends.map(|end| {
            let end = *self.value(end)?.first()?;
            Some(self.terms.wrap(scalar, end))
        });
        let (below, above) = (
            self.make(Term::Less(value, first?)),
            self.make(Term::Less(last?, value)),
        );
        let is_outside = self.make(Term::Or(below, above));
        Some(self.make(Term::Not(is_outside)))
    }

    /// How many paths are waiting at the end of something.
    pub(super) fn live_jumps(&self) -> usize {
        self.jumps.breaks.len() + self.jumps.continues.len() + self.jumps.returns.len()
    }
}
