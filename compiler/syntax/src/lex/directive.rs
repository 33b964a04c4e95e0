//! The index of a file's directives, and what it shows without any macro being expanded.

use super::{Kind, Lexed, Symbol, Symbols, Token, symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Elifdef,
    Elifndef,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Line,
    /// `# 12 "file"`, as a preprocessor writes it.
    LineMarker,
    Error,
    Pragma,
    /// It has no effect on the reading: `#warning`, `#ident`, a lone `#`.
    Inert,
    Unknown,
}

impl DirectiveKind {
    pub fn opens(self) -> bool {
        matches!(self, Self::If | Self::Ifdef | Self::Ifndef)
    }

    /// Whether it ends one group of a conditional and starts the next.
    pub fn continues(self) -> bool {
        matches!(
            self,
            Self::Elif | Self::Elifdef | Self::Elifndef | Self::Else
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    /// The index of its `#` token.
    pub hash: usize,
    /// The index of the token after it.
    pub end: usize,
    /// The offset of the newline that ends it.
    pub newline: usize,
}

impl Directive {
    /// The directive that runs from `hash` to the end of `tokens`.
    pub(super) fn new(tokens: &[Token], hash: usize, newline: usize, symbols: &Symbols) -> Self {
        let name = tokens.get(hash + 1).unwrap_or(&Token::END);
        let kind = match symbols.text(name.symbol).as_bytes() {
            b"define" => DirectiveKind::Define,
            b"if" => DirectiveKind::If,
            b"ifdef" => DirectiveKind::Ifdef,
            b"ifndef" => DirectiveKind::Ifndef,
            b"elif" => DirectiveKind::Elif,
            b"elifdef" => DirectiveKind::Elifdef,
            b"elifndef" => DirectiveKind::Elifndef,
            b"else" => DirectiveKind::Else,
            b"endif" => DirectiveKind::Endif,
            b"undef" => DirectiveKind::Undef,
            b"include" => DirectiveKind::Include,
            b"include_next" => DirectiveKind::IncludeNext,
            b"line" => DirectiveKind::Line,
            b"error" => DirectiveKind::Error,
            b"pragma" => DirectiveKind::Pragma,
            b"" | b"warning" | b"ident" | b"sccs" => DirectiveKind::Inert,
            [b'0'..=b'9', ..] => DirectiveKind::LineMarker,
            _ => DirectiveKind::Unknown,
        };
        Self {
            kind,
            hash,
            end: tokens.len(),
            newline,
        }
    }
}

/// What keeps a file from being read twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// The macro of an `#ifndef` around the whole file.
    pub name: Option<Symbol>,
    /// Whether it has `#pragma once`, in any branch.
    pub has_once: bool,
}

impl Lexed {
    /// A group that holds only the definition, or has an `#else`, gives a macro a default instead.
    pub fn is_include_guard(&self, index: usize) -> bool {
        let absent = self.required_absent(&self.directives[index]);
        let next = self
            .directives
            .get(index + 1)
            .filter(|next| next.kind == DirectiveKind::Define);
        let guards_text = |end: usize| {
            let (last, before) = (&self.directives[end], &self.directives[end - 1]);
            last.kind == DirectiveKind::Endif && (end > index + 2 || before.end != last.hash)
        };
        absent.is_some()
            && absent == next.and_then(|next| self.subject(next))
            && self.group_end(index + 1).is_some_and(guards_text)
    }

    /// The tokens after a directive's name.
    pub fn operands(&self, directive: &Directive) -> &[Token] {
        let name = usize::from(directive.kind != DirectiveKind::LineMarker);
        &self.tokens[(directive.hash + 1 + name).min(directive.end)..directive.end]
    }

    /// The name that a directive's operands start with.
    pub fn subject(&self, directive: &Directive) -> Option<Symbol> {
        let first = self.operands(directive).first()?;
        (first.kind == Kind::Name).then_some(first.symbol)
    }

    pub fn is_once(&self, directive: &Directive) -> bool {
        directive.kind == DirectiveKind::Pragma && self.subject(directive) == Some(symbol::ONCE)
    }

    /// The `X` of `#ifndef X`, `#if !defined X` or `#if !defined(X)`.
    pub fn required_absent(&self, directive: &Directive) -> Option<Symbol> {
        use symbol::{CLOSE_PAREN, DEFINED, NOT, OPEN_PAREN};
        let operands = self.operands(directive).iter().take(6);
        match directive.kind {
            DirectiveKind::Ifndef => self.subject(directive),
            DirectiveKind::If => match operands.map(|token| token.symbol).collect::<Vec<_>>()[..] {
                [NOT, DEFINED, name] | [NOT, DEFINED, OPEN_PAREN, name, CLOSE_PAREN] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    /// The index of the directive that ends the group in which the directive `from` stands.
    pub fn group_end(&self, from: usize) -> Option<usize> {
        let mut depth = 0usize;
        for (index, directive) in self.directives.iter().enumerate().skip(from) {
            match directive.kind {
                DirectiveKind::Endif if depth == 0 => return Some(index),
                DirectiveKind::Endif => depth -= 1,
                kind if kind.opens() => depth += 1,
                kind if kind.continues() && depth == 0 => return Some(index),
                _ => {}
            }
        }
        None
    }

    /// Whether the text can be put inside another without taking any of it in.
    pub fn is_self_contained(&self) -> bool {
        let mut depth = 0usize;
        for directive in &self.directives {
            match directive.kind {
                kind if kind.opens() => depth += 1,
                kind if depth == 0 && (kind.continues() || kind == DirectiveKind::Endif) => {
                    return false;
                }
                DirectiveKind::Endif => depth -= 1,
                _ => {}
            }
        }
        depth == 0 && self.open_comment.is_none()
    }

    pub fn guard(&self) -> Guard {
        let around_all = |first: &&Directive| {
            let last = self.group_end(1).map(|index| self.directives[index]);
            let ends_file = |last: Directive| {
                last.kind == DirectiveKind::Endif && last.end == self.tokens.len()
            };
            first.hash == 0 && last.is_some_and(ends_file)
        };
        let first = self.directives.first().filter(around_all);
        Guard {
            name: first.and_then(|first| self.required_absent(first)),
            has_once: self.directives.iter().any(|line| self.is_once(line)),
        }
    }
}
