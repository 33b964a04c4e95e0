//! This module parses declarations, statements and expressions.
//!
//! Brackets are matched first, so that whatever cannot be read is skipped in one step. A type that
//! cannot be worked out becomes `Type::Error`, and stops only a kernel whose signature needs it.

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
mod function;
mod kernel;
mod labels;
mod layout;
mod linkage;
mod misspelling;
mod output;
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
pub use kernel::{ParameterDeclaration, ParsedKernel};
pub use output::Declarations;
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
    matching_brackets: Vec<u32>,
    /// The index of the next token to read.
    cursor: usize,
    /// The index of the first token of the declaration at file scope that is being read.
    declaration_start: usize,
    /// Whether the declaration at file scope that is being read has the keyword `kernel`.
    is_in_kernel: bool,
    is_in_parameters: bool,
    /// The number of statements and expressions that enclose the cursor.
    nesting: usize,
    /// The number of declarators and type definitions that enclose the cursor.
    type_nesting: usize,
    /// How many more declarations the source may have before it passes the limit.
    declarations_left: usize,
    /// What each symbol means in the current scope, or `None` if it has not been looked up yet.
    meanings: Vec<Option<Meaning>>,
    /// For each tag, the index of its type and the depth of the scope that declared it.
    tags: HashMap<Symbol, (usize, u32)>,
    /// The number of scopes that are open inside the file scope.
    scope_depth: u32,
    /// For each symbol, the depth of the scope that declared it.
    scope_depths: Vec<u32>,
    /// The meanings that inner scopes have hidden, to be restored when those scopes end.
    shadowed: Vec<Shadowed>,
    /// The names that some declaration has marked as `kernel`.
    declared_kernels: HashSet<Symbol>,
    /// The functions that were declared inside blocks, which a later definition completes.
    block_functions: HashMap<Symbol, Arc<[FunctionId]>>,
    linkage: redeclaration::Linkage,
    declarations: Declarations<'a>,
    checker: Checker,
    body: function::BodyState,
    /// How many of the input's pragmas have been consumed.
    pragmas: usize,
    is_in_constant: bool,
    /// Whether the constant that is being read needs the size of a pointer or a `size_t`.
    needs_address_size: bool,
    /// The reason why the expression that is being read may not be a constant.
    non_constant_reason: Option<Arc<Error>>,
    /// For variables at file scope, the reason why each cannot be used as a constant.
    non_constant_variables: HashMap<VariableId, Arc<Error>>,
    /// The undeclared names for which an error has been reported.
    reported: HashSet<Symbol>,
    /// The names that a skipped part of the source may have declared. Using one is not an error.
    possibly_declared: HashSet<Symbol>,
    /// Whether `##` has built a declared name from a generic, so that any name could be declared.
    declares_pasted_names: bool,
}

/// Parses and type-checks a preprocessed source. If `libraries` is given, it holds the already
/// parsed sources of functions that this source may call, and the declarations are appended to its
/// tree.
pub fn parse<'a>(
    sources: &'a Sources<'a>,
    input: &'a Output,
    libraries: Option<Libraries>,
) -> Result<Declarations<'a>> {
    let mut parser = Parser {
        sources,
        input,
        tokens: &input.tokens,
        matching_brackets: brackets::matching_brackets(&input.tokens, &sources.symbols)?,
        cursor: 0,
        declaration_start: 0,
        is_in_kernel: false,
        is_in_parameters: false,
        nesting: 0,
        type_nesting: 0,
        declarations_left: limits::DECLARATIONS + sources.source_bytes / 4,
        meanings: vec![None; sources.symbols.count()],
        tags: HashMap::new(),
        declared_kernels: HashSet::new(),
        block_functions: HashMap::new(),
        linkage: redeclaration::Linkage::default(),
        declarations: Declarations::new(sources, input),
        scope_depth: 0,
        scope_depths: vec![0; sources.symbols.count()],
        shadowed: Vec::new(),
        checker: Checker::new(sources.request),
        body: function::BodyState::default(),
        pragmas: 0,
        is_in_constant: false,
        needs_address_size: false,
        non_constant_reason: None,
        non_constant_variables: HashMap::new(),
        reported: HashSet::new(),
        possibly_declared: HashSet::new(),
        declares_pasted_names: false,
    };
    parser.link(libraries);
    let tree = &parser.checker.tree;
    let first_variable = tree.variables.len();
    let first_expression = tree.expressions.len();
    while parser.cursor < parser.tokens.len() {
        parser.declare_or_skip()?;
    }
    linkage::resolve_variables(&mut parser.checker.tree, first_variable, first_expression);
    let Checker {
        tree,
        mut errors,
        address_space_errors,
        uses_2_0,
        type_names,
        probes,
        ..
    } = parser.checker;
    errors.extend(address_space_errors.into_iter().filter(|_| !uses_2_0));
    Ok(Declarations {
        tree,
        errors,
        type_names,
        probes,
        ..parser.declarations
    })
}

