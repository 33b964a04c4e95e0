//! The conditionals that only a device can decide, since they test its own macros.

use super::Preprocessor;
use crate::builtin::is_known_extension;
use crate::lex::symbol::DEFINED;
use crate::lex::{DependenceId, DirectiveKind, Kind, Lexed, Symbol, Token};
use std::ops::Range;

/// Whether devices may differ in whether, or how, they define a macro.
fn is_devices_macro(name: &str) -> bool {
    const STARTS: [&str; 8] = [
        "cl_",
        "cles_",
        "_",
        "FP_FAST_FMA",
        "CL_VERSION_",
        "POCL_",
        "LLVM_",
        "CLANG_",
    ];
    const SAME_EVERYWHERE: [&str; 8] = [
        "__cplusplus",
        "__CUDACC__",
        "__CUDA_ARCH__",
        "__has_include",
        "__has_include_next",
        "__LINE__",
        "__COUNTER__",
        "__VA_ARGS__",
    ];
    let is_reserved = !name.starts_with('_') || name.starts_with("__") || name == "_LP64";
    is_reserved
        && STARTS.iter().any(|start| name.starts_with(start))
        && !SAME_EVERYWHERE.contains(&name)
}

impl Preprocessor<'_, '_> {
    fn is_decided_by_device(&self, name: Symbol, is_direct: bool) -> bool {
        let slot = &self.slots[name as usize];
        let is_sources_own = slot.meaning.is_some() && !self.is_defined_outside(name);
        let is_indirect =
            slot.varies_by_device || slot.meaning.is_none() && self.skipped_devices_include;
        !is_sources_own && is_devices_macro(self.sources.symbols.text(name))
            || !is_direct && is_indirect
    }

    /// Whether a condition names such a macro, or reaches one through the source's macros. Unless
    /// `is_direct`, the macros that the device's groups define count too.
    pub(super) fn depends_on_device(
        &mut self,
        kind: DirectiveKind,
        operands: &[Token],
        is_direct: bool,
    ) -> bool {
        let (lexed, next) = (&self.frame.file.lexed, self.frame.directive);
        let absent = lexed.required_absent(&lexed.directives[next - 1]);
        let defined_next = lexed
            .directives
            .get(next)
            .filter(|next| next.kind == DirectiveKind::Define);
        let is_include_guard =
            absent.is_some() && absent == defined_next.and_then(|next| lexed.subject(next));
        let tests_definition = matches!(kind, DirectiveKind::Ifdef | DirectiveKind::Ifndef)
            || operands
                .iter()
                .filter(|token| token.kind != Kind::Punctuator)
                .map(|token| token.symbol == DEFINED)
                .eq([true, false]);
        let is_version = |token: &Token| {
            matches!(
                self.sources.text(*token),
                "__OPENCL_VERSION__" | "__OPENCL_C_VERSION__"
            )
        };
        if is_include_guard
            && absent.is_some_and(|name| !self.slots[name as usize].varies_by_device)
            || tests_definition && operands.iter().any(is_version)
        {
            return false;
        }
        let names = |tokens: &[Token]| {
            Vec::from_iter(
                tokens
                    .iter()
                    .filter(|t| t.kind == Kind::Name)
                    .map(|t| t.symbol),
            )
        };
        let (mut pending, mut seen) = (names(operands), std::collections::HashSet::new());
        while let Some(name) = pending.pop() {
            if name == DEFINED || !seen.insert(name) {
                continue;
            }
            if self.is_decided_by_device(name, is_direct) {
                return true;
            }
            if let Some(super::define::Macro::Written(definition)) =
                self.slots[name as usize].meaning.as_deref()
            {
                self.steps += definition.replacement.len();
                pending.extend(names(&definition.replacement));
            }
        }
        false
    }

    /// Notes that the condition just read could go either way, and says whether it is to be flipped.
    pub(super) fn is_flipped(
        &mut self,
        kind: DirectiveKind,
        operands: &[Token],
        dependence: DependenceId,
    ) -> bool {
        if self.is_inert() {
            return false;
        }
        let (file, symbols) = (&self.frame.file, &self.sources.symbols);
        let mut names = operands
            .iter()
            .filter(|token| token.kind != Kind::Punctuator);
        let asks_only_if_defined = !matches!(kind, DirectiveKind::If | DirectiveKind::Elif)
            || names
                .clone()
                .map(|token| token.symbol == DEFINED)
                .eq([true, false]);
        // All tests of whether one macro of the device is defined go the same way.
        let key = match names
            .next_back()
            .filter(|_| asks_only_if_defined && dependence == 0)
        {
            Some(name) => symbols.text(name.symbol).to_owned(),
            None => {
                let place = format!("{}:{}", file.name, self.frame.directive);
                let count = self.choices.entry(place.clone()).or_default();
                *count += 1;
                format!("{place}:{count}")
            }
        };
        let is_flipped = self.flips.contains(&key);
        if self.choices.insert(key.clone(), 0).is_none() {
            self.output.choices.push(key);
        }
        is_flipped
    }

    /// Whether what is left of a conditional holds only pragmas and errors that change no name.
    fn is_inert(&self) -> bool {
        let (lexed, symbols) = (&self.frame.file.lexed, &self.sources.symbols);
        let mut pairs = lexed.directives[self.frame.directive - 1..].windows(2);
        pairs.find_map(|pair| match (pair[1].kind, lexed.operands(&pair[1])) {
            _ if pair[0].end != pair[1].hash => Some(false),
            (DirectiveKind::Endif, _) => Some(true),
            (DirectiveKind::Pragma, [_, _, name, ..])
                if is_known_extension(symbols.text(name.symbol)) =>
            {
                None
            }
            (DirectiveKind::Error | DirectiveKind::Inert, _) => None,
            (kind, _) => (!kind.continues()).then_some(false),
        }) == Some(true)
    }

    /// Notes what a skipped group would have defined, had the device taken it.
    pub(super) fn skim_devices_group(&mut self, directives: Range<usize>) {
        let lexed = &self.frame.file.lexed;
        for directive in &lexed.directives[directives] {
            match (directive.kind, lexed.subject(directive)) {
                (DirectiveKind::Define | DirectiveKind::Undef, Some(name)) => {
                    self.slots[name as usize].varies_by_device = true;
                }
                (DirectiveKind::Include | DirectiveKind::IncludeNext, _) => {
                    self.skipped_devices_include = true
                }
                _ => {}
            }
        }
    }

    /// The source is only built for a device that avoids its `#error`s, so such a device is assumed.
    pub(super) fn avoiding_errors(&mut self, is_taken: bool) -> bool {
        let (lexed, first) = (&self.frame.file.lexed, self.frame.directive);
        let Some(end) = lexed.group_end(first) else {
            return is_taken;
        };
        self.steps += 2 * (end - first);
        let is_last = lexed.directives[end].kind == DirectiveKind::Else;
        !has_error(lexed, first) && (is_taken || is_last && has_error(lexed, end + 1))
    }
}

/// Whether the group that starts at a directive has an `#error` outside any inner conditional.
fn has_error(lexed: &Lexed, first: usize) -> bool {
    let mut depth = 0usize;
    for directive in &lexed.directives[first..lexed.group_end(first).unwrap_or(first)] {
        match directive.kind {
            DirectiveKind::Error if depth == 0 => return true,
            DirectiveKind::Endif => depth -= 1,
            kind => depth += usize::from(kind.opens()),
        }
    }
    false
}
