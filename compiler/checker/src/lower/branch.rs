//! `?:`, `&&` and `||`, and chains of tests. An operand that needs statements makes its operator an `if`.

use super::Lowerer;
use crate::ir::{self, Arm, Block, ExpressionId, ExpressionKind, Numeric, StatementKind, Unary};
use crate::refusal::Result;
use clbind_model::{Span, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree::{self, Constant};
use std::mem::take;

/// How many tests of one chain may be nested in each other. clang allows 256 levels of braces in all.
const MAX_NESTED_TESTS: usize = 8;

/// One test of an `else if` or of a chain of `?:`.
pub(super) struct Alternative {
    /// The statements that the test needs.
    pub setup: Block,
    pub test: ExpressionId,
    pub span: Span,
    pub body: Block,
}

impl Lowerer<'_> {
    /// Adds statements that run the first alternative whose test holds, or else `otherwise`.
    pub(super) fn first_that_holds(&mut self, alternatives: Vec<Alternative>, otherwise: Block) {
        // Tests that need no statements can share one `if` with the test before them.
        let mut groups: Vec<(Block, Vec<Arm>)> = Vec::new();
        for alternative in alternatives {
            let arm = Arm {
                test: alternative.test,
                body: alternative.body,
                span: alternative.span,
            };
            match groups.last_mut() {
                Some((_, arms)) if alternative.setup.is_empty() => arms.push(arm),
                _ => groups.push((alternative.setup, vec![arm])),
            }
        }
        if groups.len() <= MAX_NESTED_TESTS {
            let mut rest = otherwise;
            for (mut setup, arms) in groups.into_iter().rev() {
                let otherwise = take(&mut rest);
                setup.push(self.ir.statement(StatementKind::If { arms, otherwise }));
                rest = setup;
            }
            self.ir.block.append(&mut rest);
            return;
        }

        let label = self.ir.module.labels.new_id();
        let mut body = Block::new();
        for (setup, mut arms) in groups {
            for arm in &mut arms {
                arm.body.push(self.ir.statement(StatementKind::Exit(label)));
            }
            body.extend(setup);
            let otherwise = Block::new();
            body.push(self.ir.statement(StatementKind::If { arms, otherwise }));
        }
        body.extend(otherwise);
        self.ir.labelled_block(label, body);
    }

    /// Lowers an expression that is tested, to a scalar integer that is zero where the test fails.
    pub(super) fn condition(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let value = self.value(id)?;
        Ok(self.as_condition(value))
    }

    /// Turns a scalar or a pointer into an integer that is zero exactly if `value` is zero or null.
    pub(super) fn as_condition(&mut self, value: ExpressionId) -> ExpressionId {
        match self.ir.type_of(value) {
            ir::Type::Numeric(numeric) if !numeric.is_float() => value,
            _ => self.as_boolean(value),
        }
    }

    /// Turns a scalar or a pointer into an `int` that is 0 if `value` is zero or null, and otherwise 1.
    pub(super) fn as_boolean(&mut self, mut value: ExpressionId) -> ExpressionId {
        let expression = &self.ir.module.expressions[value];
        let ty = expression.ty;
        match expression.kind {
            ExpressionKind::Unary(Unary::Not, _) => return value,
            ExpressionKind::Binary { operator, .. }
                if operator.compares() || operator.is_logical() =>
            {
                return value;
            }
            _ if ty.pointer().is_some() => {
                let null = self.ir.zero(ty);
                let difference = ExpressionKind::Difference(value, null);
                value = self.ir.expression(difference, Numeric::LONG);
            }
            _ => {}
        }
        self.ir.with_constant(Binary::Unequal, value, 0)
    }

    /// Lowers `&&` or `||` on scalars or pointers, whose left operand has been lowered.
    pub(super) fn short_circuit(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: tree::ExpressionId,
        span: Span,
    ) -> Result<ExpressionId> {
        let (mut body, second) = self.in_block(|this| this.condition(right))?;
        self.ir.span = span;
        if body.is_empty() {
            let first = self.as_condition(left);
            return Ok(self.ir.binary(operator, first, second));
        }
        let first = self.as_boolean(left);
        let result = self.ir.copy(first);
        let assignment = StatementKind::Assign {
            target: result,
            value: self.as_boolean(second),
        };
        body.push(self.ir.statement(assignment));
        let is_undecided = match operator {
            Binary::And => result,
            _ => self.ir.unary(Unary::Not, result),
        };
        self.ir.branch(is_undecided, body, Block::new());
        Ok(result)
    }

    /// Lowers a `?:` whose test is a vector, and which so evaluates all of its operands.
    fn choice_of_lanes(
        &mut self,
        id: tree::ExpressionId,
        [test, then, otherwise]: [tree::ExpressionId; 3],
    ) -> Result<ExpressionId> {
        let mask = self.value(test)?;
        let uses = [(then, Binary::Less), (otherwise, Binary::AtLeast)];
        let kind = ExpressionKind::Select {
            test: self.note_chosen_lanes(mask, &uses),
            then: self.value(then)?,
            otherwise: self.value(otherwise)?,
        };
        let ty = self.type_of(id)?;
        Ok(self.at(id).expression(kind, ty))
    }

    /// Lowers a `?:`, together with those that follow in its last operand.
    pub(super) fn conditional(
        &mut self,
        id: tree::ExpressionId,
        operands: [tree::ExpressionId; 3],
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        let has_vector = |test: tree::ExpressionId| matches!(tree[test].ty.bare, Type::Vector(..));
        if has_vector(operands[0]) {
            return self.choice_of_lanes(id, operands);
        }
        let ty = self.type_of(id)?;
        let mut alternatives = Vec::new();
        let mut values = Vec::new();
        let mut rest = id;
        while let tree::ExpressionKind::Conditional(test, then, otherwise) = tree[rest].kind
            && !has_vector(test)
            && !matches!(tree[rest].ty.bare, Type::Error(_))
        {
            // A compiler folds a constant test, and may then fuse the chosen operand with the float arithmetic around
            // it. Folding here too keeps that possible.
            if let Some(Constant::Integer(constant)) = tree[test].value {
                rest = if constant == 0 { otherwise } else { then };
                continue;
            }
            let (setup, lowered_test) = self.in_block(|this| this.condition(test))?;
            let (body, value) = self.in_block(|this| this.value(then))?;
            alternatives.push(Alternative {
                setup,
                test: lowered_test,
                span: tree[test].span,
                body,
            });
            values.push(value);
            rest = otherwise;
        }
        if alternatives.is_empty() {
            return self.value(rest);
        }
        let (mut otherwise, last) = self.in_block(|this| this.value(rest))?;

        self.ir.span = tree[id].span;
        self.ir.block.append(&mut alternatives[0].setup);
        let needs_no_statement = |it: &Alternative| it.setup.is_empty() && it.body.is_empty();
        if ty.numeric().is_some()
            && otherwise.is_empty()
            && alternatives.len() <= MAX_NESTED_TESTS
            && alternatives.iter().all(needs_no_statement)
        {
            let pairs = alternatives.iter().zip(values).rev();
            return Ok(pairs.fold(last, |otherwise, (alternative, then)| {
                let kind = ExpressionKind::Select {
                    test: alternative.test,
                    then,
                    otherwise,
                };
                self.ir.expression(kind, ty)
            }));
        }

        let mut result = self.ir.zero(ty);
        if ty != ir::Type::Void {
            result = self.ir.copy(result);
            let bodies = alternatives.iter_mut().map(|it| &mut it.body);
            for (body, value) in bodies.zip(values).chain([(&mut otherwise, last)]) {
                let target = result;
                body.push(self.ir.statement(StatementKind::Assign { target, value }));
            }
        }
        self.first_that_holds(alternatives, otherwise);
        Ok(result)
    }
}
