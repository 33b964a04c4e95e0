//! How much private memory a work-item needs.

use super::{Base, base_of};
use crate::ir::{
    ExpressionId, ExpressionKind, Function, FunctionId, Module, ObjectId, StatementKind, Type, walk,
};
use crate::refusal::{Result, refuse};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most that a work-item's variables may take, on the deepest path of calls.
const MAX_DECLARED_BYTES: u64 = 256 << 10;

/// A compiler keeps a variable or a temporary of up to this size in registers, unless a pointer reaches it.
const MAX_REGISTER_BYTES: u64 = 128;

/// A struct's value passes through at most this many temporaries at once.
const COPIES_OF_A_VALUE: u64 = 4;

/// The bytes of a function and of all that it calls, counted in several ways.
#[derive(Clone, Copy, Default)]
struct Bytes {
    /// The source's variables on the deepest path of calls.
    declared: u64,
    /// The bytes of the variables and temporaries on the deepest path of calls.
    stacked: u64,
    /// What does not fit registers, once for each call. PoCL keeps a copy for each call that it inlines.
    inlined: u64,
}

impl Bytes {
    /// The most stack that a driver's compiler may need.
    fn on_stack(self) -> u64 {
        self.stacked.max(self.inlined)
    }
}

/// Returns the most private memory that a driver may allocate for one work-item.
///
/// # Errors
/// If the source's own variables pass the limit.
pub fn bytes_for_work_item(module: &Module) -> Result<u64> {
    let totals = totals(module);
    let mut most = 0;
    for root in module.roots() {
        let declared = totals[&root].declared;
        if declared > MAX_DECLARED_BYTES {
            let message = format!(
                "a work-item needs {declared} bytes of private memory, but the limit is {MAX_DECLARED_BYTES}"
            );
            let span = module.functions[root].span;
            return refuse(span, message, "pass the large arrays as buffers");
        }
        most = most.max(totals[&root].on_stack());
    }
    Ok(most)
}

/// Returns the most stack that a function needs for what it declares and calls.
pub fn stack_bytes(module: &Module, function: FunctionId) -> u64 {
    totals(module)[&function].on_stack()
}

/// The bytes of each function together with those of its calls.
fn totals(module: &Module) -> FxHashMap<FunctionId, Bytes> {
    let in_memory = objects_in_memory(module);
    let mut totals = FxHashMap::<FunctionId, Bytes>::default();
    for (id, function) in module.functions.iter() {
        let mut own = own_bytes(module, function, &in_memory);
        let mut deepest = Bytes::default();
        walk(&function.body, &mut |statement| {
            let StatementKind::Call { function, .. } = statement.kind else {
                return;
            };
            let callee = totals.get(&function).copied().unwrap_or_default();
            own.inlined = own.inlined.saturating_add(callee.inlined);
            deepest.declared = deepest.declared.max(callee.declared);
            deepest.stacked = deepest.stacked.max(callee.stacked);
        });
        own.declared = own.declared.saturating_add(deepest.declared);
        own.stacked = own.stacked.saturating_add(deepest.stacked);
        totals.insert(id, own);
    }
    totals
}

/// The objects that a compiler cannot keep in registers, because a pointer to them is stored, passed on, or
/// moved by a count that is no constant.
fn objects_in_memory(module: &Module) -> FxHashSet<ObjectId> {
    let mut found = FxHashSet::default();
    for (_, expression) in module.expressions.iter() {
        if let ExpressionKind::Offset(offset) = expression.kind
            && module.integer_value(offset.count).is_none()
        {
            found.extend(base_object(module, offset.pointer));
        }
    }
    module.for_each_statement(&mut |statement| {
        let is_plain_access = matches!(
            statement.kind,
            StatementKind::Check(_) | StatementKind::Load { .. } | StatementKind::Store { .. }
        );
        if !is_plain_access {
            let expressions = statement.expressions().into_iter();
            found.extend(expressions.filter_map(|id| base_object(module, id)));
        }
    });
    found
}

/// The object whose address an expression is computed from directly, if there is one.
fn base_object(module: &Module, id: ExpressionId) -> Option<ObjectId> {
    match base_of(module, id) {
        Base::Object(object) => Some(object),
        Base::Holder(_) | Base::Null(_) | Base::Unknown => None,
    }
}

/// The bytes of a function without those of its calls.
fn own_bytes(module: &Module, function: &Function, in_memory: &FxHashSet<ObjectId>) -> Bytes {
    let mut variables = function.parameters.clone();
    // The types of the values that a compiler copies to pass, store or return them.
    let mut copied_types = vec![function.result];
    walk(&function.body, &mut |statement| {
        variables.extend(statement.declared_variable());
        if let StatementKind::Call { arguments, .. } = &statement.kind {
            copied_types.extend(arguments.iter().map(|&id| module.type_of(id)));
        }
    });

    let mut own = Bytes::default();
    for id in variables {
        let variable = &module.variables[id];
        if variable.name.is_none() {
            copied_types.push(variable.ty);
            continue;
        }
        let size = module.size_of(variable.ty);
        own.declared = own.declared.saturating_add(size);
        if size > MAX_REGISTER_BYTES || variable.object.is_some_and(|it| in_memory.contains(&it)) {
            own.inlined = own.inlined.saturating_add(size);
        }
    }
    let mut largest_value = 0;
    for ty in copied_types
        .into_iter()
        .filter(|ty| matches!(ty, Type::Record(_)))
    {
        let size = module.size_of(ty);
        largest_value = largest_value.max(size);
        if size > MAX_REGISTER_BYTES {
            own.inlined = own.inlined.saturating_add(size);
        }
    }
    own.stacked = own
        .declared
        .saturating_add(largest_value.saturating_mul(COPIES_OF_A_VALUE));
    own
}
