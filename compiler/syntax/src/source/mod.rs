//! The files of one reading, and the way back from a token to its place in them.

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

/// One pass of the preprocessor through a file. Each has a range of positions to itself.
pub struct Visit {
    pub file: FileId,
    /// The position of the file's first byte.
    pub base: u32,
    /// The position of the `#include`, or 0.
    pub included_at: u32,
    /// The `#line` directives that were obeyed, in order.
    pub renumberings: Vec<Renumbering>,
}

/// The effect of a `#line`.
pub struct Renumbering {
    /// The true number of the line after it.
    pub from_line: u32,
    pub number: u32,
    /// The file's new name, as a string literal.
    pub name: Option<Symbol>,
}

/// One use of a macro.
#[derive(Clone, Copy, Default)]
pub struct Expansion {
    pub name: Symbol,
    pub defined_at: u32,
    /// The expansion that made the macro's name, or 0.
    pub parent: u32,
    /// The position of the outermost call.
    pub site: u32,
}

/// What a [`DependenceId`] stands for.
#[derive(Clone, Copy)]
pub struct Dependence {
    pub open_name: Symbol,
    /// `#if`, `##` or `#`.
    pub operator: &'static str,
    pub at: Token,
}

pub struct Sources<'a> {
    pub request: &'a Request,
    pub symbols: Symbols,
    pub files: Vec<Rc<File>>,
    /// The request's inputs, once they are loaded.
    inputs: Vec<FileId>,
    resolver: &'a dyn Resolver,
    pub visits: Vec<Visit>,
    pub expansions: Vec<Expansion>,
    dependences: Vec<Dependence>,
    by_real_path: HashMap<PathBuf, FileId>,
    searches: HashMap<search::Search, Result<Option<FileId>>>,
    pub source_bytes: usize,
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

    /// Starts another reading of the same inputs, which opens and lexes no file again.
    pub fn again<'b>(&'b self, request: &'b Request) -> Sources<'b> {
        Sources {
            symbols: self.symbols.clone(),
            files: self.files.clone(),
            inputs: self.inputs.clone(),
            by_real_path: self.by_real_path.clone(),
            source_bytes: self.source_bytes,
            ..Sources::new(request, self.resolver)
        }
    }

    /// Goes on to the inputs of another request.
    pub fn turn_to(&mut self, request: &'a Request) {
        self.request = request;
        self.inputs.clear();
    }

    pub fn text(&self, token: Token) -> &str {
        self.symbols.text(token.symbol)
    }

    /// The fixed macros and the inputs, in the order in which they are read.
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

    /// Adds clean text that no user wrote as a file.
    pub fn add_text(&mut self, name: &str, text: String) -> FileId {
        let file = File::new(name.to_owned(), text, &mut self.symbols);
        self.add(file)
    }

    fn add(&mut self, file: File) -> FileId {
        self.files.push(Rc::new(file));
        self.files.len() - 1
    }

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

    /// Starts a visit, and gives its index.
    pub fn visit(&mut self, file: FileId, included_at: Token) -> Result<usize> {
        let base = self.next_base as u32;
        self.next_base += self.files[file].text.len() + 1;
        if self.next_base > limits::VISITED_BYTES || self.visits.len() > limits::INCLUDES {
            let (count, size) = (limits::INCLUDES, limits::VISITED_BYTES >> 20);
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

    /// Records that an open name decides something. When numbers run out the last is used again,
    /// which can only make a message point at another such place.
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

    /// `dependence` must not be 0.
    pub fn dependence(&self, dependence: DependenceId) -> Dependence {
        self.dependences[usize::from(dependence) - 1]
    }

    /// Whether `#` or `##` is why a token, which must be dependent, is so.
    pub fn has_pasted_dependence(&self, token: Token) -> bool {
        matches!(self.dependence(token.dependence).operator, "#" | "##")
    }

    /// Whether a position is in the predefined macros.
    pub fn is_built_in(&self, position: u32) -> bool {
        self.resolve(position)
            .is_none_or(|(_, file, _)| file.folder.is_none() && file.name == BUILT_IN)
    }

    /// The error of something at `at` that a dependence, which must not be 0, reaches.
    pub fn dependence_error(&self, at: Token, dependence: DependenceId) -> Arc<Error> {
        let cause = self.dependence(dependence);
        let how = format!("through `{}`", cause.operator);
        decided_later(at, dependence, self.symbols.text(cause.open_name), &how)
    }
}
