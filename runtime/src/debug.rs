//! The debugging options that the environment variable `CLBIND_DEBUG` turns on, and the notes that clbind prints.

use crate::lock::lock;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

/// Which words the environment variable `CLBIND_DEBUG` has.
pub(crate) struct Debug {
    /// Whether every launch runs with all run-time checks where it can, and waits for the kernel so that it returns a
    /// failed check at once.
    pub bounds: bool,
    /// Whether races, the use of unwritten memory and indices past inner arrays are faults too. This implies `bounds`.
    #[cfg(feature = "checked")]
    pub sanitize: bool,
    /// Whether memory is watched for races even if the launch's numbers prove that it has none.
    #[cfg(feature = "checked")]
    pub watches_all: bool,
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
        bounds: has("bounds") || has("sanitize"),
        #[cfg(feature = "checked")]
        sanitize: has("sanitize"),
        #[cfg(feature = "checked")]
        watches_all: has("bounds"),
        profile: has("profile"),
        #[cfg(feature = "checked")]
        proofs: has("proofs"),
        #[cfg(feature = "checked")]
        source: has("source"),
    }
});

/// Writes `text` to stderr, unless this process has written one for the same `subject` before.
pub(crate) fn print_once(subject: String, text: &str) {
    static SUBJECTS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut subjects = lock(&SUBJECTS);
    if !subjects.contains(&subject) {
        // A closed stderr must not fail a launch.
        let _ = writeln!(std::io::stderr(), "{text}");
        subjects.push(subject);
    }
}
