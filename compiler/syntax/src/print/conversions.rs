//! The functions that copy a struct into its counterpart of another source.

use super::TypePrinter;
use crate::error::{Error, Result};
use clbind_model::{Length, Type};
use rustc_hash::FxHashSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Conversions {
    /// Their definitions, each after those that it calls.
    pub text: String,
    defined: FxHashSet<(usize, usize)>,
}

impl Conversions {
    /// The function that converts, if these are two different structs or unions.
    ///
    /// # Errors
    /// If one is not understood.
    pub fn function(
        &mut self,
        types: TypePrinter<'_>,
        from: &Type,
        to: &Type,
    ) -> Result<Option<String>, Arc<Error>> {
        let (&Type::Record(a), &Type::Record(b), Some(ours), Some(theirs)) =
            (from, to, types.tree.members(from), types.tree.members(to))
        else {
            return Ok(None);
        };
        let name = format!("clbind_convert_{a}_{b}");
        if a != b && self.defined.insert((a, b)) {
            let mut pairs = types.tree.paired_fields(from, to).unwrap_or_default();
            // A device function's unions have no field that does not fill them.
            pairs.truncate(if ours.is_union { 1 } else { usize::MAX });
            let mut body = String::new();
            for (source, target) in pairs {
                let (field, mut indices) = (&*ours.fields[source].1, String::new());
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
                    .function(types, field.element(), theirs.fields[target].1.element())?
                    .unwrap_or_default();
                let (source, target) = (types.field(from, source), types.field(to, target));
                body += &format!("to.{target}{indices} = {convert}(from.{source}{indices});\n");
            }
            let (from, to) = (types.name(from)?, types.name(to)?);
            self.text += &format!(
                "\nstatic {to} {name}({from} from) {{\n    {to} to = {{0}};\n{body}    return to;\n}}\n"
            );
        }
        Ok((a != b).then_some(name))
    }
}
