//! Which kernels cannot tell a grid that is launched in parts from a whole one.

use crate::builtin::Effect;
use crate::tree::{Callee, ExpressionKind, Function, StatementKind, Tree};
use clbind_model::{Space, Type};

/// The names of the kernels whose work-items know nothing of their work-groups or of the grid's
/// size. What is not understood counts as knowing.
pub fn kernels_that_ignore_groups(tree: &Tree) -> impl Iterator<Item = &str> {
    let mut can_tell = Vec::from_iter(tree.functions.iter().map(|f| tells_by_itself(tree, f)));
    let mut callers = vec![Vec::new(); can_tell.len()];
    for (caller, function) in tree.functions.iter().enumerate() {
        for expression in tree.expressions_of(function) {
            if let ExpressionKind::Call(Callee::Function(callee), _) = expression.kind {
                callers[callee as usize].push(caller);
            }
        }
    }
    let mut pending = Vec::from_iter((0..can_tell.len()).filter(|&id| can_tell[id]));
    while let Some(callee) = pending.pop() {
        let is_new = |&caller: &usize| !std::mem::replace(&mut can_tell[caller], true);
        pending.extend(callers[callee].iter().copied().filter(is_new));
    }
    let functions = tree.functions.iter().zip(can_tell);
    functions
        .filter(|(f, can_tell)| f.is_kernel && !can_tell)
        .map(|(f, _)| &*f.name)
}

fn tells_by_itself(tree: &Tree, function: &Function) -> bool {
    use Effect::{AsyncCopy, Barrier, Collective, Wait, WorkGroup, WorkItem};
    let mut tells = function.body.is_none();
    tree.for_each_statement(function, &mut |statement| {
        tells |= matches!(
            statement.kind,
            StatementKind::Assembly(_) | StatementKind::Unknown(_)
        );
    });
    for variable in function.variables.clone().map(|id| tree.variable(id)) {
        let mut levels = std::iter::successors(Some(&*variable.ty), |ty| ty.inner());
        tells |= matches!(variable.ty.element(), Type::Error(_))
            || levels.any(|ty| ty.qualifiers.space == Some(Space::Local));
    }
    let mut attributes = function.attributes.iter().map(|attribute| &*attribute.name);
    tells
        || attributes.any(|name| name.contains("group") || matches!(name, "alias" | "asm"))
        || tree
            .expressions_of(function)
            .iter()
            .any(|expression| match &expression.kind {
                ExpressionKind::Call(Callee::Builtin(builtin, _), _) => {
                    matches!(
                        builtin.effect,
                        WorkItem | WorkGroup | Barrier | Collective | AsyncCopy | Wait
                    )
                }
                kind => matches!(kind, ExpressionKind::Unknown),
            })
}
