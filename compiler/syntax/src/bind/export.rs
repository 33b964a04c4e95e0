//! This module binds the types that the caller lists by name in `Request::exported`, so that they
//! get Rust types even if no kernel takes them.

use super::Binder;
use crate::parse::Tagged;
use crate::tree::Definition;
use clbind_model::{Diagnostic, Type};

impl Binder<'_> {
    /// Binds the struct, union or enum at file scope that has this typedef name or tag, if there is one.
    pub(super) fn export(&mut self, name: &str) -> Option<Result<Type, Box<Diagnostic>>> {
        let declarations = self.declarations;
        let is_named = |&symbol: &_| self.text(symbol) == name;
        let at_file_scope = || {
            declarations
                .tagged
                .iter()
                .enumerate()
                .filter(|(_, it)| it.is_at_file_scope)
        };
        // A typedef takes precedence over a tag, as it does when a type is named in Rust.
        let named = at_file_scope().find(|(_, it)| it.typedefs.iter().any(is_named));
        let named = named.or_else(|| at_file_scope().find(|(_, it)| it.tag.iter().any(is_named)));
        let (index, &Tagged { at, .. }) = named?;
        let ty = match declarations.tree.definitions[index] {
            Some(Ok(Definition::Enum(..))) => Type::Enum(index),
            _ => Type::Record(index),
        };
        Some(self.named_type(&ty.into(), at).map_err(|error| {
            Box::new(Diagnostic {
                message: format!("`{name}` cannot be exported: {}", error.message),
                ..declarations.sources.diagnose(&error)
            })
        }))
    }
}
