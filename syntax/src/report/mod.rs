//! Turns a compiler's log about an [`Embedded`](crate::Embedded) text into diagnostics at the
//! user's own files and lines, whether or not that compiler honours `#line`.

mod certainty;
mod inline;
mod line_map;
mod log;

pub use certainty::Uncertainty;
pub use inline::{Anchor, INLINE_NAME};
