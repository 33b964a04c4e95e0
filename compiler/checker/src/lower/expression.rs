//! Expressions. Lowering one adds the statements for its effects, and returns a pure tree for its value.

use super::Lowerer;
use super::function::has_companion;
use super::order::assignment_target;
use super::types::{is_array, numeric};
use crate::ir::{self, ExpressionId, ExpressionKind, StatementKind};
use crate::refusal::{Result, refuse_unknown};
use clbind_model::Type;
use clbind_syntax::Unary;
use clbind_syntax::tree::{self, Callee, Constant, Statement};

impl Lowerer<'_> {
    /// Lowers an expression for its effects and its checks alone.
    pub(super) fn discard(&mut self, id: tree::ExpressionId) -> Result<()> {
        let expression = &self.tree[id];
        match assignment_target(&expression.kind) {
            Some(target) if !matches!(expression.ty.bare, Type::Error(_)) => {
                self.assignment(id, target, false)?
            }
            // An array has no value that could be read.
            _ if is_array(self.tree, id) => return self.place(id).map(drop),
            _ => self.value(id)?,
        };
        Ok(())
    }

    pub(super) fn value(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let tree = self.tree;
        let expression = &tree[id];
        match (&expression.ty.bare, expression.value) {
            (Type::Error(error), _) => return Ok(self.placeholder(error)),
            (Type::Sampler, _) => return self.sampler(id).map(|sampler| sampler.value),
            (ty, Some(Constant::Integer(value))) if tree.scalar(ty).is_some() => {
                let ty = numeric(tree, ty).unwrap_or(ir::Numeric::INT);
                return Ok(self.at(id).number(value, ty));
            }
            _ => {}
        }
        let value = self.operation(id)?;
        Ok(self.limit_height(value))
    }

    /// Lowers an expression that is no integer constant.
    fn operation(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let tree = self.tree;
        if let Some(target) = assignment_target(&tree[id].kind) {
            return self.assignment(id, target, true);
        }
        match &tree[id].kind {
            tree::ExpressionKind::Literal(text) => {
                let ty = self.type_of(id)?;
                Ok(self
                    .at(id)
                    .expression(ExpressionKind::Literal(text.clone()), ty))
            }
            tree::ExpressionKind::Variable(_)
            | tree::ExpressionKind::Index(..)
            | tree::ExpressionKind::Member(..)
            | tree::ExpressionKind::Swizzle(..)
            | tree::ExpressionKind::Unary(Unary::Dereference, _) => {
                let mut place = self.place(id)?;
                self.read(&mut place)
            }
            &tree::ExpressionKind::Unary(Unary::Address, object) => self.address(object),
            &tree::ExpressionKind::Unary(operator, operand) => self.unary(id, operator, operand),
            tree::ExpressionKind::Binary(..) => self.chain_of_operators(id),
            &tree::ExpressionKind::Conditional(test, then, otherwise) => {
                self.conditional(id, [test, then, otherwise])
            }
            &tree::ExpressionKind::Cast(operand) | &tree::ExpressionKind::Convert(operand) => {
                self.conversion(id, operand)
            }
            tree::ExpressionKind::Vector(parts) => self.vector(id, parts),
            tree::ExpressionKind::Call(Callee::Function(callee), arguments) => {
                self.call(id, *callee, arguments)
            }
            tree::ExpressionKind::Call(Callee::Builtin(builtin, name), arguments) => {
                self.builtin(id, builtin, name, arguments)
            }
            &tree::ExpressionKind::CompoundLiteral(value) => self.in_temporary(id, value),
            tree::ExpressionKind::List(_) => self.in_temporary(id, id),
            tree::ExpressionKind::Block(statements, last) => {
                self.statement_expression(id, statements, *last)
            }
            tree::ExpressionKind::Assign(..)
            | tree::ExpressionKind::Constant
            | tree::ExpressionKind::Unknown => refuse_unknown(tree[id].span),
        }
    }

    pub(super) fn values(&mut self, ids: &[tree::ExpressionId]) -> Result<Vec<ExpressionId>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn vector(
        &mut self,
        id: tree::ExpressionId,
        parts: &[tree::ExpressionId],
    ) -> Result<ExpressionId> {
        let ty = self.type_of(id)?;
        let Some(whole) = ty.numeric() else {
            return refuse_unknown(self.tree[id].span);
        };
        let mut lanes = Vec::new();
        for &part in parts {
            let value = self.value(part)?;
            let own_lanes = self.ir.numeric_type(value).lanes;
            lanes.push(self.ir.convert(value, whole.with_lanes(own_lanes)));
        }
        Ok(self
            .at(id)
            .expression(ExpressionKind::Vector(lanes.into()), ty))
    }

    /// Lowers the initializer of an object of the type `ty`. It may be a list in braces.
    pub(super) fn initializer(
        &mut self,
        id: tree::ExpressionId,
        ty: ir::Type,
    ) -> Result<ExpressionId> {
        self.braces(id, ty, Self::value)
    }

    /// Lowers an initializer, with `lower_leaf` for each part that is no list.
    pub(super) fn braces(
        &mut self,
        id: tree::ExpressionId,
        ty: ir::Type,
        lower_leaf: fn(&mut Self, tree::ExpressionId) -> Result<ExpressionId>,
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        let items = match (&tree[id].kind, &tree[id].ty.bare) {
            (_, Type::Error(error)) => return Ok(self.placeholder(error)),
            (tree::ExpressionKind::List(items), _) if !items.is_empty() => items,
            (tree::ExpressionKind::List(_), _) => return Ok(self.ir.zero(ty)),
            // A string takes the length of the array that it initializes.
            (tree::ExpressionKind::Literal(text), Type::Array(..)) => {
                return Ok(self
                    .ir
                    .expression(ExpressionKind::Literal(text.clone()), ty));
            }
            _ => return lower_leaf(self, id),
        };
        let mut parts = Vec::new();
        for &(position, item) in items {
            let part_type = match ty {
                ir::Type::Array(array) => self.ir.module.arrays[array].element,
                ir::Type::Record(record) => {
                    self.ir.module.records[record].fields[position as usize].ty
                }
                _ => self.type_of(item)?,
            };
            let mut part = self.braces(item, part_type, lower_leaf)?;
            if let Some(kind) = self.pointer_kind(&tree[item].ty) {
                part = self.pack(part, kind);
            }
            parts.push((position, part));
        }
        Ok(self
            .at(id)
            .expression(ExpressionKind::Aggregate(parts.into()), ty))
    }

    /// Gives the value of `id` a variable of its own, as a compound literal has.
    fn in_temporary(
        &mut self,
        id: tree::ExpressionId,
        initializer: tree::ExpressionId,
    ) -> Result<ExpressionId> {
        let ty = self.type_of(id)?;
        let value = self.initializer(initializer, ty)?;
        Ok(self.at(id).copy(value))
    }

    fn call(
        &mut self,
        id: tree::ExpressionId,
        callee: tree::FunctionId,
        given: &[tree::ExpressionId],
    ) -> Result<ExpressionId> {
        let mut arguments = Vec::new();
        // For an argument that is a struct or a union, clang evaluates the address in order, but reads the value only
        // after all the other arguments.
        let mut unread = Vec::new();
        for &argument in given {
            let ty = &self.tree[argument].ty;
            if matches!(ty.bare, Type::Record(_)) && self.tree.is_lvalue(argument) {
                unread.push((arguments.len() + unread.len(), self.place(argument)?));
                continue;
            }
            arguments.push(self.value(argument)?);
            if has_companion(ty) {
                arguments.push(self.companion(argument)?);
            }
        }
        for (position, mut place) in unread {
            arguments.insert(position, self.read(&mut place)?);
        }
        let function = self.functions[&callee];
        self.ir.span = self.tree[id].span;
        let (result, value) = self.result_of_call(self.ir.module.functions[function].result);
        self.ir.push(StatementKind::Call {
            result,
            function,
            arguments,
        });
        Ok(value)
    }

    /// Makes the variable that a call declares, unless it returns `void`, and the call's value.
    pub(super) fn result_of_call(
        &mut self,
        ty: ir::Type,
    ) -> (Option<ir::VariableId>, ExpressionId) {
        if ty == ir::Type::Void {
            return (None, self.no_value());
        }
        let result = self.ir.temporary(ty);
        (Some(result), self.ir.variable(result))
    }

    /// Lowers GNU C's `({ ...; last; })`.
    fn statement_expression(
        &mut self,
        id: tree::ExpressionId,
        statements: &[Statement],
        last: Option<tree::ExpressionId>,
    ) -> Result<ExpressionId> {
        let ty = self.type_of(id)?;
        let mut result = self.at(id).zero(ty);
        if ty != ir::Type::Void {
            result = self.ir.copy(result);
        }
        // The result outlives the block's variables. It gets a name because the analysis of dangling pointers skips
        // nameless temporaries.
        if let Some(variable) = self.ir.module.root_variable(result) {
            self.ir.module.variables[variable].name = Some("block".into());
        }
        self.scope(statements, |this| {
            this.statements(statements)?;
            if let Some(last) = last {
                let value = this.full_expression(last, |this| this.value(last))?;
                if ty != ir::Type::Void {
                    this.ir.assign(result, value);
                }
            }
            Ok(())
        })?;
        Ok(result)
    }
}
