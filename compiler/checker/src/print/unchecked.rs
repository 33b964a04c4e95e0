//! The kernel of an `unsafe fn` or a `safe fn`, around its checked device functions.
//!
//! The kernel cannot become a helper, since it may declare `local` variables. So its functions hand
//! the record on, and each call of a device function writes its own fault there.

use super::Printer;
use super::kernel::{RECORD_PARAMETERS, recording};
use crate::refusal::Result;
use clbind_model::Qualified;
use clbind_syntax::tree::FunctionId;
use clbind_syntax::{Linked, TypePrinter};

impl Printer<'_> {
    /// As [`Self::kernel`].
    pub(super) fn unchecked_kernel(
        &mut self,
        kernel: FunctionId,
    ) -> Result<(String, String, bool)> {
        let (tree, has_sites) = (self.tree, !self.sites.is_empty());
        let (parameters, arguments) = if has_sites {
            (RECORD_PARAMETERS, "records, index")
        } else {
            ("", "")
        };
        let linked = Linked {
            prefix: "u_",
            parameters,
            arguments,
        };
        let types = TypePrinter {
            is_plain: false,
            ..self.type_printer()
        };
        let declare = |ty: &Qualified, name: &str| types.declare(&ty.bare.clone().into(), name);
        let mut text = String::new();
        for &id in &tree.device_functions {
            let (function, mut list, mut call) =
                (tree.function(id), Vec::new(), "&state".to_owned());
            for (index, &parameter) in function.parameters.iter().enumerate() {
                list.push(declare(&tree.variable(parameter).ty, &format!("a{index}"))?);
                call += &format!(", a{index}");
            }
            list.extend(has_sites.then(|| parameters.to_owned()));
            let list = if list.is_empty() {
                "void".into()
            } else {
                list.join(", ")
            };
            text += &format!(
                "\nstatic {}({list}) {{\n    clbind_state state = {{0}};\n    {} = {}({call});\n{}    return result;\n}}\n",
                declare(&function.returns, &linked.function_name(tree, id))?,
                declare(&function.returns, "result")?,
                self.function_name(id),
                if has_sites {
                    recording()
                } else {
                    String::new()
                },
            );
        }
        text += &linked.print(types, kernel, &mut self.conversions)?;
        Ok((linked.function_name(tree, kernel), text, false))
    }
}
