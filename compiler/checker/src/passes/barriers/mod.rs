//! The passes that keep work-items in step on the device, where neither the analysis nor the launch shows that they are.
//!
//! Afterwards all work-items of a work-group reach every barrier, so no driver can hang on one. Collective functions and
//! copies count as barriers here.

pub mod check_barriers;
pub mod flatten_branches;
mod hoist;
pub mod inline_barriers;
pub mod predicate_barriers;
mod vote;
