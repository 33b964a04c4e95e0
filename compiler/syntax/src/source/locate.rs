//! This module turns tokens and errors into locations and diagnostics.

use super::{File, FileId, Sources, Visit};
use crate::error::Error;
use clbind_model::{Diagnostic, Location, Note, Span};
use std::fmt::Write;

/// The most notes that a diagnostic shows for a chain of macros or of includes.
const MAX_CHAIN_NOTES: usize = 12;

impl Sources<'_> {
    /// Returns the position of a token, or of the outermost macro call that produced it.
    pub fn call_site(&self, token: impl Into<Span>) -> u32 {
        let span = token.into();
        match span.origin {
            0 => span.position,
            origin => self.expansions[origin as usize].call_site,
        }
    }

    /// Returns what a token's position stands for: the preprocessor's pass through a file, that
    /// file, and the offset in it.
    pub(super) fn resolve(&self, position: u32) -> Option<(&Visit, &File, usize)> {
        let after = self.visits.partition_point(|visit| visit.base <= position);
        let visit = &self.visits[after.checked_sub(1)?];
        Some((
            visit,
            &self.files[visit.file],
            (position - visit.base) as usize,
        ))
    }

    pub fn location(&self, position: u32) -> Option<Location> {
        let (_, file, offset) = self.resolve(position)?;
        Some(Location {
            file: file.name.clone(),
            line: file.line(offset),
            column: file.column(offset),
        })
    }

    /// Returns the values of `__LINE__` and `__FILE__` on a line of a file, after the `#line`
    /// directives that were executed in `visit`, which is one pass of the preprocessor through the
    /// file.
    pub fn presumed(&self, file: FileId, visit: Option<usize>, line: u32) -> (u32, String) {
        let marks = visit.map_or(&[][..], |visit| &self.visits[visit].renumberings);
        let mark = marks[..marks.partition_point(|mark| mark.from_line <= line)].last();
        let name = match mark.and_then(|mark| mark.name) {
            Some(name) => self.symbols.text(name).to_owned(),
            None => string_literal(&self.files[file].name),
        };
        let renumbered = mark.map(|mark| mark.number.saturating_add(line - mark.from_line));
        (renumbered.unwrap_or(line), name)
    }

    /// Returns the diagnostic for an error, with its location and notes on the macros and includes
    /// that lead there.
    pub fn diagnose(&self, error: &Error) -> Diagnostic {
        let site = self.call_site(error.span);
        let mut notes = Vec::new();
        let mut note = |message: String, position| {
            let location = self.location(position);
            notes.push(Note { message, location });
        };
        if let Some((message, span)) = error.note {
            note(message.to_owned(), self.call_site(span));
        }
        if error.dependence != 0 {
            let dependence = self.dependence(error.dependence);
            let name = self.symbols.text(dependence.open_name);
            let message = format!("`{name}` reaches `{}`", dependence.operator);
            note(message, self.call_site(dependence.at));
        }
        let expansion = |origin: u32| (origin != 0).then(|| self.expansions[origin as usize]);
        let macros = std::iter::successors(expansion(error.span.origin), |e| expansion(e.parent));
        for expansion in macros.take(MAX_CHAIN_NOTES) {
            let name = self.symbols.text(expansion.name);
            if self
                .request
                .functions
                .iter()
                .all(|function| function.0 != name)
            {
                note(
                    format!("in the macro `{name}`, defined"),
                    expansion.defined_at,
                );
            }
        }
        let includer = |position| Some(self.resolve(position)?.0.included_at).filter(|&at| at != 0);
        for position in
            std::iter::successors(includer(site), |&at| includer(at)).take(MAX_CHAIN_NOTES)
        {
            note("included".to_owned(), position);
        }
        Diagnostic {
            kind: error.kind.clone(),
            message: error.message.clone(),
            location: self.location(site),
            excerpt: self
                .resolve(site)
                .map(|(_, file, offset)| file.excerpt(offset)),
            notes,
            help: Some(error.help.clone()),
        }
    }
}

/// Returns a C string literal that holds `text`, on one line and free of trigraphs.
pub fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            '\0'..='\x1f' => drop(write!(literal, "\\{:03o}", u32::from(character))),
            _ => literal.push(character),
        }
    }
    literal + "\""
}
