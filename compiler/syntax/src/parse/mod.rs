//! The grammar of declarations, statements and expressions.
//!
//! Brackets are matched first, so that whatever cannot be read is passed over in one step. A type
//! that cannot be worked out becomes `Type::Error`, and stops only a kernel whose signature needs it.

mod attribute;
mod brackets;
mod constant;
mod constraints;
mod declaration;
mod declarator;
mod device_function;
mod enumeration;
mod expression;
mod extent;
mod found;
mod function;
mod kernel;
mod labels;
mod layout;
mod linkage;
mod misspelling;
mod primary;
mod record;
mod redeclaration;
mod scope;
mod specifiers;
mod statement;
mod tagged;
mod types;
mod undeclared;
mod variable;

pub use device_function::Libraries;
pub use found::Declarations;
pub use kernel::{KernelDefinition, ParameterDeclaration};
pub use types::Tagged;

use crate::check::Checker;
use crate::error::{Error, ErrorKind, Result, past_limit, unexpected};
use crate::lex::{Symbol, Token, symbol};
use crate::limits;
use crate::preprocess::Output;
use crate::source::Sources;
use crate::tree::{FunctionId, VariableId};
use clbind_model::Span;
use scope::{Meaning, Shadowed};
use std::collections::{HashMap, HashSet};
use std::{ops::Range, sync::Arc};

struct Parser<'a> {
    sources: &'a Sources<'a>,
    input: &'a Output,
    tokens: &'a [Token],
    /// For each bracket, the index of the one that matches it.
    partners: Vec<u32>,
    at: usize,
    /// The index of the first token of the declaration at file scope that is being read.
    declaration: usize,
    /// Whether that declaration has said `kernel`.
    is_in_kernel: bool,
    is_in_parameters: bool,
    /// The levels of statements and expressions that are open.
    nesting: usize,
    type_nesting: usize,
    declarations_left: usize,
    /// What each symbol means, once it has been asked.
    meanings: Vec<Option<Meaning>>,
    /// Each tag's type, and the depth of the scope that declared it.
    tags: HashMap<Symbol, (usize, u32)>,
    /// How many scopes are open inside the file's.
    depth: u32,
    /// For each symbol, the depth of the scope that declared it.
    depths: Vec<u32>,
    shadowed: Vec<Shadowed>,
    declared_kernels: HashSet<Symbol>,
    /// The prototypes in blocks, which a later definition completes.
    block_functions: HashMap<Symbol, Arc<[FunctionId]>>,
    linked: redeclaration::Linked,
    found: Declarations<'a>,
    checker: Checker,
    body: function::Body,
    /// How many of the input's pragmas have been taken.
    pragmas: usize,
    is_in_constant: bool,
    /// Whether the constant that is being read needs the size of a pointer or a `size_t`.
    needs_address_size: bool,
    /// Why the constant that is being read may be none.
    obstacle: Option<Arc<Error>>,
    /// Why variables at file scope are no constants.
    obstacles: HashMap<VariableId, Arc<Error>>,
    /// The undeclared names that have had their error.
    reported: HashSet<Symbol>,
    /// The names that something which was not understood may have declared.
    forgiven: HashSet<Symbol>,
    /// Whether `##` makes a declared name of a generic, so that it could be any.
    declares_pasted_names: bool,
}

pub fn parse<'a>(
    sources: &'a Sources<'a>,
    input: &'a Output,
    libraries: Option<Libraries>,
) -> Result<Declarations<'a>> {
    let mut parser = Parser {
        sources,
        input,
        tokens: &input.tokens,
        partners: brackets::partners(&input.tokens, &sources.symbols)?,
        at: 0,
        declaration: 0,
        is_in_kernel: false,
        is_in_parameters: false,
        nesting: 0,
        type_nesting: 0,
        declarations_left: limits::DECLARATIONS + sources.source_bytes / 4,
        meanings: vec![None; sources.symbols.count()],
        tags: HashMap::new(),
        declared_kernels: HashSet::new(),
        block_functions: HashMap::new(),
        linked: redeclaration::Linked::default(),
        found: Declarations::new(sources, input),
        depth: 0,
        depths: vec![0; sources.symbols.count()],
        shadowed: Vec::new(),
        checker: Checker::new(sources.request),
        body: function::Body::default(),
        pragmas: 0,
        is_in_constant: false,
        needs_address_size: false,
        obstacle: None,
        obstacles: HashMap::new(),
        reported: HashSet::new(),
        forgiven: HashSet::new(),
        declares_pasted_names: false,
    };
    parser.link(libraries);
    let tree = &parser.checker.tree;
    let start = (tree.variables.len(), tree.expressions.len());
    while parser.at < parser.tokens.len() {
        parser.declare_or_pass_over()?;
    }
    linkage::resolve_variables(&mut parser.checker.tree, start);
    let Checker {
        tree,
        mut errors,
        address_space_errors,
        uses_2_0,
        titles,
        probes,
        ..
    } = parser.checker;
    errors.extend(address_space_errors.into_iter().filter(|_| !uses_2_0));
    Ok(Declarations {
        tree,
        errors,
        titles,
        probes,
        ..parser.found
    })
}

