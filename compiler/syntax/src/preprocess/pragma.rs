//! This module handles the pragmas that change how a source is read, and those that the tree keeps.

use super::Preprocessor;
use crate::builtin::is_known_extension;
use crate::constant::integer;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, Kind, Symbol, Token, lex, symbol};

/// The state of `#pragma pack`.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    /// The greatest alignment that a field gets, in bytes.
    pub limit: Option<u64>,
    /// The id of the place where a generic influences `limit`, or 0 if none does. A generic is a
    /// macro that gets its value only when the program is built.
    pub dependence: DependenceId,
}

impl Preprocessor<'_, '_> {
    pub(super) fn pragma(&mut self, tokens: &[Token], dependence: DependenceId) -> Result<()> {
        let Some((first, rest)) = tokens.split_first() else {
            return Ok(());
        };
        match first.symbol {
            symbol::ONCE => drop(self.trace.once.insert(self.frame.id)),
            symbol::PACK => self.pack(*first, rest, dependence)?,
            symbol::PUSH_MACRO | symbol::POP_MACRO => {
                let Some(name) = self.quoted_macro(rest) else {
                    let help = format!("write `{}(\"NAME\")`", self.sources.text(*first));
                    return fail(*first, "this pragma needs a macro's name in quotes", help);
                };
                let slot = &mut self.slots[name as usize];
                let pushed = self.pushed_macros.entry(name).or_default();
                if first.symbol == symbol::PUSH_MACRO {
                    let mut saved = slot.clone();
                    saved.dependence = saved.dependence.max(dependence);
                    pushed.push(saved);
                } else if let Some(saved) = pushed.pop() {
                    slot.meaning = saved.meaning;
                    slot.dependence = saved.dependence.max(dependence);
                }
            }
            _ => self.record_pragma(*first, rest)?,
        }
        Ok(())
    }

    /// Adds a pragma to the output if it is one of OpenCL C's or applies to a loop. `first` is its
    /// first token, and `rest` are the others.
    fn record_pragma(&mut self, first: Token, rest: &[Token]) -> Result<()> {
        let symbols = &self.sources.symbols;
        let words = Vec::from_iter(rest.iter().map(|token| symbols.text(token.symbol)));
        let text = match (symbols.text(first.symbol), &words[..]) {
            ("OPENCL", [kind, name, ..]) => {
                let is_enabling = *kind == "EXTENSION" && !words.contains(&"disable");
                self.output.enables_unknown_extension |= is_enabling && !is_known_extension(name);
                format!("OPENCL {}", words.join(" "))
            }
            ("STDC", ["FP_CONTRACT", state]) => format!("OPENCL FP_CONTRACT {state}"),
            ("clang", ["fp", "contract", _, state @ ("on" | "off"), _]) => {
                format!("OPENCL FP_CONTRACT {}", state.to_uppercase())
            }
            (name @ ("unroll" | "nounroll"), []) => name.to_owned(),
            ("unroll", _) => {
                let count = self.expand_list(rest, first);
                match count
                    .and_then(|count| super::arithmetic::value(&count, &self.sources.symbols))
                {
                    Ok(count) if count.number > 0 => format!("unroll {}", count.number),
                    _ => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        self.output
            .pragmas
            .push((self.output.tokens.len(), text.into()));
        Ok(())
    }

    /// Executes the operator `_Pragma(operand)`.
    pub(super) fn pragma_operator(&mut self, name: Token, operand: &[Token]) -> Result<()> {
        let operand = self.expand_list(operand, name)?;
        let [
            string @ Token {
                kind: Kind::String, ..
            },
            _,
        ] = operand[..]
        else {
            return fail(
                name,
                "`_Pragma` needs one string literal",
                "write `_Pragma(\"text\")`",
            );
        };
        self.count_steps(self.sources.text(string).len() * 4, name)?;
        let text = self.sources.text(string).trim_start_matches('L');
        let text = text[1..text.len() - 1]
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        let mut tokens = lex(&text, &mut self.sources.symbols).tokens;
        self.add_missing_slots();
        for token in &mut tokens {
            token.position = name.position;
            token.origin = name.origin;
        }
        self.pending_spacing.inherit_spacing(Token {
            dependence: 0,
            ..name
        });
        self.pragma(&tokens, name.own_dependence().max(string.dependence))
    }

    /// Returns the `NAME` in the tokens `("NAME")`, which follow `push_macro` or `pop_macro`.
    pub fn quoted_macro(&mut self, tokens: &[Token]) -> Option<Symbol> {
        let string = tokens.get(1).filter(|string| string.kind == Kind::String)?;
        let name = self.sources.text(*string).trim_matches('"').to_owned();
        let name = self.sources.symbols.intern(&name);
        self.add_missing_slots();
        Some(name)
    }

    pub(super) fn packing(&self) -> Packing {
        self.output
            .packings
            .last()
            .map(|&(_, packing)| packing)
            .unwrap_or_default()
    }

    pub(super) fn set_packing(&mut self, packing: Packing) {
        self.output
            .packings
            .push((self.output.tokens.len(), packing));
    }

    /// Executes `#pragma pack`. A malformed one is ignored, as clang does.
    fn pack(
        &mut self,
        keyword: Token,
        tokens: &[Token],
        mut dependence: DependenceId,
    ) -> Result<()> {
        let tokens = self.expand_list(tokens, keyword)?;
        let [open, arguments @ .., close, _] = &tokens[..] else {
            return Ok(());
        };
        if (open.symbol, close.symbol) != (symbol::OPEN_PAREN, symbol::CLOSE_PAREN) {
            return Ok(());
        }
        let mut action = None;
        let mut label = symbol::EMPTY;
        let mut limit = None;
        for token in arguments
            .iter()
            .filter(|token| token.symbol != symbol::COMMA)
        {
            dependence = dependence.max(token.dependence);
            match token.kind {
                Kind::Open => {
                    dependence = self
                        .sources
                        .new_dependence(token.symbol, "#pragma pack", *token)
                }
                Kind::Name if action.is_none() => action = Some(token.symbol),
                Kind::Name => label = token.symbol,
                _ => match integer(self.sources.text(*token)) {
                    Some(bytes @ (0 | 1 | 2 | 4 | 8 | 16)) => limit = Some(bytes as u64),
                    _ => return Ok(()),
                },
            }
        }
        let mut packing = self.packing();
        match action {
            None => limit = limit.or(Some(0)),
            Some(symbol::PUSH) => self.pushed_packings.push((label, packing)),
            Some(symbol::POP) => {
                let mut pushed = self.pushed_packings.iter();
                let found = pushed.rposition(|&(name, _)| label == symbol::EMPTY || name == label);
                self.count_steps(self.pushed_packings.len() - found.unwrap_or(0), keyword)?;
                if let Some(index) = found {
                    packing = self.pushed_packings[index].1;
                    self.pushed_packings.truncate(index);
                }
            }
            Some(_) => return Ok(()),
        }
        if let Some(bytes) = limit {
            packing = Packing {
                limit: (bytes != 0).then_some(bytes),
                dependence: 0,
            };
        }
        packing.dependence = packing.dependence.max(dependence);
        self.set_packing(packing);
        Ok(())
    }
}
