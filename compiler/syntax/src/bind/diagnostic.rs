//! This module turns the error of a kernel or a parameter into a full diagnostic.

use super::Binder;
use crate::builtin::fixed_width;
use crate::error::{Error, ErrorKind};
use crate::keyword::builtin_type_names;
use clbind_model::{Diagnostic, nearest};

impl Binder<'_> {
    /// Counts an error, and returns a diagnostic that says that `kernel`, or its `parameter`,
    /// cannot be bound because of that error.
    pub(super) fn diagnose(
        &mut self,
        error: &Error,
        kernel: &str,
        parameter: Option<&str>,
    ) -> Diagnostic {
        self.errors += 1;
        let mut diagnostic = self.declarations.sources.diagnose(error);
        let parameter = parameter
            .map(|label| format!("parameter {label} of "))
            .unwrap_or_default();
        let noun = self.declarations.sources.request.noun();
        diagnostic.message = format!(
            "{parameter}{noun} `{kernel}` cannot be bound: {}",
            error.message
        );
        if let ErrorKind::UnknownType(name) = &error.kind
            && let Some(near) = self.nearest_type(name)
        {
            diagnostic.help = Some(format!("did you mean `{near}`? If not, {}", error.help));
        }
        diagnostic
    }

    /// Returns the known type that `name` is most likely a misspelling of, unless the budget for
    /// such searches is spent.
    fn nearest_type(&mut self, name: &str) -> Option<String> {
        const BUILTIN_COUNT: usize = 100;
        let cost =
            (self.declarations.typedefs.len() + BUILTIN_COUNT) * (1 + name.len() * name.len() / 64);
        self.comparisons_left = self.comparisons_left.checked_sub(cost)?;
        let request = self.declarations.sources.request;
        let builtin = builtin_type_names();
        let typedefs = self.declarations.typedefs.iter();
        let typedefs = typedefs.map(|&typedef| self.text(typedef));
        let given = request.host_types.iter();
        let given = given.chain(request.open_names.iter().map(|open| &open.name));
        let candidates = typedefs.chain(given.chain(&builtin).map(String::as_str));
        let stem = name.strip_prefix("cl_").unwrap_or(name);
        nearest(
            fixed_width(stem).unwrap_or(stem),
            candidates.filter(|&candidate| candidate != name),
        )
        .map(str::to_owned)
    }
}
