//! Positions in OpenCL C that stands in a string literal of another file.

use crate::{Diagnostic, Location};

/// The file name under which the text of `src = "..."` is read.
pub const INLINE_NAME: &str = "<src>";

/// A position in the OpenCL C text, with the matching position in the Rust file. The two advance together
/// until the next anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// The line and column in the OpenCL C text.
    pub text: (u32, u32),
    /// The line and column in the Rust file.
    pub file: (u32, u32),
}

impl Location {
    /// Moves a location in [`INLINE_NAME`] to the matching place of the string literal in `file`.
    pub fn relocate(&mut self, file: &str, anchors: &[Anchor]) {
        let here = (self.line, self.column);
        let anchor = anchors.iter().rfind(|anchor| anchor.text <= here);
        let Some(anchor) = anchor.filter(|_| self.file == INLINE_NAME) else {
            return;
        };
        if self.line == anchor.text.0 {
            self.column = anchor.file.1.saturating_add(self.column - anchor.text.1);
        }
        self.line = anchor.file.0.saturating_add(self.line - anchor.text.0);
        file.clone_into(&mut self.file);
    }
}

impl Diagnostic {
    /// Applies [`Location::relocate`] to the locations of the diagnostic and of its notes.
    pub fn relocate(&mut self, file: &str, anchors: &[Anchor]) {
        let notes = self.notes.iter_mut().map(|note| &mut note.location);
        for location in notes.chain([&mut self.location]).flatten() {
            location.relocate(file, anchors);
        }
    }
}
