//! The words of `CLBIND_DEBUG`.

use std::sync::LazyLock;

pub(crate) struct Debug {
    pub bounds: bool,
    pub profile: bool,
    #[cfg(feature = "checked")]
    pub proofs: bool,
}

pub(crate) static DEBUG: LazyLock<Debug> = LazyLock::new(|| {
    let setting = std::env::var("CLBIND_DEBUG").unwrap_or_default();
    let has = |word| setting.split([',', ' ']).any(|it| it == word);
    Debug {
        bounds: has("bounds"),
        profile: has("profile"),
        #[cfg(feature = "checked")]
        proofs: has("proofs"),
    }
});
