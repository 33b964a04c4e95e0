//! This module replaces an `#include` by its file, or by an `#error` that says why the file is
//! missing.

use super::facts::DefinitionSite;
use super::{Embedder, FileCopy};
use crate::error::Result;
use crate::lex::{Directive, DirectiveKind, Kind, Symbol, Token};
use crate::limits;
use crate::source::{FileId, HeaderName, string_literal};

/// The most copies of one file that may be open at once, counting the outermost. This limits recursive `#include`s in
/// branches that the preprocessor skipped, which are embedded because a device's compiler may take them.
const MAX_OPEN_COPIES: usize = 2;

/// What takes the place of an `#include` in the embedded text.
enum Target {
    Nothing,
    /// A file, with the index in `Sources::visits` of the preprocessor's pass through it, if the
    /// preprocessor read the file here.
    File(FileId, Option<usize>),
    /// An `#error` with this message.
    Error(String),
}

impl Embedder<'_, '_, '_> {
    pub(super) fn include(&mut self, copy: &mut FileCopy, directive: &Directive) -> Result<()> {
        let file = copy.file.clone();
        let operands = file.lexed.operands(directive);
        let next = directive.kind == DirectiveKind::IncludeNext;
        let position = self.position(copy, &file.lexed.tokens[directive.hash]);
        let taken = position.and_then(|at| self.preprocessor.trace.includes.get(&at).copied());
        if let Some((selector, names)) = self.selections(operands) {
            return self.include_selected(copy, directive, selector, &names, taken);
        }
        let target = match taken {
            Some((id, visit)) => self.target(id, visit),
            None => match self.header_name_in_untaken_branch(operands) {
                Some(name) => self.open(&name, copy.id, next, None),
                None => Target::Error(
                    "the name of the file to include here depends on macros that clbind could \
                     not follow; write the name itself"
                        .to_owned(),
                ),
            },
        };
        match target {
            Target::Nothing => self.replace_line(copy, directive, ""),
            Target::Error(why) => self.replace_line(copy, directive, &error_line(&why)),
            Target::File(id, visit) => {
                let line = self.cut(copy, directive);
                self.copy_file(id, visit, Some((copy.run, line)))?;
                self.start_run(copy);
            }
        }
        Ok(())
    }

    /// Returns the file name in the operands of an `#include` or a `__has_include` that the
    /// preprocessor did not reach, if it can be worked out.
    pub(super) fn header_name_in_untaken_branch(
        &mut self,
        operands: &[Token],
    ) -> Option<HeaderName> {
        if let Some(name) = HeaderName::literal(operands, &self.preprocessor.sources.symbols) {
            return Some(name);
        }
        if let [only] = operands
            && let Some(name) = self
                .facts
                .sole_definition(only.symbol)
                .and_then(|site| self.defined_name(site))
        {
            return Some(name);
        }
        // The name is expanded with the macros as they were at the end of preprocessing, which is
        // right if each has only one definition.
        let (name, macros) = self.preprocessor.try_header_name(operands)?;
        let has_one_definition = |&name: &Symbol| {
            self.facts
                .definitions(name)
                .is_some_and(|sites| sites.len() == 1)
        };
        macros.iter().all(has_one_definition).then_some(name)
    }

    /// Returns the file name that the `#define MACRO "name"` at `site` gives its macro.
    fn defined_name(&self, site: DefinitionSite) -> Option<HeaderName> {
        let sources = &self.preprocessor.sources;
        let lexed = &sources.files[site.file].lexed;
        HeaderName::computed(
            &lexed.operands(&lexed.directives[site.directive])[1..],
            &sources.symbols,
        )
    }

    /// For an `#include MACRO` whose macro differs between branches, returns the macro and the file
    /// name of each of its definitions.
    fn selections(&self, operands: &[Token]) -> Option<(Symbol, Vec<HeaderName>)> {
        let &[
            Token {
                kind: Kind::Name,
                symbol,
                ..
            },
        ] = operands
        else {
            return None;
        };
        let sites = self.facts.definitions(symbol)?;
        if sites.len() < 2 || self.facts.sole_definition(symbol).is_some() {
            return None;
        }
        Some((
            symbol,
            sites
                .iter()
                .map(|&site| self.defined_name(site))
                .collect::<Option<_>>()?,
        ))
    }

    /// Follows a `#define` of `selector`, a macro that names a file to include, with the `#define`
    /// of a helper macro, whose value numbers this definition of `selector`. The `#include` is
    /// replaced by an `#if` on that number, since `#if` cannot compare file names.
    pub(super) fn mark_selection(
        &mut self,
        copy: &mut FileCopy,
        directive: &Directive,
        selector: Symbol,
        number: usize,
    ) {
        self.copy_to(copy, directive.newline + 1);
        let mark = self.selection_mark(selector);
        self.write(&format!("#undef {mark}\n#define {mark} {}\n", number + 1));
        self.start_run(copy);
    }

    /// Returns the name of the macro that records which definition of `selector` is in force.
    fn selection_mark(&self, selector: Symbol) -> String {
        format!(
            "CLBIND_FILE_{}",
            self.preprocessor.sources.symbols.text(selector)
        )
    }

    /// Replaces `#include selector` by a conditional with one branch for each file in `names`.
    /// `taken` is the file that the preprocessor included here, with the index of its pass through
    /// that file in `Sources::visits`.
    fn include_selected(
        &mut self,
        copy: &mut FileCopy,
        directive: &Directive,
        selector: Symbol,
        names: &[HeaderName],
        mut taken: Option<(FileId, Option<usize>)>,
    ) -> Result<()> {
        self.selectors.insert(selector);
        let line = self.cut(copy, directive);
        let mark = self.selection_mark(selector);
        for (index, name) in names.iter().enumerate() {
            let keyword = if index == 0 { "if" } else { "elif" };
            self.write_line(&format!("#{keyword} {mark} == {}", index + 1));
            self.facts.enter_group();
            match self.open(
                name,
                copy.id,
                directive.kind == DirectiveKind::IncludeNext,
                taken,
            ) {
                Target::Nothing => {}
                Target::Error(why) => self.write_line(&error_line(&why)),
                Target::File(id, visit) => {
                    taken = taken.filter(|_| visit.is_none());
                    self.copy_file(id, visit, Some((copy.run, line)))?;
                }
            }
            self.facts.leave_group();
        }
        self.write_line("#else");
        self.write_line(&error_line(
            "the macro that names the file to include here is not defined",
        ));
        self.write_line("#endif");
        self.start_run(copy);
        Ok(())
    }

    /// Opens the file that an `#include` in `from` names, and returns what replaces that directive.
    /// `next` is set for `#include_next`, and `taken` is the file that the preprocessor included
    /// here, with the index of its pass through that file in `Sources::visits`.
    fn open(
        &mut self,
        name: &HeaderName,
        from: FileId,
        next: bool,
        taken: Option<(FileId, Option<usize>)>,
    ) -> Target {
        match self
            .preprocessor
            .sources
            .include(name, from, next, Token::END)
        {
            Ok(id) => self.target(
                id,
                taken
                    .filter(|&(file, _)| file == id)
                    .and_then(|(_, visit)| visit),
            ),
            Err(_) if self.preprocessor.sources.request.is_loaded => Target::Error(format!(
                "{} could not be found or read; add its folder with Source::include",
                name.path
            )),
            // The error's message is not used, since it holds paths of the building machine, which
            // a built program should not contain.
            Err(_) => Target::Error(format!(
                "{} could not be found or read when the Rust crate was compiled; add its \
                 folder with include = [...]",
                name.path
            )),
        }
    }

    /// Decides whether an `#include` of the file `id` is replaced by the file, by nothing or by an
    /// error. `visit` is set if the preprocessor read the file here.
    fn target(&self, id: FileId, visit: Option<usize>) -> Target {
        let file = &self.preprocessor.sources.files[id];
        let why = if visit.is_some() {
            return Target::File(id, visit);
        } else if self.is_already_included(id) || self.facts.is_dead() {
            return Target::Nothing;
        } else if self.stack.len() >= limits::INCLUDE_DEPTH
            || self.stack.iter().filter(|&&open| open == id).count() >= MAX_OPEN_COPIES
        {
            "is included inside itself, or too deeply, here; give it #pragma once"
        } else if self.untaken_bytes > limits::UNTAKEN_BYTES {
            "was left out here, since the source had grown too large; choose the branch with \
             define(...)"
        } else if !file.lexed.is_self_contained() {
            "has a comment or an #if that does not end in it; close it"
        } else {
            return Target::File(id, None);
        };
        Target::Error(format!("{} {why}", file.name))
    }
}

pub(super) fn error_line(why: &str) -> String {
    format!("#error {}", string_literal(&format!("clbind: {why}")))
}
