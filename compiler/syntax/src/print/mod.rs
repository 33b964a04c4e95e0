//! From the tree back to OpenCL C, with no macros, conditionals, typedefs or enums.

mod expression;
mod statement;
mod types;

pub use types::TypePrinter;

use crate::error::{Error, Result};
use crate::tree::{Attribute, Function, Item, Storage, Tree, VariableId};
use clbind_model::ErrorKind;
use std::sync::Arc;

struct Printer<'a> {
    tree: &'a Tree,
    types: TypePrinter<'a>,
    text: String,
    indent: usize,
}

/// # Errors
/// The first part of the tree that is not understood.
pub fn print(tree: &Tree) -> Result<String, Arc<Error>> {
    let types = TypePrinter {
        tree,
        prefix: "",
        is_plain: false,
    };
    let mut printer = Printer {
        tree,
        types,
        text: String::new(),
        indent: 0,
    };
    // The structs come first, and may need the extensions.
    for item in &tree.items {
        if let Item::Pragma(pragma) = item
            && pragma.contains("enable")
        {
            printer.text += &format!("#pragma {pragma}\n");
        }
    }
    printer.text += &types.definitions(&|_| true)?;
    for item in &tree.items {
        match *item {
            Item::Variable(id) => {
                printer.variable(id)?;
                printer.text += ";\n";
            }
            Item::Prototype(id) => printer.function(tree.function(id), false)?,
            Item::Function(id) => printer.function(tree.function(id), true)?,
            Item::Pragma(ref pragma) if pragma.contains("EXTENSION") => {}
            Item::Pragma(ref pragma) => printer.text += &format!("#pragma {pragma}\n"),
            Item::Unknown(ref error) => return Err(error.clone()),
        }
    }
    Ok(without_trigraphs(&printer.text))
}

/// A spliced line or `#` can leave `??` in a literal, which a compiler would decode a second time.
pub fn without_trigraphs(text: &str) -> String {
    text.replace("??", "?\\?").replace("??", "?\\?")
}

impl Attribute {
    /// As it is written, with a space after it. A mere hint may be left out.
    ///
    /// # Errors
    /// If its arguments are not understood.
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

impl Printer<'_> {
    fn function(&mut self, function: &Function, has_body: bool) -> Result<()> {
        let parameters = function.parameters.iter().map(|&id| {
            let parameter = self.tree.variable(id);
            self.types.declare(&parameter.ty, &parameter.name)
        });
        let list = parameters.collect::<Result<Vec<_>>>()?.join(", ");
        let declarator = format!(
            "{}({})",
            function.name,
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
        self.text += &self.types.declare_variable(&variable.ty, &variable.name)?;
        if let Some(value) = variable.initializer {
            self.text += " = ";
            self.expression(value, expression::ASSIGNMENT)?;
        }
        Ok(())
    }
}
