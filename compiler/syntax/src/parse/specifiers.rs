//! This module parses declaration specifiers, which are the words before a declarator, in any
//! order.

use super::Parser;
use super::attribute::Attributes;
use super::scope::Meaning;
use super::types::erroneous;
use super::undeclared::NameUse;
use crate::OpenKind;
use crate::error::{Cause, Error, ErrorKind, Result, decided_later};
use crate::keyword::{Keyword, builtin_type};
use crate::lex::{Kind, Token, symbol};
use clbind_model::{Qualified, Qualifiers, Scalar, Type};
use std::sync::Arc;

pub(super) struct Specifiers {
    pub ty: Qualified,
    pub attributes: Attributes,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    /// The keyword `typedef`, `static` or `extern`, if the declaration has one.
    pub storage_word: Option<Token>,
    /// A keyword that only a function can have, such as `inline` or `kernel`.
    pub function_word: Option<Token>,
    /// Whether the type is a struct or union that is defined here, with no tag.
    pub is_anonymous_record: bool,
}

/// The type specifiers that have been read so far in a declaration.
#[derive(Default)]
struct TypeSpecifiers {
    /// The type that a keyword or a name has given, such as `int` or a typedef, with its first
    /// token.
    named: Option<(Token, Qualified)>,
    is_signed: Option<bool>,
    is_short: bool,
    /// How many times `long` has occurred.
    longs: u32,
    /// The reason why the type is invalid or unsupported, whichever other specifiers follow.
    error: Option<Arc<Error>>,
}

impl TypeSpecifiers {
    fn has_modifier(&self) -> bool {
        self.is_signed.is_some() || self.is_short || self.longs > 0
    }

    fn has_type(&self) -> bool {
        self.named.is_some() || self.has_modifier()
    }

