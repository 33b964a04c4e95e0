//! This module holds the files of a source, and maps a token back to its place in them.

mod clean;
mod comment;
mod decode;
mod defines;
mod file;
mod foreign;
mod locate;
mod search;

pub use clean::clean;
pub use file::File;
pub use locate::string_literal;
pub use search::HeaderName;

use crate::error::{Error, Result, decided_later, fail};
use crate::lex::{DependenceId, Symbol, Symbols, Token};
use crate::{Input, Request, Resolver, limits};
use std::sync::Arc;
use std::{collections::HashMap, path::PathBuf, rc::Rc};

/// The name of the file of predefined macros.
pub const BUILT_IN: &str = "<built-in>";

/// An index in [`Sources::files`].
pub type FileId = usize;

/// One pass of the preprocessor through a file. Each visit has its own range of positions.
pub struct Visit {
    pub file: FileId,
    /// The position of the file's first byte.
    pub base: u32,
    /// The position of the `#include`, or 0 for an input of the request.
    pub included_at: u32,
    /// The `#line` directives that were executed, in order.
    pub renumberings: Vec<Renumbering>,
}

/// The effect of a `#line` directive.
pub struct Renumbering {
    /// The true number of the line after the directive.
    pub from_line: u32,
    /// The number that the directive gives to the line after it.
    pub number: u32,
    /// The file's new name, as a string literal.
    pub name: Option<Symbol>,
}

/// One expansion of a macro, kept for the notes of diagnostics.
#[derive(Clone, Copy, Default)]
pub struct Expansion {
    pub name: Symbol,
    /// The position of the macro's name in its `#define`.
    pub defined_at: u32,
    /// The index of the expansion that produced the macro's name, or 0 if it was written in a file.
    pub parent: u32,
    /// The position of the outermost macro call that led to this expansion.
    pub call_site: u32,
}

/// A place where a generic's value influences tokens. A [`DependenceId`] refers to one of these. A
/// generic is a macro that gets its value only when the program is built.
#[derive(Clone, Copy)]
pub struct Dependence {
    pub open_name: Symbol,
    /// The directive or operator that uses the generic: `#if`, `#pragma pack`, `##` or `#`.
    pub operator: &'static str,
    pub at: Token,
}

/// The files of a source, with the records that map its tokens back to them.
pub struct Sources<'a> {
    pub request: &'a Request,
    pub symbols: Symbols,
    pub files: Vec<Rc<File>>,
    /// The files of the request's inputs, once they are loaded.
    inputs: Vec<FileId>,
    resolver: &'a dyn Resolver,
    pub visits: Vec<Visit>,
    pub expansions: Vec<Expansion>,
    dependences: Vec<Dependence>,
    by_real_path: HashMap<PathBuf, FileId>,
    /// The outcome of each search for an included file so far.
    searches: HashMap<search::Search, Result<Option<FileId>>>,
    /// The number of bytes in all files and texts that have been loaded.
    pub source_bytes: usize,
    /// The first unused token position. Each pass of the preprocessor through a file gets its own
    /// range of positions, and the next range starts here.
    next_base: usize,
}

impl<'a> Sources<'a> {
    pub fn new(request: &'a Request, resolver: &'a dyn Resolver) -> Self {
        Self {
            request,
            symbols: Symbols::default(),
            files: Vec::new(),
            inputs: Vec::new(),
            resolver,
            visits: Vec::new(),
            expansions: vec![Expansion::default()],
            dependences: Vec::new(),
            by_real_path: HashMap::new(),
            searches: HashMap::new(),
            source_bytes: 0,
            next_base: 1,
        }
    }

    /// Returns the state for reading the same inputs under another request. No file is opened or
    /// split into tokens again.
    pub fn for_rereading<'b>(&'b self, request: &'b Request) -> Sources<'b> {
        Sources {
            symbols: self.symbols.clone(),
            files: self.files.clone(),
            inputs: self.inputs.clone(),
            by_real_path: self.by_real_path.clone(),
            source_bytes: self.source_bytes,
            ..Sources::new(request, self.resolver)
        }
    }

    /// Switches to the inputs of another request, and keeps the files that are loaded.
    pub fn switch_request(&mut self, request: &'a Request) {
        self.request = request;
        self.inputs.clear();
    }

    pub fn text(&self, token: Token) -> &str {
        self.symbols.text(token.symbol)
    }

