//! A line on the terminal that shows how far a long search has come.

use std::fmt::Arguments;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

/// A search that takes less time than this shows nothing.
const SILENT_TIME: Duration = Duration::from_secs(1);

pub(super) struct Progress<'a> {
    name: &'a str,
    start: Instant,
    /// The number of characters that the line shows.
    width: usize,
}

impl<'a> Progress<'a> {
    pub(super) fn new(name: &'a str) -> Self {
        Self {
            name,
            start: Instant::now(),
            width: 0,
        }
    }

    pub(super) fn show(&mut self, step: Arguments<'_>) {
        if self.start.elapsed() >= SILENT_TIME && std::io::stderr().is_terminal() {
            self.replace_line(&format!("clbind: tuning `{}`: {step}", self.name));
        }
    }

    pub(super) fn clear(&mut self) {
        if self.width > 0 {
            self.replace_line("");
        }
    }

    /// Overwrites the line, and leaves the cursor at its start.
    fn replace_line(&mut self, text: &str) {
        let width = self.width;
        // A closed stderr must not fail the search.
        let _ = write!(std::io::stderr(), "{text:width$}\r");
        self.width = text.chars().count();
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}