    fn invalidate(&mut self, error: Arc<Error>) {
        self.error.get_or_insert(error);
    }
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        self.count_declaration()?;
        let start = self.cursor;
        let mut words = TypeSpecifiers::default();
        let mut qualifiers = Qualifiers::NONE;
        let mut is_extern = false;
        let mut attributes = Attributes::default();
        let mut is_typedef = false;
        let mut is_static = false;
        let mut is_anonymous_record = false;
        let mut storage_word = None::<Token>;
        let mut function_word = None;
        loop {
            let token = self.peek();
            let Some(keyword) = self.keyword(token) else {
                if !self.type_name(token, self.cursor == start, &mut words) {
                    break;
                }
                self.advance();
                continue;
            };
            match self.text(token) {
                "typedef" | "static" | "extern" => self.add_storage_word(&mut storage_word, token),
                "kernel" | "__kernel" | "inline" | "__inline" | "__inline__" | "_Noreturn" => {
                    function_word = Some(token);
                }
                _ => self.probe_storage_word(token),
            }
            match keyword {
                Keyword::Typedef => is_typedef = true,
                Keyword::Static => is_static = true,
                Keyword::Kernel => self.is_in_kernel = true,
                Keyword::Qualifier(more) => self.add_qualifier(&mut qualifiers, more, token),
                Keyword::Inert => is_extern |= token.symbol == symbol::EXTERN,
                Keyword::Signed | Keyword::Unsigned => {
                    let is_signed = keyword == Keyword::Signed;
                    if words.is_signed.replace(is_signed) == Some(!is_signed) {
                        let message = "a type cannot be both `signed` and `unsigned`";
                        self.checker.reject(token, message, "keep one of the two");
                    }
                }
                Keyword::Short => words.is_short = true,
                Keyword::Long => words.longs += 1,
                Keyword::Pipe => words.invalidate(ErrorKind::Unsupported.at(
                    token,
                    "a pipe has no host type",
                    "pass the data in a `global` buffer",
                )),
                Keyword::Attribute | Keyword::Alignas => {
                    self.attributes(&mut attributes)?;
                    continue;
                }
                Keyword::Base | Keyword::Tagged | Keyword::Typeof if words.named.is_none() => {
                    let ty = self.keyword_type(keyword)?;
                    is_anonymous_record =
                        keyword == Keyword::Tagged && self.is_untagged_record(&ty);
                    words.named = Some((token, ty));
                    continue;
                }
                _ => break,
            }
            self.advance();
        }
        if self.cursor == start && !self.is_name(self.peek()) {
            return self.unexpected("a type");
        }
        let first = self.token(start);
        if !words.has_type() && words.error.is_none() {
            let message = "this declaration has no type";
            self.checker
                .probe_body("const value = 0;", first, message, "write `int`");
        }
        let named = words.named.as_ref().map_or(first, |named| named.0);
        let mut ty = self.resolve(words, first)?;
        self.checker.probe_optional_type(&ty, named);
        self.check_qualifiers(&ty, qualifiers, first);
        // A type from `__typeof__` may have an address space that the source did not write, so a
        // conflict with it is not reported.
        match self.keyword(named) {
            Some(Keyword::Typeof) => ty.qualifiers.add(qualifiers),
            _ => self.add_qualifier(&mut ty.qualifiers, qualifiers, first),
        }
        Ok(Specifiers {
            ty,
            attributes,
            is_typedef,
            is_static,
            is_extern,
            storage_word,
            function_word,
            is_anonymous_record,
        })
    }

    fn add_storage_word(&mut self, storage_word: &mut Option<Token>, word: Token) {
        if let Some(first) = storage_word
            .replace(word)
            .filter(|it| it.symbol != word.symbol)
        {
            let message = format!(
                "`{}` does not go with `{}`",
                self.text(word),
                self.text(first)
            );
            self.checker.reject(word, message, "keep one of the two");
        }
    }

    /// If `word` is `auto` or `register`, records a test snippet that lets the device's compiler
    /// decide whether it is an error. OpenCL C forbids both keywords, but some compilers accept
    /// them.
    pub(super) fn probe_storage_word(&mut self, word: Token) {
        if let text @ ("auto" | "register") = self.text(word) {
            let message = format!("OpenCL C has no `{text}`");
            let body = format!("{text} int value;");
            self.checker.probe_body(&body, word, &message, "remove it");
        }
    }

    /// Returns whether a type starts at this token.
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        match self.meaning(token) {
            Meaning::Type(_) => true,
            Meaning::Keyword(keyword) => !matches!(
                keyword,
                Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep | Keyword::Other
            ),
            _ => self.open_kind(token) == Some(OpenKind::Type),
        }
    }

    /// Reads a type that starts with a keyword: a basic type, a struct, union or enum, or
    /// `__typeof__`.
    fn keyword_type(&mut self, keyword: Keyword) -> Result<Qualified> {
        if keyword == Keyword::Tagged {
            return self.nested_type(Self::tagged);
        }
        let text = self.text(self.peek());
        self.advance();
        match builtin_type(text, self.sources.request.standard) {
            Some(ty) => Ok(self.checker.tree.sized_for_device(ty).into()),
            _ => self.nested_type(|parser| parser.type_of_operand(true)),
        }
    }

    /// Adds the name `token` to the type specifiers, unless it is the name that is being declared.
    /// Returns whether it was added.
    fn type_name(&mut self, token: Token, is_first: bool, words: &mut TypeSpecifiers) -> bool {
        if !matches!(token.kind, Kind::Name | Kind::Open)
            || (words.has_type() && token.kind == Kind::Name)
        {
            return false;
        }
        let text = self.text(token);
        let ty = match self.meaning(token) {
            Meaning::Type(ty) => ty,
            _ if !words.has_type() && self.open_kind(token) == Some(OpenKind::Type) => {
                Type::Generic(text.into()).into()
            }
            _ if !self.must_be_type_name(is_first, words.has_type() || words.error.is_some()) => {
                return false;
            }
            _ if words.error.is_some() => return true,
            _ => {
                self.undeclared(token, NameUse::Type);
                words.invalidate(match token.kind {
                    Kind::Open => decided_later(token, 0, text, "as a part of its type"),
                    _ => self.unknown_type(token),
                });
                return true;
            }
        };
        words.named = Some((token, ty));
        true
    }

    /// Returns whether the name at the cursor, which is not a known type, can only be meant as a
    /// type. Otherwise it is the declared name, as in `const n`, which declares an `int`.
    fn must_be_type_name(&mut self, is_first: bool, follows_type: bool) -> bool {
        let next = self.token(self.cursor + 1);
        match next.symbol {
            symbol::STAR => true,
            symbol::OPEN_PAREN => {
                !follows_type && self.token(self.cursor + 2).symbol == symbol::STAR
            }
            symbol::COMMA | symbol::CLOSE_PAREN | symbol::OPEN_BRACKET => {
                is_first && self.is_in_parameters
            }
            _ if matches!(self.keyword(next), Some(Keyword::Attribute | Keyword::Asm)) => {
                !follows_type
            }
            _ => matches!(next.kind, Kind::Name | Kind::Open),
        }
    }

    /// Combines type specifiers such as `unsigned`, `long` and `int` into a type. Errors are shown
    /// at the token `first`.
    fn resolve(&self, words: TypeSpecifiers, first: Token) -> Result<Qualified> {
        if let Some(error) = words.error {
            return Ok(erroneous(error));
        }
        let base = match &words.named {
            Some((_, ty)) if !words.has_modifier() => return Ok(ty.clone()),
            Some((token, _)) if token.kind == Kind::Open => {
                return Ok(erroneous(decided_later(
                    *token,
                    0,
                    self.text(*token),
                    "as a part of its type",
                )));
            }
            Some((token, _)) => self.text(*token),
            None => "int",
        };
        let (signed, unsigned) = match (base, words.is_short, words.longs) {
            ("char", false, 0) if words.is_signed == Some(true) => {
                return Ok(Type::Spelled("signed char", Scalar::Char).into());
            }
            ("char", false, 0) => (Scalar::Char, Scalar::Uchar),
            ("int", true, 0) => (Scalar::Short, Scalar::Ushort),
            ("int", false, 0) => (Scalar::Int, Scalar::Uint),
            ("int", false, 1) => (Scalar::Long, Scalar::Ulong),
            ("int", false, 2) if words.is_signed == Some(false) => {
                return Ok(Type::Spelled("unsigned long long", Scalar::Ulong).into());
            }
            ("int", false, 2) => return Ok(Type::Spelled("long long", Scalar::Long).into()),
            ("double", false, 1) => {
                let message = "OpenCL C reserves `long double`, and devices disagree on its size";
                return Ok(erroneous(ErrorKind::Unsupported.at(
                    first,
                    message,
                    "use `double`, of 64 bits",
                )));
            }
            _ => {
                let message = format!("`{base}` does not go with the other words of this type");
                let help = "remove `signed`, `unsigned`, `short` or `long`";
                let error = ErrorKind::Invalid.at(first, message, help);
                return Err(error.with_cause(Cause::UnexpectedToken));
            }
        };
        Ok(Type::Scalar(if words.is_signed == Some(false) {
            unsigned
        } else {
            signed
        })
        .into())
    }
}
