//! An error in OpenCL C, and how it is printed.

use crate::ErrorKind;
use std::fmt;

/// A position in a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Location {
    /// The file's name, as messages show it.
    pub file: String,
    /// The line number, counted from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

/// A step on the way to an error: an `#include`, or a macro that was expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Note {
    /// What happened at the location, such as ``in the macro `SQ`, defined`` or `included`.
    pub message: String,
    pub location: Option<Location>,
}

/// An error in OpenCL C, placed in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostic {
    pub kind: ErrorKind,
    pub message: String,
    pub location: Option<Location>,
    /// The text of the line at `location`, and the number of its characters before the error.
    pub excerpt: Option<(String, usize)>,
    /// The macros and then the includes that lead to the error, innermost first.
    pub notes: Vec<Note>,
    /// What to write instead, if that is known.
    pub help: Option<String>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let number = self.location.as_ref().map(|at| at.line.to_string());
        let number = number.unwrap_or_default();
        let gutter = " ".repeat(number.len());
        if let Some(location) = &self.location {
            write!(f, "\n{gutter}--> {location}")?;
        }
        if let Some((line, before)) = &self.excerpt {
            let (line, indent) = excerpt_around(line, *before);
            write!(f, "\n{number} | {line}\n{gutter} | {:indent$}^", "")?;
        }
        for note in &self.notes {
            write!(f, "\n{gutter} = {}", note.message)?;
            if let Some(location) = &note.location {
                write!(f, " at {location}")?;
            }
        }
        match &self.help {
            Some(help) => write!(f, "\n{gutter} = help: {help}"),
            None => Ok(()),
        }
    }
}

/// Returns the part of a line around an error, with tabs as spaces, and the indent of the caret under it.
/// The error comes after `before` characters.
fn excerpt_around(line: &str, before: usize) -> (String, usize) {
    /// The most characters that are shown on each side of the error.
    const MAX_CHARS_EACH_SIDE: usize = 100;
    let skipped = before.saturating_sub(MAX_CHARS_EACH_SIDE);
    let mut characters = line.chars().skip(skipped);
    let mut shown = String::from(if skipped > 0 { "..." } else { "" });
    let mut show = |count: usize| {
        let part: String = characters.by_ref().take(count).collect();
        shown.push_str(&part.replace('\t', "    "));
        shown.chars().count()
    };
    let indent = show(before - skipped);
    show(MAX_CHARS_EACH_SIDE);
    if characters.next().is_some() {
        shown.push_str("...");
    }
    (shown.trim_end().to_owned(), indent)
}

/// Returns a count with its noun, such as "1 element" or "2 elements".
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}
