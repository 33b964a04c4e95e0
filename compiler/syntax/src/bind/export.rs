//! The types that are asked for by name.

use super::Binder;
use crate::parse::Tagged;
use crate::tree::Definition;
use clbind_model::{Diagnostic, Type, suggestion};

impl Binder<'_> {
    pub(super) fn export(&mut self, name: &str) -> Result<Type, Box<Diagnostic>> {
        let found = self.found;
        let is_named = |&symbol: &_| self.text(symbol) == name;
        let at_file_scope = || {
            found
                .tagged
                .iter()
                .enumerate()
                .filter(|(_, it)| it.is_at_file_scope)
        };
        // As for the names in Rust, a typedef goes before a tag.
        let named = at_file_scope().find(|(_, it)| it.typedefs.iter().any(is_named));
        let named = named.or_else(|| at_file_scope().find(|(_, it)| it.tag.iter().any(is_named)));
        let Some((index, &Tagged { at, .. })) = named else {
            let names = at_file_scope().flat_map(|(_, it)| it.typedefs.iter().chain(&it.tag));
            let fix = suggestion(name, names.map(|&symbol| self.text(symbol)));
            return Err(Box::new(Diagnostic {
                message: format!("the source declares no struct, union or enum `{name}`. {fix}"),
                ..Diagnostic::default()
            }));
        };
        let ty = match found.tree.definitions[index] {
            Some(Ok(Definition::Enum(..))) => Type::Enum(index),
            _ => Type::Record(index),
        };
        self.named_type(&ty.into(), at).map_err(|error| {
            Box::new(Diagnostic {
                message: format!("`{name}` cannot be exported: {}", error.message),
                ..found.sources.diagnose(&error)
            })
        })
    }
}
