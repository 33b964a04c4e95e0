//! The passes, each of which takes the IR and leaves IR. [`run`] is the list of them, in order.

mod align_variables;
mod ask_for_id;
mod bound_loops;
mod drop_restrict;
mod join_paths;
mod number_sites;
mod qualify_accesses;
mod remove_proved_checks;
mod type_pointers;
mod unroll_checked_loops;

pub use join_paths::Cuts;
pub use number_sites::Sites;

use crate::analysis::Analyses;
use crate::ir::Module;
use crate::prove::{self, Proof};
use crate::refusal::Result;
use crate::symbolic;
use clbind_model::checks::Variant;

/// What the passes learn besides changing the module.
pub struct Findings {
    /// What a launch must prove in place of the checks that were left out. Only the lean variant, which leaves checks
    /// out, has this.
    pub proof: Option<Proof>,
    pub sites: Sites,
}

/// Runs the passes for a variant. `after` is called with each pass's name and its result.
///
/// # Errors
/// An error of `after`, or a construct that PoCL cannot be trusted with.
pub fn run(
    module: &mut Module,
    analyses: &Analyses,
    variant: Variant,
    cuts: Cuts,
    after: &mut dyn FnMut(&'static str, &Module) -> Result<()>,
) -> Result<Findings> {
    type_pointers::run(module);
    after("type_pointers", module)?;
    align_variables::run(module, &analyses.uses);
    after("align_variables", module)?;
    bound_loops::run(module, &analyses.bounds);
    after("bound_loops", module)?;

    // What a launch must prove is derived here, since it depends on the results of the passes above. The passes below
    // do not change what the module computes.
    let mut proof = None;
    let mut reasons = prove::Reasons::default();
    if variant == Variant::Lean {
        let plan = prove::plan(symbolic::claims(module, analyses).unwrap_or_default());
        remove_proved_checks::run(module, &plan.spared);
        after("remove_proved_checks", module)?;
        unroll_checked_loops::run(module);
        after("unroll_checked_loops", module)?;
        proof = Some(plan.proof);
        reasons = plan.reasons;
    } else {
        drop_restrict::run(module);
        after("drop_restrict", module)?;
    }

    qualify_accesses::run(module, analyses);
    after("qualify_accesses", module)?;
    ask_for_id::run(module);
    after("ask_for_id", module)?;
    join_paths::run(module, analyses, cuts)?;
    after("join_paths", module)?;
    let sites = number_sites::run(module, &analyses.points_to, &reasons);
    after("number_sites", module)?;
    Ok(Findings { proof, sites })
}
