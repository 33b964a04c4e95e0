//! This module joins a source's files into the one text that a driver is given.
//!
//! The driver preprocesses that text with its own macros, and may take other branches. So the files
//! are walked again, through every branch, and only the directives that need a file are replaced.

mod facts;
mod has_include;
mod include;
mod writer;

use crate::error::{Result, fail};
use crate::lex::{Directive, DirectiveKind, Symbol, Token, symbol};
use crate::limits;
use crate::preprocess::Preprocessor;
use crate::source::{File, FileId};
use clbind_model::Embedded;
use facts::{DefinitionSite, MacroFacts};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The least size that a file counts as towards `limits::UNTAKEN_BYTES`, since copying a tiny one
/// takes time too.
const LEAST_FILE_BYTES: usize = 256;

/// The state while a source's files are joined into one text.
struct Embedder<'p, 's, 'r> {
    preprocessor: &'p mut Preprocessor<'s, 'r>,
    out: Embedded,
    /// The number of newlines in the embedded text so far.
    lines: u32,
    /// The bytes that have been embedded for branches that the preprocessor did not take.
    untaken_bytes: usize,
    /// Each file's index in the embedded text's list of file names.
    file_numbers: HashMap<FileId, u32>,
    facts: MacroFacts,
    /// The files that are being copied, outermost first.
    stack: Vec<FileId>,
    /// The macros that name a file to include, and have a definition for each of several branches.
    selectors: HashSet<Symbol>,
}

/// The state while one file is copied into the embedded text.
struct FileCopy {
    id: FileId,
    file: Rc<File>,
    /// The index in `Sources::visits` of the preprocessor's pass through the file, or `None` if the
    /// preprocessor did not read the file at this place.
    visit: Option<usize>,
    /// The offset up to which the file's text has been copied or replaced.
    copied_to: usize,
    /// The index of the latest entry that this copy has added to `Embedded::runs`. Each entry maps
    /// consecutive lines of the embedded text back to their file.
    run: u32,
    /// The place of the `#include` of this file: the index of the entry of `Embedded::runs` that
    /// covers the directive, and the directive's line in its own file.
    included_from: Option<(u32, u32)>,
    /// For each open `#if`, the length that the line map `Embedded::runs` had at that directive. If
    /// the map has grown since, lines were inserted inside the conditional.
    conditionals: Vec<usize>,
}

/// Joins the files `roots` and all that they include into one text. Each root comes with the index
/// of the preprocessor's pass through it, if there was one. Returns the text and the sorted names
/// of the macros that it defines.
pub fn embed(
    preprocessor: &mut Preprocessor,
    roots: &[(FileId, Option<usize>)],
) -> Result<(Embedded, Vec<String>)> {
    let mut embedder = Embedder::run(preprocessor, roots, HashSet::new())?;
    // If `#include MACRO` may name different files, each `#define` of that macro needs a helper
    // macro after it that tells the definitions apart. Such a macro is found only at its
    // `#include`, when the definitions have already been copied, so the text is built again.
    if !embedder.selectors.is_empty() {
        let selectors = embedder.selectors;
        embedder = Embedder::run(preprocessor, roots, selectors)?;
    }
    let symbols = &embedder.preprocessor.sources.symbols;
    let mut names: Vec<_> = embedder
        .facts
        .macros()
        .map(|name| symbols.text(name).to_owned())
        .collect();
    names.sort_unstable();
    Ok((embedder.out, names))
}

impl<'p, 's, 'r> Embedder<'p, 's, 'r> {
    fn run(
        preprocessor: &'p mut Preprocessor<'s, 'r>,
        roots: &[(FileId, Option<usize>)],
        selectors: HashSet<Symbol>,
    ) -> Result<Self> {
        let mut this = Self {
            preprocessor,
            out: Embedded::default(),
            lines: 0,
            untaken_bytes: 0,
            file_numbers: HashMap::new(),
            facts: MacroFacts::default(),
            stack: Vec::new(),
            selectors,
        };
        for &(file, visit) in roots {
            if visit.is_some() || !this.is_already_included(file) {
                this.copy_file(file, visit, None)?;
            }
        }
        if this.out.text.is_empty() {
            this.write_line("");
        }
        Ok(this)
    }

    fn copy_file(
        &mut self,
        id: FileId,
        visit: Option<usize>,
        included_from: Option<(u32, u32)>,
    ) -> Result<()> {
        let file = self.preprocessor.sources.files[id].clone();
        let mut copy = FileCopy {
            id,
            file: file.clone(),
            visit,
            copied_to: 0,
            run: 0,
            included_from,
            conditionals: Vec::new(),
        };
        if visit.is_none() {
            self.untaken_bytes += file.text.len().max(LEAST_FILE_BYTES);
        }
        let is_once = file.guard.has_once || self.preprocessor.trace.once.contains(&id);
        if is_once {
            self.write_line(&format!("#ifndef {}", once_guard(id)));
        }
        // `_Pragma("once")` has no line of its own to be replaced.
        if is_once && !file.guard.has_once {
            self.write_line(&format!("#define {}", once_guard(id)));
            self.facts.mark_once(id);
        }
        self.start_run(&mut copy);
        self.stack.push(id);
        for (index, directive) in file.lexed.directives.iter().enumerate() {
            self.directive(&mut copy, index, directive)?;
            self.check_size(&file)?;
        }
        self.stack.pop();
        self.copy_to(&mut copy, file.text.len());
        if is_once {
            self.write_line("#endif");
        }
        Ok(())
    }

