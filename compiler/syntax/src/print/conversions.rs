//! This module prints the functions that copy a struct into its counterpart, which is the same
//! struct as another source declares it.

use super::TypePrinter;
use crate::error::{Error, Result};
use clbind_model::{Length, Type};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The functions that a printed program needs to convert structs between two sources.
#[derive(Default)]
pub struct Conversions {
    /// The functions' definitions, each after those that it calls.
    pub text: String,
    /// The indices of the source and target struct of each function in `text`.
    defined: FxHashSet<(usize, usize)>,
}

impl Conversions {
    /// Returns the name of the function that converts `from` to `to`, and defines it if it is new.
    /// Returns `None` unless they are two different structs or unions.
    ///
    /// # Errors
    /// Fails if one of the types is not understood.
    pub fn function(
        &mut self,
        types: TypePrinter<'_>,
        from: &Type,
        to: &Type,
    ) -> Result<Option<String>, Arc<Error>> {
        let &Type::Record(a) = from else {
            return Ok(None);
        };
        let &Type::Record(b) = to else {
            return Ok(None);
        };
        let Some(from_members) = types.tree.members(from) else {
            return Ok(None);
        };
        let Some(to_members) = types.tree.members(to) else {
            return Ok(None);
        };
        let name = format!("clbind_convert_{a}_{b}");
        if a != b && self.defined.insert((a, b)) {
            let mut pairs = types.tree.paired_fields(from, to).unwrap_or_default();
            // Copying one field of a union is enough, since a union that is passed to or from a
            // device function must have fields that each cover all of its bytes.
            pairs.truncate(if from_members.is_union { 1 } else { usize::MAX });
            let mut body = String::new();
            for (source, target) in pairs {
                let field = &*from_members.fields[source].1;
                let mut indices = String::new();
                let lengths = std::iter::successors(Some(field), |ty| ty.inner());
                body += "    ";
                for (depth, ty) in lengths.enumerate() {
                    if let Type::Array(_, Length::Fixed(length)) = ty.bare {
                        body +=
                            &format!("for (uint i{depth} = 0; i{depth} < {length}; i{depth}++) ");
                        indices += &format!("[i{depth}]");
                    }
                }
                let convert = self
                    .function(
                        types,
                        field.element(),
                        to_members.fields[target].1.element(),
                    )?
                    .unwrap_or_default();
                let source = types.field(from, source);
                let target = types.field(to, target);
                body += &format!("to.{target}{indices} = {convert}(from.{source}{indices});\n");
            }
            let from = types.name(from)?;
            let to = types.name(to)?;
            self.text += &format!(
                "\nstatic {to} {name}({from} from) {{\n    {to} to = {{0}};\n{body}    return to;\n}}\n"
            );
        }
        Ok((a != b).then_some(name))
    }
}
