//! The declarations at file scope.
//!
//! Brackets are matched first, so that bodies, initialisers and whatever cannot be read are
//! passed over in one step. A type that cannot be worked out becomes `Type::Error`, and is
//! reported only if a kernel needs it.

mod attribute;
mod brackets;
mod declaration;
mod declarator;
mod enumeration;
mod extent;
mod kernel;
mod layout;
mod operand;
mod record;
mod scope;
mod specifiers;
mod tagged;
mod types;

pub use extent::Declarations;
pub use kernel::{KernelDefinition, ParameterDeclaration};
pub use types::Content;

use crate::constant::Operands;
use crate::error::{Error, ErrorKind, Result, past_limit};
use crate::lex::{Symbol, Token, symbol};
use crate::limits;
use crate::preprocess::Output;
use crate::source::Sources;
use scope::Meaning;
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
    expression_nesting: usize,
    type_nesting: usize,
    declarations_left: usize,
    /// What each symbol means, once it has been asked.
    meanings: Vec<Option<Meaning>>,
    tags: HashMap<Symbol, usize>,
    declared_kernels: HashSet<Symbol>,
    found: Declarations<'a>,
}

pub fn parse<'a>(sources: &'a Sources<'a>, input: &'a Output) -> Result<Declarations<'a>> {
    let mut parser = Parser {
        sources,
        input,
        tokens: &input.tokens,
        partners: brackets::partners(&input.tokens, &sources.symbols)?,
        at: 0,
        declaration: 0,
        is_in_kernel: false,
        is_in_parameters: false,
        expression_nesting: 0,
        type_nesting: 0,
        declarations_left: limits::DECLARATIONS + sources.source_bytes / 4,
        meanings: vec![None; sources.symbols.count()],
        tags: HashMap::new(),
        declared_kernels: HashSet::new(),
        found: Declarations::new(sources, input),
    };
    while parser.at < parser.tokens.len() {
        parser.declare_or_pass_over()?;
    }
    Ok(parser.found)
}

/// Separates the errors that end the reading from those that only invalidate one type.
fn contain<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Fatal => Err(error),
        other => Ok(other),
    }
}

impl<'a> Parser<'a> {
    fn token(&self, index: usize) -> Token {
        match self.tokens {
            tokens if index < tokens.len() => tokens[index],
            [.., last] => Token::at(self.sources.site(*last)),
            [] => Token::END,
        }
    }

    fn text(&self, token: Token) -> &'a str {
        self.sources.text(token)
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let is_next = self.peek().symbol == symbol;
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
