//! Joining texts without losing where their lines come from, and finding those lines again.

use crate::{Diagnostic, Location, Note};

/// The macros of `define(...)` and the source files, joined into one text that includes no other file.
#[derive(Clone, Debug, Default)]
pub struct Embedded {
    /// The source, not preprocessed, with each `#include` replaced by its file. It ends in a
    /// newline, and keeps each line's columns.
    pub text: String,
    /// The files' names, as diagnostics and the text's `#line` directives give them.
    pub file_names: Vec<String>,
    /// The file and line that each stretch of the text comes from, in order.
    pub runs: Vec<Run>,
}

/// Lines of the embedded text that follow each other in one file. A run ends where the next starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The run's first line in the embedded text, counted from 1.
    pub start: u32,
    /// The index of the run's file in [`Embedded::file_names`].
    pub file: u32,
    /// The run's first line in its file, counted from 1.
    pub line: u32,
    /// The `#include` that brought the file in, as the index of a run of the including file and a line of
    /// that file.
    pub included_from: Option<(u32, u32)>,
}

impl Embedded {
    /// Appends generated lines, as a file of this name.
    pub fn push_generated(&mut self, name: &str, text: &str) {
        self.text += &format!("#line 1 \"{name}\"\n");
        let run = Run {
            start: 1,
            file: 0,
            line: 1,
            included_from: None,
        };
        self.push(text, &[name], &[run]);
    }

    /// Appends another embedded text, given as its three fields.
    pub fn push(&mut self, text: &str, file_names: &[impl AsRef<str>], runs: &[Run]) {
        let lines = self.text.matches('\n').count() as u32;
        let files = self.file_names.len() as u32;
        let earlier_runs = self.runs.len() as u32;
        self.runs.extend(runs.iter().map(|run| Run {
            start: run.start + lines,
            file: run.file + files,
            line: run.line,
            included_from: run.included_from.map(|(r, line)| (r + earlier_runs, line)),
        }));
        let names = file_names.iter().map(|name| name.as_ref().to_owned());
        self.file_names.extend(names);
        self.text += text;
    }

    /// Returns a diagnostic for a position that a compiler reported, with its chain of includes. The result
    /// is `None` for a position outside the text, such as in the compiler's own headers.
    pub(super) fn place(&self, file: &str, line: u32, byte_column: u32) -> Option<Diagnostic> {
        let (run, offset) = self.find(file, line)?;
        let index = (run.start + offset).checked_sub(1)?;
        let text = self.text.lines().nth(index as usize)?;
        let starts = text.char_indices().map(|(start, _)| start);
        let before = starts.take_while(|&s| s + 1 < byte_column as usize).count();
        let mut notes = Vec::new();
        let mut includer = run.included_from;
        while let Some((index, line)) = includer {
            let run = self.runs.get(index as usize)?;
            notes.push(Note {
                message: "included".to_owned(),
                location: Some(self.location(run, line, 0)),
            });
            includer = run.included_from;
        }
        Some(Diagnostic {
            location: Some(self.location(run, run.line + offset, before)),
            excerpt: Some((text.to_owned(), before)),
            notes,
            ..Diagnostic::default()
        })
    }

    /// Moves a diagnostic from the lines of the whole text to those of its files.
    pub fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let locate = |at: &mut Location| {
            let placed = self.place(&at.file, at.line, 1)?;
            let Location { file, line, .. } = placed.location?;
            at.file = file;
            at.line = line;
            Some(placed.notes)
        };
        for at in diagnostic
            .notes
            .iter_mut()
            .flat_map(|note| &mut note.location)
        {
            locate(at);
        }
        let includes = diagnostic.location.as_mut().and_then(locate);
        diagnostic.notes.extend(includes.into_iter().flatten());
        diagnostic
    }

    /// Returns each run that holds this line of `file`, with the line's offset into the run.
    fn runs_with(&self, file: &str, line: u32) -> impl Iterator<Item = (&Run, u32)> {
        let ends = self.runs.iter().skip(1).map(|next| next.start);
        let runs = self.runs.iter().zip(ends.chain([u32::MAX]));
        runs.filter(move |(run, _)| self.name_of(run) == file)
            .filter_map(move |(run, end)| Some((run, end, line.checked_sub(run.line)?)))
            .filter(|(run, end, offset)| *offset < end - run.start)
            .map(|(run, _, offset)| (run, offset))
    }

    /// Returns the name of a run's file.
    fn name_of(&self, run: &Run) -> &str {
        self.file_names.get(run.file as usize).map_or("", |n| n)
    }

    /// Returns a location on this line of a run's file, with `before` characters to its left.
    fn location(&self, run: &Run, line: u32, before: usize) -> Location {
        Location {
            file: self.name_of(run).to_owned(),
            line,
            column: before as u32 + 1,
        }
    }

    /// Returns the run that holds a reported line, and how far into it the line is.
    fn find<'a>(&'a self, file: &'a str, line: u32) -> Option<(&'a Run, u32)> {
        if self.file_names.iter().any(|name| name == file) {
            // A run, which is a stretch of lines from one file, ends in generated directives whose line numbers overlap
            // those of the next run. So the run that starts nearest before the line wins.
            return self.runs_with(file, line).min_by_key(|(_, offset)| *offset);
        }
        let is_compilers_own = file.ends_with(".h")
            || ["<built-in>", "<command line>", "<scratch space>"].contains(&file);
        // Any other file name is the compiler's name for the whole text, which means that it ignored
        // `#line`.
        let run = self.runs.iter().rfind(|run| run.start <= line)?;
        (!is_compilers_own).then_some((run, line - run.start))
    }
}
