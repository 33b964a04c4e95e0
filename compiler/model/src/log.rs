//! Reading the logs of clang and of the drivers that are built on it.

use crate::{Diagnostic, Embedded, Note};

/// The most notes that a diagnostic keeps. More, such as a list of overloads, would hide the error.
const MAX_NOTES: usize = 4;

/// The advice for an error about a feature that OpenCL C 1.2 lacks.
pub const USE_VERSION_2: &str =
    "add the option `-cl-std=CL2.0` or `-cl-std=CL3.0` on a device that has it";

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Error,
    Warning,
    Note,
}

/// A file name, a line and a column in bytes.
type Position<'a> = (&'a str, u32, u32);

/// One line of a compiler's log.
struct Entry<'a> {
    level: Level,
    position: Option<Position<'a>>,
    /// The position at which PoCL says that a macro's token was written.
    spelling: Option<Position<'a>>,
    message: &'a str,
}

impl Embedded {
    /// Returns the errors in a compiler's log about this text.
    pub fn explain(&self, log: &str) -> Vec<Diagnostic> {
        let entries: Vec<_> = log.lines().filter_map(entry).collect();
        entries
            .chunk_by(|_, next| next.level == Level::Note)
            .filter(|group| group[0].level == Level::Error)
            .map(|group| self.diagnostic(&group[0], &group[1..]))
            .collect()
    }

    /// Turns an error of the log, and the notes that follow it, into a diagnostic.
    fn diagnostic(&self, error: &Entry<'_>, notes: &[Entry<'_>]) -> Diagnostic {
        let place = |at: Option<Position<'_>>| at.and_then(|at| self.place(at.0, at.1, at.2));
        let note = |message: String, at| {
            let location = Some(place(at)?.location?);
            Some(Note { message, location })
        };
        let mut macros = Vec::new();
        let mut others = Vec::new();
        macros.extend(note("in a macro".to_owned(), error.spelling));
        for entry in notes {
            match entry.message.strip_prefix("expanded from macro ") {
                // A macro that is listed after another note belongs to that note, not to the error.
                Some(_) if !others.is_empty() => {}
                Some(name) => {
                    let message = format!("in the macro `{}`", name.trim_matches('\''));
                    macros.extend(note(message, entry.position));
                }
                None => others.extend(note(format!("note: {},", entry.message), entry.position)),
            }
        }
        macros.reverse();
        others.truncate(MAX_NOTES);
        let mut diagnostic = place(error.position).unwrap_or_default();
        diagnostic.message = match (&diagnostic.location, error.position) {
            (None, Some((file, line, _))) => format!("{} (in {file}:{line})", error.message),
            _ => error.message.to_owned(),
        };
        diagnostic.notes = [macros, diagnostic.notes, others].concat();
        diagnostic.help =
            missing_macro_help(error.message).or_else(|| missing_version_help(error.message));
        diagnostic
    }
}

impl Diagnostic {
    /// Adds a note with the values that the generics and `#[define]` macros had.
    pub fn note_instantiation<'a>(&mut self, macros: impl Iterator<Item = (&'a str, &'a str)>) {
        let values: Vec<_> = macros
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        self.notes.extend((!values.is_empty()).then(|| Note {
            message: format!("with {}", values.join(", ")),
            location: None,
        }));
    }
}

/// Returns the message of the first error in a compiler's log, without its place.
pub fn first_error_in(log: &str) -> Option<&str> {
    let mut entries = log.lines().filter_map(entry);
    Some(entries.find(|entry| entry.level == Level::Error)?.message)
}

/// Returns the fix for an error that a later version of OpenCL C would not have.
fn missing_version_help(message: &str) -> Option<String> {
    let names = message.split('\'').skip(1).step_by(2);
    let fix = if message.contains("must reside in constant address space") {
        "declare it `constant`"
    } else if message.contains("function scope cannot be declared static") {
        "move it to program scope"
    } else if message.contains("changes address space of pointer")
        && names
            .clone()
            .any(|name| name.starts_with("__private ") || name.starts_with("const __private "))
        && !message.contains("__constant")
        || message.contains("does not support the 'generic'")
    {
        "give the pointer the address space of what it points to"
    } else {
        return None;
    };
    Some(format!("{fix}, or {USE_VERSION_2}"))
}

/// Returns the fix for an unknown name in capitals, which was most likely meant to come from the build
/// options.
fn missing_macro_help(message: &str) -> Option<String> {
    let name = message.split('\'').nth(1)?;
    let is_unknown = ["use of undeclared identifier", "unknown type name"]
        .iter()
        .any(|start| message.starts_with(start));
    (is_unknown && !name.contains(char::is_lowercase) && !message.contains("did you mean")).then(|| {
        format!("if `{name}` is a macro, give it a value with `define({name} = ...)`, or make it a generic")
    })
}

/// Reads clang's `FILE:1:2: error: TEXT`, or PoCL's `error: FILE:1:2 <Spelling=FILE:3:4>: TEXT`.
fn entry(line: &str) -> Option<Entry<'_>> {
    let (level, rest) = strip_level(line).map_or((None, line), |(l, rest)| (Some(l), rest));
    let (position, rest) = strip_position(rest).map_or((None, rest), |(p, rest)| (Some(p), rest));
    let spelled = rest.strip_prefix(" <Spelling=").and_then(strip_position);
    let (spelling, rest) = spelled.map_or((None, rest), |(p, rest)| (Some(p), &rest[1..]));
    let rest = rest.strip_prefix(": ").unwrap_or(rest);
    let (level, message) = match level {
        Some(level) => (level, rest),
        None => strip_level(rest).filter(|_| position.is_some())?,
    };
    Some(Entry {
        level,
        position,
        spelling,
        message: message.trim(),
    })
}

/// Splits a prefix such as `error: ` off the start of `text`.
fn strip_level(text: &str) -> Option<(Level, &str)> {
    let levels = [
        ("error: ", Level::Error),
        ("fatal error: ", Level::Error),
        ("warning: ", Level::Warning),
        ("note: ", Level::Note),
    ];
    levels
        .into_iter()
        .find_map(|(word, level)| Some((level, text.strip_prefix(word)?)))
}

/// Splits a position off the start of `text`. It ends at the first `:LINE:COLUMN`, since a file's name may
/// hold colons too. The rest starts with `:`, a space or `>`.
fn strip_position(text: &str) -> Option<(Position<'_>, &str)> {
    fn number(text: &str) -> Option<(u32, &str)> {
        let digits = text.strip_prefix(':')?;
        let end = digits.find(|c: char| !c.is_ascii_digit())?;
        Some((digits[..end].parse().ok()?, &digits[end..]))
    }
    text.match_indices(':').find_map(|(colon, _)| {
        let (line, rest) = number(&text[colon..])?;
        let (column, rest) = number(rest)?;
        let ends_well = rest.starts_with([':', ' ', '>']);
        ends_well.then_some(((&text[..colon], line, column), rest))
    })
}
