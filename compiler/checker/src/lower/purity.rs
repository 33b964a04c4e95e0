//! A device function computes its result from its arguments, and does nothing else.
//!
//! Variables that last from launch to launch need no rule here, since all checked code refuses them.

use crate::refusal::{Result, refuse};
use clbind_model::{Space, Type};
use clbind_syntax::Effect;
use clbind_syntax::tree::{Callee, ExpressionKind, Function, FunctionId, Tree};

/// `reached` lists the device functions and all that they call.
pub(super) fn check(tree: &Tree, reached: &[FunctionId]) -> Result<()> {
    for &id in &tree.device_functions {
        check_signature(tree, tree.function(id))?;
    }
    for &id in reached {
        check_body(tree, tree.function(id))?;
    }
    Ok(())
}

fn check_signature(tree: &Tree, function: &Function) -> Result<()> {
    let is_value = |ty: &Type| {
        !matches!(
            ty,
            Type::Pointer(_) | Type::Array(..) | Type::Image(_) | Type::Sampler | Type::Void
        )
    };
    let parameters = function.parameters.iter().map(|&id| &tree.variable(id).ty);
    if parameters.chain([&function.returns]).all(|ty| is_value(ty)) {
        return Ok(());
    }
    refuse(
        function.span,
        "a device function takes values and returns one, and C has no arrays as values",
        "put the array in a struct",
    )
}

fn check_body(tree: &Tree, function: &Function) -> Result<()> {
    use Effect::{Convert, Load, Output, Pure, Reinterpret, Store};
    let mut variables = function.variables.clone().map(|id| tree.variable(id));
    if let Some(shared) = variables.find(|it| it.ty.qualifiers.space == Some(Space::Local)) {
        return refuse(
            shared.span,
            "a device function has no `local` memory",
            "make it a private variable",
        );
    }
    for expression in tree.expressions_of(function) {
        if let ExpressionKind::Call(Callee::Builtin(builtin, name), _) = &expression.kind
            && !matches!(
                builtin.effect,
                Pure | Convert | Reinterpret | Output | Load | Store
            )
        {
            let message = format!(
                "a device function depends on its arguments alone and changes nothing, so it cannot call `{name}`"
            );
            let help = "call that in the kernel, and pass what is needed as an argument";
            return refuse(expression.span, message, help);
        }
    }
    Ok(())
}
