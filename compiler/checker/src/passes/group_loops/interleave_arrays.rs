//! Interleaves the work-items' copies of small arrays, so that one vector instruction reaches the same element of
//! several work-items. A tuned kernel keeps its accumulators in such arrays.
//!
//! An array qualifies if it lives across regions, and each use of it is an unchecked access to one element.

use crate::analysis::{Base, base_of};
use crate::ir::{
    ExpressionKind, FunctionId, Module, ObjectKind, Statement, StatementKind, Storage, Type,
    VariableId, walk,
};
use rustc_hash::FxHashSet;

/// A longer array is likely to be indexed by data, and then gains nothing.
const MAX_ELEMENTS: u64 = 64;

pub fn run(module: &mut Module, kernel: FunctionId) {
    let is_candidate = |id: &VariableId| {
        let variable = &module.variables[*id];
        let element = module.innermost_element(variable.ty);
        variable.storage == Storage::PerWorkItem
            && !variable.is_volatile
            && element != variable.ty
            && element.numeric().is_some_and(|it| !it.is_vector())
            && module.size_of(variable.ty) <= MAX_ELEMENTS * module.size_of(element)
    };
    let mut arrays = FxHashSet::from_iter(module.variables.ids().filter(is_candidate));
    walk(&module.functions[kernel].body, &mut |statement| {
        remove_unsuitable(module, statement, &mut arrays)
    });
    for &id in &arrays {
        module.variables[id].storage = Storage::Interleaved;
    }
    module.rewrite(kernel, &mut |builder, statement| match statement.kind {
        StatementKind::Assign { target, value }
            if builder
                .module
                .root_variable(target)
                .is_some_and(|it| arrays.contains(&it)) =>
        {
            builder.assign_each_element(target, value);
        }
        _ => builder.block.push(statement),
    });
}

/// Removes the arrays whose addresses a statement uses for anything but a plain access to one of their elements.
fn remove_unsuitable(module: &Module, statement: &Statement, arrays: &mut FxHashSet<VariableId>) {
    // An array of characters may be initialized with a string, which has no elements to assign.
    if let StatementKind::Assign { target, value } = statement.kind
        && module.any_part(value, &|it| {
            matches!(
                (&it.kind, it.ty),
                (ExpressionKind::Literal(_), Type::Array(_))
            )
        })
        && let Some(variable) = module.root_variable(target)
    {
        arrays.remove(&variable);
    }
    let mut plain_base = None;
    if let StatementKind::Load { access, .. } | StatementKind::Store { access, .. } =
        &statement.kind
        && let Base::Object(object) = base_of(module, access.pointer)
    {
        let unit = module.type_of(access.pointer).pointer().map(|it| it.unit);
        let is_element = unit == module.objects[object].element && unit == access.ty.numeric();
        plain_base = (is_element && !access.is_volatile && !access.may_alias).then_some(object);
    }
    for root in statement.expressions() {
        module.walk_expression(root, &mut |id| {
            // The first mention is the base of the access, since a pointer is the first operand of its offset.
            if let ExpressionKind::AddressOf(object) = module.expressions[id].kind
                && plain_base.take() != Some(object)
                && let ObjectKind::Variable(variable) = module.objects[object].kind
            {
                arrays.remove(&variable);
            }
        });
    }
}