/// Returns a fatal error as the outer error, so that `?` passes it on. Any other outcome is
/// returned inside `Ok`, for the caller to recover from.
fn propagate_fatal<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Fatal => Err(error),
        other => Ok(other),
    }
}

impl<'a> Parser<'a> {
    /// Returns the token at `index`, or an end marker past the last one.
    ///
    /// This and the other accessors run for each token. They use few helpers, since an unoptimised
    /// build inlines none.
    fn token(&self, index: usize) -> Token {
        match self.tokens {
            tokens if index < tokens.len() => tokens[index],
            [.., last] => Token::at(self.sources.call_site(*last)),
            [] => Token::END,
        }
    }

    fn peek(&self) -> Token {
        self.token(self.cursor)
    }

    fn next(&self) -> Symbol {
        if self.cursor < self.tokens.len() {
            self.tokens[self.cursor].symbol
        } else {
            symbol::EMPTY
        }
    }

    fn advance(&mut self) {
        self.cursor += 1;
    }

    /// Steps over a token, and returns its place.
    fn take(&mut self) -> Span {
        self.cursor += 1;
        let Token {
            position, origin, ..
        } = self.token(self.cursor - 1);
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

    /// Consumes a `;`. If it is missing, the error points just after the previous token, which is
    /// often on the line before.
    fn expect_semicolon(&mut self) -> Result<()> {
        self.expect(symbol::SEMICOLON).map_err(|error| {
            let last = self.token(self.cursor - 1);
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

    /// Consumes and returns the next pragma, if it stands at or before the cursor.
    fn next_pragma(&mut self) -> Option<Arc<str>> {
        if self.pragmas == self.input.pragmas.len()
            || self.input.pragmas[self.pragmas].0 > self.cursor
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

    /// Consumes the next token if it is `symbol`, and returns whether it was.
    fn eat(&mut self, symbol: Symbol) -> bool {
        let is_next = self.next() == symbol;
        self.cursor += usize::from(is_next);
        is_next
    }

    /// Returns the index of the matching bracket if the token at `index` opens one, and otherwise
    /// `index`.
    fn end_of(&self, index: usize) -> usize {
        self.matching_brackets
            .get(index)
            .map_or(index, |&partner| index.max(partner as usize))
    }

    /// Returns the index of the next comma outside brackets, or `close` if there is none before it.
    fn item_end(&self, mut index: usize, close: usize) -> usize {
        while index < close && self.tokens[index].symbol != symbol::COMMA {
            index = self.end_of(index) + 1;
        }
        index
    }

    /// Returns an error if the tokens in `range` might change with the value of a generic. Tokens
    /// that might be inserted before the range do not count. A generic is a macro that gets its
    /// value only when the program is built.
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

    /// Counts a declaration at file scope, and fails past the limit. Macros can produce far more
    /// declarations than a source of the greatest size could hold.
    fn count_declaration(&mut self) -> Result<()> {
        if self.scope_depth > 0 {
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

    /// Runs `read` one level deeper in a type, and fails if types are nested past the limit.
    fn nested_type<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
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
