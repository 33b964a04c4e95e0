//! Which kernels cannot tell a grid that is launched in parts from a whole one.

use crate::builtin::Effect;
use crate::tree::{Callee, ExpressionKind, Function, StatementKind, Storage, Tree};
use clbind_model::{Qualified, Space, Type};
use rustc_hash::FxHashMap;

/// The names of the kernels whose work-items know nothing of their work-groups or of the grid's
/// size. What is not understood counts as knowing.
pub fn kernels_that_ignore_groups(tree: &Tree) -> impl Iterator<Item = &str> {
    let mut can_tell = Vec::from_iter(tree.functions.iter().map(|f| tells_by_itself(tree, f)));
    // By name, since a device with another `size_t` may choose another overload.
    let mut callers = FxHashMap::<&str, Vec<usize>>::default();
    for (caller, function) in tree.functions.iter().enumerate() {
        for expression in tree.expressions_of(function) {
            if let ExpressionKind::Call(Callee::Function(callee), _) = expression.kind {
                let name = &tree.function(callee).name;
                callers.entry(name).or_default().push(caller);
            }
        }
    }
    let mut pending = Vec::from_iter((0..can_tell.len()).filter(|&id| can_tell[id]));
    while let Some(callee) = pending.pop() {
        let is_new = |&caller: &usize| !std::mem::replace(&mut can_tell[caller], true);
        let callers = callers.remove(&*tree.functions[callee].name);
        pending.extend(callers.into_iter().flatten().filter(is_new));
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
        tells |= matches!(variable.ty.element(), Type::Error(_)) || is_local(&variable.ty);
    }
    for expression in tree.expressions_of(function) {
        tells |= is_local(&expression.ty)
            || match &expression.kind {
                ExpressionKind::Call(Callee::Builtin(builtin, _), _) => matches!(
                    builtin.effect,
                    WorkItem | WorkGroup | Barrier | Collective | AsyncCopy | Wait
                ),
                &ExpressionKind::Variable(id) => tree.variable(id).storage == Storage::Extern,
                kind => matches!(kind, ExpressionKind::Unknown),
            };
    }
    let mut attributes = function.attributes.iter().map(|attribute| &*attribute.name);
    tells || attributes.any(|name| name.contains("group") || matches!(name, "alias" | "asm"))
}

fn is_local(ty: &Qualified) -> bool {
    matches!(ty.qualifiers.space, Some(Space::Local)) || ty.inner().is_some_and(is_local)
}
