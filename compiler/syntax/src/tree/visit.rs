//! Visits the statements and expressions of a tree.

use super::{ExpressionId, ExpressionKind, Function, Statement, StatementKind, Tree};

impl ExpressionKind {
    /// Visits the expression's operands in order. The statements of a statement expression are not
    /// visited.
    pub fn for_each_operand(&self, visit: &mut dyn FnMut(ExpressionId)) {
        match self {
            Self::Literal(_) | Self::Constant | Self::Variable(_) | Self::Unknown => {}
            Self::Block(_, None) => {}
            Self::Unary(_, a) | Self::Member(a, _) | Self::Swizzle(a, _) => visit(*a),
            Self::Cast(a) | Self::Convert(a) | Self::CompoundLiteral(a) => visit(*a),
            Self::Block(_, Some(a)) => visit(*a),
            Self::Binary(_, a, b) | Self::Assign(_, a, b) | Self::Index(a, b) => {
                visit(*a);
                visit(*b);
            }
            Self::Conditional(a, b, c) => [*a, *b, *c].into_iter().for_each(visit),
            Self::Call(_, list) | Self::Vector(list) => list.iter().copied().for_each(visit),
            Self::List(list) => list.iter().for_each(|item| visit(item.1)),
        }
    }
}

impl Statement {
    /// Visits the lists of statements that this statement holds directly.
    pub fn for_each_block<'a>(&'a self, visit: &mut dyn FnMut(&'a [Statement])) {
        match &self.kind {
            StatementKind::Block(body) | StatementKind::Switch(_, body) => visit(body),
            StatementKind::If(arms, otherwise) => {
                arms.iter().for_each(|arm| visit(&arm.1));
                visit(otherwise);
            }
            StatementKind::Loop(loop_statement) => {
                visit(&loop_statement.start);
                visit(&loop_statement.body);
            }
            _ => {}
        }
    }
}

impl Tree {
    /// Visits all of a function's statements, including those in statement expressions.
    pub fn for_each_statement<'a>(
        &'a self,
        function: &'a Function,
        visit: &mut dyn FnMut(&'a Statement),
    ) {
        let mut pending = Vec::from_iter(function.body.as_deref());
        for expression in self.expressions_of(function) {
            if let ExpressionKind::Block(statements, _) = &expression.kind {
                pending.push(statements);
            }
        }
        while let Some(statements) = pending.pop() {
            for statement in statements {
                visit(statement);
                statement.for_each_block(&mut |block| pending.push(block));
            }
        }
    }

    /// Visits statements, and all statements and expressions that they hold.
    pub fn walk<'a>(
        &'a self,
        statements: &'a [Statement],
        each_statement: &mut dyn FnMut(&'a Statement),
        each_expression: &mut dyn FnMut(ExpressionId),
    ) {
        for statement in statements {
            each_statement(statement);
            let expressions: Vec<_> = match &statement.kind {
                StatementKind::Expression(id) | StatementKind::Switch(id, _) => vec![*id],
                StatementKind::Return(value) => value.iter().copied().collect(),
                StatementKind::Declaration(id) => {
                    self.variable(*id).initializer.into_iter().collect()
                }
                StatementKind::If(arms, _) => arms.iter().map(|arm| arm.0).collect(),
                StatementKind::Loop(statement) => statement
                    .condition
                    .into_iter()
                    .chain(statement.step)
                    .collect(),
                StatementKind::Assembly(assembly) => {
                    assembly.parts.iter().filter_map(|part| part.1).collect()
                }
                _ => Vec::new(),
            };
            for id in expressions {
                self.walk_expression(id, each_statement, each_expression);
            }
            statement
                .for_each_block(&mut |block| self.walk(block, each_statement, each_expression));
        }
    }

    /// Visits the expression `id`, and all expressions and statements that it holds.
    pub fn walk_expression<'a>(
        &'a self,
        id: ExpressionId,
        each_statement: &mut dyn FnMut(&'a Statement),
        each_expression: &mut dyn FnMut(ExpressionId),
    ) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            each_expression(id);
            self[id]
                .kind
                .for_each_operand(&mut |operand| pending.push(operand));
            if let ExpressionKind::Block(statements, _) = &self[id].kind {
                self.walk(statements, each_statement, each_expression);
            }
        }
    }
}
