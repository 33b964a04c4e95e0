//! Which of clang's errors every device's compiler would give too.
//!
//! clang is not the device: it has other macros, no vendor's built-ins, and stand-ins for the
//! generics. Refusing a source that would have built is worse than missing an error.

use crate::lex::{DirectiveKind, Kind, Lexed, Symbol, Symbols, lex};
use clbind_model::{Diagnostic, Embedded};
use std::collections::HashSet;
use std::ops::Range;

/// How the names of vendors' and of extensions' macros, types and functions start.
const DEVICES_OWN: [&str; 17] = [
    "__",
    "cl_",
    "CL_",
    "CLK_",
    "FP_FAST",
    "POCL",
    "amd_",
    "intel_",
    "arm_",
    "qcom_",
    "img_",
    "atom",
    "sub_group_",
    "get_sub_group",
    "work_group_",
    "bitfield_",
    "dot_",
];

/// Words in the messages of errors that depend on the target, the version or an extension.
const TARGET_WORDS: [&str; 8] = [
    "asm",
    "extension",
    "support",
    "OpenCL C version",
    "half'",
    "variadic",
    "storage class",
    "builtin",
];

/// How the messages start of errors that no choice of types or values fixes.
const PLAIN: [&str; 11] = [
    "expected ",
    "extraneous ",
    "use of undeclared ",
    "implicit declaration of function ",
    "call to undeclared function ",
    "unknown type name ",
    "no member named ",
    "too few arguments ",
    "too many arguments ",
    "read-only variable is not assignable",
    "cannot assign to variable ",
];

/// What may differ in a text from one build to another.
pub struct DeviceDependence {
    has_open_names: bool,
    /// The names inside each `#if` that a device or an open name decides. Those that hold only
    /// pragmas and errors do not count.
    names: HashSet<String>,
    /// The macros that are defined there, or in terms of those.
    macros: HashSet<String>,
    /// The lines of those `#if`s, in the text.
    lines: Vec<Range<u32>>,
}

impl DeviceDependence {
    /// Looks at all branches of a text, whose `open_names` are macros with unknown values.
    pub fn of(embedded: &Embedded, open_names: &[String]) -> Self {
        let mut symbols = Symbols::default();
        let lexed = lex(&embedded.text, &mut symbols);
        let names_in = |tokens: Range<usize>| {
            let names = lexed.tokens[tokens]
                .iter()
                .filter(|token| token.kind == Kind::Name);
            names.map(|token| token.symbol)
        };
        let definitions = lexed.directives.iter();
        let definitions = definitions.filter(|d| d.kind == DirectiveKind::Define);
        let definitions: Vec<_> = definitions.filter(|d| d.hash + 2 < d.end).collect();
        let defined: HashSet<_> = definitions
            .iter()
            .map(|d| lexed.tokens[d.hash + 2].symbol)
            .collect();
        let is_variable = |&symbol: &Symbol| {
            let name = symbols.text(symbol);
            open_names.iter().any(|open| open == name)
                || is_devices_own(name) && !defined.contains(&symbol)
        };
        let mut variable: HashSet<_> = names_in(0..lexed.tokens.len())
            .filter(is_variable)
            .collect();
        let (mut regions, mut macros) = (Vec::new(), HashSet::new());
        // A chain of macros longer than this leaves the whole text uncertain.
        for round in (0..16).rev() {
            let known = variable.len() + macros.len();
            regions = decided_regions(&lexed, &variable);
            for definition in &definitions {
                let name = lexed.tokens[definition.hash + 2].symbol;
                let mentions = |set: &HashSet<_>| {
                    names_in(definition.hash + 3..definition.end).any(|n| set.contains(&n))
                };
                if regions.iter().any(|r| r.contains(&definition.hash)) || mentions(&macros) {
                    macros.insert(name);
                }
                if macros.contains(&name) || mentions(&variable) {
                    variable.insert(name);
                }
            }
            if known == variable.len() + macros.len() {
                break;
            } else if round == 0 {
                regions = std::iter::once(0..lexed.tokens.len()).collect();
            }
        }
        let newlines: Vec<_> = embedded
            .text
            .match_indices('\n')
            .map(|(at, _)| at as u32)
            .collect();
        let line = |token: usize| {
            1 + newlines.partition_point(|&at| at < lexed.tokens[token].position) as u32
        };
        let text = |symbol| symbols.text(symbol).to_owned();
        Self {
            has_open_names: !open_names.is_empty(),
            names: regions
                .iter()
                .cloned()
                .flat_map(names_in)
                .map(text)
                .collect(),
            macros: macros.into_iter().map(text).collect(),
            lines: regions
                .iter()
                .map(|r| line(r.start)..line(r.end - 1) + 1)
                .collect(),
        }
    }

