//! Marks the regions in which a compiler may take the work-items to be independent.
//!
//! Work-items that access the same `global` or `local` bytes between two barriers have a data race, so any order will
//! do for them. But all iterations of the loop share a region's private variables. So a region is marked only if all of
//! those certainly stay in registers, even once its calls are inlined.

use crate::analysis::{Base, base_of};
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

pub fn run(module: &mut Module, kernel: FunctionId) {
    let mut simple_functions = FxHashSet::default();
    for (id, function) in module.functions.iter() {
        if stays_in_registers(module, &function.body, &simple_functions) {
            simple_functions.insert(id);
        }
    }
    module.rewrite(kernel, &mut |builder, mut statement| {
        if let StatementKind::WorkItems {
            body, is_parallel, ..
        } = &mut statement.kind
        {
            *is_parallel = stays_in_registers(builder.module, body, &simple_functions);
        }
        builder.block.push(statement);
    });
}

fn stays_in_registers(
    module: &Module,
    block: &[Statement],
    simple_functions: &FxHashSet<FunctionId>,
) -> bool {
    !contains(block, &mut |statement| {
        let is_simple = match &statement.kind {
            StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                is_shared_or_own(module, access)
            }
            StatementKind::Call { function, .. } => simple_functions.contains(function),
            StatementKind::Loop(repeated) => super::unroll_short_loops::is_unrolled(repeated),
            StatementKind::Declare { variable, .. } => {
                let variable = &module.variables[*variable];
                variable.object.is_none() && !variable.is_volatile
            }
            StatementKind::Assign { .. }
            | StatementKind::If { .. }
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

/// Whether an access reaches memory that the work-group shares, or an array that each work-item has a copy of.
fn is_shared_or_own(module: &Module, access: &Access) -> bool {
    match module.type_of(access.pointer).pointer().map(|it| it.space) {
        Some(Space::Global | Space::Constant | Space::Local) => true,
        _ => match base_of(module, access.pointer) {
            Base::Object(object) => matches!(module.objects[object].kind, ObjectKind::Variable(id)
                if module.variables[id].storage == Storage::Interleaved),
            _ => false,
        },
    }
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
