//! The C99 preprocessor, with clang's extensions.
//!
//! Open names count as defined and are never replaced. Where one decides an `#if`, the branch for a
//! stand-in value is read, and whatever another value might change is marked with a
//! [`DependenceId`].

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
mod skim;
mod substitute;

pub use device::is_devices_macro;
pub use pragma::Packing;
pub use predefined::PREDEFINED;

use crate::error::{Result, fail, past_limit};
use crate::lex::{DependenceId, Directive, DirectiveKind, Kind, Symbol, Token};
use crate::limits;
use crate::source::{BUILT_IN, File, FileId, Sources};
use conditional::Conditional;
use define::Slot;
use std::collections::{HashMap, HashSet};
use std::{rc::Rc, sync::Arc};

/// What the parser reads.
#[derive(Default)]
pub struct Output {
    pub tokens: Vec<Token>,
    /// Each change of `#pragma pack`, with the number of tokens before it.
    pub packings: Vec<(usize, Packing)>,
    /// Names that a skipped branch may declare, where an open name chooses the branch.
    pub skipped_names: HashMap<Symbol, DependenceId>,
    /// The names of kernels in such branches, with the number of tokens before each.
    pub skipped_kernels: Vec<(usize, Token)>,
    /// The pragmas of OpenCL C and of loops, likewise.
    pub pragmas: Vec<(usize, Arc<str>)>,
    pub enables_unknown_extension: bool,
    /// The macros that the source defines.
    pub macros: Vec<Symbol>,
    /// The keys of the conditionals that a device or an open name decides, in order.
    pub choices: Vec<String>,
}

/// The choices that depended on files, which the embedded text must repeat without them.
#[derive(Default)]
pub struct Trace {
    /// By the position of each `#include` that was obeyed: the file, and the visit if it was read.
    pub includes: HashMap<u32, (FileId, Option<usize>)>,
    /// By the position of each `__has_include` that is written in an `#if`: its answer.
    pub answers: HashMap<u32, bool>,
    /// By the position of each `#if` in which a macro passed a name to `__has_include`: its truth.
    pub verdicts: HashMap<u32, bool>,
    /// The files in which `#pragma once` was obeyed.
    pub once: HashSet<FileId>,
}

/// A file that is being read.
struct Frame {
    file: Rc<File>,
    id: FileId,
    visit: usize,
    base: u32,
    /// The index of the next token.
    next: usize,
    /// The index of the next directive.
    directive: usize,
    /// The index of that directive's first token, or the number of tokens.
    stop: usize,
    conditionals: Vec<Conditional>,
    /// The dependence over the `#include`.
    outer_dependence: DependenceId,
}

impl Frame {
    fn aim_at(&mut self, directive: usize) {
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
    /// The keys of the conditionals that go the other way than is assumed.
    flips: &'s [String],
    /// Whether the device decides the condition that is being read.
    asks_device: bool,
    /// How often each key has come up.
    choices: HashMap<String, usize>,
    output: Output,
    output_bytes: usize,
    frame: Frame,
    includers: Vec<Frame>,
    /// What each symbol means as a macro.
    slots: Vec<Slot>,
    /// Which symbols were macros before the first input.
    initially_defined: Vec<bool>,
    /// Tokens to be read before the file's, last first.
    pending: Vec<Token>,
    /// The space and the gap that the next token takes over from tokens that vanished.
    vanished: Token,
    /// The dependence over the group that is being read.
    dependence: DependenceId,
    /// Whether the device's macros decide if that group is read.
    is_devices_group: bool,
    /// Whether a group that they decide was skipped with an `#include`, which may define anything.
    skipped_devices_include: bool,
    /// How many lists of tokens are being expanded, one inside another.
    nesting: usize,
    steps: usize,
    counter: u32,
    asked_through_macro: bool,
    pushed_macros: HashMap<Symbol, Vec<Slot>>,
    pushed_packings: Vec<(Symbol, Packing)>,
}

impl<'s, 'r> Preprocessor<'s, 'r> {
    /// Starts with the predefined macros and the open names.
    pub fn new(sources: &'s mut Sources<'r>, flips: &'s [String]) -> Result<Self> {
        let built_in = sources.add_text(BUILT_IN, predefined::text(sources.request));
        let mut this = Self {
            frame: include::frame(sources, built_in, Token::END, 0)?,
            sources,
            trace: Trace::default(),
            flips,
            asks_device: false,
            choices: HashMap::new(),
            output: Output::default(),
            output_bytes: 0,
            includers: Vec::new(),
            slots: Vec::new(),
            initially_defined: Vec::new(),
            pending: Vec::new(),
            vanished: Token::END,
            dependence: 0,
            is_devices_group: false,
            skipped_devices_include: false,
            nesting: 0,
            steps: 0,
            counter: 0,
            asked_through_macro: false,
            pushed_macros: HashMap::new(),
            pushed_packings: Vec::new(),
        };
        this.make_slots();
        this.read_to_end()?;
        this.define_special_names();
        this.initially_defined = this
            .slots
            .iter()
            .map(|slot| slot.meaning.is_some())
            .collect();
        Ok(this)
    }

    /// Whether a macro is predefined or open.
    pub fn is_defined_outside(&self, name: Symbol) -> bool {
        self.initially_defined.get(name as usize) == Some(&true)
    }

    /// Reads one input, and gives its visit unless a guard made it needless.
    pub fn read(&mut self, file: FileId) -> Result<Option<usize>> {
        if self.is_spent(file) {
            return Ok(None);
        }
        self.frame = include::frame(self.sources, file, Token::END, 0)?;
        self.make_slots();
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
        let own = defined
            .map(|(_, name)| name)
            .filter(|&name| !self.is_defined_outside(name));
        let macros = own.collect();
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
            let (count, size) = (limits::TOKENS, limits::TOKEN_BYTES >> 20);
            return fail(
                token,
                format!("the source grows past the limit of {count} tokens or {size} MiB"),
                "look for a macro or an `#include` that multiplies its text",
            );
        }
        Ok(())
    }

    /// The next token outside directives, which are obeyed on the way.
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
                frame.aim_at(frame.directive + 1);
                self.obey(directive)?;
            } else if !self.leave_file()? {
                return Ok(Token::END);
            }
        }
    }

    fn obey(&mut self, directive: Directive) -> Result<()> {
        let lexed = &self.frame.file.lexed;
        let hash = Token::at(lexed.tokens[directive.hash].position + self.frame.base);
        let mut operands = lexed.operands(&directive).to_vec();
        for token in &mut operands {
            token.position += self.frame.base;
        }
        self.spend(operands.len() + 8, hash)?;
        if let (DirectiveKind::Define | DirectiveKind::Undef, Some(name)) =
            (directive.kind, operands.first())
        {
            self.slots[name.symbol as usize].varies_by_device |= self.is_devices_group;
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
            // Only the device will know whether this branch is taken.
            DirectiveKind::Error | DirectiveKind::Unknown
                if self.flips.is_empty() && (self.dependence != 0 || self.is_devices_group) =>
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

    /// Counts work, so that an exploding macro is stopped even if it expands to nothing.
    fn spend(&mut self, steps: usize, at: Token) -> Result<()> {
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
