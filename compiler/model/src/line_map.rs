//! Joining texts without losing where their lines come from, and finding those lines again.

use crate::{Diagnostic, Location, Note};

/// The fixed macros and the inputs as one text that needs no file beside it.
#[derive(Clone, Debug, Default)]
pub struct Embedded {
    /// The source, not preprocessed, with each `#include` replaced by its file. It ends in a
    /// newline, and keeps each line's columns.
    pub text: String,
    /// The files' names, as diagnostics and the text's `#line` directives give them.
    pub file_names: Vec<String>,
    /// Where the text's lines come from, in order.
    pub runs: Vec<Run>,
}

/// Lines of the embedded text that follow each other in one file. A run ends where the next starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its first line in the embedded text, from 1.
    pub start: u32,
    /// Its file, in [`Embedded::file_names`].
    pub file: u32,
    /// Its first line in that file, from 1.
    pub line: u32,
    /// The `#include` that brought the file in: a run of the including file, and the line there.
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

    /// Appends the parts of another embedded text.
    pub fn push(&mut self, text: &str, file_names: &[impl AsRef<str>], runs: &[Run]) {
        let lines = self.text.matches('\n').count() as u32;
        let (files, earlier_runs) = (self.file_names.len() as u32, self.runs.len() as u32);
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

    /// A diagnostic at a position that a compiler reported, with its chain of includes.
    /// `None` for a position outside the text, as in the compiler's own headers.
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
            (at.file, at.line) = (file, line);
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

    fn runs_with(&self, file: &str, line: u32) -> impl Iterator<Item = (&Run, u32)> {
        let ends = self.runs.iter().skip(1).map(|next| next.start);
        let runs = self.runs.iter().zip(ends.chain([u32::MAX]));
        runs.filter(move |(run, _)| self.name_of(run) == file)
            .filter_map(move |(run, end)| Some((run, end, line.checked_sub(run.line)?)))
            .filter(|(run, end, offset)| *offset < end - run.start)
            .map(|(run, _, offset)| (run, offset))
    }

    fn name_of(&self, run: &Run) -> &str {
        self.file_names.get(run.file as usize).map_or("", |n| n)
    }

    fn location(&self, run: &Run, line: u32, before: usize) -> Location {
        Location {
            file: self.name_of(run).to_owned(),
            line,
            column: before as u32 + 1,
        }
    }

    /// The run that holds a reported line, and how far into it the line is.
    fn find<'a>(&'a self, file: &'a str, line: u32) -> Option<(&'a Run, u32)> {
        if self.file_names.iter().any(|name| name == file) {
            // A run ends in directives that are not its file's, so the nearest start wins.
            return self.runs_with(file, line).min_by_key(|(_, offset)| *offset);
        }
        let is_compilers_own = file.ends_with(".h")
            || ["<built-in>", "<command line>", "<scratch space>"].contains(&file);
        // Any other name is the compiler's for the whole text: it ignored `#line`.
        let run = self.runs.iter().rfind(|run| run.start <= line)?;
        (!is_compilers_own).then_some((run, line - run.start))
    }
}
