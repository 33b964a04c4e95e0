//! Turns each `if` and `switch` at which the kernel may be cut into labelled blocks and conditional exits.
//!
//! Those are the ones that have a barrier, and the ones that exit from a statement that may be cut. Afterwards a barrier
//! stands only in blocks and loops, and an exit is the only way in which work-items can part ahead of it.

use crate::ir::{
    Arm, Block, Builder, Case, ExpressionId, FunctionId, LabelId, Module, Statement, StatementKind,
    Unary, outward_exits,
};
use std::mem::take;
use std::slice;

pub fn run(module: &mut Module, kernel: FunctionId) {
    module.rebuild_body(kernel, add_flattened);
}

/// Whether the kernel may be cut inside a statement, which stands in a block where it may be cut.
pub fn may_be_cut(statement: &Statement) -> bool {
    let exits_outward = || !outward_exits(slice::from_ref(statement)).is_empty();
    match &statement.kind {
        StatementKind::Versions { .. } => true,
        StatementKind::Loop(_) => statement.has_barrier(),
        StatementKind::Block { .. } => statement.has_barrier() || exits_outward(),
        StatementKind::If { .. } | StatementKind::Switch { .. } => {
            !only_exits(statement) && (statement.has_barrier() || exits_outward())
        }
        _ => false,
    }
}

fn only_exits(statement: &Statement) -> bool {
    let mut inner = statement.blocks().into_iter().flatten();
    inner.all(|it| matches!(it.kind, StatementKind::Exit(_)))
}

fn add_flattened(builder: &mut Builder<'_>, block: Block) {
    for mut statement in block {
        if !may_be_cut(&statement) {
            builder.block.push(statement);
            continue;
        }
        builder.span = statement.span;
        match &mut statement.kind {
            StatementKind::If { arms, otherwise } => add_if(builder, take(arms), take(otherwise)),
            StatementKind::Switch {
                label,
                value,
                cases,
            } => add_switch(builder, *label, *value, take(cases)),
            // A block that nothing exits would only keep its neighbours from sharing a loop with its statements.
            StatementKind::Block {
                label,
                body,
                contraction: None,
            } if !outward_exits(body).contains(label) => add_flattened(builder, take(body)),
            _ => {
                if let Some(first) = statement.blocks_mut().into_iter().next() {
                    *first = builder.nested(|builder| add_flattened(builder, take(first)));
                }
                builder.block.push(statement);
            }
        }
    }
}

/// Adds a block for each arm. That block is left early if the arm's test fails, and otherwise exits the whole `if`.
fn add_if(builder: &mut Builder<'_>, arms: Vec<Arm>, otherwise: Block) {
    let end = builder.module.labels.new_id();
    let count = arms.len();
    let whole = builder.nested(|builder| {
        for (position, arm) in arms.into_iter().enumerate() {
            let fails = builder.unary(Unary::Not, arm.test);
            if position + 1 == count && otherwise.is_empty() {
                builder.exit_if(fails, end);
                add_flattened(builder, arm.body);
                continue;
            }
            let next = builder.module.labels.new_id();
            let body = builder.nested(|builder| {
                builder.exit_if(fails, next);
                add_flattened(builder, arm.body);
                builder.push(StatementKind::Exit(end));
            });
            builder.labelled_block(next, body);
        }
        add_flattened(builder, otherwise);
    });
    builder.labelled_block(end, whole);
}

/// Adds nested blocks, each of which ends where a case starts. The innermost has a `switch` that only exits one of them.
fn add_switch(builder: &mut Builder<'_>, end: LabelId, value: ExpressionId, mut cases: Vec<Case>) {
    let mut bodies = Vec::new();
    for case in &mut cases {
        let start = builder.module.labels.new_id();
        bodies.push((start, take(&mut case.body)));
        case.body
            .push(builder.statement(StatementKind::Exit(start)));
    }
    if cases.iter().all(|case| !case.is_default) {
        cases.push(Case {
            values: Vec::new(),
            is_default: true,
            body: vec![builder.statement(StatementKind::Exit(end))],
        });
    }
    let label = builder.module.labels.new_id();
    let mut inner = vec![builder.statement(StatementKind::Switch {
        label,
        value,
        cases,
    })];
    for (start, body) in bodies {
        inner = builder.nested(|builder| {
            builder.labelled_block(start, inner);
            add_flattened(builder, body);
        });
    }
    builder.labelled_block(end, inner);
}
