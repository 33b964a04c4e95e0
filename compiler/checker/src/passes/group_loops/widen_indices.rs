//! Computes the indices in a region as `long`s, where the proofs have shown that their `int` arithmetic is exact.
//!
//! A compiler forgets that a sum cannot overflow when it reorders the terms. It then cannot tell that neighbouring
//! work-items access neighbouring elements, and either tests that for each row or uses no vector instructions.

use super::has_check;
use crate::ir::{
    Block, Builder, ExpressionId, ExpressionKind, FunctionId, Module, Numeric, Offset, Statement,
    StatementKind, VariableId,
};
use clbind_syntax::Binary;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::take;

/// `has_small_ids` says whether each global id fits an `int`.
pub fn run(module: &mut Module, kernel: FunctionId, has_small_ids: bool) {
    let assigned = module.assigned_variables(&module.functions[kernel].body);
    module.rewrite(kernel, &mut |builder, mut statement| {
        // A region with checks is not vectorised anyway.
        if let StatementKind::WorkItems { body, .. } = &mut statement.kind
            && !has_check(body)
        {
            let mut widener = Widener {
                assigned: &assigned,
                has_small_ids,
                twins: FxHashMap::default(),
            };
            widener.block(builder, body);
        }
        builder.block.push(statement);
    });
}

struct Widener<'a> {
    /// The variables that change after their declarations.
    assigned: &'a FxHashSet<VariableId>,
    has_small_ids: bool,
    /// For some `int` variables, a read of a `long` variable that has the same value.
    twins: FxHashMap<VariableId, ExpressionId>,
}

impl Widener<'_> {
    fn block(&mut self, builder: &mut Builder<'_>, block: &mut Block) {
        *block = builder.nested(|builder| {
            for statement in take(block) {
                builder.span = statement.span;
                self.add(builder, statement);
            }
        });
    }

    fn add(&mut self, builder: &mut Builder<'_>, mut statement: Statement) {
        match &mut statement.kind {
            StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                access.pointer = self.pointer(builder, access.pointer);
            }
            &mut StatementKind::Declare { variable, value } => {
                let declared = &builder.module.variables[variable];
                let is_constant = declared.object.is_none()
                    && !declared.is_volatile
                    && !self.assigned.contains(&variable);
                if is_constant && let Some(wide) = self.widened(builder, value) {
                    let twin = builder.copy(wide);
                    self.twins.insert(variable, twin);
                }
            }
            _ => {}
        }
        for inner in statement.blocks_mut() {
            self.block(builder, inner);
        }
        builder.block.push(statement);
    }

    fn pointer(&self, builder: &mut Builder<'_>, id: ExpressionId) -> ExpressionId {
        let ExpressionKind::Offset(offset) = builder.module.expressions[id].kind else {
            return id;
        };
        let offset = Offset {
            pointer: self.pointer(builder, offset.pointer),
            count: self.widened(builder, offset.count).unwrap_or(offset.count),
            ..offset
        };
        builder.expression(ExpressionKind::Offset(offset), builder.type_of(id))
    }

    /// Returns the value of an `int` as a `long`, or `None` if that would only be a conversion of the whole.
    fn widened(&self, builder: &mut Builder<'_>, id: ExpressionId) -> Option<ExpressionId> {
        if builder.type_of(id) != Numeric::INT.into() {
            return None;
        }
        match builder.module.expressions[id].kind {
            ExpressionKind::Variable(variable) => self.twins.get(&variable).copied(),
            ExpressionKind::Convert(operand) if self.is_small_id(builder.module, operand) => {
                Some(builder.convert(operand, Numeric::LONG))
            }
            ExpressionKind::Binary {
                operator: operator @ (Binary::Add | Binary::Subtract | Binary::Multiply),
                left,
                right,
                is_exact: true,
            } => {
                let [left, right] = [left, right].map(|operand| {
                    let wide = self.widened(builder, operand);
                    wide.unwrap_or_else(|| builder.convert(operand, Numeric::LONG))
                });
                let kind = ExpressionKind::Binary {
                    operator,
                    left,
                    right,
                    is_exact: true,
                };
                Some(builder.expression(kind, Numeric::LONG))
            }
            _ => None,
        }
    }

    fn is_small_id(&self, module: &Module, id: ExpressionId) -> bool {
        matches!(&module.expressions[id].kind, ExpressionKind::Call(call)
            if &*call.name == "get_local_id" || self.has_small_ids && &*call.name == "get_global_id")
    }
}