    fn check_size(&self, file: &File) -> Result<()> {
        if self.out.text.len() <= limits::EMBEDDED_BYTES {
            return Ok(());
        }
        let name = &file.name;
        let limit = limits::EMBEDDED_BYTES >> 20;
        fail(
            Token::END,
            format!("`{name}` takes the source with its includes past the limit of {limit} MiB"),
            "put `#pragma once` in the files that are included again and again",
        )
    }

    /// Records what a file's directive at `index` does to macros and groups, and replaces the
    /// directive if the driver would need a file to execute it.
    fn directive(
        &mut self,
        copy: &mut FileCopy,
        index: usize,
        directive: &Directive,
    ) -> Result<()> {
        let file = copy.file.clone();
        let lexed = &file.lexed;
        self.answer_has_include(copy, directive);
        match (directive.kind, lexed.subject(directive)) {
            (DirectiveKind::Include | DirectiveKind::IncludeNext, _) => {
                self.include(copy, directive)?
            }
            // A driver could read files for `#import` or `#embed` that the resolver does not allow.
            (DirectiveKind::Unknown, _) if self.preprocessor.sources.request.is_loaded => {
                let line = include::error_line("this is no directive of OpenCL C; remove it");
                self.replace_line(copy, directive, &line);
            }
            (DirectiveKind::Define, Some(name)) => {
                let number = self.facts.define(
                    name,
                    DefinitionSite {
                        file: copy.id,
                        directive: index,
                    },
                );
                if self.selectors.contains(&name) {
                    self.mark_selection(copy, directive, name, number);
                }
            }
            (DirectiveKind::Undef, Some(name)) => self.facts.undefine(name),
            (DirectiveKind::Pragma, Some(symbol::POP_MACRO)) => {
                if let Some(name) = self
                    .preprocessor
                    .quoted_macro(&lexed.operands(directive)[1..])
                {
                    self.facts.restore(name);
                }
            }
            (DirectiveKind::Pragma, Some(symbol::ONCE)) => {
                self.replace_line(copy, directive, &format!("#define {}", once_guard(copy.id)));
                self.facts.mark_once(copy.id);
            }
            (kind, _) if kind.opens() => {
                copy.conditionals.push(self.out.runs.len());
                match lexed.macro_required_undefined(directive) {
                    Some(name) if self.facts.is_defined(name) => self.facts.enter_dead_group(),
                    Some(name) if index == 0 && self.is_own_guard(copy, name) => {
                        self.facts.enter_guard()
                    }
                    _ => self.facts.enter_group(),
                }
            }
            (kind, _) if kind.continues() || kind == DirectiveKind::Endif => {
                self.facts.leave_group();
                let runs_at_start = copy.conditionals.last().copied();
                match kind {
                    DirectiveKind::Endif => drop(copy.conditionals.pop()),
                    _ => self.facts.enter_group(),
                }
                // Lines were inserted inside this conditional. A driver that skips their branch
                // also skips the `#line` that restores the numbering, so another `#line` is written
                // here.
                if runs_at_start != Some(self.out.runs.len()) {
                    self.copy_to(copy, directive.newline + 1);
                    self.start_run(copy);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether the macro `name` guards the whole file, and can only have been defined by
    /// that file.
    fn is_own_guard(&self, copy: &FileCopy, name: Symbol) -> bool {
        let lexed = &copy.file.lexed;
        let defines = |line: &Directive| {
            line.kind == DirectiveKind::Define && lexed.subject(line) == Some(name)
        };
        copy.file.guard.name == Some(name)
            && lexed.directives.get(1).is_some_and(defines)
            && !self.preprocessor.is_defined_outside(name)
            && self
                .facts
                .definitions(name)
                .is_some_and(|sites| sites.iter().all(|site| site.file == copy.id))
    }

    /// Returns whether including a file here adds nothing, whichever branches the device takes.
    fn is_already_included(&self, id: FileId) -> bool {
        let guard = self.preprocessor.sources.files[id].guard.name;
        self.facts.is_once(id) || guard.is_some_and(|name| self.facts.is_defined(name))
    }

    /// Returns the position that the preprocessor gave to a token of this copy, or `None` if the
    /// preprocessor did not read the file at this `#include`.
    fn position(&self, copy: &FileCopy, token: &Token) -> Option<u32> {
        Some(self.preprocessor.sources.visits[copy.visit?].base + token.position)
    }
}

/// Returns the name of the guard macro that replaces a file's `#pragma once`.
fn once_guard(id: FileId) -> String {
    format!("CLBIND_ONCE_{id}")
}
