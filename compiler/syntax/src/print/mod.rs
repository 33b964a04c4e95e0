//! This module prints the tree as OpenCL C, with no macros, conditionals, typedefs or enums.

mod conversions;
mod expression;
mod linked;
mod statement;
mod types;

pub use conversions::Conversions;
pub use linked::Linked;
pub use types::TypePrinter;

use crate::error::{Error, Result};
use crate::tree::{Attribute, FunctionId, Item, Storage, Tree, VariableId};
use clbind_model::ErrorKind;
use std::sync::Arc;

struct Printer<'a> {
    tree: &'a Tree,
    types: TypePrinter<'a>,
    linked: Linked<'a>,
    conversions: Conversions,
    text: String,
    indent: usize,
}

/// Prints a whole tree as OpenCL C.
///
/// # Errors
/// Fails at the first part of the tree that is not understood.
pub fn print(tree: &Tree) -> Result<String, Arc<Error>> {
    let types = TypePrinter {
        tree,
        prefix: "",
        is_plain: false,
    };
    let mut printer = Printer::new(types);
    // The pragmas that enable extensions are printed first, since the structs may need them.
    for item in &tree.items {
        if let Item::Pragma(pragma) = item
            && pragma.contains("enable")
        {
            printer.text += &format!("#pragma {pragma}\n");
        }
    }
    printer.text += &types.definitions(&|_| true)?;
    printer.items(&|_| true)?;
    Ok(without_trigraphs(&printer.text))
}

/// Escapes each `??` in `text`. A spliced line or `#` can leave one in a literal, where a compiler
/// would read it as a trigraph.
pub fn without_trigraphs(text: &str) -> String {
    text.replace("??", "?\\?").replace("??", "?\\?")
}

impl Attribute {
    /// Returns the attribute as OpenCL C, with a space after it. A hint whose arguments are not
    /// understood gives an empty text.
    ///
    /// # Errors
    /// Fails if the arguments of any other attribute are not understood.
    pub fn print(&self) -> Result<String, Arc<Error>> {
        let name = &self.name;
        Ok(match self.arguments.as_deref() {
            Some([]) => format!("__attribute__(({name})) "),
            Some(numbers) => {
                let numbers = Vec::from_iter(numbers.iter().map(i128::to_string));
                format!("__attribute__(({name}({}))) ", numbers.join(", "))
            }
            None if name.ends_with("_hint") => String::new(),
            None => {
                let message = format!("clbind does not understand the attribute `{name}`");
                return Err(ErrorKind::Unsupported.at(self.span, message, "remove it"));
            }
        })
    }
}

impl<'a> Printer<'a> {
    fn new(types: TypePrinter<'a>) -> Self {
        Self {
            tree: types.tree,
            types,
            linked: Linked::default(),
            conversions: Conversions::default(),
            text: String::new(),
            indent: 0,
        }
    }

    /// Prints the declarations and pragmas at file scope that `is_wanted` accepts.
    fn items(&mut self, is_wanted: &dyn Fn(&Item) -> bool) -> Result<()> {
        for item in self.tree.items.iter().filter(|item| is_wanted(item)) {
            match *item {
                Item::Variable(id) => {
                    self.variable(id)?;
                    self.text += ";\n";
                }
                Item::Prototype(id) => self.function(id, false)?,
                Item::Function(id) => self.function(id, true)?,
                Item::Pragma(ref pragma) if pragma.contains("EXTENSION") => {}
                Item::Pragma(ref pragma) => self.text += &format!("#pragma {pragma}\n"),
                Item::Unknown(ref error) => return Err(error.clone()),
            }
        }
        Ok(())
    }

    fn variable_name(&self, id: VariableId) -> String {
        let variable = self.tree.variable(id);
        match variable.storage == Storage::Extern || variable.name.is_empty() {
            true => variable.name.to_string(),
            false => format!("{}{}", self.linked.prefix, variable.name),
        }
    }

    fn function(&mut self, id: FunctionId, has_body: bool) -> Result<()> {
        let function = self.tree.function(id);
        let added = (function.body.is_some() && !self.linked.parameters.is_empty())
            .then(|| Ok(self.linked.parameters.to_owned()));
        let parameters = function.parameters.iter().map(|&id| {
            self.types
                .declare(&self.tree.variable(id).ty, &self.variable_name(id))
        });
        let list = parameters
            .chain(added)
            .collect::<Result<Vec<_>>>()?
            .join(", ");
        let declarator = format!(
            "{}({})",
            self.linked.function_name(self.tree, id),
            if list.is_empty() { "void" } else { &list }
        );
        self.text += if function.is_kernel {
            "\nkernel "
        } else {
            "\n"
        };
        for attribute in &function.attributes {
            self.text += &attribute.print()?;
        }
        self.text += &self.types.declare(&function.returns, &declarator)?;
        match function.body.as_deref().filter(|_| has_body) {
            Some(body) => self.block(body)?,
            None => self.text += ";",
        }
        self.text += "\n";
        Ok(())
    }

    fn variable(&mut self, id: VariableId) -> Result<()> {
        let variable = self.tree.variable(id);
        self.text += match variable.storage {
            Storage::Static => "static ",
            Storage::Extern => "extern ",
            _ => "",
        };
        for attribute in &variable.attributes {
            self.text += &attribute.print()?;
        }
        self.text += &self
            .types
            .declare_variable(&variable.ty, &self.variable_name(id))?;
        if let Some(value) = variable.initializer {
            self.text += " = ";
            self.expression(value, expression::ASSIGNMENT)?;
        }
        Ok(())
    }
}
