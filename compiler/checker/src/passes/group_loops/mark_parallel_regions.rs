//! Marks the regions in which a compiler may take the work-items to be independent.
//!
//! Work-items that access the same `global` or `local` bytes between two barriers have a data race, so any order will
//! do for them. But LLVM then looks for no dependences at all, so a region must meet two more conditions.
//!
//! - All of its private variables stay in registers, even once its calls are inlined. The iterations of the loop would
//!   otherwise share them.
//! - The order of one work-item's accesses cannot be changed. LLVM merges strided accesses by moving loads up and stores
//!   down, so each object has at most one store, and no load after it.

use crate::analysis::{Base, PointsTo, base_of};
use crate::ir::{
    Access, Expression, ExpressionKind, FunctionId, Module, ObjectKind, Statement, StatementKind,
    Storage, Type, contains,
};
use clbind_model::Space;
use rustc_hash::FxHashSet;

/// The built-in functions that need no variable in memory, besides conversions and the work-item functions.
const SIMPLE_FUNCTIONS: [&str; 14] = [
    "abs", "ceil", "clamp", "fabs", "floor", "fma", "fmax", "fmin", "mad", "max", "min", "rsqrt",
    "select", "sqrt",
];

/// The kernel's arguments must not overlap.
pub fn run(module: &mut Module, kernel: FunctionId, points_to: &PointsTo) {
    let mut simple_functions = FxHashSet::default();
    for (id, function) in module.functions.iter() {
        let has_access = contains(&function.body, &mut |it| !it.accesses().is_empty());
        if !has_access && stays_in_registers(module, &function.body, &simple_functions) {
            simple_functions.insert(id);
        }
    }
    module.rewrite(kernel, &mut |builder, mut statement| {
        if let StatementKind::WorkItems {
            body, is_parallel, ..
        } = &mut statement.kind
        {
            *is_parallel = stays_in_registers(builder.module, body, &simple_functions)
                && stores_come_last(builder.module, points_to, body);
        }
        builder.block.push(statement);
    });
}

/// Whether no access to shared memory can follow a store to the same object.
fn stores_come_last(module: &Module, points_to: &PointsTo, region: &[Statement]) -> bool {
    let is_shared = |access: &&Access| is_shared(module, access);
    let mut written = FxHashSet::default();
    !contains(region, &mut |statement| {
        if let StatementKind::Loop(repeated) = &statement.kind {
            let stores = |it: &Statement| {
                it.accesses()
                    .into_iter()
                    .filter(is_shared)
                    .any(|access| access.writes)
            };
            return contains(&repeated.body, &mut |it| stores(it));
        }
        statement
            .accesses()
            .into_iter()
            .filter(is_shared)
            .any(|access| {
                let targets = points_to.of_expression(module, access.pointer);
                let follows_store = targets.may_be(|object| written.contains(&object));
                if access.writes {
                    written.extend(targets.objects);
                }
                follows_store
            })
    })
}

fn stays_in_registers(
    module: &Module,
    block: &[Statement],
    simple_functions: &FxHashSet<FunctionId>,
) -> bool {
    !contains(block, &mut |statement| {
        let is_simple = match &statement.kind {
            StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                is_shared(module, access) || is_interleaved(module, access)
            }
            StatementKind::Call { function, .. } => simple_functions.contains(function),
            StatementKind::Loop(repeated) => super::unroll_short_loops::is_unrolled(repeated),
            StatementKind::Declare { variable, .. } => {
                let variable = &module.variables[*variable];
                variable.object.is_none() && !variable.is_volatile
            }
            // A work-item's own array or pointer has several parts, whose accesses would be strided.
            StatementKind::Assign { .. } => module.assigned_variable(statement).is_some_and(|id| {
                let variable = &module.variables[id];
                variable.storage != Storage::PerWorkItem || variable.ty.numeric().is_some()
            }),
            StatementKind::If { .. }
            | StatementKind::Block { .. }
            | StatementKind::Exit(_)
            | StatementKind::Return(_) => true,
            _ => false,
        };
        let mut expressions = statement.expressions().into_iter();
        !is_simple
            || expressions.any(|id| module.any_part(id, &|it| !is_simple_operator(module, it)))
    })
}

fn is_shared(module: &Module, access: &Access) -> bool {
    let space = module.type_of(access.pointer).pointer().map(|it| it.space);
    matches!(space, Some(Space::Global | Space::Constant | Space::Local))
}

/// Whether an access reaches an interleaved array. Those of neighbouring work-items are consecutive, and so are not merged.
fn is_interleaved(module: &Module, access: &Access) -> bool {
    let Base::Object(object) = base_of(module, access.pointer) else {
        return false;
    };
    matches!(module.objects[object].kind, ObjectKind::Variable(id) if module.variables[id].storage == Storage::Interleaved)
}

fn is_simple_operator(module: &Module, expression: &Expression) -> bool {
    let is_scalar = match expression.ty {
        Type::Numeric(numeric) => !numeric.is_vector(),
        Type::Pointer(_) => true,
        // An array can only be the whole of which an element is chosen.
        Type::Array(_) => matches!(
            expression.kind,
            ExpressionKind::Variable(_) | ExpressionKind::Element(..)
        ),
        _ => false,
    };
    let ExpressionKind::Call(call) = &expression.kind else {
        return is_scalar;
    };
    let name = &*call.name;
    // A dimension that is no constant would index an array of ids.
    let is_id = name.starts_with("get_")
        && call
            .arguments
            .iter()
            .all(|&it| module.integer_value(it).is_some());
    is_scalar
        && (is_id
            || name.starts_with("as_")
            || name.starts_with("convert_")
            || SIMPLE_FUNCTIONS.contains(&name))
}
