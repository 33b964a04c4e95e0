//! A kernel that calls device functions, which are printed by others.

use super::{Conversions, Printer, TypePrinter};
use crate::error::{Error, ErrorKind, Result};
use crate::tree::{Callee, ExpressionKind, FunctionId, Item, Storage, Tree, VariableId};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// How a kernel's own code fits the rest of its program.
#[derive(Clone, Copy, Default)]
pub struct Linked<'a> {
    /// What goes before the names of its functions and variables.
    pub prefix: &'a str,
    /// What each of its functions takes after its own parameters, and what each call hands on.
    pub parameters: &'a str,
    pub arguments: &'a str,
}

impl Linked<'_> {
    /// One without a body is the device's own, and keeps its name.
    pub fn function_name(self, tree: &Tree, id: FunctionId) -> String {
        let function = tree.function(id);
        match function.body {
            Some(_) if self.prefix.is_empty() => function.name.to_string(),
            Some(_) if tree.device_functions.contains(&id) => format!("clbind_function_{id}"),
            // Overloads on an enum and on its integer would be printed alike.
            Some(_) if function.is_overloadable() => {
                format!("{}{id}_{}", self.prefix, function.name)
            }
            Some(_) => format!("{}{}", self.prefix, function.name),
            None => function.name.to_string(),
        }
    }

    /// The kernel and what it reaches of its own source, without the structs.
    ///
    /// # Errors
    /// The first part that is not understood, or that would not be the same in a program of its own.
    pub fn print(
        self,
        types: TypePrinter<'_>,
        kernel: FunctionId,
        conversions: &mut Conversions,
    ) -> Result<String, Arc<Error>> {
        let (functions, variables) = reached(types.tree, kernel)?;
        let mut printer = Printer {
            linked: self,
            conversions: std::mem::take(conversions),
            ..Printer::new(types)
        };
        // A function may use a variable that is defined after it.
        printer.items(&|item| matches!(item, Item::Variable(id) if variables.contains(id)))?;
        printer.items(&|item| match item {
            Item::Variable(_) => false,
            Item::Prototype(id) | Item::Function(id) => functions.contains(id),
            _ => true,
        })?;
        *conversions = printer.conversions;
        Ok(printer.text)
    }
}

fn reached(
    tree: &Tree,
    kernel: FunctionId,
) -> Result<(FxHashSet<FunctionId>, FxHashSet<VariableId>)> {
    let (mut functions, mut variables) = (FxHashSet::from_iter([kernel]), FxHashSet::default());
    let mut pending = Vec::from_iter(tree.function(kernel).expressions.clone());
    while let Some(id) = pending.pop() {
        match tree[id].kind {
            ExpressionKind::Call(Callee::Function(callee), _)
                if !tree.device_functions.contains(&callee) && functions.insert(callee) =>
            {
                pending.extend(tree.function(callee).expressions.clone());
            }
            ExpressionKind::Variable(read) if variables.insert(read) => {
                let variable = tree.variable(read);
                variable.expect_definition(tree[id].span)?;
                if variable.is_state() {
                    let message = format!(
                        "`{}` lasts from launch to launch, but a kernel that takes a device function is a program of its own",
                        variable.name
                    );
                    return Err(ErrorKind::Unsupported.at(
                        tree[id].span,
                        message,
                        "pass it as a buffer",
                    ));
                }
                if let (Storage::Program, Some(value)) = (variable.storage, variable.initializer) {
                    tree.walk_expression(value, &mut |_| {}, &mut |part| pending.push(part));
                }
            }
            _ => {}
        }
    }
    Ok((functions, variables))
}
