//! Inlines each function that has a barrier, so that all barriers stand in the kernel's own body.
//!
//! That body becomes one labelled block, which each `Return` of the kernel exits. A parameter that the kernel changes
//! becomes a variable of that block, since each work-item needs its own.

use crate::analysis::Calls;
use crate::ir::{
    Block, Builder, Contraction, Copier, ExpressionId, FunctionId, LabelId, Module, StatementKind,
    Type, VariableId, count_statements, walk_blocks_mut,
};
use crate::refusal::{Result, refuse};
use std::mem::take;

/// The most statements that inlining may add. Calls that branch out at each level would otherwise take exponential time.
const MAX_ADDED_STATEMENTS: usize = 200_000;

pub fn run(module: &mut Module, kernel: FunctionId, calls: &Calls) -> Result<()> {
    let mut inliner = Inliner {
        calls,
        room: MAX_ADDED_STATEMENTS,
        default_contraction: has_block_with_contraction(module).then_some(Contraction::On),
    };
    let mut outcome = Ok(());
    module.rebuild_body(kernel, |builder, mut body| {
        let label = builder.module.labels.new_id();
        replace_returns(builder, &mut body, label, None);
        let body = builder.nested(|builder| {
            copy_changed_parameters(builder, kernel, &body);
            outcome = inliner.add(builder, body);
        });
        builder.labelled_block(label, body);
    });
    for id in module.functions.ids() {
        if id != kernel && calls.function_synchronizes(id) {
            let function = &mut module.functions[id];
            function.body.clear();
            function.result = Type::Void;
        }
    }
    outcome
}

fn has_block_with_contraction(module: &Module) -> bool {
    module.any_statement(&mut |statement| {
        matches!(
            statement.kind,
            StatementKind::Block {
                contraction: Some(_),
                ..
            }
        )
    })
}

/// Declares each parameter that `body` assigns to as a variable, and gives the kernel a new parameter in its place.
fn copy_changed_parameters(builder: &mut Builder<'_>, kernel: FunctionId, body: &Block) {
    let assigned = builder.module.assigned_variables(body);
    let mut parameters = take(&mut builder.module.functions[kernel].parameters);
    for parameter in parameters.iter_mut().filter(|it| assigned.contains(it)) {
        let variable = *parameter;
        *parameter = builder.temporary(builder.module.variables[variable].ty);
        let value = builder.variable(*parameter);
        builder.push(StatementKind::Declare { variable, value });
    }
    builder.module.functions[kernel].parameters = parameters;
}

/// Makes each `Return` in `body` assign its value to `result`, if there is one, and exit `label`.
fn replace_returns(
    builder: &mut Builder<'_>,
    body: &mut Block,
    label: LabelId,
    result: Option<VariableId>,
) {
    walk_blocks_mut(body, &mut |block| {
        *block = builder.nested(|builder| {
            for statement in take(block) {
                let StatementKind::Return(value) = statement.kind else {
                    builder.block.push(statement);
                    continue;
                };
                builder.span = statement.span;
                if let Some((result, value)) = result.zip(value) {
                    let target = builder.variable(result);
                    builder.assign(target, value);
                }
                builder.push(StatementKind::Exit(label));
            }
        });
    });
    body.pop_if(|last| matches!(last.kind, StatementKind::Exit(target) if target == label));
}

struct Inliner<'a> {
    calls: &'a Calls,
    /// How many more statements may be added.
    room: usize,
    /// The setting for a function that has none, if it could otherwise take that of the block which calls it.
    default_contraction: Option<Contraction>,
}

impl Inliner<'_> {
    /// Adds the statements of a block, with the calls inlined that lead to a barrier.
    fn add(&mut self, builder: &mut Builder<'_>, block: Block) -> Result<()> {
        for mut statement in block {
            builder.span = statement.span;
            match &statement.kind {
                StatementKind::Call {
                    result,
                    function,
                    arguments,
                } if self.calls.function_synchronizes(*function) => {
                    self.inline(builder, *function, arguments, *result)?;
                }
                _ => {
                    for inner in statement.blocks_mut() {
                        let mut outcome = Ok(());
                        *inner = builder.nested(|builder| outcome = self.add(builder, take(inner)));
                        outcome?;
                    }
                    builder.block.push(statement);
                }
            }
        }
        Ok(())
    }

    fn inline(
        &mut self,
        builder: &mut Builder<'_>,
        id: FunctionId,
        arguments: &[ExpressionId],
        result: Option<VariableId>,
    ) -> Result<()> {
        let function = &builder.module.functions[id];
        let Some(room) = self.room.checked_sub(count_statements(&function.body)) else {
            let message = format!(
                "the functions that have barriers must be inlined, which adds more than {MAX_ADDED_STATEMENTS} statements here"
            );
            return refuse(builder.span, message, "call them in loops, or less often");
        };
        self.room = room;
        let mut body = function.body.clone();
        let contraction = function.contraction.or(self.default_contraction);
        let parameters = function.parameters.clone();

        if let Some(variable) = result {
            let value = builder.zero(builder.module.variables[variable].ty);
            builder.push(StatementKind::Declare { variable, value });
        }
        // The arguments are evaluated outside the function's block, which may contract floats in another way.
        let mut copier = Copier::default();
        for (&parameter, &value) in parameters.iter().zip(arguments) {
            // OpenCL C allows no variable to hold an image, nor a sampler that is no constant.
            if matches!(builder.type_of(value), Type::Image(..) | Type::Sampler) {
                copier.substitute(parameter, value);
            } else {
                let variable = copier.rename(builder.module, parameter);
                builder.push(StatementKind::Declare { variable, value });
            }
        }
        copier.renew(builder.module, &mut body);
        let label = builder.module.labels.new_id();
        replace_returns(builder, &mut body, label, result);
        let mut outcome = Ok(());
        let body = builder.nested(|builder| outcome = self.add(builder, body));
        builder.push(StatementKind::Block {
            label,
            body,
            contraction,
        });
        outcome
    }
}
