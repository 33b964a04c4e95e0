//! This module appends to the embedded text, and records where its lines come from.

use super::{Embedder, FileCopy};
use crate::lex::Directive;
use clbind_model::Run;

impl Embedder<'_, '_, '_> {
    pub(super) fn write(&mut self, text: &str) {
        self.lines += text.matches('\n').count() as u32;
        self.out.text.push_str(text);
    }

    pub(super) fn write_line(&mut self, text: &str) {
        self.write(text);
        self.write("\n");
    }

    /// Copies the rest of the file's text up to the offset `end`.
    pub(super) fn copy_to(&mut self, copy: &mut FileCopy, end: usize) {
        self.write(&copy.file.text[copy.copied_to..end]);
        copy.copied_to = end;
    }

    /// Copies the text before a directive, and leaves the directive out. Returns the directive's
    /// line.
    pub(super) fn cut(&mut self, copy: &mut FileCopy, directive: &Directive) -> u32 {
        let start = copy.file.lexed.tokens[directive.hash].position as usize;
        self.copy_to(copy, start);
        copy.copied_to = directive.newline + 1;
        copy.file.line(start)
    }

    /// Puts the line `text` in a directive's place, and a blank line for each further line that the
    /// directive took up.
    pub(super) fn replace_line(&mut self, copy: &mut FileCopy, directive: &Directive, text: &str) {
        let first_line = self.cut(copy, directive);
        self.write(text);
        self.write(&"\n".repeat((copy.file.line(copy.copied_to) - first_line) as usize));
    }

    /// Puts `text` in place of the file's text from `start` to `end`, within one directive, and
    /// keeps the lines and columns of what follows.
    pub(super) fn overwrite(&mut self, copy: &mut FileCopy, start: usize, end: usize, text: &str) {
        self.copy_to(copy, start);
        let file = copy.file.clone();
        let breaks = (file.line(end) - file.line(start)) as usize;
        let width = file.column(end) - if breaks == 0 { file.column(start) } else { 1 };
        // The space keeps a digit from joining the word before it.
        let text = format!(" {text} {}", "\\\n".repeat(breaks));
        let padding = (width as usize).saturating_sub(if breaks == 0 { text.len() } else { 0 });
        self.write(&(text + &" ".repeat(padding)));
        copy.copied_to = end;
    }

    /// Writes a `#line` for what comes next in a file, and adds an entry to `Embedded::runs`, which
    /// maps the following lines back to that file.
    pub(super) fn start_run(&mut self, copy: &mut FileCopy) {
        let line = copy.file.line(copy.copied_to);
        let (number, name) = self
            .preprocessor
            .sources
            .presumed(copy.id, copy.visit, line);
        self.write_line(&format!("#line {number} {name}"));
        let names = &mut self.out.file_names;
        let file = *self.file_numbers.entry(copy.id).or_insert_with(|| {
            names.push(copy.file.name.clone());
            names.len() as u32 - 1
        });
        copy.run = self.out.runs.len() as u32;
        self.out.runs.push(Run {
            start: self.lines + 1,
            file,
            line,
            included_from: copy.included_from,
        });
    }
}
