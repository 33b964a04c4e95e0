//! This module prints a kernel that calls device functions, which are OpenCL C functions that Rust
//! passes to it as generic arguments. Those functions are printed elsewhere, by the code that adds
//! run-time checks to them.

use super::{Conversions, Printer, TypePrinter};
use crate::error::{Error, ErrorKind, Result};
use crate::tree::{Callee, ExpressionKind, FunctionId, Item, Storage, Tree, VariableId};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The settings for printing a kernel's own code so that it can be joined with the separately
/// printed functions that Rust passes to it as generic arguments.
#[derive(Clone, Copy, Default)]
pub struct Linked<'a> {
    /// The prefix for the names of the kernel's functions and variables.
    pub prefix: &'a str,
    /// The parameters that each printed function takes after its own.
    pub parameters: &'a str,
    /// The arguments that each call of a printed function passes after its own.
    pub arguments: &'a str,
}

impl Linked<'_> {
    /// Returns the name under which a function is printed. A function without a body belongs to the
    /// device, and keeps its name.
    pub fn function_name(self, tree: &Tree, id: FunctionId) -> String {
        let function = tree.function(id);
        match function.body {
            Some(_) if self.prefix.is_empty() => function.name.to_string(),
            Some(_) if tree.device_functions.contains(&id) => format!("clbind_function_{id}"),
            // The id is added since overloads on an enum and on its integer type would be printed
            // alike.
            Some(_) if function.is_overloadable() => {
                format!("{}{id}_{}", self.prefix, function.name)
            }
            Some(_) => format!("{}{}", self.prefix, function.name),
            None => function.name.to_string(),
        }
    }

    /// Prints the kernel and the functions and variables that it reaches in its own source, but not
    /// the definitions of structs.
    ///
    /// # Errors
    /// Fails at the first part that is not understood, or at a variable that keeps its value
    /// between launches. The printed kernel is built as a separate program, so it could not share
    /// that variable with the source's other kernels.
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
        // The variables are printed first, since a function may use one that is defined after it.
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

/// Returns the functions and variables that a kernel reaches, without entering the functions that
/// Rust supplies as generic arguments.
fn reached(
    tree: &Tree,
    kernel: FunctionId,
) -> Result<(FxHashSet<FunctionId>, FxHashSet<VariableId>)> {
    let mut functions = FxHashSet::from_iter([kernel]);
    let mut variables = FxHashSet::default();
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
                if let Storage::Program = variable.storage
                    && let Some(value) = variable.initializer
                {
                    tree.walk_expression(value, &mut |_| {}, &mut |part| pending.push(part));
                }
            }
            _ => {}
        }
    }
    Ok((functions, variables))
}
