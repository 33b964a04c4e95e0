//! This module prints declarations as text with regular spacing.

use crate::lex::{Kind, Symbols, Token, symbol};
use crate::parse::ParameterDeclaration;

/// Returns the text of `tokens`, with the spaces that most people would write.
pub fn with_regular_spacing(tokens: &[Token], symbols: &Symbols) -> String {
    let is_word = |token: &Token| token.kind != Kind::Punctuator;
    let mut text = String::new();
    let mut previous: Option<&Token> = None;
    for (index, token) in tokens.iter().enumerate() {
        let starts_pointer = token.symbol == symbol::STAR
            || (token.symbol == symbol::OPEN_PAREN
                && tokens
                    .get(index + 1)
                    .is_some_and(|next| next.symbol == symbol::STAR));
        let is_spaced = previous.is_some_and(|previous| match previous.symbol {
            symbol::COMMA | symbol::SEMICOLON => true,
            symbol::STAR => token.kind == Kind::Number,
            symbol::CLOSE_PAREN | symbol::CLOSE_BRACE => is_word(token) || starts_pointer,
            _ => is_word(previous) && (is_word(token) || starts_pointer),
        });
        if is_spaced {
            text.push(' ');
        }
        text.push_str(symbols.text(token.symbol));
        previous = Some(token);
    }
    text
}

/// Returns the text of a parameter's declaration, without its name and its attributes.
pub fn parameter_type(
    tokens: &[Token],
    parameter: &ParameterDeclaration,
    symbols: &Symbols,
) -> String {
    let mut kept = Vec::new();
    let mut attribute_depth = None;
    for index in parameter.tokens.clone() {
        attribute_depth = match (attribute_depth, tokens[index].symbol) {
            (None, symbol::ATTRIBUTE | symbol::SHORT_ATTRIBUTE) => Some(0usize),
            (None, _) if Some(index) == parameter.name => None,
            (None, _) => {
                kept.push(tokens[index]);
                None
            }
            (Some(depth), symbol::OPEN_PAREN) => Some(depth + 1),
            (Some(depth), symbol::CLOSE_PAREN) => (depth > 1).then(|| depth - 1),
            (depth, _) => depth,
        };
    }
    with_regular_spacing(&kept, symbols)
}
