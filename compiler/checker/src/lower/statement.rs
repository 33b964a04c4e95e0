//! Statements. Each private variable starts at zero, and no jump passes its declaration.

use super::Lowerer;
use super::branch::Alternative;
use super::function::{contraction_of, refuse_unknown_attributes};
use crate::ir::{self, Bound, Case, ExpressionId, LabelId, Loop, StatementKind, Unary};
use crate::refusal::{Result, refuse_unknown};
use clbind_model::{Space, Span, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree::{self, Constant, ExpressionKind, Statement, Storage};

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        let first_jump = self.first_jump(statements);
        for (position, statement) in statements.iter().enumerate() {
            if let tree::StatementKind::Pragma(pragma) = &statement.kind
                && let contraction @ Some(_) = contraction_of(pragma)
            {
                let body = self.block(|this| this.statements(&statements[position + 1..]))?;
                let label = self.ir.module.labels.new_id();
                self.ir.push(StatementKind::Block {
                    label,
                    body,
                    contraction,
                });
                break;
            }
            if first_jump == Some(position) {
                return self.statements_with_labels(&statements[position..]);
            }
            self.statement(statement)?;
        }
        Ok(())
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Result<()> {
        let span = statement.span;
        self.ir.span = span;
        match &statement.kind {
            tree::StatementKind::Expression(id) => self.effect(*id),
            tree::StatementKind::Declaration(id) => self.declaration(*id),
            tree::StatementKind::Block(statements) => {
                self.scope(statements, |this| this.statements(statements))
            }
            tree::StatementKind::If(arms, otherwise) => self.if_statement(arms, otherwise),
            tree::StatementKind::Loop(repeated) => self.scope(&repeated.start, |this| {
                this.statements(&repeated.start)?;
                this.loop_statement(repeated, span)
            }),
            tree::StatementKind::Switch(value, body) => {
                self.scope(body, |this| this.switch_statement(*value, body))
            }
            tree::StatementKind::Break => self.exit(self.function.break_label),
            tree::StatementKind::Continue => self.exit(self.function.continue_label),
            tree::StatementKind::Return(value) => self.return_statement(*value),
            tree::StatementKind::Label(name) => {
                self.arrive_at(name);
                Ok(())
            }
            tree::StatementKind::Goto(name) => self.goto(name),
            tree::StatementKind::Assembly(assembly) => self.assembly(assembly),
            tree::StatementKind::Pragma(_) => Ok(()),
            tree::StatementKind::Case(..)
            | tree::StatementKind::Default
            | tree::StatementKind::Unknown(_) => refuse_unknown(span),
        }
    }

    /// Runs `lower` for the scope in which `statements` stand. The scope gets a block of its own only if
    /// a pointer could outlive one of its variables, since nothing else can tell where a scope ends.
    pub(super) fn scope(
        &mut self,
        statements: &[Statement],
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let declares_addressed = |statement: &Statement| matches!(statement.kind, tree::StatementKind::Declaration(id) if self.function.addressed.contains(&id));
        if !statements.iter().any(declares_addressed) {
            return lower(self);
        }
        let body = self.block(lower)?;
        let label = self.ir.module.labels.new_id();
        self.ir.labelled_block(label, body);
        Ok(())
    }

    /// Lowers a full expression whose value is not used.
    fn effect(&mut self, id: tree::ExpressionId) -> Result<()> {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match self.tree[id].kind {
                ExpressionKind::Binary(Binary::Comma, first, second) => {
                    pending.extend([second, first]);
                }
                _ => self.discarded_full_expression(id, |this| this.discard(id))?,
            }
        }
        Ok(())
    }

    /// Lowers a full expression that is tested, to a scalar integer.
    pub(super) fn test(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        self.full_expression(id, |this| this.condition(id))
    }

    fn exit(&mut self, label: Option<LabelId>) -> Result<()> {
        let Some(label) = label else {
            return refuse_unknown(self.ir.span);
        };
        self.ir.push(StatementKind::Exit(label));
        Ok(())
    }

    /// A function that has a result returns zero where the source gives it no value.
    pub(super) fn return_statement(&mut self, value: Option<tree::ExpressionId>) -> Result<()> {
        let span = self.ir.span;
        let value = match (value, self.function.result) {
            (Some(id), Some(_)) => Some(self.full_expression(id, |this| this.value(id))?),
            (None, Some(ty)) => Some(self.ir.zero(ty)),
            (Some(id), None) => self.effect(id).map(|()| None)?,
            (None, None) => None,
        };
        self.ir.span = span;
        self.ir.push(StatementKind::Return(value));
        Ok(())
    }

    /// Whether a variable is an automatic one in private memory. A sampler does not count, since it is treated as a
    /// constant.
    fn is_private(&self, id: tree::VariableId) -> bool {
        let variable = self.tree.variable(id);
        variable.storage == Storage::Automatic
            && variable.ty.qualifiers.space == Some(Space::Private)
            && variable.ty.bare != Type::Sampler
    }

    /// Declares the private variables of these statements ahead of them, since a jump would pass their declarations.
    pub(super) fn declare_ahead(&mut self, statements: &[Statement]) -> Result<()> {
        for statement in statements {
            if let tree::StatementKind::Declaration(id) = statement.kind
                && self.is_private(id)
                && !self.variables.contains_key(&id)
            {
                self.declare_as_zero(id)?;
            }
        }
        Ok(())
    }

    fn declare_as_zero(&mut self, id: tree::VariableId) -> Result<()> {
        let variable = self.variable(id, self.ir.span)?;
        let value = self.ir.zero(self.ir.module.variables[variable].ty);
        self.ir.push(StatementKind::Declare { variable, value });
        Ok(())
    }

    fn declaration(&mut self, id: tree::VariableId) -> Result<()> {
        let tree = self.tree;
        let declared = tree.variable(id);
        refuse_unknown_attributes(&declared.attributes)?;
        if !self.is_private(id) {
            return Ok(());
        }
        let mut is_read_early = declared.initializer.is_none();
        if let Some(initializer) = declared.initializer {
            tree.walk_expression(initializer, &mut |_| {}, &mut |part| {
                is_read_early |=
                    matches!(tree[part].kind, ExpressionKind::Variable(it) if it == id);
            });
        }
        // A variable whose declaration a jump may pass has been declared already.
        if is_read_early && !self.variables.contains_key(&id) {
            self.declare_as_zero(id)?;
        }
        let Some(initializer) = declared.initializer else {
            return Ok(());
        };

        let is_declared = self.variables.contains_key(&id);
        let variable = self.variable(id, declared.span)?;
        let ty = self.ir.module.variables[variable].ty;
        let value = self.full_expression(initializer, |this| this.initializer(initializer, ty))?;
        let mut value = self.as_held_by(id, value);
        if is_declared {
            // The initializer may read the variable, so all of it is computed before any element changes.
            if matches!(ty, ir::Type::Array(_)) {
                value = self.ir.copy(value);
            }
            let target = self.ir.variable(variable);
            self.assign_whole(target, value, declared.span)?;
        } else {
            self.ir.push(StatementKind::Declare { variable, value });
        }
        Ok(())
    }

    fn if_statement(
        &mut self,
        arms: &[(tree::ExpressionId, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Result<()> {
        let mut alternatives = Vec::new();
        let bodies = arms.iter().map(|arm| &arm.1[..]).chain([otherwise]);
        let is_entering = self.is_entering(bodies);
        for (id, statements) in arms {
            let (setup, test) = self.in_block(|this| match is_entering {
                Some(is_entering) => this.test_of_entered_arm(*id, statements, is_entering),
                None => this.test(*id),
            })?;
            alternatives.push(Alternative {
                setup,
                test,
                span: self.tree[*id].span,
                body: self.block(|this| this.statements(statements))?,
            });
        }
        let otherwise = self.block(|this| this.statements(otherwise))?;
        self.first_that_holds(alternatives, otherwise);
        Ok(())
    }

    fn loop_statement(&mut self, repeated: &tree::Loop, span: Span) -> Result<()> {
        let label = self.ir.module.labels.new_id();
        let outer_break = self.function.break_label.replace(label);
        let outer_continue = self.function.continue_label.take();
        let body = self.block(|this| {
            if !repeated.is_do {
                this.exit_unless(repeated.condition, label)?;
            }
            this.count_iteration(label, span);
            let iteration = this.ir.module.labels.new_id();
            this.function.continue_label = Some(iteration);
            let body = this.block(|this| this.statements(&repeated.body))?;
            this.function.continue_label = None;
            this.ir.labelled_block(iteration, body);
            if let Some(step) = repeated.step {
                this.effect(step)?;
            }
            if repeated.is_do {
                this.exit_unless(repeated.condition, label)?;
            }
            Ok(())
        })?;
        self.function.break_label = outer_break;
        self.function.continue_label = outer_continue;
        self.ir.span = span;
        self.ir.push(StatementKind::Loop(Loop {
            label,
            body,
            bound: Bound::None,
            pragma: repeated.pragma.clone(),
            is_sequential: false,
            is_cold: false,
        }));
        Ok(())
    }

    fn exit_unless(&mut self, condition: Option<tree::ExpressionId>, label: LabelId) -> Result<()> {
        let Some(id) = condition else {
            return Ok(());
        };
        let test = self.test(id)?;
        let builder = self.at(id);
        match builder.module.integer_value(test) {
            Some(0) => builder.push(StatementKind::Exit(label)),
            Some(_) => {}
            None => {
                let fails = builder.unary(Unary::Not, test);
                builder.exit_if(fails, label);
            }
        }
        Ok(())
    }

    fn switch_statement(&mut self, id: tree::ExpressionId, body: &[Statement]) -> Result<()> {
        self.declare_ahead(body)?;
        let is_entering = self.is_entering([body]);
        let (setup, value) =
            self.in_block(|this| this.full_expression(id, |this| this.value(id)))?;
        let label = self.ir.module.labels.new_id();
        let outer_break = self.function.break_label.replace(label);
        let is_label = |statement: &Statement| {
            matches!(
                statement.kind,
                tree::StatementKind::Case(..) | tree::StatementKind::Default
            )
        };
        let mut cases = Vec::new();
        let mut bodies = Vec::new();
        for run in body.chunk_by(|first, second| is_label(first) || !is_label(second)) {
            let label_count = run.iter().take_while(|it| is_label(it)).count();
            let (labels, statements) = run.split_at(label_count);
            let mut case = self.case(labels, self.ir.numeric_type(value))?;
            case.body = self.block(|this| this.statements(statements))?;
            cases.push(case);
            bodies.push(statements);
        }
        self.function.break_label = outer_break;
        self.ir.span = self.tree[id].span;
        let value = match is_entering {
            Some(is_entering) => self.number_cases(&mut cases, &bodies, setup, value, is_entering),
            None => {
                self.ir.block.extend(setup);
                value
            }
        };
        self.ir.push(StatementKind::Switch {
            label,
            value,
            cases,
        });
        Ok(())
    }

    /// A case with these labels and no statements, for a value of the type `ty`.
    fn case(&mut self, labels: &[Statement], ty: ir::Numeric) -> Result<Case> {
        let mut case = Case {
            values: Vec::new(),
            is_default: false,
            body: Vec::new(),
        };
        for label in labels {
            match label.kind {
                tree::StatementKind::Case(first, last) => {
                    let low = self.case_value(first, ty)?;
                    let high = self.case_value(last.unwrap_or(first), ty)?;
                    case.values.push(low..=high);
                }
                _ => case.is_default = true,
            }
        }
        Ok(case)
    }

    fn case_value(&mut self, id: tree::ExpressionId, ty: ir::Numeric) -> Result<i128> {
        let constant = match (self.tree[id].value, &self.tree[id].ty.bare) {
            (Some(Constant::Integer(value)), _) => self.ir.number(value, ty),
            (_, Type::Error(error)) => self.placeholder(error),
            _ => return refuse_unknown(self.tree[id].span),
        };
        let value = self.ir.module.integer_value(constant);
        value.map_or_else(|| refuse_unknown(self.tree[id].span), Ok)
    }
}
