//! The words of `CLBIND_DEBUG`.

use std::sync::LazyLock;

/// Which words the environment variable `CLBIND_DEBUG` has.
pub(crate) struct Debug {
    /// Whether every launch runs checked, and waits for its fault.
    pub bounds: bool,
    /// Whether the time of each kernel and transfer is printed when a device's last queue ends.
    pub profile: bool,
    /// Whether each new verdict of the prover is printed, with its reasons.
    #[cfg(feature = "checked")]
    pub proofs: bool,
    /// Whether each checked program is printed before it is built.
    #[cfg(feature = "checked")]
    pub source: bool,
}

pub(crate) static DEBUG: LazyLock<Debug> = LazyLock::new(|| {
    let setting = std::env::var("CLBIND_DEBUG").unwrap_or_default();
    let has = |word| setting.split([',', ' ']).any(|it| it == word);
    Debug {
        bounds: has("bounds"),
        profile: has("profile"),
        #[cfg(feature = "checked")]
        proofs: has("proofs"),
        #[cfg(feature = "checked")]
        source: has("source"),
    }
});
