//! Small random edits of a valid source, such as a slip of the hand or a bad merge would make.

use fastrand::Rng;
use std::ops::Range;

/// The words of one group can stand for each other.
const GROUPS: [&str; 7] = [
    "global local constant private generic",
    "const volatile restrict static extern inline typedef register kernel read_only write_only",
    "void bool char uchar int uint long size_t half float double int2 int4 float2 float4 unsigned \
     signed short image2d_t sampler_t event_t",
    "struct union enum",
    "+ - * / % << & | ^ && || < == = += %= <<= ! ~ ++ . -> , ? :",
    "0 1 4 -1 1.5f 2.0 'a' \"text\" 5000000000",
    "break continue return case default goto if else while sizeof",
];

const LONG_OPERATORS: [&str; 20] = [
    "...", ">>=", "^=", "<<=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "->",
    "+=", "-=", "*=", "%=", "|=",
];

/// Splits a source into tokens. Each line's end is a token, and so is each directive.
pub fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let end_of = |is_inside: &dyn Fn(char) -> bool| rest.find(|c| !is_inside(c)).unwrap();
        let length = match first {
            '#' => end_of(&|c| c != '\n'),
            '"' | '\'' => rest[1..].find(first).unwrap() + 2,
            '0'..='9' => end_of(&|c| c.is_alphanumeric() || c == '.'),
            _ if is_name(rest) => end_of(&|c| c.is_alphanumeric() || c == '_'),
            _ => {
                let operator = LONG_OPERATORS.iter().find(|it| rest.starts_with(**it));
                operator.map_or(1, |operator| operator.len())
            }
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start_matches(' ');
    }
    tokens
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn group_of(token: &str) -> Option<&'static str> {
    let has_token = |group: &&str| group.split(' ').any(|word| word == token);
    GROUPS.into_iter().find(has_token)
}

fn word_of(group: &'static str, rng: &mut Rng) -> &'static str {
    rng.choice(Vec::from_iter(group.split(' '))).unwrap()
}

/// The index of a random token that is wanted.
fn find(tokens: &[&str], rng: &mut Rng, is_wanted: impl Fn(&str) -> bool) -> usize {
    let wanted = (0..tokens.len()).filter(|&index| is_wanted(tokens[index]));
    rng.choice(Vec::from_iter(wanted)).unwrap_or(0)
}

/// A random token, line, or declaration at file scope.
fn piece(tokens: &[&str], size: Size, rng: &mut Rng) -> Range<usize> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        depth += i32::from(token == "{") - i32::from(token == "}");
        let is_last = match size {
            Size::Token => true,
            Size::Line => token == "\n",
            Size::Declaration => token == "\n" && depth <= 0,
        };
        if is_last {
            pieces.push(start..index + 1);
            start = index + 1;
        }
    }
    rng.choice(pieces).unwrap_or(0..0)
}

#[derive(Clone, Copy)]
enum Size {
    Token,
    Line,
    Declaration,
}

/// Makes one edit.
pub fn edit(tokens: &mut Vec<&str>, rng: &mut Rng) {
    let size = [Size::Token, Size::Line, Size::Declaration][rng.usize(..3)];
    let one = piece(tokens, size, rng);
    let other = piece(tokens, size, rng);
    let copy = tokens[one.clone()].to_vec();
    let is_own_name = |token: &str| is_name(token) && group_of(token).is_none();
    match rng.usize(..12) {
        0 => drop(tokens.drain(one)),
        1 => drop(tokens.splice(one.end..one.end, copy)),
        2 => drop(tokens.splice(other.start..other.start, copy)),
        3 => drop(tokens.splice(other, copy)),
        4 if one.end <= other.start => {
            let later = Vec::from_iter(tokens.splice(other, copy));
            tokens.splice(one, later);
        }
        4 | 5 => {
            let index = find(tokens, rng, is_own_name);
            tokens[index] = tokens[find(tokens, rng, is_own_name)];
        }
        6 => {
            // A name that stands nearby is likely to be in scope.
            let index = find(tokens, rng, is_own_name);
            let nearby = &tokens[index.saturating_sub(30)..tokens.len().min(index + 10)];
            tokens[index] = nearby[find(nearby, rng, is_own_name)];
        }
        7 => {
            let index = find(tokens, rng, |token| is_name(token) || token == "*");
            tokens.insert(index, word_of(GROUPS[rng.usize(..3)], rng));
        }
        8 => {
            let index = find(tokens, rng, is_name);
            tokens.insert(index, ["*", "&", "-", "!", "~", "++"][rng.usize(..6)]);
        }
        _ => {
            let index = find(tokens, rng, |token| group_of(token).is_some());
            tokens[index] = word_of(group_of(tokens[index]).unwrap_or(GROUPS[0]), rng);
        }
    }
}
