//! This module pairs up the brackets of a source.

use crate::error::{Result, fail, past_limit};
use crate::lex::{Kind, Symbol, Symbols, Token, symbol};
use crate::limits;

/// Returns, for each bracket in `tokens`, the index of the one that matches it. Other tokens get 0.
pub fn matching_brackets(tokens: &[Token], symbols: &Symbols) -> Result<Vec<u32>> {
    let mut matching_brackets = vec![0; tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    let unclosed = |opening: Token, before: &str| {
        let text = symbols.text(opening.symbol);
        let wanted = symbols.text(closing_bracket(opening.symbol));
        fail(
            opening,
            format!("this `{text}` is not closed{before}"),
            format!("add the missing `{wanted}`"),
        )
    };
    let mut index = 0;
    while index < tokens.len() {
        let token = tokens[index];
        match token.symbol {
            symbol::OPEN_PAREN | symbol::OPEN_BRACKET | symbol::OPEN_BRACE => {
                if open.len() >= limits::NESTING {
                    let help = "move the inner part to a variable or a function";
                    return past_limit(token, "brackets are nested past", limits::NESTING, help);
                }
                open.push(index);
            }
            symbol::CLOSE_PAREN | symbol::CLOSE_BRACKET | symbol::CLOSE_BRACE => {
                let closes =
                    |&opening: &usize| closing_bracket(tokens[opening].symbol) == token.symbol;
                let text = || symbols.text(token.symbol);
                match open.pop() {
                    Some(opening) if closes(&opening) => {
                        matching_brackets[opening] = index as u32;
                        matching_brackets[index] = opening as u32;
                    }
                    Some(opening) if open.iter().any(closes) => {
                        return unclosed(
                            tokens[opening],
                            &format!(" before the next `{}`", text()),
                        );
                    }
                    _ => {
                        let help = "remove it, or add the bracket that opens it";
                        return fail(token, format!("this `{}` closes nothing", text()), help);
                    }
                }
            }
            _ if matches!(token.kind, Kind::Unclosed) && token.dependence == 0 => {
                return fail(
                    token,
                    "this quote is not closed on its line",
                    "close it, or remove it",
                );
            }
            _ => {}
        }
        index += 1;
    }
    open.pop().map_or(Ok(matching_brackets), |opening| {
        unclosed(tokens[opening], "")
    })
}

/// Returns the closing bracket for an opening one.
fn closing_bracket(opening: Symbol) -> Symbol {
    match opening {
        symbol::OPEN_PAREN => symbol::CLOSE_PAREN,
        symbol::OPEN_BRACKET => symbol::CLOSE_BRACKET,
        _ => symbol::CLOSE_BRACE,
    }
}
