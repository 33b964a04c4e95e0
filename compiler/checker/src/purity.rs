//! A device function computes its result from its arguments, and does nothing else.

use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use clbind_model::{Space, Type};
use clbind_syntax::Effect;
use clbind_syntax::tree::{Callee, ExpressionKind, Tree};

/// Variables that last from launch to launch are refused in all code that is checked.
pub fn check(tree: &Tree, reach: &Reach) -> Result<()> {
    for function in tree.device_functions.iter().map(|&id| tree.function(id)) {
        let parameters = function.parameters.iter().map(|&id| &tree.variable(id).ty);
        let is_value = |ty: &Type| {
            !matches!(
                ty,
                Type::Pointer(_) | Type::Array(..) | Type::Image(_) | Type::Sampler | Type::Void
            )
        };
        if !parameters.chain([&function.returns]).all(|ty| is_value(ty)) {
            return refuse(
                function.span,
                "a device function takes values and returns one, and C has no arrays as values",
                "put the array in a struct",
            );
        }
    }
    for function in reach.functions.iter().map(|&id| tree.function(id)) {
        let mut variables = function.variables.clone().map(|id| tree.variable(id));
        if let Some(shared) = variables.find(|it| it.ty.qualifiers.space == Some(Space::Local)) {
            return refuse(
                shared.span,
                "a device function has no `local` memory",
                "make it a private variable",
            );
        }
        for expression in tree.expressions_of(function) {
            use Effect::{Convert, Load, Output, Pure, Reinterpret, Store};
            if let ExpressionKind::Call(Callee::Builtin(builtin, name), _) = &expression.kind
                && !matches!(
                    builtin.effect,
                    Pure | Convert | Reinterpret | Output | Load | Store
                )
            {
                let message = format!(
                    "a device function depends on its arguments alone and changes nothing, so it cannot call `{name}`"
                );
                return refuse(
                    expression.span,
                    message,
                    "call that in the kernel, and pass what is needed as an argument",
                );
            }
        }
    }
    Ok(())
}
