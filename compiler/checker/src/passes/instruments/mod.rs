//! The passes that add an instrumented kernel's checks for mistakes which stay inside memory.

mod count_barriers;
mod lay_out_cells;
mod track_definedness;
mod unwritten;
mod watch_accesses;

use super::qualify_accesses;
use crate::analysis::{Analyses, PointsTo, UsedBytes};
use crate::ir::{BuiltinKind, Module, ObjectId, ObjectKind, StatementId, StatementKind, Type};
use crate::refusal::Result;
use clbind_model::Space;
use clbind_model::instruments::{Contents, Instruments, ObjectSize, Severity, Shadow};

/// Runs the passes, and brings the points-to sets up to date. `after` is called with each pass's name and its result.
///
/// # Errors
/// An error of `after`.
pub fn run(
    module: &mut Module,
    analyses: &mut Analyses,
    instruments: Instruments,
    after: &mut dyn FnMut(&'static str, &Module) -> Result<()>,
) -> Result<()> {
    // The instruments stand between the checks and their accesses.
    module.checks_may_be_distant = true;
    qualify_accesses::store_results_of_builtins(module, analyses);
    analyses.points_to = PointsTo::of(module);
    after("store_results_of_builtins", module)?;
    // The bytes that a kernel uses must be found before the sanitizer adds uses of its own.
    let used_bytes = UsedBytes::of(module);
    let races = instruments.races;
    if let Some(severity) = races.filter(|&it| it == Severity::Fault || !orders_by_atomics(module))
    {
        let watch = watch_accesses::Watch {
            points_to: &analyses.points_to,
            used_bytes: &used_bytes,
            severity,
        };
        lay_out_cells::run(module, &watch, instruments.has_aliases);
        watch_accesses::run(module, &watch);
        after("watch_accesses", module)?;
        count_barriers::run(module, severity);
        after("count_barriers", module)?;
    }
    if instruments.sanitizes {
        track_definedness::run(module, analyses);
        after("track_definedness", module)?;
    }
    if let Some(instrumented) = module.instrumented_mut() {
        instrumented.interface.races = races;
    }
    Ok(())
}

/// Whether work-items may order their accesses by other means than barriers, as with a lock or a flag. The detector does
/// not follow those.
fn orders_by_atomics(module: &Module) -> bool {
    let has_fence = module.any_statement(&mut |it| it.is_builtin(BuiltinKind::Fence));
    module.any_statement(&mut |statement| {
        let accesses = statement.accesses();
        let is_atomic = statement.is_builtin(BuiltinKind::Atomic);
        // The atomic functions of OpenCL C 2.0 have types of their own, and order other accesses without a fence.
        let has_order = accesses.iter().any(|it| matches!(it.ty, Type::Opaque(..)));
        let is_exchange =
            matches!(&statement.kind, StatementKind::Builtin(call) if call.name.ends_with("xchg"));
        is_atomic
            && (has_order || has_fence || is_exchange && has_second_exchange(module, statement.id))
            || has_fence && accesses.iter().any(|it| it.is_volatile && it.writes)
    })
}

/// Whether a statement other than `first` exchanges a value without a comparison, as one that releases a lock does.
fn has_second_exchange(module: &Module, first: StatementId) -> bool {
    module.any_statement(&mut |statement| {
        statement.id != first
            && matches!(&statement.kind, StatementKind::Builtin(call) if call.name.ends_with("_xchg"))
    })
}

/// Asks each launch for a shadow of an object, and returns its position among the shadows.
fn add_shadow(module: &mut Module, id: ObjectId, contents: Contents) -> usize {
    let object = &module.objects[id];
    let shadow = Shadow {
        object: id.index(),
        size: match object.kind {
            ObjectKind::Argument(position) => ObjectSize::Argument(position),
            ObjectKind::Variable(it) => ObjectSize::Bytes(module.size_of(module.variables[it].ty)),
            ObjectKind::String => ObjectSize::Bytes(0),
        },
        is_local: object.space == Space::Local,
        contents,
    };
    module.instrumented_mut().map_or(0, |instrumented| {
        let interface = &mut instrumented.interface;
        interface.has_groups |= shadow.is_local;
        interface.shadows.push(shadow);
        interface.shadows.len() - 1
    })
}
