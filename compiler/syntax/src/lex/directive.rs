//! This module indexes a file's directives, and tells what they show without any macro being
//! expanded.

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
    /// A line marker such as `# 12 "file"`, which preprocessors write.
    LineMarker,
    Error,
    Pragma,
    /// A directive that has no effect on the result: `#warning`, `#ident` or a lone `#`.
    Inert,
    Unknown,
}

impl DirectiveKind {
    /// Returns whether this directive starts a conditional.
    pub fn opens(self) -> bool {
        matches!(self, Self::If | Self::Ifdef | Self::Ifndef)
    }

    /// Returns whether this directive ends one group of a conditional and starts the next.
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
    /// The index of the directive's `#` token.
    pub hash: usize,
    /// The index of the first token after the directive.
    pub end: usize,
    /// The offset of the newline that ends the directive.
    pub newline: usize,
}

impl Directive {
    /// Describes the directive that runs from the index `hash` to the end of `tokens`.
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

/// The include guard and the `#pragma once` that keep a file from being read twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guard {
    /// The macro of an `#ifndef` around the whole file.
    pub name: Option<Symbol>,
    /// Whether the file has `#pragma once`, in any branch.
    pub has_once: bool,
}

impl Lexed {
    /// Returns whether the directive at `index` is the `#ifndef` of an include guard. An `#ifndef`
    /// that holds only the `#define`, or that has an `#else`, is not a guard, since its purpose is
    /// to give a macro a default value.
    pub fn is_include_guard(&self, index: usize) -> bool {
        let absent = self.macro_required_undefined(&self.directives[index]);
        let next = self
            .directives
            .get(index + 1)
            .filter(|next| next.kind == DirectiveKind::Define);
        let guards_text = |end: usize| {
            let last = &self.directives[end];
            let before = &self.directives[end - 1];
            last.kind == DirectiveKind::Endif && (end > index + 2 || before.end != last.hash)
        };
        absent.is_some()
            && absent == next.and_then(|next| self.subject(next))
            && self.group_end(index + 1).is_some_and(guards_text)
    }

    /// Returns the tokens after a directive's name.
    pub fn operands(&self, directive: &Directive) -> &[Token] {
        let name = usize::from(directive.kind != DirectiveKind::LineMarker);
        &self.tokens[(directive.hash + 1 + name).min(directive.end)..directive.end]
    }

    /// Returns a directive's first operand if that is an identifier, such as the macro of a
    /// `#define`.
    pub fn subject(&self, directive: &Directive) -> Option<Symbol> {
        let first = self.operands(directive).first()?;
        (first.kind == Kind::Name).then_some(first.symbol)
    }

    /// Returns whether a directive is `#pragma once`.
    pub fn is_once(&self, directive: &Directive) -> bool {
        directive.kind == DirectiveKind::Pragma && self.subject(directive) == Some(symbol::ONCE)
    }

    /// Returns the `X` of `#ifndef X`, `#if !defined X` or `#if !defined(X)`.
    pub fn macro_required_undefined(&self, directive: &Directive) -> Option<Symbol> {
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

    /// Returns the index of the directive that ends the conditional group in which the directive
    /// `from` stands.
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

    /// Returns whether all conditionals and comments of the text are balanced, so that it can be
    /// inserted into another text without affecting the lines around it.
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
            name: first.and_then(|first| self.macro_required_undefined(first)),
            has_once: self.directives.iter().any(|line| self.is_once(line)),
        }
    }
}
