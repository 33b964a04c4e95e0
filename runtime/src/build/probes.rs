//! Finding the line of a source for which a device's compiler refuses a checked program.
//!
//! For each construct that compilers may judge differently, clbind's parser notes a probe: a small declaration that
//! compiles only if the compiler accepts the construct. The first probe that the compiler refuses leads to the user's
//! line.

use super::checks::Places;
use super::text::Builder;
use crate::error::{Error, error};
use clbind_model::{Note, first_error_in};
use clbind_syntax::Parsed;

/// An empty kernel that is appended to a trial text of declarations, since some drivers refuse a program that has no
/// kernel.
const KERNEL: &str = "kernel void clbind_probes(void) {}\n";

impl Builder<'_> {
    /// Returns the error of the first construct in the source that the device's compiler refuses, if any. The
    /// compiler is not given the source but its probes, which are small declarations that each try one such
    /// construct.
    pub(super) fn error_of_probes(
        &self,
        parsed: &Parsed<'_>,
        places: &Places,
        options: &str,
    ) -> Option<Error> {
        let probes = &parsed.probes;
        let log_of_refusal =
            |count: usize| match self.compile(&(probes.text(count) + KERNEL), options) {
                Ok((None, log)) => Some(log),
                _ => None,
            };
        // Drivers' logs differ too much in how they number lines, so the probe is found by bisection.
        let mut accepted = 0;
        let mut refused = Some(probes.count()).filter(|&count| count > 0)?;
        let mut log = log_of_refusal(refused)?;
        while refused - accepted > 1 {
            let middle = accepted.midpoint(refused);
            match log_of_refusal(middle) {
                Some(shorter) => {
                    refused = middle;
                    log = shorter;
                }
                None => accepted = middle,
            }
        }
        // A compiler that does not know an option refuses any text.
        if accepted == 0 && log_of_refusal(0).is_some() {
            return None;
        }

        let mut diagnostic = places.locate(parsed.diagnose(probes.error(accepted)));
        // A message that names a part of the probe would only confuse.
        let first_error = first_error_in(&log).filter(|error| !error.contains("clbind_probe"));
        diagnostic.notes.extend(first_error.map(|error| Note {
            message: format!("the compiler says: {error}"),
            location: None,
        }));
        diagnostic.note_instantiation(self.macros.iter().map(|(name, value)| (*name, &**value)));
        let device = self.device;
        let error = error!(
            Build,
            "the compiler of `{device}` refused the source:\nerror: {diagnostic}"
        );
        Some(error.with_log(log))
    }
}
