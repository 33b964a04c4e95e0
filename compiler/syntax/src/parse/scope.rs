//! This module tracks what names mean in each scope.

use super::Parser;
use super::types::{are_compatible, erroneous};
use crate::OpenKind;
use crate::constant::Value;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::keyword::{Keyword, builtin_type, keyword};
use crate::lex::{Kind, Symbol, Token};
use crate::tree::{FunctionId, VariableId};
use clbind_model::{Length, Qualified, Qualifiers, Type};
use std::sync::Arc;

/// What an identifier refers to in the current scope.
#[derive(Clone)]
pub(super) enum Meaning {
    Undeclared,
    Keyword(Keyword),
    Type(Qualified),
    /// A variable. The error is set if the variable's declaration depends on a macro whose value is
    /// not known yet.
    Variable(VariableId, Option<Arc<Error>>),
    /// An enum's constant, with its value or the reason why that is not known.
    Constant(Result<Value>),
    /// A function, with all of its overloads.
    Functions(Arc<[FunctionId]>),
}

/// What a name or a tag meant before an inner scope declared it.
pub(super) enum Shadowed {
    /// An identifier, with its earlier meaning and the depth of the scope that gave it.
    Name(Symbol, Option<Meaning>, u32),
    /// A tag, with the index of its earlier type and the depth of the scope that declared that.
    Tag(Symbol, Option<(usize, u32)>),
}

