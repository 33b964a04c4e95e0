//! Analyses. Each is a function from the IR to a table, and none changes the IR.

mod calls;
mod dimensions;
mod last_uses;
mod lifetimes;
mod points_to;
mod private_memory;
mod sharing;
mod termination;
mod uniformity;
mod used_bytes;
mod uses;

pub use calls::Calls;
pub use dimensions::dimensions_of_ids;
pub use last_uses::LastUses;
pub use points_to::{Base, Flow, Holder, PointsTo, base_of, flows};
pub use private_memory::stack_bytes;
pub use sharing::{access_kind, barrier_of, fence_of, image_access};
pub use termination::{Bounds, trip_count};
pub use uniformity::{Divergence, Uniformity};
pub use used_bytes::{Part, UsedBytes, part_named_by};
pub use uses::Uses;

use crate::ir::Module;
use crate::refusal::Result;

/// The results of all analyses of a module that can be made safe. They are computed once, before the passes, and stay
/// true of the statements and variables that they describe.
pub struct Analyses {
    pub calls: Calls,
    pub points_to: PointsTo,
    pub uses: Uses,
    pub bounds: Bounds,
    pub uniformity: Uniformity,
    /// The private memory that a driver may give one work-item.
    pub private_bytes: u64,
}

impl Analyses {
    /// # Errors
    /// The first reason why the module cannot be made safe.
    pub fn of(module: &Module) -> Result<Self> {
        let calls = Calls::of(module);
        let private_bytes = private_memory::bytes_for_work_item(module)?;
        let points_to = PointsTo::of(module);
        let uses = Uses::of(module, &points_to)?;
        lifetimes::check(module, &points_to)?;
        let mut bounds = termination::bounds(module, &calls);
        let uniformity = Uniformity::of(module, &calls, &points_to, &uses, &mut bounds)?;
        Ok(Self {
            calls,
            points_to,
            uses,
            bounds,
            uniformity,
            private_bytes,
        })
    }
}
