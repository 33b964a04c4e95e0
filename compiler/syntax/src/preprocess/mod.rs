//! This module is the C99 preprocessor, with clang's extensions.
//!
//! Generics, which are macros that get their values only when the program is built, count as
//! defined and are never replaced. Where a generic decides an `#if`, the branch for a stand-in
//! value is read, and whatever another value might change is marked with a [`DependenceId`].

mod arithmetic;
mod builtin;
mod condition;
mod conditional;
mod define;
mod device;
mod expand;
mod include;
mod pragma;
mod predefined;
mod skipped;
mod substitute;

pub use device::is_device_macro;
pub use pragma::Packing;
pub use predefined::PREDEFINED;

use crate::error::{Result, fail, past_limit};
use crate::lex::{DependenceId, Directive, DirectiveKind, Kind, Symbol, Token};
use crate::limits;
use crate::source::{BUILT_IN, File, FileId, Sources};
use conditional::Conditional;
use define::MacroSlot;
use std::collections::{HashMap, HashSet};
use std::{rc::Rc, sync::Arc};

/// The preprocessor's output, which the parser reads.
#[derive(Default)]
pub struct Output {
    pub tokens: Vec<Token>,
    /// Each change of `#pragma pack`, with the number of tokens before it.
    pub packings: Vec<(usize, Packing)>,
    /// The names that a skipped branch may declare, where a generic chooses the branch. A generic
    /// is a macro that gets its value only when the program is built.
    pub skipped_names: HashMap<Symbol, DependenceId>,
    /// The names of the kernels in branches that a generic chooses and that were skipped, each with
    /// the number of tokens before it. A generic is a macro that gets its value only when the
    /// program is built.
    pub skipped_kernels: Vec<(usize, Token)>,
    /// The pragmas of OpenCL C and of loops, each with the number of tokens before it.
    pub pragmas: Vec<(usize, Arc<str>)>,
    /// Whether the source enables an extension whose names this crate does not know.
    pub enables_unknown_extension: bool,
    /// The macros that the source defines.
    pub macros: Vec<Symbol>,
    /// A key for each conditional whose outcome depends on the device or on a generic, in order.
    /// Passing a key to `Preprocessor::new` reads the source again with that conditional inverted.
    pub choices: Vec<String>,
}

/// The preprocessor's decisions that depended on files, which the embedded text must repeat without
/// those files.
#[derive(Default)]
pub struct Trace {
    /// For the position of each executed `#include`, its file, and, if the file was read, the index
    /// of that pass in `Sources::visits`.
    pub includes: HashMap<u32, (FileId, Option<usize>)>,
    /// For the position of each `__has_include` that is written in an `#if`, its result.
    pub has_include_results: HashMap<u32, bool>,
    /// For the position of each `#if` in which a macro passed a name to `__has_include`, the value
    /// of its condition.
    pub condition_values: HashMap<u32, bool>,
    /// The files in which `#pragma once` was executed.
    pub once: HashSet<FileId>,
}

/// The state of a file that the preprocessor is reading.
struct Frame {
    file: Rc<File>,
    id: FileId,
    /// The index of this pass through the file in `Sources::visits`.
    visit: usize,
    /// The position of the file's first byte. Each inclusion of a file gets its own range of
    /// positions.
    base: u32,
    /// The index of the next token.
    next: usize,
    /// The index of the next directive.
    directive: usize,
    /// The index of the next directive's first token, or the number of tokens if no directive is
    /// left.
    stop: usize,
    conditionals: Vec<Conditional>,
    /// The id of the place where a generic decides whether this file's `#include` is executed, or 0
    /// if none does. A generic is a macro that gets its value only when the program is built.
    outer_dependence: DependenceId,
}

impl Frame {
    /// Makes the directive at this index the next one to execute.
    fn set_next_directive(&mut self, directive: usize) {
        let lexed = &self.file.lexed;
        self.directive = directive;
        self.stop = lexed
            .directives
            .get(directive)
            .map_or(lexed.tokens.len(), |next| next.hash);
    }
}

