//! Telling a kernel's fault in full.

use super::Binder;
use crate::fault::{Cause, Fault};
use crate::parse::builtin_type_names;
use crate::{Problem, ProblemKind, nearest};

impl Binder<'_> {
    pub(super) fn problem(
        &mut self,
        fault: &Fault,
        kernel: &str,
        parameter: Option<&str>,
    ) -> Problem {
        self.problems += 1;
        let mut diagnostic = self.found.sources.diagnose(fault);
        let parameter = parameter
            .map(|label| format!("parameter {label} of "))
            .unwrap_or_default();
        diagnostic.message = format!(
            "{parameter}kernel `{kernel}` cannot be bound: {}",
            fault.message
        );
        let kind = match fault.cause {
            Cause::Invalid | Cause::Fatal => ProblemKind::Invalid,
            Cause::Unsupported => ProblemKind::Unsupported,
            Cause::DecidedLater(_) => ProblemKind::DecidedLater,
            Cause::UnknownType(name) => {
                let name = self.text(name);
                if let Some(near) = self.nearest_type(name) {
                    diagnostic.help =
                        Some(format!("did you mean `{near}`? If not, {}", fault.help));
                }
                ProblemKind::UnknownType(name.to_owned())
            }
        };
        Problem {
            kind,
            diagnostic: Box::new(diagnostic),
        }
    }

    fn nearest_type(&mut self, name: &str) -> Option<String> {
        const BUILTIN_COUNT: usize = 100;
        let cost = (self.found.typedefs.len() + BUILTIN_COUNT) * (1 + name.len() * name.len() / 64);
        self.comparisons_left = self.comparisons_left.checked_sub(cost)?;
        let request = self.found.sources.request;
        let builtin = builtin_type_names();
        let typedefs = self
            .found
            .typedefs
            .iter()
            .map(|&typedef| self.text(typedef));
        let given = request
            .host_types
            .iter()
            .chain(request.open_names.iter().map(|open| &open.name));
        let candidates = typedefs.chain(given.chain(&builtin).map(String::as_str));
        let fixed_width = match name.strip_prefix("cl_").unwrap_or(name) {
            "int8_t" => "char",
            "uint8_t" => "uchar",
            "int16_t" => "short",
            "uint16_t" => "ushort",
            "int32_t" => "int",
            "uint32_t" => "uint",
            "int64_t" => "long",
            "uint64_t" => "ulong",
            other => other,
        };
        nearest(
            fixed_width,
            candidates.filter(|&candidate| candidate != name),
        )
        .map(str::to_owned)
    }
}
