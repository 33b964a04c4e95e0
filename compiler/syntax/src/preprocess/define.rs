//! This module executes `#define` and `#undef`.

use super::{Preprocessor, builtin::BuiltinMacro};
use crate::OpenKind;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, Kind, Symbol, Token, flag, symbol};
use std::rc::Rc;

/// What a macro's name stands for.
pub(super) enum Macro {
    /// A macro that a `#define` has defined.
    Written(MacroDefinition),
    Builtin(BuiltinMacro),
    /// A macro that gets its value only when the program is built, such as a generic. It counts as
    /// defined but is never replaced.
    Open(OpenKind),
}

pub(super) struct MacroDefinition {
    pub position: u32,
    /// The number of parameters of a function-like macro, counting `...`, or `None` for an
    /// object-like one.
    pub parameters: Option<usize>,
    pub is_variadic: bool,
    /// The replacement list, in which `#` and `##` have become flags of their operands.
    pub replacement: Vec<Token>,
}

/// The preprocessor's state for one symbol, which may or may not be a macro.
#[derive(Clone, Default)]
pub(super) struct MacroSlot {
    pub meaning: Option<Rc<Macro>>,
    /// Whether the macro's expansion is being rescanned, so that it must not be expanded again.
    pub is_active: bool,
    /// The id of the place where a generic decides how this symbol is defined, or 0 if none does. A
    /// generic is a macro that gets its value only when the program is built.
    pub dependence: DependenceId,
    /// Whether the symbol has a `#define` or an `#undef` under an `#if` whose outcome depends on
    /// the device.
    pub varies_by_device: bool,
    /// The symbol's index plus one among the parameters of the `#define` that is being read, or 0.
    parameter: u32,
}

impl Preprocessor<'_, '_> {
    /// Extends `slots` so that each interned symbol has an entry. This must be called after
    /// anything that interns symbols.
    pub(super) fn add_missing_slots(&mut self) {
        self.slots
            .resize_with(self.sources.symbols.count(), MacroSlot::default);
    }

    /// Defines the built-in macros and the generics.
    pub(super) fn define_special_names(&mut self) {
        let builtins = BuiltinMacro::ALL.map(|(name, builtin)| (name, Macro::Builtin(builtin)));
        let open_names = self.sources.request.open_names.iter();
        let open_names = open_names.map(|open| (&*open.name, Macro::Open(open.kind)));
        for (name, meaning) in builtins.into_iter().chain(open_names) {
            let name = self.sources.symbols.intern(name);
            self.add_missing_slots();
            self.slots[name as usize].meaning = Some(Rc::new(meaning));
        }
    }

    pub(super) fn open_kind(&self, name: Symbol) -> Option<OpenKind> {
        match self.slots[name as usize].meaning.as_deref() {
            Some(&Macro::Open(kind)) => Some(kind),
            _ => None,
        }
    }

    pub(super) fn define(&mut self, hash: Token, operands: &[Token]) -> Result<()> {
        let name = macro_name(hash, operands)?;
        let mut rest = &operands[1..];
        let mut parameters = Vec::new();
        let mut definition = MacroDefinition {
            position: name.position,
            parameters: None,
            is_variadic: false,
            replacement: Vec::with_capacity(rest.len()),
        };
        if matches!(rest, [open, ..] if open.symbol == symbol::OPEN_PAREN && open.flags == 0) {
            (rest, definition.is_variadic) = self.parameters(rest, &mut parameters)?;
            definition.parameters = Some(parameters.len());
        }
        self.parse_replacement(rest, &mut definition, true)?;
        for parameter in parameters {
            self.slots[parameter as usize].parameter = 0;
        }
        self.set_meaning(name, Some(Rc::new(Macro::Written(definition))), "defines")
    }

    pub(super) fn undefine(&mut self, hash: Token, operands: &[Token]) -> Result<()> {
        self.set_meaning(macro_name(hash, operands)?, None, "undefines")
    }

    /// Defines the macro `name`, or undefines it if `meaning` is `None`. If `name` gets its value
    /// from Rust, it keeps its meaning. That is an error, whose message uses `verb`, unless the
    /// directive is in a branch that such a macro decides.
    fn set_meaning(&mut self, name: Token, meaning: Option<Rc<Macro>>, verb: &str) -> Result<()> {
        if self.open_kind(name.symbol).is_none() {
            self.slots[name.symbol as usize].meaning = meaning;
        } else if self.dependence == 0 {
            let text = self.sources.text(name);
            return fail(
                name,
                format!("the source {verb} `{text}`, which gets its value from Rust"),
                format!(
                    "wrap this line in `#ifndef {text}` and `#endif`, or rename one of the two"
                ),
            );
        }
        self.slots[name.symbol as usize].dependence = self.dependence;
        Ok(())
    }