pub struct Preprocessor<'s, 'r> {
    pub sources: &'s mut Sources<'r>,
    pub trace: Trace,
    /// The keys of the conditionals whose assumed outcome is inverted in this reading of the
    /// source. They come from `Output::choices` of an earlier reading, and serve to try the
    /// branches that another device or another value of a generic would take.
    flips: &'s [String],
    /// Whether the device decides the condition that is being read.
    condition_tests_device: bool,
    /// The keys that have been given to conditionals whose outcome is not known until the program
    /// is built. An entry for a place in a file counts how often the conditional there was reached,
    /// so that each time gets its own key.
    choices: HashMap<String, usize>,
    output: Output,
    output_bytes: usize,
    frame: Frame,
    /// The files that include the current one, outermost first.
    includers: Vec<Frame>,
    /// What each symbol means as a macro.
    slots: Vec<MacroSlot>,
    /// For each symbol, whether it was a macro before the first input.
    initially_defined: Vec<bool>,
    /// The tokens to read before the file's next one, in reverse order.
    pending: Vec<Token>,
    /// A dummy token whose `flags` and `dependence` the next token inherits. They come from tokens
    /// that expanded to nothing.
    pending_spacing: Token,
    /// The id of the place where a generic decides whether the current lines are read, or 0 if none
    /// does. A generic is a macro that gets its value only when the program is built.
    dependence: DependenceId,
    /// Whether the device's macros decide if the current conditional group is read.
    is_device_dependent_group: bool,
    /// Whether an `#include` was skipped under an `#if` that depends on the device. On another
    /// device, that file could define any macro.
    skipped_device_dependent_include: bool,
    /// How many lists of tokens are being expanded, one inside another.
    nesting: usize,
    /// The steps of macro expansion so far, which are limited.
    steps: usize,
    /// The next value of `__COUNTER__`.
    counter: u32,
    /// Whether a macro passed a name to `__has_include` in the condition that is being read.
    has_include_used_macro: bool,
    /// The definitions that `#pragma push_macro` has saved, for each macro.
    pushed_macros: HashMap<Symbol, Vec<MacroSlot>>,
    /// The states that `#pragma pack(push)` has saved, each with its label.
    pushed_packings: Vec<(Symbol, Packing)>,
}

impl<'s, 'r> Preprocessor<'s, 'r> {
    /// Creates a preprocessor in which the predefined macros and the generics are defined. It
    /// inverts the assumed outcome of the conditionals that `flips` names, by keys from
    /// `Output::choices` of an earlier reading.
    pub fn new(sources: &'s mut Sources<'r>, flips: &'s [String]) -> Result<Self> {
        let built_in = sources.add_text(BUILT_IN, predefined::text(sources.request));
        let mut this = Self {
            frame: include::frame(sources, built_in, Token::END, 0)?,
            sources,
            trace: Trace::default(),
            flips,
            condition_tests_device: false,
            choices: HashMap::new(),
            output: Output::default(),
            output_bytes: 0,
            includers: Vec::new(),
            slots: Vec::new(),
            initially_defined: Vec::new(),
            pending: Vec::new(),
            pending_spacing: Token::END,
            dependence: 0,
            is_device_dependent_group: false,
            skipped_device_dependent_include: false,
            nesting: 0,
            steps: 0,
            counter: 0,
            has_include_used_macro: false,
            pushed_macros: HashMap::new(),
            pushed_packings: Vec::new(),
        };
        this.add_missing_slots();
        this.read_to_end()?;
        this.define_special_names();
        this.initially_defined = this
            .slots
            .iter()
            .map(|slot| slot.meaning.is_some())
            .collect();
        Ok(this)
    }

    /// Returns whether a macro was defined before the first input, as a predefined one or a
    /// generic.
    pub fn is_defined_outside(&self, name: Symbol) -> bool {
        self.initially_defined.get(name as usize) == Some(&true)
    }

    /// Preprocesses one input. Returns the index of this pass in `Sources::visits`, or `None` if an
    /// include guard or `#pragma once` shows that the file has already been read.
    pub fn read(&mut self, file: FileId) -> Result<Option<usize>> {
        if self.is_already_included(file) {
            return Ok(None);
        }
        self.frame = include::frame(self.sources, file, Token::END, 0)?;
        self.add_missing_slots();
        let visit = self.frame.visit;
        self.read_to_end()?;
        Ok(Some(visit))
    }

    pub fn take_output(&mut self) -> Output {
        let defined = self
            .slots
            .iter()
            .zip(0..)
            .filter(|(slot, _)| slot.meaning.is_some());
        let from_source = defined
            .map(|(_, name)| name)
            .filter(|&name| !self.is_defined_outside(name));
        let macros = from_source.collect();
        Output {
            macros,
            ..std::mem::take(&mut self.output)
        }
    }

