//! What kernels know of their work-groups, which decides the local sizes that clbind may choose.

use crate::builtin::Effect;
use crate::tree::{Callee, ExpressionKind, Function, StatementKind, Storage, Tree};
use clbind_model::{Qualified, Space, Type};
use rustc_hash::FxHashMap;

/// The names of the kernels whose work-items know nothing of their work-groups or of the grid's
/// size. What is not understood counts as knowing.
pub fn kernels_that_ignore_groups(tree: &Tree) -> impl Iterator<Item = &str> {
    let can_tell = with_callers(tree, |function| tells_by_itself(tree, function));
    let functions = tree.functions.iter().zip(can_tell);
    functions
        .filter(|(f, can_tell)| f.is_kernel && !can_tell)
        .map(|(f, _)| &*f.name)
}

/// The names of the kernels that call a barrier, themselves or through their helpers.
pub fn kernels_with_barriers(tree: &Tree) -> impl Iterator<Item = &str> {
    let has_barrier = with_callers(tree, |function| {
        tree.expressions_of(function).iter().any(|expression| {
            matches!(
                &expression.kind,
                ExpressionKind::Call(Callee::Builtin(builtin, _), _) if builtin.effect == Effect::Barrier
            )
        })
    });
    let functions = tree.functions.iter().zip(has_barrier);
    functions
        .filter(|(f, has_barrier)| f.is_kernel && *has_barrier)
        .map(|(f, _)| &*f.name)
}

/// For each function, whether it or a function that it reaches has a property.
fn with_callers(tree: &Tree, has_property: impl Fn(&Function) -> bool) -> Vec<bool> {
    let mut marks = Vec::from_iter(tree.functions.iter().map(has_property));
    // Callees go by name, since a device with another `size_t` may choose another overload.
    let mut callers = FxHashMap::<&str, Vec<usize>>::default();
    for (caller, function) in tree.functions.iter().enumerate() {
        for expression in tree.expressions_of(function) {
            if let ExpressionKind::Call(Callee::Function(callee), _) = expression.kind {
                let name = &tree.function(callee).name;
                callers.entry(name).or_default().push(caller);
            }
        }
    }
    let mut pending = Vec::from_iter((0..marks.len()).filter(|&id| marks[id]));
    while let Some(callee) = pending.pop() {
        let is_new = |&caller: &usize| !std::mem::replace(&mut marks[caller], true);
        let callers = callers.remove(&*tree.functions[callee].name);
        pending.extend(callers.into_iter().flatten().filter(is_new));
    }
    marks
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
