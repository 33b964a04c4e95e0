//! Whether a program has `global` variables, whose values would be lost if it were built again.

use super::Programs;
use super::text::Builder;
use crate::driver::Program;

impl Programs {
    /// Whether the program has variables that last from launch to launch. The answer is `true` in case of
    /// doubt.
    pub(super) fn has_state(&self, builder: &Builder<'_>, program: &Program) -> bool {
        if builder.instance.source.has_state {
            return true;
        }
        // The macro saw no such variable, but it read only one branch of each `#if` that the device decides. So the
        // driver is asked, or the source is examined again if the driver's answer cannot be trusted.
        let workarounds = &builder.device.info.workarounds;
        if workarounds.hides_global_variables || workarounds.invents_global_variables {
            allows_variables(&builder.options) && self.has_state_in_devices_branches(builder)
        } else {
            program.has_variables(&builder.device.id)
        }
    }

    /// Whether the source has variables that last from launch to launch, in the `#if` branches that the device takes.
    /// The answer is also `true` if the source cannot be parsed.
    #[cfg(feature = "checked")]
    fn has_state_in_devices_branches(&self, builder: &Builder<'_>) -> bool {
        let Ok((request, _)) = builder.request(&self.answers) else {
            return true;
        };
        let Ok(parsed) = clbind_syntax::parse(&request, &clbind_syntax::NoFiles) else {
            return true;
        };
        !parsed.errors.is_empty() || parsed.tree.variables.iter().any(|it| it.is_state())
    }

    /// Whether the source has any `#if`, `#ifdef` or `#ifndef`. Without the feature `checked` there is no parser at
    /// run time, so any conditional must be assumed to hide a `global` variable.
    #[cfg(not(feature = "checked"))]
    #[expect(clippy::unused_self)]
    fn has_state_in_devices_branches(&self, builder: &Builder<'_>) -> bool {
        let lines = builder.instance.source.text.lines();
        let mut directives = lines.filter_map(|line| line.trim_start().strip_prefix('#'));
        directives.any(|directive| directive.trim_start().starts_with("if"))
    }
}

/// Whether the build options allow `global` variables. Those came with OpenCL C 2.0, which a driver only uses
/// if it is asked to.
fn allows_variables(options: &str) -> bool {
    let options = options.split(' ');
    let mut versions = options.filter_map(|option| option.strip_prefix("-cl-std="));
    versions.any(|version| !version.to_ascii_uppercase().starts_with("CL1."))
}
