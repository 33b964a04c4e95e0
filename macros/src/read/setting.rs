//! Whether the environment wants errors in kernel bodies.

use std::env;

pub const CHECK_VARIABLE: &str = "CLBIND_CHECK";

#[derive(Default, PartialEq)]
pub enum BodyCheck {
    #[default]
    Off,
    On,
    /// It is on, and the variable has this value, which means nothing.
    Misspelt(String),
}

impl BodyCheck {
    /// `is_wanted` is the option `check`.
    pub(super) fn new(is_wanted: bool) -> Self {
        if !is_wanted || !is_worked_on() {
            return Self::Off;
        }
        match &*env::var(CHECK_VARIABLE).unwrap_or_default() {
            "off" => Self::Off,
            "" | "require" => Self::On,
            other => Self::Misspelt(other.to_owned()),
        }
    }
}

/// Whether the crate is no dependency, whose users could do nothing about an error in a body.
/// rust-analyzer does not say which it is, but shows no errors of dependencies.
fn is_worked_on() -> bool {
    let signs = [
        "CARGO_PRIMARY_PACKAGE",
        "RUST_ANALYZER_INTERNALS_DO_NOT_USE",
    ];
    signs.into_iter().any(|name| env::var_os(name).is_some())
}