/// Separates the errors that end the reading from those that only invalidate one type.
fn contain<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Fatal => Err(error),
        other => Ok(other),
    }
}

impl<'a> Parser<'a> {
    // These run for each token, and an unoptimised build makes a call of all that they call.
    fn token(&self, index: usize) -> Token {
        match self.tokens {
            tokens if index < tokens.len() => tokens[index],
            [.., last] => Token::at(self.sources.site(*last)),
            [] => Token::END,
        }
    }

    fn peek(&self) -> Token {
        self.token(self.at)
    }

    fn next(&self) -> Symbol {
        if self.at < self.tokens.len() {
            self.tokens[self.at].symbol
        } else {
            symbol::EMPTY
        }
    }

    fn advance(&mut self) {
        self.at += 1;
    }

    /// Steps over a token, and gives its place.
    fn take(&mut self) -> Span {
        self.at += 1;
        let Token {
            position, origin, ..
        } = self.token(self.at - 1);
        Span { position, origin }
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        unexpected(self.peek(), &self.sources.symbols, wanted)
    }

    fn expect(&mut self, wanted: Symbol) -> Result<()> {
        match self.eat(wanted) {
            true => Ok(()),
            false => self.unexpected(&format!("`{}`", self.sources.symbols.text(wanted))),
        }
    }

    /// A missing `;` is shown where it belongs, which is often on the line before.
    fn expect_semicolon(&mut self) -> Result<()> {
        self.expect(symbol::SEMICOLON).map_err(|error| {
            let last = self.token(self.at - 1);
            let length = if last.origin == 0 {
                self.text(last).len() as u32
            } else {
                0
            };
            let span = Span {
                position: last.position + length,
                origin: last.origin,
            };
            Arc::new(Error {
                span,
                ..Error::clone(&error)
            })
        })
    }

    fn next_pragma(&mut self) -> Option<Arc<str>> {
        if self.pragmas == self.input.pragmas.len() || self.input.pragmas[self.pragmas].0 > self.at
        {
            return None;
        }
        self.pragmas += 1;
        let pragma = &self.input.pragmas[self.pragmas - 1].1;
        self.checker.probes.note_pragma(pragma);
        Some(pragma.clone())
    }

    fn text(&self, token: Token) -> &'a str {
        self.sources.text(token)
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let is_next = self.next() == symbol;
        self.at += usize::from(is_next);
        is_next
    }

    /// The index of the last token of what starts at `index`: a bracket's partner, or itself.
    fn end_of(&self, index: usize) -> usize {
        self.partners
            .get(index)
            .map_or(index, |&partner| index.max(partner as usize))
    }

    /// The index of the next comma outside brackets, or `close` if there is none before it.
    fn item_end(&self, mut index: usize, close: usize) -> usize {
        while index < close && self.tokens[index].symbol != symbol::COMMA {
            index = self.end_of(index) + 1;
        }
        index
    }

    /// The error of tokens that an open name might change. A gap before the first does not count.
    fn dependence_in(&self, range: Range<usize>) -> Option<Arc<Error>> {
        if !self.sources.has_dependences() {
            return None;
        }
        let (first, rest) = self
            .tokens
            .get(range.start..range.end.min(self.tokens.len()))?
            .split_first()?;
        let dependent = match first.own_dependence() {
            0 => rest.iter().find(|token| token.dependence != 0)?,
            _ => first,
        };
        Some(
            self.sources
                .dependence_error(*dependent, dependent.dependence),
        )
    }

    /// Macros can make far more declarations than a source of the greatest size could hold.
    fn count_declaration(&mut self) -> Result<()> {
        if self.depth > 0 {
            return Ok(());
        }
        if self.declarations_left == 0 {
            let help = "split the source, or make its kernels generic";
            return past_limit(
                self.peek(),
                "macros make declarations past",
                limits::DECLARATIONS,
                help,
            );
        }
        self.declarations_left -= 1;
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.type_nesting >= limits::TYPE_DEPTH {
            let help = "declare the inner types on their own";
            return past_limit(
                self.peek(),
                "this declaration is nested past",
                limits::TYPE_DEPTH,
                help,
            );
        }
        self.type_nesting += 1;
        let result = read(self);
        self.type_nesting -= 1;
        result
    }
}
