//! Running the checker on the kernels of a parsed source.

use super::{CheckedBuild, Reading};
use crate::build::checks::{Checks, ParameterUse};
use crate::build::condition::{Condition, Fallbacks};
use crate::build::parameters::is_passed_as;
use crate::build::{KernelSignature, left_out, mismatch};
use crate::debug::DEBUG;
use crate::error::Result;
use clbind_checker::{Checked, Cpu, SubGroupSize, check, check_each};
use clbind_model::ErrorKind;
use clbind_model::checks::{ExtraParameter, Variant};
use clbind_syntax::tree::FunctionId;
use clbind_syntax::{kernels_that_ignore_groups, kernels_with_barriers};
use opencl3::device::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::thread;

/// No further kernel joins a program that has this many bytes of text.
const MAX_JOINED_BYTES: usize = 512 << 10;

/// What the checker has made of some kernels of one source. The cache on disk keeps it from run to run.
#[derive(Serialize, Deserialize)]
pub(super) struct Analysis {
    /// The source's probes, which go ahead of the kernels. A probe is an unused declaration that compiles only if the compiler
    /// accepts one construct of the user's source. The probes reveal errors in code that the checked programs leave out or
    /// rewrite.
    pub probes: String,
    /// The kernel that was asked for, and then those of its companions that could be checked.
    pub kernels: Vec<AnalysedKernel>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct AnalysedKernel {
    /// The kernel's checked program.
    pub text: String,
    /// The names that `text` declares at file scope, apart from the kernel's.
    pub shared_names: Vec<String>,
    pub checks: Checks,
}

/// The names of the kernels in a source that have each of two properties.
struct Grouping<'a> {
    ignore_groups: FxHashSet<&'a str>,
    have_barriers: FxHashSet<&'a str>,
}

impl<'a> CheckedBuild<'a> {
    /// Checks the kernel and its companions. A companion that fails is left out, and gives its error when it is asked for.
    pub(super) fn analyse(&self, reading: &Reading<'_>) -> Result<Analysis> {
        let tree = &reading.parsed.tree;
        let grouping = Grouping {
            ignore_groups: kernels_that_ignore_groups(tree).collect(),
            have_barriers: kernels_with_barriers(tree).collect(),
        };
        let mut kernels = Vec::new();
        let mut add = |kernel, checked: Checked| {
            let text = checked.text.with_lines(&mut |span| reading.location(span));
            let bytes = text.len();
            kernels.push(AnalysedKernel {
                text,
                shared_names: checked.text.shared_names.clone(),
                checks: self.checks(reading, &grouping, kernel, checked),
            });
            bytes
        };
        let mut bytes = add(self.kernel, self.check(reading)?);
        let cpu = self.cpu()?;
        let with_id = |&kernel: &&'a KernelSignature<'a>| {
            let id = tree.kernel(kernel.name)?;
            self.has_declared_parameters(reading, kernel, id)
                .then_some((kernel, id))
        };
        let companions = Vec::from_iter(self.companions.iter().filter_map(with_id));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        for batch in companions.chunks(cores) {
            if bytes >= MAX_JOINED_BYTES {
                break;
            }
            let ids = Vec::from_iter(batch.iter().map(|it| it.1));
            for (&(kernel, _), outcome) in
                batch.iter().zip(check_each(tree, &ids, self.variant, cpu))
            {
                if let Some(checked) = outcome.filter(|it| self.can_run_assembly(it)) {
                    bytes += add(kernel, checked);
                }
            }
        }
        let probes = &reading.parsed.probes;
        let count = if reading.has_all_extensions {
            probes.count()
        } else {
            0
        };
        Ok(Analysis {
            probes: probes.text(count),
            kernels,
        })
    }

