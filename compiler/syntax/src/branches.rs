//! Asking a device which way it takes the conditionals that test its macros.

use crate::lex::{DirectiveKind, Kind, Symbols, lex};
use crate::preprocess::is_devices_macro;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The conditionals of a text without includes that a device may decide.
pub struct Branches<'a> {
    text: &'a str,
    /// Each one's bytes, and whether it is an `#if`.
    conditions: Vec<(Range<usize>, bool)>,
    /// The text's directives. Each of those groups defines a macro.
    directives: String,
}

impl<'a> Branches<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut symbols = Symbols::default();
        let lexed = lex(text, &mut symbols);
        let (mut conditions, mut directives) = (Vec::new(), String::new());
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
        // The source's macros that name one of the device's, through any number of others.
        let is_devices = |name| is_devices_macro(symbols.text(name));
        let mut pending = Vec::from_iter(users.keys().copied().filter(|&name| is_devices(name)));
        let mut carriers = HashSet::new();
        while let Some(name) = pending.pop() {
            let users = users.remove(&name).unwrap_or_default();
            pending.extend(users.into_iter().filter(|&user| carriers.insert(user)));
        }
        for (index, directive) in lexed.directives.iter().enumerate() {
            use DirectiveKind::{Define, Else, Endif, Undef};
            let (kind, bytes) = (
                directive.kind,
                lexed.tokens[directive.hash].position as usize..directive.newline,
            );
            if kind.opens() || kind.continues() || matches!(kind, Endif | Define | Undef) {
                directives.extend([&text[bytes.clone()], "\n"]);
            }
            let is_include_guard = lexed.is_include_guard(index);
            if (kind.opens() || kind.continues() && kind != Else)
                && !is_include_guard
                && names(directive).any(|name| carriers.contains(&name) || is_devices(name))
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

    /// Conditionals that give the device's own values to the version macros that a text still uses.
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

    /// A program that has a kernel for each group that the device takes, unless none is in question.
    pub fn question(&self) -> Option<String> {
        let kernel = |i| {
            format!("#ifdef clbind_branch_{i}\n__kernel void clbind_taken_{i}(void) {{}}\n#endif\n")
        };
        let kernels: String = (0..self.conditions.len()).map(kernel).collect();
        let last = "__kernel void clbind_asked(void) {}\n";
        (!kernels.is_empty()).then(|| format!("{}#undef void\n{kernels}{last}", self.directives))
    }

    /// The text, on the same lines, with those conditions as 0 or 1.
    ///
    /// # Errors
    /// The first of `has_kernel`, which says whether the question's program has a kernel.
    pub fn answered<E>(
        &self,
        mut has_kernel: impl FnMut(&str) -> Result<bool, E>,
    ) -> Result<String, E> {
        let (mut text, mut copied) = (String::new(), 0);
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
