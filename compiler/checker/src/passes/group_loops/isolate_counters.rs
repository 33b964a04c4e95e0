//! Gives each loop of the kernel counters of its own, which a block around the loop declares.
//!
//! Older code declares one `int i` for many loops. The later passes judge a variable as a whole, so one loop in which `i`
//! differs between work-items would otherwise make it seem to differ in all.

use crate::ir::{
    Builder, Copier, ExpressionKind, FunctionId, Module, Statement, StatementKind, VariableId,
    outward_exits, walk, walk_blocks_mut,
};
use rustc_hash::FxHashMap;
use std::slice;

pub fn run(module: &mut Module, kernel: FunctionId) {
    let body = &module.functions[kernel].body;
    let mut mentions = count_mentions(module, body);
    let kernel_label = body.first().and_then(Statement::label);
    module.rewrite(kernel, &mut |builder, statement| {
        // After an exit to another label, the old variable would lack the counter's last value.
        let is_isolated = matches!(statement.kind, StatementKind::Loop(_))
            && outward_exits(slice::from_ref(&statement))
                .into_iter()
                .all(|label| Some(label) == kernel_label);
        if is_isolated {
            isolate(builder, statement, &mut mentions);
        } else {
            builder.block.push(statement);
        }
    });
}

/// How often each variable is read, assigned to or has its address taken.
type Mentions = FxHashMap<VariableId, usize>;

fn count_mentions(module: &Module, block: &[Statement]) -> Mentions {
    let mut mentions = Mentions::default();
    walk(block, &mut |statement| {
        module.for_each_mention(statement, &mut |variable| {
            *mentions.entry(variable).or_default() += 1
        });
    });
    mentions
}

/// Adds a loop in a new block, which takes over the initialization of its counters from the builder's last statements.
fn isolate(builder: &mut Builder<'_>, repeated: Statement, mentions: &mut Mentions) {
    let assigned = builder
        .module
        .assigned_variables(slice::from_ref(&repeated));
    let mut counters = Vec::new();
    for statement in builder.block.iter().rev() {
        match replaced_index(builder.module, statement) {
            Some(it) if assigned.contains(&it) && !counters.contains(&it) => counters.push(it),
            _ => break,
        }
    }
    counters.reverse();
    let mut body = builder
        .block
        .split_off(builder.block.len() - counters.len());
    body.push(repeated);

    let own_mentions = count_mentions(builder.module, &body);
    let mut copier = Copier::default();
    let mut last_values = Vec::new();
    for (position, &counter) in counters.iter().enumerate() {
        let statement = &mut body[position];
        copier.update_expressions(builder.module, statement);
        let is_used_elsewhere = mentions.get(&counter) != own_mentions.get(&counter);
        let value = match statement.kind {
            StatementKind::Declare { value, .. } if is_used_elsewhere => {
                let zero = builder.zero(builder.type_of(value));
                builder.push(StatementKind::Declare {
                    variable: counter,
                    value: zero,
                });
                value
            }
            StatementKind::Assign { value, .. } => value,
            _ => continue,
        };
        let variable = copier.rename(builder.module, counter);
        statement.kind = StatementKind::Declare { variable, value };
        last_values.push((counter, variable));
    }
    for inner in body.last_mut().into_iter().flat_map(Statement::blocks_mut) {
        walk_blocks_mut(inner, &mut |block| {
            for statement in block {
                copier.update_expressions(builder.module, statement);
            }
        });
    }
    for (counter, own) in last_values {
        let target = builder.variable(counter);
        let value = builder.variable(own);
        body.push(builder.statement(StatementKind::Assign { target, value }));
        // An outer loop that has this variable as a counter must not take it for one that is used nowhere else.
        mentions.remove(&counter);
    }
    let label = builder.module.labels.new_id();
    builder.labelled_block(label, body);
}

/// The variable to which a statement gives a whole new value, if that is an integer or a pointer that only its name
/// can reach.
pub(super) fn replaced_index(module: &Module, statement: &Statement) -> Option<VariableId> {
    let id = match statement.kind {
        StatementKind::Declare { variable, .. } => variable,
        StatementKind::Assign { target, .. } => match module.expressions[target].kind {
            ExpressionKind::Variable(variable) => variable,
            _ => return None,
        },
        _ => return None,
    };
    let variable = &module.variables[id];
    let is_integer = variable
        .ty
        .numeric()
        .is_some_and(|ty| !ty.is_float() && !ty.is_vector());
    let is_plain = variable.object.is_none() && !variable.is_volatile;
    (is_plain && (is_integer || variable.ty.pointer().is_some())).then_some(id)
}
