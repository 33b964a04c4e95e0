//! The checker's stages for one kernel, in order.

use crate::analysis::{Analyses, dimensions_of_ids};
use crate::emit::{Text, emit};
use crate::ir::{BuiltinKind, Module, StatementKind, validate};
use crate::lower::{Scope, lower};
use crate::passes::{self, Cpu};
use crate::prove::Proof;
use crate::refusal::{Result, refuse};
use crate::unpack;
use clbind_model::Span;
use clbind_model::checks::{ExtraParameter, GroupLayout, Origin, Site, Use, Variant};
use clbind_model::instruments::{Instrumentation, Instruments};
use clbind_syntax::tree::{FunctionId, Tree};

/// The stages follow calls and nested statements by recursion, so they run on a thread with this much stack.
const STACK_BYTES: usize = 128 << 20;

/// One memory-safe program for a kernel, with what the runtime needs to launch it and explain its faults. If it has a
/// `proof`, it is safe only for the launches for which that holds.
pub struct Checked {
    pub text: Text,
    /// The name of the kernel in `text`.
    pub name: String,
    /// The parameters that the kernel in `text` has after those of the source's kernel.
    pub extra_parameters: Vec<ExtraParameter>,
    /// The places where a fault can happen.
    pub sites: Vec<Site>,
    /// The places in the source of the calls of functions that contain checks.
    pub calls: Vec<Span>,
    /// How many checks the kernel has before any is removed as provable.
    pub accesses: usize,
    /// The buffers and variables that a fault can name. A fault's record holds the position in this list plus one, or 0
    /// for none.
    pub origins: Vec<Origin>,
    /// Whether the program keeps `restrict` on a parameter. If so, memory that it writes must not overlap another
    /// argument.
    pub has_restrict: bool,
    /// What a launch must prove in place of the checks that were left out. The lean variant has this, and so does an
    /// instrumented one that need not watch what is proved free of races.
    pub proof: Option<Proof>,
    /// The names of the objects in local memory that the kernel clears, in the order of the bits of
    /// [`ExtraParameter::Uncleared`].
    pub cleared: Vec<String>,
    /// What may happen to each of the kernel's parameters.
    pub uses: Vec<Use>,
    /// Whether the program has inline assembly, which is for NVIDIA's GPUs.
    pub has_assembly: bool,
    /// The private memory that a driver may give one work-item.
    pub private_bytes: u64,
    /// The memory of a work-group, if the program runs its work-groups as loops.
    pub layout: Option<GroupLayout>,
    /// What a launch must give to the instruments, if the program has any.
    pub instrumentation: Option<Instrumentation>,
    /// A bit for each dimension in which the kernel asks for a work-item's id, unless it may suit any number of dimensions.
    pub dimensions: Option<u8>,
}

/// Makes one of a kernel's checked programs. `variant` says which checks it has, and `cpu` is given if it is to run
/// each work-group as loops in one work-item of the driver.
///
/// # Errors
/// The first thing in the kernel that is not understood, or that cannot be made safe.
pub fn check(
    tree: &Tree,
    kernel: FunctionId,
    variant: Variant,
    cpu: Option<Cpu>,
) -> Result<Checked> {
    check_and_observe(tree, kernel, variant, cpu, &mut |_, _| {})
}

/// Does what [`check`] does for several kernels side by side. A kernel that is refused has no result.
pub fn check_each(
    tree: &Tree,
    kernels: &[FunctionId],
    variant: Variant,
    cpu: Option<Cpu>,
) -> Vec<Option<Checked>> {
    std::thread::scope(|scope| {
        let start = |&kernel| {
            let work = move || run_stages(tree, kernel, variant, cpu, &mut |_, _| {}).ok();
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, work).ok()
        };
        let threads = Vec::from_iter(kernels.iter().map(start));
        threads.into_iter().map(|it| it?.join().ok()?).collect()
    })
}

