//! Which statements the work-items of a work-group or a sub-group must reach together, directly or through calls.

use crate::ir::{FunctionId, Group, Module, Statement, StatementKind, contains, walk};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Calls {
    /// For each function that the work-items of a group must run together, the name of the first built-in function,
    /// such as `barrier`, that demands this.
    first_builtins: FxHashMap<(FunctionId, Group), Arc<str>>,
}

impl Calls {
    pub fn of(module: &Module) -> Self {
        let mut calls = Self {
            first_builtins: FxHashMap::default(),
        };
        // Each function comes after those that it calls, so one pass is enough.
        for (id, function) in module.functions.iter() {
            for group in Group::BOTH {
                let mut first = None;
                walk(&function.body, &mut |statement| {
                    if first.is_none() {
                        first = calls.synchronizing_builtin(statement, group).cloned();
                    }
                });
                let entry = first.map(|name| ((id, group), name));
                calls.first_builtins.extend(entry);
            }
        }
        calls
    }

    /// Whether a function leads to a barrier, a collective function or a copy.
    pub fn function_synchronizes(&self, id: FunctionId) -> bool {
        let mut groups = Group::BOTH.into_iter();
        groups.any(|group| self.first_builtins.contains_key(&(id, group)))
    }

    /// The built-in function because of which the work-items of a group must run this statement together. The
    /// statement's own blocks do not count.
    pub fn synchronizing_builtin<'a>(
        &'a self,
        statement: &'a Statement,
        group: Group,
    ) -> Option<&'a Arc<str>> {
        match statement.kind {
            StatementKind::Call { function, .. } => self.first_builtins.get(&(function, group)),
            _ => statement
                .synchronizing_function()
                .filter(|name| Group::of_function(name) == group),
        }
    }

    /// The largest group whose work-items must reach one of these statements together, at any depth.
    pub fn synchronized_group(&self, statements: &[Statement]) -> Option<Group> {
        Group::BOTH.into_iter().find(|&group| {
            contains(statements, &mut |it| {
                self.synchronizing_builtin(it, group).is_some()
            })
        })
    }
}
