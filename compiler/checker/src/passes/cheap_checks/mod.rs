//! The passes that make the checks which stay in a lean variant cheaper on a GPU. They run last, and change neither which
//! accesses happen before a work-item's first fault, nor which fault that is.

mod counts;
mod defer_faults;
mod exit_at_faults;
mod hoist_loads;
mod loop_values;
mod merge_checks;
mod record_at_once;
mod speculate;
mod unroll_checked_loops;
mod version_loops;
mod widen_checks;

use crate::analysis::Calls;
use crate::ir::{Block, CheckId, Module, Statement, StatementKind, walk_blocks_mut};
use crate::refusal::Result;

/// `after` is called with each pass's name and its result.
pub fn run(
    module: &mut Module,
    calls: &Calls,
    after: &mut dyn FnMut(&'static str, &Module) -> Result<()>,
) -> Result<()> {
    if module.count_checks() == 0 {
        return Ok(());
    }
    module.checks_may_be_distant = true;
    widen_checks::run(module);
    after("widen_checks", module)?;
    merge_checks::run(module);
    after("merge_checks", module)?;
    hoist_loads::run(module);
    after("hoist_loads", module)?;
    version_loops::run(module, calls);
    after("version_loops", module)?;
    defer_faults::run(module);
    after("defer_faults", module)?;
    exit_at_faults::run(module);
    after("exit_at_faults", module)?;
    unroll_checked_loops::run(module);
    after("unroll_checked_loops", module)?;
    record_at_once::run(module);
    after("record_at_once", module)
}

/// Lets the statements in a block take effect without these checks.
fn remove_guards(block: &mut Block, checks: &[CheckId]) {
    walk_blocks_mut(block, &mut |block| {
        for guards in block.iter_mut().filter_map(|it| it.guards_mut()) {
            guards.retain(|id| !checks.contains(id));
        }
    });
}

/// Takes these checks out of a block.
fn remove_checks(block: &mut Block, checks: &[CheckId]) {
    remove_guards(block, checks);
    walk_blocks_mut(block, &mut |block| {
        block.retain(|it| !matches!(&it.kind, StatementKind::Check(it) if checks.contains(&it.id)));
    });
}

/// Puts statements in the place of a check, at any depth of a block.
fn replace_check(block: &mut Block, id: CheckId, mut replacement: Block) {
    let is_check = |it: &Statement| matches!(&it.kind, StatementKind::Check(it) if it.id == id);
    walk_blocks_mut(block, &mut |block| {
        if let Some(position) = block.iter().position(is_check) {
            block.splice(position..=position, std::mem::take(&mut replacement));
        }
    });
}
