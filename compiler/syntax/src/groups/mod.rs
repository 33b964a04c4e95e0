//! Which kernels could tell that their grid was launched in parts.
//!
//! The device may take other `#if` branches than the reader did, so this works on the text before
//! preprocessing, by names alone. Whatever is unclear counts as "it could".

mod outline;
mod queries;

use crate::lex::{Symbol, Symbols, lex};
use crate::{Kernel, Unit};
use outline::{Definition, Outline};
use std::collections::{HashMap, HashSet};

impl Unit {
    /// For each of `kernels`, whether its work-items know nothing of work-groups or of the grid's
    /// size, and so may run in any work-groups and any number of launches.
    pub fn ignore_groups<'a>(&self, kernels: impl Iterator<Item = &'a Kernel>) -> Vec<bool> {
        let mut symbols = Symbols::default();
        let lexed = lex(&self.embedded.text, &mut symbols);
        let Some(outline) = Outline::of(&lexed, &symbols) else {
            return kernels.map(|_| false).collect();
        };
        let names = self.kernels.iter().map(|kernel| &*kernel.name).collect();
        let tainted = Taint::spread(&outline, &symbols, &names);
        let ignores = |kernel: &Kernel| {
            let mut words = kernel.body.spellings().chain([&*kernel.name]);
            !tainted.is_everywhere && !words.any(|word| tainted.has(word))
        };
        kernels.map(ignores).collect()
    }
}

/// The names through which a kernel reaches something that shows its work-groups.
#[derive(Default)]
struct Taint<'a> {
    names: HashSet<&'a str>,
    /// Something without a known name shows them, so any kernel may reach it.
    is_everywhere: bool,
}

impl<'a> Taint<'a> {
    fn spread(outline: &Outline, symbols: &'a Symbols, kernels: &HashSet<&str>) -> Self {
        let mut users: HashMap<Symbol, Vec<&Definition>> = HashMap::new();
        for definition in &outline.definitions {
            for &word in &definition.words {
                users.entry(word).or_default().push(definition);
            }
        }
        let words = users.keys().copied();
        let mut pending: Vec<_> = words.filter(|&w| queries::is(symbols.text(w))).collect();
        let pieces: HashSet<_> = users.keys().map(|&word| symbols.text(word)).collect();
        let mut taint = Self::default();
        taint.follow(&mut users, symbols, &mut pending);

        // `##` may build a helper's name from a generic's value. A kernel's or a built-in's name
        // needs all of its pieces in the text.
        let is_buildable = |name: &&str| queries::is_made_of(name, &pieces);
        let is_within_reach = |name: &&str| !kernels.contains(name) || is_buildable(name);
        let mut defined = outline.definitions.iter().flat_map(|d| &d.names);
        if queries::QUERIES.iter().any(is_buildable)
            || defined.any(|&name| {
                taint
                    .names
                    .get(symbols.text(name))
                    .is_some_and(is_within_reach)
            })
        {
            taint.follow(&mut users, symbols, &mut vec![outline::PASTE]);
        }
        taint
    }

    fn follow(
        &mut self,
        users: &mut HashMap<Symbol, Vec<&Definition>>,
        symbols: &'a Symbols,
        pending: &mut Vec<Symbol>,
    ) {
        while let Some(word) = pending.pop() {
            self.names.insert(symbols.text(word));
            for definition in users.remove(&word).unwrap_or_default() {
                self.is_everywhere |= definition.names.is_empty();
                let names = definition.names.iter();
                pending.extend(names.filter(|&&name| self.names.insert(symbols.text(name))));
            }
        }
    }

    fn has(&self, word: &str) -> bool {
        self.names.contains(word) || queries::is(word)
    }
}
