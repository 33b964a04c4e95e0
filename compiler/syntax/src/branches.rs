//! This module asks a device's compiler which way it takes the conditionals that test its macros.

use crate::lex::{DirectiveKind, Kind, Symbols, lex};
use crate::preprocess::is_device_macro;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The conditionals whose outcome may depend on the device, in a text that has no `#include`.
pub struct Branches<'a> {
    text: &'a str,
    /// For each condition that may depend on the device, the byte range of its directive, and
    /// whether that directive opens the conditional (`#if`) rather than continues it (`#elif`).
    conditions: Vec<(Range<usize>, bool)>,
    /// A copy of the text that keeps only its conditional directives, `#define`s and `#undef`s. A
    /// line `#define clbind_branch_N` is added under each entry of `conditions`.
    directives: String,
}

impl<'a> Branches<'a> {
    /// Finds the conditionals of `text` that test a device's macro, directly or through other
    /// macros.
    pub fn of(text: &'a str) -> Self {
        let mut symbols = Symbols::default();
        let lexed = lex(text, &mut symbols);
        let mut conditions = Vec::new();
        let mut directives = String::new();
        let names = |directive| {
            lexed
                .operands(directive)
                .iter()
                .filter(|token| token.kind == Kind::Name)
                .map(|token| token.symbol)
        };
        let mut users = HashMap::<_, Vec<_>>::new();
        for directive in &lexed.directives {
            if directive.kind == DirectiveKind::Define {
                for name in names(directive).skip(1) {
                    users
                        .entry(name)
                        .or_default()
                        .extend(lexed.subject(directive));
                }
            }
        }
        // This loop collects the source's macros that expand to a device's macro, through any
        // number of other macros.
        let is_of_device = |name| is_device_macro(symbols.text(name));
        let mut pending = Vec::from_iter(users.keys().copied().filter(|&name| is_of_device(name)));
        let mut dependent_macros = HashSet::new();
        while let Some(name) = pending.pop() {
            let users = users.remove(&name).unwrap_or_default();
            pending.extend(
                users
                    .into_iter()
                    .filter(|&user| dependent_macros.insert(user)),
            );
        }
        for (index, directive) in lexed.directives.iter().enumerate() {
            use DirectiveKind::{Define, Else, Endif, Undef};
            let kind = directive.kind;
            let bytes = lexed.tokens[directive.hash].position as usize..directive.newline;
            if kind.opens() || kind.continues() || matches!(kind, Endif | Define | Undef) {
                directives.extend([&text[bytes.clone()], "\n"]);
            }
            let is_include_guard = lexed.is_include_guard(index);
            if (kind.opens() || kind.continues() && kind != Else)
                && !is_include_guard
                && names(directive)
                    .any(|name| dependent_macros.contains(&name) || is_of_device(name))
            {
                directives += &format!("#define clbind_branch_{}\n", conditions.len());
                conditions.push((bytes, kind.opens()));
            }
        }
        Self {
            text,
            conditions,
            directives,
        }
    }

    /// Returns directives that redefine the version macros that `text` uses as plain numbers, with
    /// the values that the device gives them.
    pub fn versions_in(text: &str) -> String {
        let names = ["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"];
        let mut lines = String::new();
        for name in names.into_iter().filter(|name| text.contains(name)) {
            for version in [100, 110, 120, 200, 210, 220, 300, 310] {
                lines += &format!(
                    "#if {name} == {version}\n#undef {name}\n#define {name} {version}\n#endif\n"
                );
            }
        }
        lines
    }

    /// Returns a program that reveals which device-dependent conditions hold: once built, it has
    /// the kernel `clbind_taken_N` only if the device's compiler took the branch of condition N.
    /// Returns `None` if no conditional depends on the device.
    pub fn question(&self) -> Option<String> {
        let kernel = |i| {
            format!("#ifdef clbind_branch_{i}\n__kernel void clbind_taken_{i}(void) {{}}\n#endif\n")
        };
        let kernels: String = (0..self.conditions.len()).map(kernel).collect();
        let last = "__kernel void clbind_asked(void) {}\n";
        (!kernels.is_empty()).then(|| format!("{}#undef void\n{kernels}{last}", self.directives))
    }

    /// Returns the text with each device-dependent condition replaced by 0 or 1. Line numbers are
    /// kept. `has_kernel` says whether the program from [`Self::question`] has a kernel of the
    /// given name.
    ///
    /// # Errors
    /// Returns the first error of `has_kernel`.
    pub fn answered<E>(
        &self,
        mut has_kernel: impl FnMut(&str) -> Result<bool, E>,
    ) -> Result<String, E> {
        let mut text = String::new();
        let mut copied = 0;
        for (index, (bytes, opens)) in self.conditions.iter().enumerate() {
            let is_taken = has_kernel(&format!("clbind_taken_{index}"))?;
            text += &self.text[copied..bytes.start];
            text += &format!(
                "#{} {}",
                if *opens { "if" } else { "elif" },
                u8::from(is_taken)
            );
            text.extend(self.text[bytes.clone()].matches('\n'));
            copied = bytes.end;
        }
        Ok(text + &self.text[copied..])
    }
}
