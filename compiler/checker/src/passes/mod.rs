//! The passes, each of which takes the IR and leaves IR. [`run`] is the list of them, in order.

mod align_variables;
mod barriers;
mod bound_loops;
mod cheap_checks;
mod clear_local_memory;
mod drop_restrict;
mod group_loops;
mod instruments;
mod isolate_checks;
mod number_sites;
mod offset_arguments;
mod qualify_accesses;
mod remove_proved_checks;
mod type_pointers;

pub use group_loops::Cpu;
pub use number_sites::Sites;

use crate::analysis::{Analyses, Divergence};
use crate::ir::{BuiltinKind, Module};
use crate::prove::{self, Proof};
use crate::refusal::Result;
use crate::symbolic::{self, Precaution};
use barriers::{check_barriers, flatten_branches, inline_barriers, predicate_barriers};
use clbind_model::checks::{GroupLayout, OFFSETS_CLASS, Variant};

/// What the passes learn besides changing the module.
pub struct Findings {
    /// What a launch must prove in place of the checks that were left out. The lean variant has this, and so does an
    /// instrumented one that need not watch what is proved free of races.
    pub proof: Option<Proof>,
    pub sites: Sites,
    /// The memory of a work-group, if the kernel runs its work-groups as loops.
    pub layout: Option<GroupLayout>,
}

/// Runs the passes for a variant. `cpu` is given if the kernel is to run its work-groups as loops. `after` is called with each pass's name and its result.
///
/// # Errors
/// An error of `after`, or a kernel that would grow too large.
pub fn run(
    module: &mut Module,
    analyses: &mut Analyses,
    variant: Variant,
    cpu: Option<Cpu>,
    after: &mut dyn FnMut(&'static str, &Module) -> Result<()>,
) -> Result<Findings> {
    type_pointers::run(module);
    after("type_pointers", module)?;
    align_variables::run(module, &analyses.uses);
    after("align_variables", module)?;
    if cpu.is_some() || !variant.is_lean() || variant.kept() & OFFSETS_CLASS != 0 {
        offset_arguments::run(module, &analyses.uses);
        after("offset_arguments", module)?;
    }
    clear_local_memory::run(module, &analyses.uses);
    after("clear_local_memory", module)?;
    bound_loops::run(module, &analyses.bounds);
    after("bound_loops", module)?;

    // What a launch must prove is derived here, since it depends on the results of the passes above. The passes below
    // do not change what the module computes.
    let mut proof = None;
    let mut reasons = prove::Reasons::default();
    let mut divergence = analyses.uniformity.divergence;
    if variant.is_lean() {
        let claims = symbolic::claims(module, analyses, cpu.map(|it| it.sub_group_size));
        let plan = prove::plan(claims.unwrap_or_default(), variant.kept());
        if plan.spared.contains(&Precaution::Vote) {
            divergence = Divergence::None;
        }
        remove_proved_checks::run(module, &plan.spared);
        // A barrier that some work-items miss says nothing of their stores.
        if let Some(kernel) = module.checked_kernel_mut() {
            kernel.may_skip_clearing =
                plan.proof.knows_local_accesses() && divergence == Divergence::None;
        }
        after("remove_proved_checks", module)?;
        proof = Some(plan.proof);
        reasons = plan.reasons;
    }
    if variant.allows_overlap() {
        drop_restrict::run(module);
        after("drop_restrict", module)?;
    }

    if let Some(instruments) = variant.instruments() {
        if instruments.races.is_some() {
            let claims = symbolic::claims(module, analyses, cpu.map(|it| it.sub_group_size));
            proof = claims.map(Proof::of_races_alone);
        }
        instruments::run(module, analyses, instruments, after)?;
    }

    let kernel = module.checked_kernel().map(|kernel| kernel.function);
    let loops = kernel.zip(cpu);
    qualify_accesses::run(module, analyses);
    after("qualify_accesses", module)?;
    // A CPU's loops over the work-items skip those that have returned, which is all that a plain barrier needs.
    let is_predicated = match divergence {
        Divergence::None => false,
        Divergence::AfterReturns => cpu.is_none() || !has_only_plain_barriers(module),
        Divergence::Any => true,
    };
    if is_predicated {
        check_barriers::run(module, divergence);
        after("check_barriers", module)?;
    }
    let sites = number_sites::run(module, &analyses.points_to, &reasons);
    after("number_sites", module)?;
    if let Some(kernel) = kernel.filter(|_| is_predicated) {
        inline_barriers::run(module, kernel, &analyses.calls)?;
        after("inline_barriers", module)?;
        flatten_branches::run(module, kernel);
        after("flatten_branches", module)?;
        predicate_barriers::run(module, kernel);
        after("predicate_barriers", module)?;
    }
    // A CPU predicts the branches of checks, and overlaps the loads of several iterations by itself.
    if cpu.is_none() && variant.is_lean() {
        cheap_checks::run(module, &analyses.calls, after)?;
    }
    if cpu.is_some() && variant == Variant::Functions {
        isolate_checks::run(module);
        after("isolate_checks", module)?;
    }
    let layout = loops
        .map(|(kernel, cpu)| group_loops::run(module, kernel, &analyses.calls, variant, cpu, after))
        .transpose()?;
    Ok(Findings {
        proof,
        sites,
        layout,
    })
}

/// Whether a module has neither a collective function nor a copy.
fn has_only_plain_barriers(module: &Module) -> bool {
    !module.any_statement(&mut |statement| {
        statement.synchronizing_function().is_some() && !statement.is_builtin(BuiltinKind::Barrier)
    })
}
