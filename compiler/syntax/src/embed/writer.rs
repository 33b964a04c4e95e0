//! Adding to the embedded text, while keeping track of where its lines come from.

use super::{Embedder, Transcript};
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

    /// Copies the file's text up to an offset.
    pub(super) fn copy_to(&mut self, copy: &mut Transcript, end: usize) {
        self.write(&copy.file.text[copy.done..end]);
        copy.done = end;
    }

    /// Copies the text before a directive, and leaves the directive out. Gives its line.
    pub(super) fn cut(&mut self, copy: &mut Transcript, directive: &Directive) -> u32 {
        let start = copy.file.lexed.tokens[directive.hash].position as usize;
        self.copy_to(copy, start);
        copy.done = directive.newline + 1;
        copy.file.line(start)
    }

    /// Puts one line in a directive's place, and blank lines for any others that it took up.
    pub(super) fn replace_line(
        &mut self,
        copy: &mut Transcript,
        directive: &Directive,
        text: &str,
    ) {
        let first_line = self.cut(copy, directive);
        self.write(text);
        self.write(&"\n".repeat((copy.file.line(copy.done) - first_line) as usize));
    }

    /// Puts `text` in place of the file's text from `start` to `end`, within one directive, and
    /// keeps the lines and columns of what follows.
    pub(super) fn overwrite(
        &mut self,
        copy: &mut Transcript,
        start: usize,
        end: usize,
        text: &str,
    ) {
        self.copy_to(copy, start);
        let file = copy.file.clone();
        let breaks = (file.line(end) - file.line(start)) as usize;
        let width = file.column(end) - if breaks == 0 { file.column(start) } else { 1 };
        // The space keeps a digit from joining the word before it.
        let text = format!(" {text} {}", "\\\n".repeat(breaks));
        let padding = (width as usize).saturating_sub(if breaks == 0 { text.len() } else { 0 });
        self.write(&(text + &" ".repeat(padding)));
        copy.done = end;
    }

    /// Writes a `#line` for what comes next in a file, and starts a run there.
    pub(super) fn start_run(&mut self, copy: &mut Transcript) {
        let line = copy.file.line(copy.done);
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