    /// Whether every build sees the same tokens.
    pub fn is_none(&self) -> bool {
        !self.has_open_names && self.lines.is_empty()
    }

    /// The errors of clang's log that are sure to be real.
    pub fn portable_errors(&self, embedded: &Embedded, log: &str) -> Vec<Diagnostic> {
        // What follows an error that only clang would give may be its consequence.
        let errors = embedded.explain(log).into_iter();
        let errors = errors.take_while(|error| !self.may_be_clangs_own(embedded, error));
        let is_plain =
            |error: &Diagnostic| PLAIN.iter().any(|start| error.message.starts_with(start));
        errors
            .filter(|error| self.is_none() || is_plain(error))
            .collect()
    }

    fn may_be_clangs_own(&self, embedded: &Embedded, error: &Diagnostic) -> bool {
        let (Some(location), Some((excerpt, _))) = (&error.location, &error.excerpt) else {
            return true;
        };
        let message = &error.message;
        let is_name = |text: &&str| text.chars().all(is_name_character);
        let subject = message
            .split('\'')
            .nth(1)
            .filter(is_name)
            .unwrap_or_default();
        let mut words = excerpt.split(|c| !is_name_character(c));
        let mut lines = embedded.lines_of(location);
        is_devices_own(subject)
            || self.names.contains(subject) && !message.starts_with("expected ")
            || TARGET_WORDS
                .iter()
                .any(|word| message.replace(subject, "").contains(word))
            || excerpt.trim_start().starts_with('#')
            || words.any(|word| word.trim_matches('_') == "asm" || self.macros.contains(word))
            || lines.any(|line| self.lines.iter().any(|region| region.contains(&line)))
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_devices_own(name: &str) -> bool {
    DEVICES_OWN.iter().any(|start| name.starts_with(start))
}

/// The tokens of each `#if`, to its `#endif`, that a variable name decides and that holds code.
fn decided_regions(lexed: &Lexed, variable: &HashSet<Symbol>) -> Vec<Range<usize>> {
    // For each open `#if`: its first token, whether it is decided, and the code before it.
    let (mut open, mut regions) = (Vec::new(), Vec::new());
    let mut inert_tokens = 0;
    for directive in &lexed.directives {
        let tokens = &lexed.tokens[directive.hash..directive.end];
        let is_decided = || tokens.iter().any(|token| variable.contains(&token.symbol));
        let code_so_far = directive.hash - inert_tokens;
        if directive.kind.opens() {
            open.push((directive.hash, is_decided(), code_so_far));
        } else if let Some(innermost) = open.last_mut().filter(|_| directive.kind.continues()) {
            innermost.1 |= is_decided();
        } else if directive.kind == DirectiveKind::Endif
            && let Some((start, true, code_before)) = open.pop()
            && code_so_far > code_before
        {
            regions.push(start..directive.end);
        }
        if !matches!(directive.kind, DirectiveKind::Define | DirectiveKind::Undef) {
            inert_tokens += tokens.len();
        }
    }
    regions
}
