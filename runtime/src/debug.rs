//! The debugging options that the environment variable `CLBIND_DEBUG` turns on.

use std::sync::LazyLock;

/// Which words the environment variable `CLBIND_DEBUG` has.
pub(crate) struct Debug {
    /// Whether every launch runs with all run-time checks where it can, and waits for the kernel so that it returns a
    /// failed check at once.
    pub bounds: bool,
    /// Whether the time of each kernel and transfer is printed when a device's last queue ends.
    pub profile: bool,
    /// Whether to print which accesses are proved in bounds and which are checked on the device, and why. This is
    /// printed for each launch whose lengths, integer arguments and grid have no cached result.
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
