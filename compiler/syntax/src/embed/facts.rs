//! What is certain about macros at a point of the text, whichever branches the device takes.

use crate::lex::Symbol;
use crate::source::FileId;
use std::collections::HashMap;

/// The most definitions of one macro that are told apart.
const DEFINITIONS: usize = 64;

/// Where a `#define` stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Site {
    pub file: FileId,
    pub directive: usize,
}

/// A group of lines under a condition. They are numbered as they start, and 0 is the whole text.
#[derive(Clone, Copy, Default)]
struct Group {
    number: u32,
    is_dead: bool,
}

#[derive(Default)]
struct History {
    sites: Vec<Site>,
    /// The latest definition and its group.
    latest: Option<(Site, u32)>,
    /// The outermost group that defines it, unless that has ended.
    defined_in: Option<u32>,
    was_undefined: bool,
    /// Whether `sites` no longer tells what it may be.
    is_untracked: bool,
}

/// What is learnt in a group holds for as long as that group is open.
#[derive(Default)]
pub struct Facts {
    open: Vec<Group>,
    groups: u32,
    histories: HashMap<Symbol, History>,
    /// For each file, the group in which its `#pragma once` stood.
    once: HashMap<FileId, u32>,
}

impl Facts {
    pub fn enter_group(&mut self) {
        self.groups += 1;
        self.open.push(Group {
            number: self.groups,
            ..self.current()
        });
    }

    /// Enters a group that no device takes.
    pub fn enter_dead_group(&mut self) {
        self.groups += 1;
        self.open.push(Group {
            number: self.groups,
            is_dead: true,
        });
    }

    /// Enters an include guard. Its content has been read by the end of it, now or earlier, so it
    /// counts as part of the group around it.
    pub fn enter_guard(&mut self) {
        self.open.push(self.current());
    }

    pub fn leave_group(&mut self) {
        self.open.pop();
    }

    pub fn is_dead(&self) -> bool {
        self.current().is_dead
    }

    /// Gives the index of this site among the macro's definitions.
    pub fn define(&mut self, name: Symbol, site: Site) -> usize {
        let group = self.current().number;
        let history = self.histories.entry(name).or_default();
        history.latest = Some((site, group));
        if !history
            .defined_in
            .is_some_and(|group| is_open(&self.open, group))
        {
            history.defined_in = Some(group);
        }
        let known = history.sites.iter().position(|&known| known == site);
        let index = known.unwrap_or(history.sites.len());
        match known {
            None if index < DEFINITIONS => history.sites.push(site),
            None => history.is_untracked = true,
            Some(_) => {}
        }
        index
    }

    pub fn undefine(&mut self, name: Symbol) {
        self.histories.entry(name).or_default().was_undefined = true;
    }

    /// Takes note of `#pragma pop_macro`.
    pub fn restore(&mut self, name: Symbol) {
        let history = self.histories.entry(name).or_default();
        (history.latest, history.was_undefined, history.is_untracked) = (None, true, true);
    }

    pub fn is_defined(&self, name: Symbol) -> bool {
        let history = self
            .histories
            .get(&name)
            .filter(|history| !history.was_undefined);
        history
            .and_then(|history| history.defined_in)
            .is_some_and(|group| is_open(&self.open, group))
    }

    /// The one definition that a macro has here, if it has any.
    pub fn sole_definition(&self, name: Symbol) -> Option<Site> {
        let history = self.histories.get(&name)?;
        let (site, group) = history.latest?;
        (history.sites.len() == 1 || is_open(&self.open, group)).then_some(site)
    }

    /// All the definitions that a macro may have here, if they are known.
    pub fn definitions(&self, name: Symbol) -> Option<&[Site]> {
        match self.histories.get(&name) {
            Some(history) => (!history.is_untracked).then_some(&history.sites),
            None => Some(&[]),
        }
    }

    pub fn mark_once(&mut self, file: FileId) {
        if !self.is_once(file) {
            self.once.insert(file, self.current().number);
        }
    }

    pub fn is_once(&self, file: FileId) -> bool {
        self.once
            .get(&file)
            .is_some_and(|&group| is_open(&self.open, group))
    }

    /// Every macro that has been defined, in any branch.
    pub fn macros(&self) -> impl Iterator<Item = Symbol> {
        let defined = self.histories.iter();
        let defined = defined.filter(|(_, history)| !history.sites.is_empty());
        defined.map(|(&name, _)| name)
    }

    fn current(&self) -> Group {
        self.open.last().copied().unwrap_or_default()
    }
}

fn is_open(open: &[Group], number: u32) -> bool {
    number == 0
        || open
            .binary_search_by_key(&number, |group| group.number)
            .is_ok()
}
