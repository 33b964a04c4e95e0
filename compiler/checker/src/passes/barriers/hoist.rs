//! Moves declarations out of statements that are about to be put under a test.

use crate::ir::{
    Block, Builder, ExpressionId, ExpressionKind, Module, Statement, StatementKind, VariableId,
    walk,
};
use rustc_hash::FxHashMap;

/// How often each variable is mentioned in some statements.
pub(super) type Mentions = FxHashMap<VariableId, usize>;

pub(super) fn count_mentions(module: &Module, block: &[Statement]) -> Mentions {
    let mut mentions = Mentions::default();
    walk(block, &mut |statement| {
        module.for_each_mention(statement, &mut |id| *mentions.entry(id).or_default() += 1);
    });
    mentions
}

/// Adds a declaration for each variable of `block` that is needed after it, and returns the block with assignments in
/// their place. `all` counts the mentions in the whole function. No such variable may be an array.
pub(super) fn declare_ahead(builder: &mut Builder<'_>, block: Block, all: &Mentions) -> Block {
    let own = count_mentions(builder.module, &block);
    let mut rest = Block::new();
    for mut statement in block {
        let is_needed_later = |id: &VariableId| {
            let variable = &builder.module.variables[*id];
            let may_have_pointer = variable.name.is_some() && variable.object.is_some();
            may_have_pointer || own.get(id) < all.get(id)
        };
        let Some(variable) = statement.declared_variable().filter(is_needed_later) else {
            rest.push(statement);
            continue;
        };
        builder.span = statement.span;
        let ty = builder.module.variables[variable].ty;
        let zero = builder.zero(ty);
        builder.push(StatementKind::Declare {
            variable,
            value: zero,
        });
        let value = match statement.kind {
            StatementKind::Declare { value, .. } => value,
            _ => {
                let result = builder.temporary(ty);
                if let Some(declared) = statement.declared_variable_mut() {
                    *declared = result;
                }
                rest.push(statement);
                builder.variable(result)
            }
        };
        let target = builder.variable(variable);
        rest.push(builder.statement(StatementKind::Assign { target, value }));
    }
    rest
}

/// Adds the declaration of a temporary that starts as `initial`, and puts the assignment of `value` to it in `later`.
/// Returns the temporary.
pub(super) fn compute_later(
    builder: &mut Builder<'_>,
    initial: ExpressionId,
    value: ExpressionId,
    later: &mut Block,
) -> ExpressionId {
    let target = builder.copy(initial);
    later.push(builder.statement(StatementKind::Assign { target, value }));
    target
}

/// Returns an initializer that computes nothing itself. Each part of `value` that is no constant is computed in `later`.
pub(super) fn compute_parts_later(
    builder: &mut Builder<'_>,
    value: ExpressionId,
    later: &mut Block,
) -> ExpressionId {
    let ty = builder.type_of(value);
    match builder.module.expressions[value].kind.clone() {
        ExpressionKind::Integer(_) | ExpressionKind::Literal(_) | ExpressionKind::Zero => value,
        ExpressionKind::Aggregate(mut parts) => {
            for (_, part) in &mut parts {
                *part = compute_parts_later(builder, *part, later);
            }
            builder.expression(ExpressionKind::Aggregate(parts), ty)
        }
        _ => {
            let zero = builder.zero(ty);
            compute_later(builder, zero, value, later)
        }
    }
}
