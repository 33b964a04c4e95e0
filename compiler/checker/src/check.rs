//! The stages, in order: reach, origins, loops, uniformity, print.

use crate::loops::Loops;
use crate::origins::Origins;
use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use crate::{print, uniformity};
use clbind_model::checks::Use;
use clbind_model::checks::{Origin, Site};
use clbind_syntax::tree::{FunctionId, Tree};

/// The analyses follow calls, so they may go deeper than the caller's stack allows.
const STACK_BYTES: usize = 128 << 20;

/// A kernel that is safe for any arguments.
///
/// It takes its own arguments; then for each pointer its length in bytes as a `ulong`, and for each
/// sampler its flags as a `uint`; and then a buffer of fault records and the index of its own.
pub struct Checked {
    /// The program, whose one kernel has the name [`Checked::name`].
    pub text: String,
    pub name: String,
    /// A record's site is an index here, plus one.
    pub sites: Vec<Site>,
    pub origins: Vec<Origin>,
    /// What may happen to each parameter.
    pub uses: Vec<Use>,
    /// The private memory of one work-item.
    pub private_bytes: u64,
}

/// # Errors
/// The first thing in the kernel that is not understood, or that cannot be made safe.
pub fn check(tree: &Tree, kernel: FunctionId) -> Result<Checked> {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = std::thread::scope(|scope| {
        let thread = builder.spawn_scoped(scope, || run_stages(tree, kernel));
        thread.ok()?.join().ok()
    });
    let span = tree.function(kernel).span;
    outcome.unwrap_or_else(|| {
        refuse(
            span,
            "the thread that analyses it failed",
            "free some memory",
        )
    })
}

fn run_stages(tree: &Tree, kernel: FunctionId) -> Result<Checked> {
    let reach = Reach::of(tree, kernel)?;
    let origins = Origins::of(tree, &reach)?;
    let mut loops = Loops::of(tree, &reach, &origins);
    uniformity::check(tree, &reach, &origins, &mut loops)?;
    let printed = print::program(tree, &reach, &origins, &loops)?;
    Ok(Checked {
        text: printed.text,
        name: printed.name,
        sites: printed.sites,
        origins: printed.origins,
        uses: tree
            .function(kernel)
            .parameters
            .iter()
            .map(|&id| origins.use_of(id))
            .collect(),
        private_bytes: reach.private_bytes,
    })
}
