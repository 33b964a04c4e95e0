//! This module handles undeclared names and text that cannot be read. Each is an error, unless a
//! device's compiler may understand it.

use super::Parser;
use super::misspelling::misspelt_standard_name;
use super::scope::Meaning;
use crate::builtin::{self, may_be_declared_by_device, opencl_spelling};
use crate::error::{Cause, Error, ErrorKind, Result, expression_too_deep};
use crate::keyword::{Keyword, builtin_type, builtin_type_names};
use crate::lex::{Kind, Symbol, Token, symbol};
use crate::preprocess::PREDEFINED;
use crate::{Standard, limits};
use clbind_model::{USE_VERSION_2, nearest};
use std::ops::Range;
use std::sync::Arc;

/// What an undeclared name is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameUse {
    Value,
    Function,
    Type,
}

impl Parser<'_> {
    /// Returns whether `#` or `##` builds this token from a generic's value. A generic is a macro
    /// that gets its value only when the program is built.
    pub(super) fn is_pasted(&self, token: Token) -> bool {
        token.own_dependence() != 0 && self.sources.has_pasted_dependence(token)
    }

    /// Returns whether the name's spelling is known only once the generics have values. A generic
    /// is a macro that gets its value only when the program is built.
    pub(super) fn is_decided_later(&self, name: Token) -> bool {
        name.kind == Kind::Open || self.is_pasted(name)
    }

    /// Returns whether something that this crate cannot see may declare `name`, so that using it is
    /// not an error.
    pub(super) fn may_be_declared(&self, name: Token, role: NameUse) -> bool {
        let text = self.text(name);
        self.declares_pasted_names
            || self.possibly_declared.contains(&name.symbol)
            || self.is_decided_later(name)
            || self.may_come_from_outside(text, role)
                && builtin::find(text).is_none()
                && (role == NameUse::Value || builtin::constant(text).is_none())
                && misspelt_standard_name(text).is_none()
    }

    /// Returns whether a device or Rust may declare a name ahead of the source.
    fn may_come_from_outside(&self, text: &str, role: NameUse) -> bool {
        let has_rust_types = self.sources.request.has_rust_types();
        self.input.enables_unknown_extension
            && (role != NameUse::Value || text.starts_with(char::is_uppercase))
            || has_rust_types
                && (role == NameUse::Type
                    || self.token(self.cursor + 1).symbol == symbol::CLOSE_PAREN
                        && text.starts_with(char::is_uppercase))
            || may_be_declared_by_device(text)
            || PREDEFINED.contains(text)
    }

    /// Reports an undeclared name, unless it was reported before or may be declared elsewhere.
    /// Returns the error for the expression or type that uses it.
    pub(super) fn undeclared(&mut self, name: Token, role: NameUse) -> Arc<Error> {
        let text = self.text(name);
        if let Some(error) = self
            .generic_dependence_error(name)
            .filter(|_| self.is_pasted(name))
        {
            return error;
        }
        if self.checker.errors.len() >= limits::BODY_ERRORS
            || self.reported.contains(&name.symbol)
            || self.may_be_declared(name, role)
        {
            let message = format!("clbind does not know `{text}`");
            let is_new = PREDEFINED.contains(text) || builtin_type(text, Standard::Cl30).is_some();
            if !is_new || self.sources.request.standard >= Standard::Cl20 {
                return ErrorKind::Unsupported.at(name, message, "use what OpenCL C itself has");
            }
            let help = format!("OpenCL C 1.2 lacks it: {USE_VERSION_2}");
            return ErrorKind::Unsupported.at(name, message, help);
        }
        let standard = misspelt_standard_name(text).map(str::to_owned);
        // A name that looks like a vendor's is more likely a misspelt standard name than one of the
        // source's own.
        let near = match self.may_come_from_outside(text, role) {
            true => standard.or_else(|| self.nearest(text, role)),
            false => self.nearest(text, role).or(standard),
        };
        let help = match (opencl_spelling(text), near) {
            _ if role == NameUse::Type && self.tags.contains_key(&name.symbol) => {
                self.unknown_type(name).help.clone()
            }
            (Some(spelling), _) => format!("in OpenCL C, write `{spelling}`"),
            (_, Some(near)) => format!("did you mean `{near}`?"),
            _ if role == NameUse::Type => format!(
                "declare it above this line, or give it from Rust: with `types({text})`, `define({text} = ...)` or a generic"
            ),
            _ if text.contains(char::is_lowercase) => "declare it above this line".to_owned(),
            _ => format!(
                "if it is a macro, give it a value with `define({text} = ...)`, or make it a generic"
            ),
        };
        let what = ["", "the function ", "the type "][role as usize];
        let error = ErrorKind::UnknownType(text.into()).at(
            name,
            format!("nothing declares {what}`{text}`"),
            help,
        );
        self.reported.insert(name.symbol);
        self.checker.report(error.clone());
        error
    }

    /// Returns the known name for this `role` that `text` is most likely a misspelling of.
    fn nearest(&self, text: &str, role: NameUse) -> Option<String> {
        let declared = self
            .meanings
            .iter()
            .zip(0..)
            .filter(|(meaning, _)| match meaning {
                Some(Meaning::Variable(..) | Meaning::Constant(_)) => role == NameUse::Value,
                Some(Meaning::Functions(_)) => role == NameUse::Function,
                Some(Meaning::Type(_) | Meaning::Keyword(_)) => role == NameUse::Type,
                _ => false,
            });
        let declared = declared.map(|(_, name): (_, Symbol)| self.sources.symbols.text(name));
        let built_in = match role {
            NameUse::Value => PREDEFINED.iter().cloned().collect(),
            NameUse::Function => builtin::function_names(),
            NameUse::Type => builtin_type_names(),
        };
        let macros = self
            .input
            .macros
            .iter()
            .map(|&name| self.sources.symbols.text(name));
        let candidates = declared
            .chain(built_in.iter().map(String::as_str))
            .chain(macros);
        nearest(text, candidates.filter(|&name| name != text)).map(str::to_owned)
    }

    /// Returns whether the token at `index` may belong to a language extension that this parser
    /// does not know.
    fn may_be_extension_syntax(&mut self, index: usize) -> bool {
        let token = self.token(index);
        let before = self.token(index.saturating_sub(1));
        let follows_operand = before.kind != Kind::Punctuator
            || matches!(before.symbol, symbol::CLOSE_PAREN | symbol::CLOSE_BRACKET);
        match (token.symbol, self.meaning(token)) {
            _ if self.is_pasted(token) => true,
            // The next three arms recognize blocks, the addresses of labels, and C23's attributes.
            (symbol::BIT_XOR, _) => !follows_operand && self.may_start_block(index),
            (symbol::AND, _) => {
                let is_before_variable =
                    matches!(self.meaning(self.token(index + 1)), Meaning::Variable(..));
                !follows_operand && before.symbol != symbol::INCREMENT && !is_before_variable
            }
            (symbol::OPEN_BRACKET, _) => before.symbol == symbol::OPEN_BRACKET,
            (symbol::STATIC_ASSERT, _) | (_, Meaning::Keyword(Keyword::Alignas)) => false,
            (_, Meaning::Keyword(_)) => {
                self.text(token).starts_with("__as")
                    || self.text(token).starts_with('_')
                        && self.text(token).contains(char::is_uppercase)
            }
            (_, Meaning::Undeclared)
                if token.kind == Kind::Name && !self.reported.contains(&token.symbol) =>
            {
                let is_member = matches!(before.symbol, symbol::DOT | symbol::ARROW);
                let is_known = builtin::find(self.text(token)).is_some()
                    || builtin::constant(self.text(token)).is_some();
                !is_member && !is_known && self.may_be_declared(token, NameUse::Type)
            }
            _ => false,
        }
    }

    /// Returns whether the `^` at this index may start a block literal, or the declarator of a
    /// block.
    fn may_start_block(&mut self, index: usize) -> bool {
        let before = index.saturating_sub(1);
        let next = self.token(index + 1);
        let is_declarator = self.token(before).symbol == symbol::OPEN_PAREN
            && self.token(self.end_of(before) + 1).symbol == symbol::OPEN_PAREN;
        is_declarator
            || matches!(next.symbol, symbol::OPEN_BRACE | symbol::OPEN_PAREN)
            || self.starts_type(next)
    }

    /// Reports a syntax error in `tokens`, which the parser skips, unless they may be valid in a
    /// language extension.
    pub(super) fn report_syntax(&mut self, error: &Arc<Error>, mut tokens: Range<usize>) {
        // GNU C allows empty arguments for an attribute, and a range of indices.
        let is_empty = tokens.len() < 2 && self.token(tokens.start).symbol == symbol::OPEN_PAREN;
        if error.cause == Some(Cause::UnexpectedToken)
            && !is_empty
            && !tokens.any(|index| {
                self.token(index).symbol == symbol::ELLIPSIS || self.may_be_extension_syntax(index)
            })
        {
            self.checker.report(error.clone());
        }
    }

    /// Recovers from `error` after the tokens from `start` to the cursor have been skipped. The
    /// error is reported only if no compiler could accept those tokens. `errors` is the number of
    /// errors that there were before them.
    pub(super) fn recover_from(&mut self, error: &Arc<Error>, start: usize, errors: usize) {
        let end = self.cursor.min(self.tokens.len());
        // Only the text up to the error, and the token after it, can have caused the error.
        let reached = self.tokens[start..end].iter().rposition(|token| {
            token.position == error.span.position && token.origin == error.span.origin
        });
        let reached = reached.map_or(end, |reached| end.min(start + reached + 2));
        let is_certain = error.kind == ErrorKind::Invalid
            && !(start..reached).any(|index| self.may_be_extension_syntax(index));
        self.body.may_have_unseen_labels = true;
        self.checker.knows_all_definitions = false;
        if !is_certain {
            self.declarations.has_unread_parts = true;
            self.checker.errors.truncate(errors);
            self.body.trusted_errors.get_or_insert(errors);
        } else if self.checker.errors.len() == errors {
            self.checker.report(error.clone());
        }
        let names = self.tokens[start..end]
            .iter()
            .filter(|token| token.kind == Kind::Name);
        let names = names.filter(|token| {
            matches!(
                self.meanings[token.symbol as usize],
                None | Some(Meaning::Undeclared)
            )
        });
        match is_certain {
            true => self.reported.extend(names.map(|token| token.symbol)),
            false => self
                .possibly_declared
                .extend(names.map(|token| token.symbol)),
        }
    }

    /// Fails if an expression has grown too deep for a walk of the tree.
    pub(super) fn check_depth(&mut self) -> Result<()> {
        let Some(span) = self.checker.too_deep.take() else {
            return Ok(());
        };
        let at = Token {
            origin: span.origin,
            ..Token::at(span.position)
        };
        expression_too_deep(at)
    }
}
