//! This module handles the conditionals that only a device can decide, since they test its own
//! macros.

use super::{PREDEFINED, Preprocessor};
use crate::builtin::{constant, find, is_known_extension};
use crate::lex::symbol::DEFINED;
use crate::lex::{DirectiveKind, Kind, Lexed, Symbol, Token};
use clbind_model::{Scalar, Type};
use std::ops::Range;

/// Returns whether devices may differ in whether, or how, they define the macro `name`.
pub fn is_device_macro(name: &str) -> bool {
    const PREFIXES: [&str; 8] = [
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
    let needs_extension = matches!(
        constant(name),
        Some((Type::Scalar(Scalar::Double | Scalar::Half), _))
    );
    let is_optional = name.starts_with("CLK_") && !name.ends_with("AL_MEM_FENCE")
        || (name.starts_with("DBL_") || name.starts_with("FP_ILOGB")) && PREDEFINED.contains(name);
    needs_extension
        || is_optional
        || is_reserved
            && PREFIXES.iter().any(|start| name.starts_with(start))
            && !SAME_EVERYWHERE.contains(&name)
}

impl Preprocessor<'_, '_> {
    /// Returns whether the definition of the macro `name` may differ between devices. With
    /// `is_direct`, only macros that a device's compiler predefines count. Without it, so do macros
    /// that the source may define under a device-dependent `#if`.
    fn is_decided_by_device(&self, name: Symbol, is_direct: bool) -> bool {
        let slot = &self.slots[name as usize];
        let is_defined_by_source = slot.meaning.is_some() && !self.is_defined_outside(name);
        let is_indirect = slot.varies_by_device
            || slot.meaning.is_none() && self.skipped_device_dependent_include;
        // The names of built-in functions count too, since the PoCL driver defines them as macros.
        let text = self.sources.symbols.text(name);
        !is_defined_by_source && (is_device_macro(text) || find(text).is_some())
            || !is_direct && is_indirect
    }

    /// Returns whether a condition names a macro that the device decides, directly or through the
    /// source's macros. With `needs_value`, only the device's own macros count, and only outside
    /// `defined`.
    pub(super) fn depends_on_device(
        &mut self,
        kind: DirectiveKind,
        operands: &[Token],
        needs_value: bool,
    ) -> bool {
        let lexed = &self.frame.file.lexed;
        let next = self.frame.directive;
        let absent = lexed.macro_required_undefined(&lexed.directives[next - 1]);
        let is_include_guard = lexed.is_include_guard(next - 1);
        let tests_definition = !matches!(kind, DirectiveKind::If | DirectiveKind::Elif)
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
        if needs_value && tests_definition {
            return false;
        }
        let names = |tokens: &[Token]| {
            let mut names = Vec::new();
            let mut is_tested = false;
            for name in tokens.iter().filter(|t| t.kind == Kind::Name) {
                names.extend((!is_tested).then_some(name.symbol));
                is_tested = needs_value && name.symbol == DEFINED;
            }
            names
        };
        let mut pending = names(operands);
        let mut seen = std::collections::HashSet::new();
        while let Some(name) = pending.pop() {
            if name == DEFINED || !seen.insert(name) {
                continue;
            }
            if self.is_decided_by_device(name, needs_value) {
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

    /// Returns whether a macro counts as defined in this reading of the source. A source is read
    /// several times to cover different devices, so for a device's macro `flips` may invert the
    /// assumed answer.
    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        let is_assumed = self.slots[name as usize].meaning.is_some();
        let is_choice = self.condition_tests_device && self.is_decided_by_device(name, true);
        is_assumed ^ (is_choice && self.is_flipped(self.sources.symbols.text(name).to_owned()))
    }

    /// Returns whether this reading of the source inverts the condition that was just read. The
    /// condition's real value is not known until the program is built, so the source is read
    /// several times to try both outcomes.
    pub(super) fn is_condition_flipped(&mut self, operands: &[Token]) -> bool {
        let mut names = operands.iter().filter(|token| token.kind == Kind::Name);
        if names.all(|name| self.is_decided_by_device(name.symbol, true)) {
            return self.is_flipped(format!("#if {}", self.sources.symbols.spell(operands)));
        }
        let place = format!("{}:{}", self.frame.file.name, self.frame.directive);
        let count = self.choices.entry(place.clone()).or_default();
        *count += 1;
        let key = format!("{place}:{count}");
        self.is_flipped(key)
    }

    /// Records that the conditionals with this `key` could go either way, and returns whether this
    /// reading of the source inverts their assumed outcome. A key is the name of a tested macro, or
    /// the text or place of a condition. All conditionals with the same key are inverted together.
    fn is_flipped(&mut self, key: String) -> bool {
        if self.conditional_has_no_effect() {
            return false;
        }
        let is_flipped = self.flips.contains(&key);
        if self.choices.insert(key.clone(), 0).is_none() {
            self.output.choices.push(key);
        }
        is_flipped
    }

    /// Returns whether the rest of the current conditional holds only errors and pragmas that
    /// declare no name.
    fn conditional_has_no_effect(&self) -> bool {
        let lexed = &self.frame.file.lexed;
        let symbols = &self.sources.symbols;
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

    /// Notes the macros that a skipped group would have changed, had the device taken it.
    pub(super) fn note_skipped_device_group(&mut self, directives: Range<usize>) {
        let lexed = &self.frame.file.lexed;
        for directive in &lexed.directives[directives] {
            match (directive.kind, lexed.subject(directive)) {
                (DirectiveKind::Define | DirectiveKind::Undef, Some(name)) => {
                    self.slots[name as usize].varies_by_device = true;
                }
                (DirectiveKind::Include | DirectiveKind::IncludeNext, _) => {
                    self.skipped_device_dependent_include = true
                }
                _ => {}
            }
        }
    }

    /// Returns whether to take the branch under a device-dependent condition, whose assumed value
    /// is `is_taken`. A branch that has an `#error` is not taken. Any other is taken if `is_taken`,
    /// or if the `#else` right after it has an `#error`. The source can only be built for a device
    /// that avoids its `#error`s, so such a device is assumed.
    pub(super) fn choose_avoiding_error_directives(&mut self, is_taken: bool) -> bool {
        let lexed = &self.frame.file.lexed;
        let first = self.frame.directive;
        let Some(end) = lexed.group_end(first) else {
            return is_taken;
        };
        self.steps += 2 * (end - first);
        let is_last = lexed.directives[end].kind == DirectiveKind::Else;
        !has_error(lexed, first) && (is_taken || is_last && has_error(lexed, end + 1))
    }
}

/// Returns whether the group whose first directive has the index `first` has an `#error` outside
/// any inner conditional.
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
