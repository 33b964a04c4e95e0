//! Reads the expressions that the generator writes as text.
//!
//! The syntax is that of C, except that a cast is written as `uchar(x)`, a load as `data(x)`, and a helper's result as
//! `helper(x)`.

use super::expression::{Expression, Operation, QUERIES, TYPES, UINT, Variable};

/// The binary operators, from those that bind least to those that bind most.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Returns a number that is greater for an operator that binds more.
pub fn precedence(operator: &str) -> usize {
    LEVELS
        .iter()
        .position(|level| level.contains(&operator))
        .unwrap()
}

/// Reads an expression, and panics if it is malformed.
pub fn parse(text: &str) -> Expression {
    let mut parser = Parser { rest: text };
    let expression = parser.conditional();
    assert!(parser.peek().is_empty(), "`{text}` is malformed");
    expression
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let length_of =
            |class: fn(char) -> bool| self.rest.find(|it| !class(it)).unwrap_or(self.rest.len());
        let word = length_of(|it| it.is_ascii_alphanumeric() || it == '_');
        let operator = length_of(|it| "<>=!&|".contains(it));
        &self.rest[..word.max(operator).max(1).min(self.rest.len())]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn conditional(&mut self) -> Expression {
        let condition = self.binary(0);
        if self.peek() != "?" {
            return condition;
        }
        self.next();
        let chosen = self.conditional();
        assert_eq!(self.next(), ":");
        Expression {
            operation: Operation::Select,
            operands: vec![condition, chosen, self.conditional()],
        }
    }

    /// Reads operands that are joined by operators of at least this precedence.
    fn binary(&mut self, least: usize) -> Expression {
        let mut left = self.primary();
        loop {
            let token = self.peek();
            let mut operators = LEVELS[least..].iter().copied().flatten();
            let Some(&operator) = operators.find(|it| **it == token) else {
                return left;
            };
            self.next();
            left = Expression {
                operation: Operation::Binary(operator),
                operands: vec![left, self.binary(precedence(operator) + 1)],
            };
        }
    }

    fn primary(&mut self) -> Expression {
        if self.peek() == "(" {
            return self.arguments().remove(0);
        }
        let word = self.next();
        let mut operands = match self.peek() {
            "(" => self.arguments(),
            _ => Vec::new(),
        };
        let operation = if let Ok(number) = word.parse() {
            Operation::Constant(number)
        } else if let Some(ty) = TYPES.iter().find(|it| it.name == word) {
            Operation::Cast(*ty)
        } else if let Some((query, _)) = QUERIES.iter().find(|it| it.1 == word) {
            let Operation::Constant(dimension) = operands.remove(0).operation else {
                panic!("the dimension of `{word}` is no constant");
            };
            Operation::Query(*query, dimension as usize)
        } else {
            match word {
                "data" => Operation::Data,
                "helper" => Operation::Helper(UINT),
                "min" => Operation::Builtin("min"),
                "max" => Operation::Builtin("max"),
                "mul24" => Operation::Builtin("mul24"),
                _ => Operation::Variable(Variable::named(word)),
            }
        };
        Expression {
            operation,
            operands,
        }
    }

    /// Reads a list in parentheses.
    fn arguments(&mut self) -> Vec<Expression> {
        let mut arguments = Vec::new();
        while self.next() != ")" {
            arguments.push(self.conditional());
        }
        arguments
    }
}
