//! Gives each loop that may not end the [`Bound`] that the analyses have chosen for it: a side effect in each
//! iteration, and perhaps an exit after a fault.

use crate::analysis::Bounds;
use crate::ir::{Bound, Module, StatementKind};

pub fn run(module: &mut Module, bounds: &Bounds) {
    module.for_each_statement_mut(&mut |statement| {
        if let StatementKind::Loop(repeated) = &mut statement.kind {
            repeated.bound = bounds.get(&repeated.label).copied().unwrap_or(Bound::None);
        }
    });
}
