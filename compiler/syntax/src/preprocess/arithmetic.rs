//! This module evaluates the integer expressions of `#if`.

use crate::constant::{Integer, Value, literal};
use crate::error::{ErrorKind, Result, expression_too_deep, unexpected};
use crate::lex::{Kind, Symbol, Symbols, Token, symbol};
use crate::limits;
use crate::operator::Binary;

/// The type to which `#if` promotes its operands.
const INT: Integer = Integer::WIDEST;

/// Evaluates the expression in `tokens`, which must end in a [`Kind::End`].
pub(super) fn value(tokens: &[Token], symbols: &Symbols) -> Result<Value> {
    let mut reader = Reader {
        symbols,
        tokens,
        nesting: 0,
    };
    let value = reader.sequence()?;
    match reader.tokens[0].kind {
        Kind::End => Ok(value),
        _ => unexpected(reader.tokens[0], symbols, "an operator"),
    }
}

/// A recursive-descent evaluator of the expression of an `#if`.
struct Reader<'a> {
    symbols: &'a Symbols,
    /// The tokens that are still to be read.
    tokens: &'a [Token],
    nesting: usize,
}

impl Reader<'_> {
    fn eat(&mut self, wanted: Symbol) -> bool {
        let is_next = self.tokens[0].symbol == wanted;
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, wanted: Symbol) -> Result<()> {
        match self.eat(wanted) {
            true => Ok(()),
            false => unexpected(
                self.tokens[0],
                self.symbols,
                &format!("`{}`", self.symbols.text(wanted)),
            ),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.nesting >= limits::NESTING {
            return expression_too_deep(self.tokens[0]);
        }
        self.nesting += 1;
        let value = read(self);
        self.nesting -= 1;
        value
    }

    /// Evaluates expressions that are separated by commas, and returns the last value.
    fn sequence(&mut self) -> Result<Value> {
        let mut value = self.conditional()?;
        while self.eat(symbol::COMMA) {
            value = self.conditional()?;
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Result<Value> {
        let condition = self.binary(Binary::WEAKEST)?;
        if !self.eat(symbol::QUESTION) {
            return Ok(condition);
        }
        let then = self.nested(Self::sequence)?;
        self.expect(symbol::COLON)?;
        Ok(condition.choose(then, self.nested(Self::conditional)?, INT))
    }

    /// Evaluates a chain of binary operators whose precedence is at least `weakest`.
    fn binary(&mut self, weakest: u8) -> Result<Value> {
        let mut left = self.nested(Self::unary)?;
        while let Some(operator) =
            Binary::of(self.tokens[0].symbol).filter(|o| o.precedence() >= weakest)
        {
            self.tokens = &self.tokens[1..];
            let right = self.nested(|reader| reader.binary(operator.precedence() + 1))?;
            left = left.combined(operator, right, INT);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Value> {
        let token = self.tokens[0];
        if [symbol::PLUS, symbol::MINUS, symbol::NOT, symbol::COMPLEMENT]
            .into_iter()
            .any(|sign| self.eat(sign))
        {
            return Ok(self.nested(Self::unary)?.prefixed(token.symbol, INT));
        }
        if self.eat(symbol::OPEN_PAREN) {
            let value = self.sequence()?;
            return self.expect(symbol::CLOSE_PAREN).map(|()| value);
        }
        let text = self.symbols.text(token.symbol);
        let value = match token.kind {
            Kind::Name if self.tokens[1].symbol == symbol::OPEN_PAREN => {
                let help =
                    "define it first; the preprocessor knows no functions, casts or `sizeof`";
                return Err(ErrorKind::Invalid.at(
                    token,
                    format!("`{text}` is called in `#if`, but is not a macro"),
                    help,
                ));
            }
            Kind::Name => Some(Value::new((token.symbol == symbol::TRUE).into(), INT)),
            _ if text.len() > limits::WORD_BYTES => None,
            Kind::Number => literal::integer(text, INT),
            Kind::Character => literal::character(text, INT),
            _ => None,
        };
        let Some(value) = value else {
            return unexpected(token, self.symbols, "an integer");
        };
        self.tokens = &self.tokens[1..];
        Ok(Value {
            dependence: token.dependence,
            ..value
        })
    }
}
