//! This module tracks what is certain about macros at a point of the text, whichever branches the
//! device takes.

use crate::lex::Symbol;
use crate::source::FileId;
use std::collections::HashMap;

/// The most definitions of one macro that are tracked separately.
const MAX_DEFINITIONS: usize = 64;

/// The place of a `#define`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DefinitionSite {
    pub file: FileId,
    /// The index of the `#define` among its file's directives.
    pub directive: usize,
}

/// A group of lines under a conditional directive.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The group's number. Groups are numbered in the order in which they start, and 0 is the whole
    /// text.
    number: u32,
    /// Whether no device takes the group.
    is_dead: bool,
}

/// What has happened to one macro so far, in all branches.
#[derive(Default)]
struct History {
    sites: Vec<DefinitionSite>,
    /// The macro's latest definition, and the number of the group that holds it.
    latest: Option<(DefinitionSite, u32)>,
    /// The number of the outermost group that defines the macro. The macro is certain to be defined
    /// only until that conditional group ends.
    defined_in: Option<u32>,
    was_undefined: bool,
    /// Whether the macro may have a definition that `sites` does not list.
    is_untracked: bool,
}

/// What is certain about macros and `#pragma once` at a point of the text. A fact that is learnt in
/// a conditional group holds for as long as that group is open.
#[derive(Default)]
pub struct MacroFacts {
    /// The groups that enclose the current point, outermost first.
    open: Vec<Group>,
    /// The number of groups that have been entered so far.
    groups: u32,
    histories: HashMap<Symbol, History>,
    /// For each file, the number of the group in which its `#pragma once` stood.
    once: HashMap<FileId, u32>,
}

impl MacroFacts {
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

    /// Enters the lines under the `#ifndef` of an include guard. By the `#endif`, those lines have
    /// certainly been read, either now or at an earlier `#include`. So they count as part of the
    /// enclosing conditional group.
    pub fn enter_guard(&mut self) {
        self.open.push(self.current());
    }

    pub fn leave_group(&mut self) {
        self.open.pop();
    }

    /// Returns whether the current point is in a group that no device takes.
    pub fn is_dead(&self) -> bool {
        self.current().is_dead
    }

    /// Records a `#define` of `name`, and returns the index of `site` among that macro's
    /// definitions.
    pub fn define(&mut self, name: Symbol, site: DefinitionSite) -> usize {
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
            None if index < MAX_DEFINITIONS => history.sites.push(site),
            None => history.is_untracked = true,
            Some(_) => {}
        }
        index
    }

    pub fn undefine(&mut self, name: Symbol) {
        self.histories.entry(name).or_default().was_undefined = true;
    }

    /// Records a `#pragma pop_macro`, after which the definition of `name` is not known.
    pub fn restore(&mut self, name: Symbol) {
        let history = self.histories.entry(name).or_default();
        history.latest = None;
        history.was_undefined = true;
        history.is_untracked = true;
    }

    /// Returns whether the macro is defined here, whichever branches the device takes.
    pub fn is_defined(&self, name: Symbol) -> bool {
        let history = self
            .histories
            .get(&name)
            .filter(|history| !history.was_undefined);
        history
            .and_then(|history| history.defined_in)
            .is_some_and(|group| is_open(&self.open, group))
    }

    /// Returns the only definition that a macro can have here, or `None` if it has none or may have
    /// several.
    pub fn sole_definition(&self, name: Symbol) -> Option<DefinitionSite> {
        let history = self.histories.get(&name)?;
        let (site, group) = history.latest?;
        (history.sites.len() == 1 || is_open(&self.open, group)).then_some(site)
    }

    /// Returns all the definitions that a macro may have here, if they are known.
    pub fn definitions(&self, name: Symbol) -> Option<&[DefinitionSite]> {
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

    /// Returns whether the file's `#pragma once` has certainly taken effect here.
    pub fn is_once(&self, file: FileId) -> bool {
        self.once
            .get(&file)
            .is_some_and(|&group| is_open(&self.open, group))
    }

    /// Returns every macro that has been defined, in any branch.
    pub fn macros(&self) -> impl Iterator<Item = Symbol> {
        let defined = self.histories.iter();
        let defined = defined.filter(|(_, history)| !history.sites.is_empty());
        defined.map(|(&name, _)| name)
    }

    fn current(&self) -> Group {
        self.open.last().copied().unwrap_or_default()
    }
}

/// Returns whether the group with this number is the whole text or one of the `open` groups.
fn is_open(open: &[Group], number: u32) -> bool {
    number == 0
        || open
            .binary_search_by_key(&number, |group| group.number)
            .is_ok()
}
