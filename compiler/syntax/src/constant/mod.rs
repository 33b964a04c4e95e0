//! Integer constant expressions, for `#if` and for declarations alike.

mod literal;
mod value;

pub use literal::float;
pub use value::{Integer, Value};

use crate::error::{ErrorKind, Result, past_limit};
use crate::lex::{Kind, Symbol, Symbols, Token, symbol};
use crate::limits;

/// The tokens of an expression, and what the names among them mean.
pub trait Operands {
    /// The type of `1`, to which smaller types are promoted.
    const INT: Integer;

    fn symbols(&self) -> &Symbols;
    fn peek(&self) -> Token;
    fn advance(&mut self);
    /// How many levels of expression are open.
    fn nesting(&mut self) -> &mut usize;
    /// Reads the operand ahead if it is more than a literal, a sign or plain parentheses.
    fn operand(&mut self) -> Result<Option<Value>>;
}

/// Reads a conditional expression.
pub fn expression<O: Operands>(input: &mut O) -> Result<Value> {
    let condition = binary(input, 1)?;
    if input.peek().symbol != symbol::QUESTION {
        return Ok(condition);
    }
    input.advance();
    let then = nested(input, sequence)?;
    expect(input, symbol::COLON)?;
    let otherwise = nested(input, expression)?;
    Ok(condition.choose(then, otherwise, O::INT))
}

/// Reads an operand with its prefix operators.
pub fn unary<O: Operands>(input: &mut O) -> Result<Value> {
    nested(input, |input| {
        if let Some(value) = input.operand()? {
            return Ok(value);
        }
        let token = input.peek();
        if let symbol::PLUS | symbol::MINUS | symbol::NOT | symbol::COMPLEMENT = token.symbol {
            input.advance();
            return Ok(unary(input)?.prefixed(token.symbol, O::INT));
        }
        if token.symbol != symbol::OPEN_PAREN {
            return literal(input);
        }
        input.advance();
        let value = sequence(input)?;
        expect(input, symbol::CLOSE_PAREN)?;
        Ok(value)
    })
}

/// Reads expressions joined by the comma operator.
pub fn sequence<O: Operands>(input: &mut O) -> Result<Value> {
    let mut value = expression(input)?;
    while input.peek().symbol == symbol::COMMA {
        input.advance();
        value = expression(input)?;
    }
    Ok(value)
}

/// The error of finding the token ahead where `wanted` should be.
pub fn unexpected<T>(input: &impl Operands, wanted: &str) -> Result<T> {
    let token = input.peek();
    let found = match token.kind {
        Kind::End => "nothing more".to_owned(),
        Kind::String => "a string".to_owned(),
        _ => format!("`{}`", input.symbols().text(token.symbol)),
    };
    Err(ErrorKind::Invalid.at(
        token,
        format!("expected {wanted}, but found {found}"),
        format!("write {wanted} here, or see whether a macro is missing from `define(...)`"),
    ))
}

/// Steps over a token that must come next.
pub fn expect(input: &mut impl Operands, wanted: Symbol) -> Result<()> {
    if input.peek().symbol != wanted {
        return unexpected(input, &format!("`{}`", input.symbols().text(wanted)));
    }
    input.advance();
    Ok(())
}

fn literal<O: Operands>(input: &mut O) -> Result<Value> {
    let token = input.peek();
    let text = input.symbols().text(token.symbol);
    let value = match token.kind {
        _ if text.len() > limits::WORD_BYTES => None,
        Kind::Number => literal::integer(text, O::INT),
        Kind::Character => literal::character(text, O::INT),
        _ => None,
    };
    let Some(mut value) = value else {
        return unexpected(input, "an integer");
    };
    value.dependence = token.dependence;
    input.advance();
    Ok(value)
}

fn binary<O: Operands>(input: &mut O, weakest: u8) -> Result<Value> {
    let mut left = unary(input)?;
    loop {
        let operator = input.peek().symbol;
        let strength = precedence(operator);
        if strength < weakest {
            return Ok(left);
        }
        input.advance();
        let right = nested(input, |input| binary(input, strength + 1))?;
        left = left.combined(operator, right, O::INT);
    }
}

fn precedence(operator: Symbol) -> u8 {
    match operator {
        symbol::STAR | symbol::SLASH | symbol::PERCENT => 10,
        symbol::PLUS | symbol::MINUS => 9,
        symbol::SHIFT_LEFT | symbol::SHIFT_RIGHT => 8,
        symbol::LESS | symbol::GREATER | symbol::AT_MOST | symbol::AT_LEAST => 7,
        symbol::EQUAL | symbol::UNEQUAL => 6,
        symbol::BIT_AND => 5,
        symbol::BIT_XOR => 4,
        symbol::BIT_OR => 3,
        symbol::AND => 2,
        symbol::OR => 1,
        _ => 0,
    }
}

fn nested<O: Operands>(input: &mut O, read: impl FnOnce(&mut O) -> Result<Value>) -> Result<Value> {
    if *input.nesting() >= limits::NESTING {
        let help = "split it into simpler ones";
        return past_limit(
            input.peek(),
            "this expression is nested past",
            limits::NESTING,
            help,
        );
    }
    *input.nesting() += 1;
    let value = read(input);
    *input.nesting() -= 1;
    value
}

/// The value of an integer literal.
pub fn integer(text: &str) -> Option<i128> {
    literal::integer(text, Integer::WIDEST).map(|value| value.number)
}