    /// Loads the request's macros and inputs, and returns their files in the order in which they
    /// are read.
    pub fn load_roots(&mut self) -> Result<Vec<FileId>> {
        let defines = self.load_defines()?;
        for input in &self.request.inputs[self.inputs.len()..] {
            let file = match input {
                Input::File(path) => self.load(path, None, Token::END)?,
                Input::Text { name, text, folder } => {
                    self.count_bytes(text.len(), name, Token::END)?;
                    let mut file = File::new(name.clone(), clean(text), &mut self.symbols);
                    file.folder = Some(folder.clone());
                    self.add(file)
                }
            };
            self.inputs.push(file);
        }
        Ok(defines.into_iter().chain(self.inputs.clone()).collect())
    }

    /// Adds a file for normalized text that clbind has generated.
    pub fn add_text(&mut self, name: &str, text: String) -> FileId {
        let file = File::new(name.to_owned(), text, &mut self.symbols);
        self.add(file)
    }

    fn add(&mut self, file: File) -> FileId {
        self.files.push(Rc::new(file));
        self.files.len() - 1
    }

    /// Counts the `bytes` of the file `name` towards the size of the source, and fails past the
    /// limit.
    fn count_bytes(&mut self, bytes: usize, name: &str, at: Token) -> Result<()> {
        if self.source_bytes + bytes > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            return fail(
                at,
                format!("`{name}` takes the source past the limit of {limit} MiB"),
                "split the source, or pass large tables in buffers",
            );
        }
        self.source_bytes += bytes;
        Ok(())
    }

    /// Records a new pass of the preprocessor through a file, with its own range of token
    /// positions, and returns the index of that record in `visits`.
    pub fn visit(&mut self, file: FileId, included_at: Token) -> Result<usize> {
        let base = self.next_base as u32;
        self.next_base += self.files[file].text.len() + 1;
        if self.next_base > limits::VISITED_BYTES || self.visits.len() > limits::INCLUDES {
            let count = limits::INCLUDES;
            let size = limits::VISITED_BYTES >> 20;
            return fail(
                included_at,
                format!("`#include` passes the limit of {count} files or {size} MiB in all"),
                "put `#pragma once` in the files that are included again and again",
            );
        }
        self.visits.push(Visit {
            file,
            base,
            included_at: included_at.position,
            renumberings: Vec::new(),
        });
        Ok(self.visits.len() - 1)
    }

    /// Records that `open_name`, a macro whose value is not known yet, is used by `operator`, such
    /// as `#if` or `##`, at the token `at`, and returns the id of that record. When ids run out the
    /// last is used again, which can only make a message point at another such place.
    pub fn new_dependence(
        &mut self,
        open_name: Symbol,
        operator: &'static str,
        at: Token,
    ) -> DependenceId {
        if self.dependences.len() < usize::from(DependenceId::MAX) {
            self.dependences.push(Dependence {
                open_name,
                operator,
                at,
            });
        }
        self.dependences.len() as DependenceId
    }

    pub fn has_dependence_on(&self, name: &str) -> bool {
        self.dependences
            .iter()
            .any(|it| self.symbols.text(it.open_name) == name)
    }

    pub fn has_dependences(&self) -> bool {
        !self.dependences.is_empty()
    }

    /// Returns the record that a dependence's id refers to. The id must not be 0.
    pub fn dependence(&self, dependence: DependenceId) -> Dependence {
        self.dependences[usize::from(dependence) - 1]
    }

    /// Returns whether a token depends on a generic through `#` or `##`. The token's `dependence`
    /// must not be 0. A generic is a macro that gets its value only when the program is built.
    pub fn has_pasted_dependence(&self, token: Token) -> bool {
        matches!(self.dependence(token.dependence).operator, "#" | "##")
    }

    /// Returns whether a position is in the text of the predefined macros.
    pub fn is_built_in(&self, position: u32) -> bool {
        self.resolve(position)
            .is_none_or(|(_, file, _)| file.folder.is_none() && file.name == BUILT_IN)
    }

    /// Returns the error for a construct at `at` that may change with a macro whose value is not
    /// known yet. `dependence` identifies the use of that macro, and must not be 0.
    pub fn dependence_error(&self, at: Token, dependence: DependenceId) -> Arc<Error> {
        let cause = self.dependence(dependence);
        let how = format!("through `{}`", cause.operator);
        decided_later(at, dependence, self.symbols.text(cause.open_name), &how)
    }
}
