//! The one text that a driver is given.
//!
//! The driver preprocesses it with its own macros, and may take other branches. So the files are
//! walked again, through every branch, and only what needs a file is replaced.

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
use facts::{Facts, Site};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// What a tiny file counts as, since copying one takes time too.
const LEAST_FILE_BYTES: usize = 256;

struct Embedder<'p, 's, 'r> {
    preprocessor: &'p mut Preprocessor<'s, 'r>,
    out: Embedded,
    /// The newlines in the text so far.
    lines: u32,
    untaken_bytes: usize,
    file_numbers: HashMap<FileId, u32>,
    facts: Facts,
    /// The files that are being copied, outermost first.
    stack: Vec<FileId>,
    /// The macros that name a file to include, and have a definition for each of several branches.
    selectors: HashSet<Symbol>,
}

/// One copy of a file in the making.
struct Transcript {
    id: FileId,
    file: Rc<File>,
    /// The preprocessor's pass through it, if its branch was taken.
    visit: Option<usize>,
    /// The offset up to which the file has been dealt with.
    done: usize,
    /// The index of its latest run.
    run: u32,
    included_from: Option<(u32, u32)>,
    /// For each open `#if`, how many runs there were at its start.
    conditionals: Vec<usize>,
}

/// The embedded text of the inputs, given with their visits, and the macros that it defines.
pub fn embed(
    preprocessor: &mut Preprocessor,
    roots: &[(FileId, Option<usize>)],
) -> Result<(Embedded, Vec<String>)> {
    let mut embedder = Embedder::run(preprocessor, roots, HashSet::new())?;
    // A selector is found at its `#include`, too late to have its definitions marked.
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
            facts: Facts::default(),
            stack: Vec::new(),
            selectors,
        };
        for &(file, visit) in roots {
            if visit.is_some() || !this.is_spent(file) {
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
        let mut copy = Transcript {
            id,
            file: file.clone(),
            visit,
            done: 0,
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
        let (name, limit) = (&file.name, limits::EMBEDDED_BYTES >> 20);
        fail(
            Token::END,
            format!("`{name}` takes the source with its includes past the limit of {limit} MiB"),
            "put `#pragma once` in the files that are included again and again",
        )
    }

    fn directive(
        &mut self,
        copy: &mut Transcript,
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
            // `#import` and `#embed` would read files behind the resolver's back.
            (DirectiveKind::Unknown, _) if self.preprocessor.sources.request.is_loaded => {
                let line = include::error_line("this is no directive of OpenCL C; remove it");
                self.replace_line(copy, directive, &line);
            }
            (DirectiveKind::Define, Some(name)) => {
                let number = self.facts.define(
                    name,
                    Site {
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
                match lexed.required_absent(directive) {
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
                // A driver that skipped the added lines has skipped their `#line` too.
                if runs_at_start != Some(self.out.runs.len()) {
                    self.copy_to(copy, directive.newline + 1);
                    self.start_run(copy);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether `name` guards the whole file, and can only have been defined by that file.
    fn is_own_guard(&self, copy: &Transcript, name: Symbol) -> bool {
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

    /// Whether including a file here adds nothing, whichever branches the device takes.
    fn is_spent(&self, id: FileId) -> bool {
        let guard = self.preprocessor.sources.files[id].guard.name;
        self.facts.is_once(id) || guard.is_some_and(|name| self.facts.is_defined(name))
    }

    /// The position that the preprocessor gave to a token of this copy.
    fn position(&self, copy: &Transcript, token: &Token) -> Option<u32> {
        Some(self.preprocessor.sources.visits[copy.visit?].base + token.position)
    }
}

fn once_guard(id: FileId) -> String {
    format!("CLBIND_ONCE_{id}")
}
