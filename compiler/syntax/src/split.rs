//! This module finds what kernels observe of their work-groups, which decides the local sizes that
//! clbind may choose.

use crate::builtin::Effect;
use crate::tree::{Callee, ExpressionKind, Function, StatementKind, Storage, Tree};
use clbind_model::{Qualified, Space, Type};
use rustc_hash::FxHashMap;

/// Returns the names of the kernels whose work-items observe neither their work-groups nor the
/// grid's size. A construct that is not understood counts as observing them.
pub fn kernels_that_ignore_groups(tree: &Tree) -> impl Iterator<Item = &str> {
    let observes_groups =
        propagate_to_callers(tree, |function| observes_groups_directly(tree, function));
    let functions = tree.functions.iter().zip(observes_groups);
    functions
        .filter(|(f, observes_groups)| f.is_kernel && !observes_groups)
        .map(|(f, _)| &*f.name)
}

/// Returns the names of the kernels that call a barrier, directly or through other functions.
pub fn kernels_with_barriers(tree: &Tree) -> impl Iterator<Item = &str> {
    let has_barrier = propagate_to_callers(tree, |function| {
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

/// Returns, for each function, whether `has_property` holds for it or for a function that it calls,
/// at any depth.
fn propagate_to_callers(tree: &Tree, has_property: impl Fn(&Function) -> bool) -> Vec<bool> {
    let mut marks = Vec::from_iter(tree.functions.iter().map(has_property));
    // Callees are matched by name, since a device with another `size_t` may choose another
    // overload.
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

/// Returns whether a function's own code, leaving aside its callees, may observe its work-group or
/// the grid's size.
fn observes_groups_directly(tree: &Tree, function: &Function) -> bool {
    use Effect::{
        AsyncCopy, Barrier, BlockRead, BlockWrite, Collective, Wait, WorkGroup, WorkItem,
    };
    let mut observes = function.body.is_none();
    tree.for_each_statement(function, &mut |statement| {
        observes |= matches!(
            statement.kind,
            StatementKind::Assembly(_) | StatementKind::Unknown(_)
        );
    });
    for variable in function.variables.clone().map(|id| tree.variable(id)) {
        observes |= matches!(variable.ty.element(), Type::Error(_)) || is_local(&variable.ty);
    }
    for expression in tree.expressions_of(function) {
        observes |= is_local(&expression.ty)
            || match &expression.kind {
                ExpressionKind::Call(Callee::Builtin(builtin, _), _) => matches!(
                    builtin.effect,
                    WorkItem
                        | WorkGroup
                        | Barrier
                        | Collective
                        | BlockRead
                        | BlockWrite
                        | AsyncCopy
                        | Wait
                ),
                &ExpressionKind::Variable(id) => tree.variable(id).storage == Storage::Extern,
                kind => matches!(kind, ExpressionKind::Unknown),
            };
    }
    let mut attributes = function.attributes.iter().map(|attribute| &*attribute.name);
    observes || attributes.any(|name| name.contains("group") || matches!(name, "alias" | "asm"))
}

/// Returns whether a type is in `local` memory, or leads there through pointers or arrays.
fn is_local(ty: &Qualified) -> bool {
    matches!(ty.qualifiers.space, Some(Space::Local)) || ty.inner().is_some_and(is_local)
}
