//! The form of a kernel in which one work-item of the driver runs a whole work-group.

use super::{Module, VariableId};

/// The bytes of a pointer with its bounds.
const POINTER_BYTES: u64 = 32;

/// Each array of the work-items' variables is up to this many bytes longer than it needs to be. Arrays whose sizes are
/// large powers of two would otherwise compete for the same sets of the cache.
pub const ARRAY_PADDING: u64 = 64;

/// What the emitted kernel needs to know to run its work-groups as loops.
///
/// The work-item functions then give the ids and sizes of the launch that the user asked for, and not the driver's.
pub struct GroupLoops {
    /// For how many work-items the arrays have room. No work-group may be larger.
    pub capacity: u64,
    pub sub_group_size: SubGroupSize,
    /// Set if each launch has only global ids that fit an `int`. A compiler can then tell that neighbouring work-items
    /// access neighbouring elements.
    pub has_small_ids: bool,
    /// The `uint` in which each work-item keeps the site of its fault from one `WorkItems` statement to the next. It
    /// exists only if some loop asks whether the work-item has a fault.
    pub fault_site: Option<VariableId>,
}

/// How many consecutive work-items make a sub-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubGroupSize {
    /// As many as the local size has in its first dimension.
    Row,
    Fixed(u64),
}

impl Module {
    /// The bytes that a variable takes in the emitted program, with the padding that its alignment needs.
    pub fn stored_bytes(&self, id: VariableId) -> u64 {
        let variable = &self.variables[id];
        let size = variable
            .ty
            .pointer()
            .map_or(self.size_of(variable.ty), |_| POINTER_BYTES);
        size.checked_next_multiple_of(variable.align)
            .unwrap_or(u64::MAX)
    }
}