    /// Reads a macro's parameter list, from its `(`, into `names`. Returns the tokens after it, and
    /// whether the macro is variadic.
    fn parameters<'t>(
        &mut self,
        mut rest: &'t [Token],
        names: &mut Vec<Symbol>,
    ) -> Result<(&'t [Token], bool)> {
        let malformed = |at| {
            let help = "write distinct names between commas, as in `#define ADD(a, b)`";
            fail(at, "this macro's parameter list is malformed", help)
        };
        if rest
            .get(1)
            .is_some_and(|close| close.symbol == symbol::CLOSE_PAREN)
        {
            return Ok((&rest[2..], false));
        }
        loop {
            let (name, is_variadic, length) = match rest {
                [_, dots, ..] if dots.symbol == symbol::ELLIPSIS => (symbol::VA_ARGS, true, 2),
                [_, name, next, ..] if name.kind == Kind::Name => {
                    let is_variadic = next.symbol == symbol::ELLIPSIS;
                    (name.symbol, is_variadic, 2 + usize::from(is_variadic))
                }
                _ => return malformed(rest[0]),
            };
            if self.slots[name as usize].parameter != 0 {
                return malformed(rest[1]);
            }
            names.push(name);
            self.slots[name as usize].parameter = names.len() as u32;
            match rest.get(length).map(|next| next.symbol) {
                Some(symbol::CLOSE_PAREN) => return Ok((&rest[length + 1..], is_variadic)),
                Some(symbol::COMMA) if !is_variadic => rest = &rest[length..],
                _ => return malformed(rest[1]),
            }
        }
    }

    /// Appends `tokens` to a macro's replacement list, with parameters, `#`, `##` and `__VA_OPT__`
    /// resolved. `is_outermost` is false inside a `__VA_OPT__`.
    fn parse_replacement(
        &self,
        tokens: &[Token],
        into: &mut MacroDefinition,
        is_outermost: bool,
    ) -> Result<()> {
        let takes_optional = into.is_variadic && is_outermost;
        let is_optional = |token: &Token| takes_optional && token.symbol == symbol::VA_OPT;
        let parameter = |token: &Token| self.slots[token.symbol as usize].parameter;
        let mut last: Option<usize> = None;
        let mut at = 0;
        while at < tokens.len() {
            let mut token = tokens[at];
            at += 1;
            if token.symbol == symbol::PASTE {
                let Some(left) = last.filter(|_| at < tokens.len()) else {
                    return fail(
                        token,
                        "`##` has nothing to join",
                        "put a token on each side of it",
                    );
                };
                into.replacement[left].flags |= flag::PASTED;
                continue;
            }
            if token.symbol == symbol::HASH && into.parameters.is_some() {
                let next = tokens
                    .get(at)
                    .filter(|next| parameter(next) != 0 || is_optional(next));
                let Some(next) = next else {
                    let help = "name a parameter after it; for `#pragma`, use `_Pragma(\"...\")`";
                    return fail(
                        token,
                        "`#` is not followed by a parameter of the macro",
                        help,
                    );
                };
                token.symbol = next.symbol;
                token.flags |= flag::STRINGIZED;
                at += 1;
            }
            let index = into.replacement.len();
            last = Some(index);
            into.replacement.push(token);
            let (kind, symbol) = if is_optional(&token) {
                let content = parenthesized(token, &tokens[at..])?;
                at += content.len() + 2;
                self.parse_replacement(content, into, false)?;
                (Kind::Optional, (into.replacement.len() - index - 1) as u32)
            } else if parameter(&token) != 0 {
                (Kind::Parameter, parameter(&token) - 1)
            } else {
                continue;
            };
            into.replacement[index] = Token {
                kind,
                symbol,
                ..token
            };
        }
        Ok(())
    }
}

/// Returns the macro's name that a directive's operands start with, or an error if they do not.
pub(super) fn macro_name(hash: Token, operands: &[Token]) -> Result<Token> {
    match operands.first() {
        Some(&name) if name.kind == Kind::Name && name.symbol != symbol::DEFINED => Ok(name),
        other => fail(
            *other.unwrap_or(&hash),
            "this needs the name of a macro",
            "write an identifier here",
        ),
    }
}

/// Returns the tokens in the parentheses that follow the `__VA_OPT__` at `keyword`.
fn parenthesized(keyword: Token, tokens: &[Token]) -> Result<&[Token]> {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        match token.symbol {
            symbol::OPEN_PAREN => depth += 1,
            _ if depth == 0 => break,
            symbol::CLOSE_PAREN if depth == 1 => return Ok(&tokens[1..index]),
            symbol::CLOSE_PAREN => depth -= 1,
            _ => {}
        }
    }
    fail(
        keyword,
        "`__VA_OPT__` lacks its parentheses",
        "write `__VA_OPT__(tokens)`",
    )
}
