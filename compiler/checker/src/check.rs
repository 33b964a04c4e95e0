//! The stages, in order: reach, purity, origins, loops, uniformity, follow, proof, print.

use crate::loops::Loops;
use crate::origins::Origins;
use crate::print::{self, Cuts, Joins, Printed};
use crate::proof::{Plan, Proof, plan};
use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use crate::{follow, purity, uniformity};
use clbind_model::checks::{Use, Variant};
use clbind_syntax::tree::{FunctionId, Tree};

/// The stack that the analyses get for each level of statements, operands and calls that they follow.
const STACK_BYTES_PER_LEVEL: usize = 8 << 10;
/// The stack that they get besides, of which the prover needs the most.
const BASE_STACK_BYTES: usize = 128 << 20;

/// A variant of a kernel, which is safe for any launch for which its proof holds.
pub struct Checked {
    pub program: Printed,
    /// Only the lean variant has one.
    pub proof: Option<Proof>,
    /// What may happen to each parameter.
    pub uses: Vec<Use>,
    /// The private memory of one work-item.
    pub private_bytes: u64,
}

/// # Errors
/// The first thing in the kernel that is not understood, or that cannot be made safe.
pub fn check(tree: &Tree, kernel: FunctionId, variant: Variant, cuts: Cuts) -> Result<Checked> {
    let functions = Reach::of(tree, kernel, &tree.device_functions)?;
    purity::check(tree, &functions)?;
    let reach = match variant {
        Variant::Functions => functions,
        _ => Reach::of(tree, kernel, &[kernel])?,
    };
    let stack_bytes = reach.walk_depth.saturating_mul(STACK_BYTES_PER_LEVEL);
    let builder =
        std::thread::Builder::new().stack_size(stack_bytes.saturating_add(BASE_STACK_BYTES));
    let span = tree.function(kernel).span;
    std::thread::scope(|scope| {
        let Ok(thread) = builder.spawn_scoped(scope, || run_stages(tree, &reach, variant, cuts))
        else {
            return refuse(
                span,
                "no thread could start to analyse it",
                "free some memory",
            );
        };
        let bug = |_| refuse(span, "its analysis panicked", "report this bug of clbind's");
        thread.join().unwrap_or_else(bug)
    })
}

fn run_stages(tree: &Tree, reach: &Reach, variant: Variant, cuts: Cuts) -> Result<Checked> {
    let origins = Origins::of(tree, reach)?;
    let mut loops = Loops::of(tree, reach, &origins);
    let mut joins = Joins::default();
    if variant != Variant::Functions {
        let uniform = uniformity::check(tree, reach, &origins, &mut loops)?;
        joins = Joins::of(tree, reach, &uniform, cuts)?;
    }
    let claims = || follow::claims(tree, reach, &origins, &loops).unwrap_or_default();
    let (plan, proof): (Option<Plan>, _) =
        (variant == Variant::Lean).then(|| plan(claims())).unzip();
    Ok(Checked {
        program: print::program(
            tree,
            reach,
            &origins,
            &loops,
            &joins,
            variant,
            plan.as_ref(),
        )?,
        proof,
        uses: tree
            .function(reach.kernel)
            .parameters
            .iter()
            .map(|&id| origins.use_of(id))
            .collect(),
        private_bytes: reach.private_bytes,
    })
}
