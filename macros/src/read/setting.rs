//! Decides from the environment whether errors in kernel bodies are reported.

use std::env;

/// The environment variable that turns the check of kernel bodies off.
pub const CHECK_VARIABLE: &str = "CLBIND_CHECK";

/// Whether the macro reports errors in kernel bodies.
#[derive(Default, PartialEq)]
pub enum BodyCheck {
    #[default]
    Off,
    On,
    /// The check is on, and `CLBIND_CHECK` has this value, which is not a valid one.
    Misspelt(String),
}

impl BodyCheck {
    /// Reads the setting from the environment. `is_wanted` is the value of the option `check`.
    pub(super) fn new(is_wanted: bool) -> Self {
        if !is_wanted || !is_primary_package() {
            return Self::Off;
        }
        match &*env::var(CHECK_VARIABLE).unwrap_or_default() {
            "off" => Self::Off,
            "" => Self::On,
            other => Self::Misspelt(other.to_owned()),
        }
    }
}

/// Returns whether the crate is one that the user asked Cargo to build, and not a dependency. The users of a
/// dependency could do nothing about an error in its kernel bodies. Under rust-analyzer the result is always true,
/// since rust-analyzer shows no errors of dependencies anyway.
fn is_primary_package() -> bool {
    let signs = [
        "CARGO_PRIMARY_PACKAGE",
        "RUST_ANALYZER_INTERNALS_DO_NOT_USE",
    ];
    signs.into_iter().any(|name| env::var_os(name).is_some())
}