/// Does what [`check`] does, and gives `observe` the name of each stage that changes the IR, with a dump of its result.
///
/// # Errors
/// The first thing in the kernel that is not understood, or that cannot be made safe.
pub fn check_and_observe(
    tree: &Tree,
    kernel: FunctionId,
    variant: Variant,
    cpu: Option<Cpu>,
    observe: &mut (dyn FnMut(&'static str, &dyn std::fmt::Display) + Send),
) -> Result<Checked> {
    on_large_stack(tree.function(kernel).span, || {
        run_stages(tree, kernel, variant, cpu, observe)
    })
}

fn run_stages(
    tree: &Tree,
    kernel: FunctionId,
    variant: Variant,
    cpu: Option<Cpu>,
    observe: &mut dyn FnMut(&'static str, &dyn std::fmt::Display),
) -> Result<Checked> {
    let span = tree.function(kernel).span;
    let scope = match variant {
        Variant::Lean | Variant::Partial(_) | Variant::Full | Variant::Instrumented(_) => {
            Scope::Kernel
        }
        Variant::Functions => Scope::DeviceFunctions,
    };
    let (mut module, mut analyses) = lower_and_analyse(tree, kernel, scope, variant.instruments())?;
    let mut after = |stage: &'static str, module: &Module| {
        observe(stage, module);
        validate(module).or_else(|rule| {
            let message = format!("clbind has made a mistake in its stage `{stage}`: {rule}");
            refuse(span, message, "report this kernel to clbind's maintainers")
        })
    };
    after("lower", &module)?;
    let accesses = module.count_checks();
    let dimensions = dimensions_of_ids(&module);
    let findings = passes::run(&mut module, &mut analyses, variant, cpu, &mut after)?;
    let (text, extra_parameters) = emit(&module);
    Ok(Checked {
        text,
        extra_parameters,
        name: module.entry.name.clone(),
        sites: findings.sites.sites,
        calls: findings.sites.calls,
        accesses,
        origins: origins(&module),
        has_restrict: module.memory_arguments().any(|it| it.is_restrict),
        proof: findings.proof,
        cleared: names_of_cleared(&module),
        has_assembly: has_assembly(&module),
        uses: analyses.uses.of_parameters(&module),
        private_bytes: analyses.private_bytes,
        layout: findings.layout,
        instrumentation: module.instrumented().map(|it| it.interface.clone()),
        dimensions,
    })
}

/// Runs only the stages that can refuse a kernel on every device, and returns what may happen to each parameter.
pub(crate) fn uses_of_parameters(tree: &Tree, kernel: FunctionId) -> Result<Vec<Use>> {
    on_large_stack(tree.function(kernel).span, || {
        let (module, analyses) = lower_and_analyse(tree, kernel, Scope::Kernel, None)?;
        Ok(analyses.uses.of_parameters(&module))
    })
}

fn lower_and_analyse(
    tree: &Tree,
    kernel: FunctionId,
    scope: Scope,
    instruments: Option<Instruments>,
) -> Result<(Module, Analyses)> {
    let mut lowered = lower(tree, kernel, scope, instruments)?;
    unpack::run(&mut lowered.module, &lowered.stored_pointers)?;
    let analyses = Analyses::of(&lowered.module)?;
    match lowered.gap {
        Some(error) => Err(error),
        None => Ok((lowered.module, analyses)),
    }
}

/// Runs `work` on a thread of its own. A failure of that thread is reported at `span`.
fn on_large_stack<T: Send>(span: Span, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| {
        let Ok(thread) = builder.spawn_scoped(scope, work) else {
            let help = "allow the process more threads and memory";
            return refuse(span, "the checker's thread could not be started", help);
        };
        let outcome = thread.join();
        outcome.unwrap_or_else(|_| refuse(span, "the checker has failed", "simplify the kernel"))
    })
}

fn origins(module: &Module) -> Vec<Origin> {
    let origins = module.objects.iter().map(|(_, object)| Origin {
        name: object.name.to_string(),
        element_bytes: object.element_bytes,
        has_rows: object.has_rows,
    });
    origins.collect()
}

fn names_of_cleared(module: &Module) -> Vec<String> {
    let cleared = module
        .checked_kernel()
        .into_iter()
        .flat_map(|it| &it.cleared);
    cleared
        .map(|&id| module.objects[id].name.to_string())
        .collect()
}

fn has_assembly(module: &Module) -> bool {
    module.any_statement(&mut |statement| {
        matches!(&statement.kind, StatementKind::Builtin(call)
            if matches!(call.kind, BuiltinKind::Assembly { .. }))
    })
}