impl Parser<'_> {
    pub(super) fn meaning(&mut self, token: Token) -> Meaning {
        if !matches!(token.kind, Kind::Name) {
            return Meaning::Undeclared;
        }
        if let Some(meaning) = &self.meanings[token.symbol as usize] {
            return meaning.clone();
        }
        let name = self.text(token);
        let standard = self.sources.request.standard;
        let meaning = match keyword(name, standard) {
            Some(keyword) => Meaning::Keyword(keyword),
            None if self.is_host_type(name) => Meaning::Type(Type::Host(name.into()).into()),
            None => builtin_type(name, standard)
                .map(|ty| self.checker.tree.sized_for_device(ty))
                .map_or(Meaning::Undeclared, |ty| Meaning::Type(ty.into())),
        };
        self.meanings[token.symbol as usize] = Some(meaning.clone());
        meaning
    }

    pub(super) fn keyword(&mut self, token: Token) -> Option<Keyword> {
        if !matches!(token.kind, Kind::Name) {
            return None;
        }
        match self.meanings[token.symbol as usize] {
            Some(Meaning::Keyword(keyword)) => Some(keyword),
            Some(_) => None,
            None => {
                self.meaning(token);
                self.keyword(token)
            }
        }
    }

    /// Returns whether the token is an identifier or a generic, and not a keyword.
    pub(super) fn is_name(&mut self, token: Token) -> bool {
        matches!(token.kind, Kind::Name | Kind::Open) && self.keyword(token).is_none()
    }

    /// Returns whether Rust declares a type of this name ahead of the source.
    pub(super) fn is_host_type(&self, name: &str) -> bool {
        self.sources
            .request
            .host_types
            .iter()
            .any(|host| host == name)
    }

    /// Returns the kind of generic that the token names, if it names one. A generic is a macro that
    /// gets its value only when the program is built.
    pub(super) fn open_kind(&self, token: Token) -> Option<OpenKind> {
        let mut open_names = self.sources.request.open_names.iter();
        let generic =
            open_names.rfind(|open| token.kind == Kind::Open && open.name == self.text(token));
        generic.map(|open| open.kind)
    }

    pub(super) fn declare(&mut self, name: Token, meaning: Meaning) {
        let index = name.symbol as usize;
        self.declares_pasted_names |= self.is_pasted(name);
        self.checker.knows_all_definitions &= !self.declares_pasted_names;
        let earlier = self.meanings[index].replace(meaning);
        let depth = self.scope_depths[index];
        self.scope_depths[index] = self.scope_depth;
        match self.scope_depth {
            0 => self.declarations.names.push(name.symbol),
            _ => self
                .shadowed
                .push(Shadowed::Name(name.symbol, earlier, depth)),
        }
    }

    pub(super) fn is_in_this_scope(&self, name: Token) -> bool {
        self.scope_depths[name.symbol as usize] == self.scope_depth
    }

    /// Runs `read` in a new block scope.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shadowed.len();
        self.scope_depth += 1;
        let result = read(self);
        self.leave_scope(outer);
        result
    }

    /// Ends a scope, and restores the meanings that it hid. `outer` is the length that `shadowed`
    /// had at its start.
    fn leave_scope(&mut self, outer: usize) {
        self.scope_depth -= 1;
        while self.shadowed.len() > outer {
            match self.shadowed.pop() {
                Some(Shadowed::Name(name, meaning, depth)) => {
                    self.meanings[name as usize] = meaning;
                    self.scope_depths[name as usize] = depth;
                }
                Some(Shadowed::Tag(tag, Some(earlier))) => drop(self.tags.insert(tag, earlier)),
                Some(Shadowed::Tag(tag, None)) => drop(self.tags.remove(&tag)),
                None => {}
            }
        }
    }

    pub(super) fn declare_typedef(&mut self, name: Token, mut ty: Qualified) -> Result<()> {
        if !self.is_host_type(self.text(name)) {
            self.check_typedef(name, &ty);
        }
        self.declarations.has_unread_parts |=
            matches!(ty.bare, Type::Error(_) | Type::Array(_, Length::Error(_)));
        if self.scope_depth > 0 {
            self.declare(name, Meaning::Type(ty));
            return Ok(());
        }
        if let Meaning::Type(earlier) = self.meaning(name) {
            let is_erroneous = matches!(ty.bare, Type::Error(_));
            if are_compatible(&earlier, &ty) && !is_erroneous {
                self.declarations.names.push(name.symbol);
                return Ok(());
            }
            if self.is_host_type(self.text(name)) {
                return self.fail_on_host_type_definition(name);
            }
            if !is_erroneous {
                let message = format!("`{}` is defined twice, as different types", self.text(name));
                ty = erroneous(ErrorKind::Invalid.at(
                    name,
                    message,
                    "remove or rename one of the two",
                ));
            }
        }
        if let Type::Record(index) | Type::Enum(index) = &ty.bare
            && let Qualifiers::NONE = ty.qualifiers
        {
            self.declarations.tagged[*index].typedefs.push(name.symbol);
            self.checker.type_names[*index] = self.text(name).to_owned();
        }
        self.declarations.typedefs.push(name.symbol);
        self.declare(name, Meaning::Type(ty));
        Ok(())
    }

    /// Returns the fatal error for a source that defines a type which Rust already declares.
    pub(super) fn fail_on_host_type_definition<T>(&self, name: Token) -> Result<T> {
        let text = self.text(name);
        fail(
            name,
            format!("the source defines `{text}`, which `types({text})` already declares"),
            format!(
                "remove this definition, or take `{text}` out of `types(...)` to have the two \
                 compared"
            ),
        )
    }

    /// Returns an error if `name`, which is undeclared here, might be declared with another value
    /// of a generic. A generic is a macro that gets its value only when the program is built.
    pub(super) fn generic_dependence_error(&self, name: Token) -> Option<Arc<Error>> {
        let skipped = self.input.skipped_names.get(&name.symbol).copied();
        let dependence = Some(name.own_dependence())
            .filter(|&dependence| dependence != 0)
            .or(skipped)?;
        Some(self.sources.dependence_error(name, dependence))
    }

    /// Returns the error for a type name that nothing declares.
    pub(super) fn unknown_type(&self, name: Token) -> Arc<Error> {
        let text = self.text(name);
        let version = self.sources.request.standard;
        let help = if let Some(&(index, _)) = self.tags.get(&name.symbol) {
            let keyword = self
                .sources
                .symbols
                .text(self.declarations.tagged[index].keyword);
            format!("write `{keyword} {text}`, or add `typedef {keyword} {text} {text};`")
        } else if version < crate::Standard::Cl20
            && (text == "pipe" || builtin_type(text, crate::Standard::Cl20).is_some())
        {
            "it is new in OpenCL C 2.0: add `options = \"-cl-std=CL2.0\"`".to_owned()
        } else {
            format!(
                "declare it in the source. If it is a Rust struct, add `types({text})`. If it is a macro, add \
                 `define({text} = \"float\")`, `generic({text}: Scalar)` on a module, or `<{text}: Scalar>` \
                 on each declared function"
            )
        };
        let message = format!("nothing declares the type `{text}`");
        self.generic_dependence_error(name)
            .unwrap_or_else(|| ErrorKind::UnknownType(text.into()).at(name, message, help))
    }
}
