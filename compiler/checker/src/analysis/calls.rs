//! Which statements all work-items of a work-group must reach together, directly or through calls.

use crate::ir::{BuiltinKind, FunctionId, Module, Statement, StatementKind, walk};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Calls {
    /// For each function that all work-items of a work-group must run together, the name of the first built-in
    /// function, such as `barrier`, that demands this.
    first_builtins: FxHashMap<FunctionId, Arc<str>>,
}

impl Calls {
    pub fn of(module: &Module) -> Self {
        let mut calls = Self {
            first_builtins: FxHashMap::default(),
        };
        // Each function comes after those that it calls, so one pass is enough.
        for (id, function) in module.functions.iter() {
            let mut first = None;
            walk(&function.body, &mut |statement| {
                if first.is_none() {
                    first = calls.synchronizing_builtin(statement).cloned();
                }
            });
            calls.first_builtins.extend(first.map(|name| (id, name)));
        }
        calls
    }

    pub fn function_synchronizes(&self, id: FunctionId) -> bool {
        self.first_builtins.contains_key(&id)
    }

    /// The built-in function because of which a work-group must run this statement together. The
    /// statement's own blocks do not count.
    pub fn synchronizing_builtin<'a>(&'a self, statement: &'a Statement) -> Option<&'a Arc<str>> {
        match &statement.kind {
            StatementKind::Converge(name) => Some(name),
            StatementKind::Call { function, .. } => self.first_builtins.get(function),
            StatementKind::Builtin(call) => match call.kind {
                BuiltinKind::Barrier | BuiltinKind::Collective => Some(&call.name),
                BuiltinKind::Memory
                | BuiltinKind::Atomic
                | BuiltinKind::Fence
                | BuiltinKind::ImageRead
                | BuiltinKind::ImageWrite
                | BuiltinKind::Print => None,
            },
            _ => None,
        }
    }

    /// Whether one of these statements, at any depth, must be reached by all work-items of a work-group together.
    pub fn any_synchronizes(&self, statements: &[Statement]) -> bool {
        let mut found = false;
        walk(statements, &mut |statement| {
            found |= self.synchronizing_builtin(statement).is_some();
        });
        found
    }
}
