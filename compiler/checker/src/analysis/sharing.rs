//! How a statement takes part in data races: the kinds of its accesses, and the memory that a barrier fences.

use crate::ir::{
    Access, Argument, BuiltinCall, BuiltinKind, Collective, ExpressionId, Group, Module, ObjectId,
    Statement, StatementKind,
};
use clbind_model::Space;
use clbind_model::instruments::AccessKind;

/// The positions of the fences among a barrier's flags.
const LOCAL: usize = 0;
const GLOBAL: usize = 1;
const IMAGE: usize = 2;

/// The kind of one of a statement's accesses.
pub fn access_kind(statement: &Statement, access: &Access) -> AccessKind {
    // A compare-and-exchange has a second pointer, to the expected value, which it accesses plainly.
    let is_atomic = statement.is_builtin(BuiltinKind::Atomic)
        && statement
            .accesses()
            .first()
            .is_some_and(|&first| std::ptr::eq(first, access));
    match (is_atomic, access.writes) {
        (true, true) => AccessKind::Atomic,
        (false, true) => AccessKind::Write,
        (true, false) => AccessKind::VolatileRead,
        (false, false) if access.is_volatile => AccessKind::VolatileRead,
        (false, false) => AccessKind::Read,
    }
}

/// The image that a call accesses, with the kind of that access.
pub fn image_access(call: &BuiltinCall) -> Option<(ExpressionId, AccessKind)> {
    let kind = match call.kind {
        BuiltinKind::ImageWrite => AccessKind::Write,
        _ => AccessKind::Read,
    };
    Some((call.image()?, kind))
}

/// The position, among a barrier's flags, of the fence that orders the accesses to an object. It is `None` for an object
/// that work-items do not share, or that nothing can write.
pub fn fence_of(module: &Module, id: ObjectId) -> Option<usize> {
    let object = &module.objects[id];
    let is_argument = matches!(object.kind, crate::ir::ObjectKind::Argument(_));
    match object.space {
        Space::Local => Some(LOCAL),
        _ if module.is_image(id) => Some(IMAGE),
        // An argument in `constant` memory may overlap one that is written.
        Space::Global | Space::Constant if is_argument => Some(GLOBAL),
        Space::Global | Space::Constant | Space::Private | Space::Generic => None,
    }
}

/// The work-items that a statement is a barrier for, with the barrier's flags.
pub fn barrier_of(statement: &Statement) -> Option<(Group, ExpressionId)> {
    let StatementKind::Builtin(call) = &statement.kind else {
        return None;
    };
    let is_barrier = match call.kind {
        BuiltinKind::Barrier => true,
        BuiltinKind::Collective => Collective::named(&call.name) == Some(Collective::Barrier),
        _ => false,
    };
    match call.arguments.first() {
        Some(&Argument::Value(flags)) if is_barrier => {
            Some((Group::of_function(&call.name), flags))
        }
        _ => None,
    }
}