    fn read_to_end(&mut self) -> Result<()> {
        loop {
            let token = self.next_expanded()?;
            if let Kind::End = token.kind {
                return Ok(());
            }
            self.emit(token)?;
        }
    }

    fn emit(&mut self, token: Token) -> Result<()> {
        let bytes = self.sources.symbols.length(token.symbol);
        if bytes > limits::WORD_BYTES && token.kind != Kind::String {
            return past_limit(
                token,
                "this token's bytes pass",
                limits::WORD_BYTES,
                "shorten it",
            );
        }
        self.output_bytes += bytes;
        self.output.tokens.push(token);
        if self.output.tokens.len() > limits::TOKENS || self.output_bytes > limits::TOKEN_BYTES {
            let count = limits::TOKENS;
            let size = limits::TOKEN_BYTES >> 20;
            return fail(
                token,
                format!("the source grows past the limit of {count} tokens or {size} MiB"),
                "look for a macro or an `#include` that multiplies its text",
            );
        }
        Ok(())
    }

    /// Returns the file's next token outside directives, and executes the directives on the way.
    fn next_in_file(&mut self) -> Result<Token> {
        loop {
            let frame = &mut self.frame;
            if frame.next < frame.stop {
                let mut token = frame.file.lexed.tokens[frame.next];
                frame.next += 1;
                token.position += frame.base;
                if self.dependence != 0 {
                    token.add_dependence(self.dependence);
                }
                return Ok(token);
            }
            if let Some(&directive) = frame.file.lexed.directives.get(frame.directive) {
                frame.next = directive.end;
                frame.set_next_directive(frame.directive + 1);
                self.execute_directive(directive)?;
            } else if !self.leave_file()? {
                return Ok(Token::END);
            }
        }
    }

    fn execute_directive(&mut self, directive: Directive) -> Result<()> {
        let lexed = &self.frame.file.lexed;
        let hash = Token::at(lexed.tokens[directive.hash].position + self.frame.base);
        let mut operands = lexed.operands(&directive).to_vec();
        for token in &mut operands {
            token.position += self.frame.base;
        }
        self.count_steps(operands.len() + 8, hash)?;
        if let DirectiveKind::Define | DirectiveKind::Undef = directive.kind
            && let Some(name) = operands.first()
        {
            self.slots[name.symbol as usize].varies_by_device |= self.is_device_dependent_group;
        }
        match directive.kind {
            DirectiveKind::Define => self.define(hash, &operands),
            DirectiveKind::Undef => self.undefine(hash, &operands),
            DirectiveKind::Include => self.include(hash, &operands, false),
            DirectiveKind::IncludeNext => self.include(hash, &operands, true),
            DirectiveKind::Line | DirectiveKind::LineMarker => {
                self.renumber(hash, &operands, directive.newline)
            }
            DirectiveKind::Pragma => self.pragma(&operands, self.dependence),
            DirectiveKind::Inert => Ok(()),
            // The directive is ignored, since only the device will know whether this branch is
            // taken.
            DirectiveKind::Error | DirectiveKind::Unknown
                if self.flips.is_empty()
                    && (self.dependence != 0 || self.is_device_dependent_group) =>
            {
                Ok(())
            }
            DirectiveKind::Error => fail(
                hash,
                format!("#error {}", self.sources.symbols.spell(&operands)),
                "the source refuses these macros: give it what it asks for with `define(...)`",
            ),
            DirectiveKind::Unknown => {
                let name = self
                    .sources
                    .text(self.frame.file.lexed.tokens[directive.hash + 1]);
                fail(
                    hash,
                    format!("`#{name}` is not a directive"),
                    "fix its name, or remove it",
                )
            }
            kind => self.branch(kind, hash, &operands),
        }
    }

    /// Counts steps of macro expansion and fails past the limit, so that an exploding macro is
    /// stopped even if it expands to nothing.
    fn count_steps(&mut self, steps: usize, at: Token) -> Result<()> {
        self.steps += steps;
        if self.steps <= limits::EXPANSION_STEPS + 2 * self.sources.source_bytes {
            return Ok(());
        }
        let help = "look for macros that multiply each other's text, and use a loop or a function";
        past_limit(
            at,
            "the work of macro expansion passes",
            limits::EXPANSION_STEPS,
            help,
        )
    }
}