    /// Describes the device, if the kernel is to run its work-groups as loops there.
    fn cpu(&self) -> Result<Option<Cpu>> {
        let device = self.builder.device;
        let Some(loops) = device.info.workarounds.group_loops else {
            return Ok(None);
        };
        let sub_group_size = if loops.has_rows_as_sub_groups {
            SubGroupSize::Row
        } else {
            let lanes: u32 = device.id.value(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?;
            SubGroupSize::Fixed(lanes.max(1).into())
        };
        Ok(Some(Cpu {
            stack_bytes: loops.stack_bytes as u64,
            max_group_size: device.info.limits.max_group_size as u64,
            sub_group_size,
            reorders_sums: device.info.workarounds.reorders_sums,
            crashes_on_last_values: device.info.workarounds.crashes_on_last_values,
        }))
    }

    /// Runs the checker on the kernel that was asked for, and then confirms that kernel's parameters.
    fn check(&self, reading: &Reading<'_>) -> Result<Checked> {
        let tree = &reading.parsed.tree;
        let device = self.builder.device;
        let Some(id) = tree.kernel(self.kernel.name) else {
            return Err(self.plain_error_or(left_out(device)));
        };
        let checked = check(tree, id, self.variant, self.cpu()?).map_err(|found| {
            let error = self.error_of(reading.parsed.diagnose(&found), reading.places);
            match found.kind {
                ErrorKind::Unsafe if self.has_plain_form() => error,
                _ => self.compilers_error_or(reading, error),
            }
        })?;
        if !self.has_declared_parameters(reading, self.kernel, id) {
            let subject = format!("kernel `{}`", self.kernel.name);
            let error =
                mismatch::mismatch(self.builder, &subject, "its parameters are not as read");
            return Err(self.plain_error_or(error));
        }
        if !self.can_run_assembly(&checked) {
            return Err(self.refusal(format!(
                "its inline assembly is PTX, which `{device}` does not run. Choose the source's portable branch, with `define` or `undefine`."
            )));
        }
        Ok(checked)
    }

    /// Whether a program has no inline assembly, or the device is NVIDIA's. Another compiler could take the text for
    /// instructions of its own, or abort on it.
    fn can_run_assembly(&self, checked: &Checked) -> bool {
        !checked.has_assembly || self.builder.device.has_extension("cl_nv_compiler_options")
    }

    /// Whether a kernel's parameters have the types that `#[kernel]` read. They may differ if the device takes other `#if`
    /// branches than the macro did.
    fn has_declared_parameters(
        &self,
        reading: &Reading<'_>,
        kernel: &KernelSignature<'_>,
        id: FunctionId,
    ) -> bool {
        let tree = &reading.parsed.tree;
        let read = &tree.function(id).parameters;
        let instance = self.builder.instance;
        let mut pairs = read.iter().zip(kernel.parameters);
        read.len() == kernel.parameters.len()
            && pairs
                .all(|(&id, it)| is_passed_as(tree, &tree.variable(id).ty, &it.passing, instance))
    }

    /// Collects what launches need to know of the checked program. The field `places` is left empty, for the caller
    /// to fill in.
    fn checks(
        &self,
        reading: &Reading<'_>,
        grouping: &Grouping<'_>,
        kernel: &KernelSignature<'_>,
        checked: Checked,
    ) -> Checks {
        let name = kernel.name;
        let uses = checked
            .uses
            .into_iter()
            .zip(kernel.parameters)
            .map(|(used, parameter)| {
                let write = used.refusal_of_write(parameter.name);
                ParameterUse {
                    refusal_of_write: write
                        .map(|error| reading.places.locate(reading.parsed.diagnose(&error))),
                    is_read: used.is_read,
                    channels: used.channels,
                    offset_alignment: used.offset_alignment,
                }
            });
        let condition = checked.proof.map(|proof| {
            let locate = |span| DEBUG.proofs.then(|| reading.location(span));
            Condition {
                claim_locations: proof.spans().map_while(locate).collect(),
                race_locations: proof.race_spans().map_while(locate).collect(),
                proof,
                accesses: checked.accesses,
                has_restrict: checked.has_restrict,
                cleared: match checked
                    .extra_parameters
                    .contains(&ExtraParameter::Uncleared)
                {
                    true => checked.cleared,
                    false => Vec::new(),
                },
                fallbacks: Fallbacks::of(self.variant),
            }
        });
        let sites = checked.sites.into_iter().map(|site| {
            let place = reading.at(site.span);
            (site, place)
        });
        Checks {
            condition,
            kernel: name.into(),
            name: checked.name,
            extra_parameters: checked.extra_parameters,
            sites: sites.collect(),
            calls: checked
                .calls
                .iter()
                .map(|&span| reading.location(span))
                .collect(),
            origins: checked.origins,
            uses: uses.collect(),
            layout: checked.layout,
            private_bytes: checked.private_bytes,
            ignores_groups: grouping.ignore_groups.contains(name),
            has_barrier: grouping.have_barriers.contains(name),
            instrumentation: checked.instrumentation,
            checks_kernel: self.variant != Variant::Functions,
            dimensions: checked.dimensions,
            inspections: Default::default(),
            places: Arc::default(),
        }
    }
}
