//! The source's functions.

use super::Printer;
use super::division::Guard;
use super::image::has_number;
use super::types::is_volatile;
use crate::refusal::{Result, refuse};
use clbind_model::Type;
use clbind_syntax::tree::{Attribute, ExpressionId, FunctionId, StatementKind};
use std::collections::HashMap;

/// Attributes that only promise or advise, and so can be left out.
const DROPPED: &str = "always_inline noinline flatten hot cold overloadable unused used const pure \
    nothrow noreturn nonnull convergent noduplicate nodebug deprecated visibility warn_unused_result \
    maybe_unused vec_type_hint work_group_size_hint nosvm";

/// Those that the new kernel takes over.
pub(super) const KEPT: [&str; 2] = ["reqd_work_group_size", "intel_reqd_sub_group_size"];

/// The function that is being printed.
#[derive(Default)]
pub(super) struct Body {
    pub text: String,
    pub indent: usize,
    temporaries: Vec<String>,
    pub has_result: bool,
    pub has_endless_loop: bool,
    /// The expression of the statement, whose value nothing uses.
    pub discarded: Option<ExpressionId>,
    /// The temporaries of the expressions that were evaluated ahead of their places.
    pub evaluated: HashMap<ExpressionId, String>,
    /// For a division that is yet to be printed, the tests that may drop some of its lanes.
    pub guards: HashMap<ExpressionId, Vec<Guard>>,
}

impl Printer<'_> {
    pub(super) fn function_name(&self, id: FunctionId) -> String {
        let name = self
            .tree
            .function(id)
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("f{id}_{name}")
    }

    /// A new variable, which is assigned before each use.
    pub(super) fn temporary(&mut self, ty: &str) -> String {
        let name = format!("t{}", self.body.temporaries.len());
        self.body.temporaries.push(format!("    {ty} {name};\n"));
        name
    }

    pub(super) fn check_attributes(&self, attributes: &[Attribute]) -> Result<()> {
        let is_known =
            |name: &str| KEPT.contains(&name) || DROPPED.split(' ').any(|known| known == name);
        match attributes
            .iter()
            .find(|attribute| !is_known(&attribute.name))
        {
            Some(Attribute { name, span, .. }) => refuse(
                *span,
                format!("clbind does not know what the attribute `{name}` does"),
                "remove it",
            ),
            None => Ok(()),
        }
    }

    pub(super) fn function(&mut self, id: FunctionId) -> Result<String> {
        let function = self.tree.function(id);
        self.check_attributes(&function.attributes)?;
        self.body = Body {
            has_result: function.returns.bare != Type::Void,
            ..Body::default()
        };
        let (mut parameters, mut start) = (
            vec!["private clbind_state *state".to_owned()],
            String::new(),
        );
        for &id in &function.parameters {
            let (variable, name) = (self.tree.variable(id), self.variable_name(id));
            self.check_attributes(&variable.attributes)?;
            if self.origins.addressed.contains(&id) || is_volatile(&variable.ty) {
                // The parameter is copied into a variable, which can be aligned and `volatile`.
                parameters.push(self.declare(
                    &variable.ty,
                    &format!("given_{name}"),
                    variable.span,
                )?);
                start += &format!(
                    "    {} = given_{name};\n",
                    self.declare_variable(id, &name)?
                );
            } else {
                parameters.push(self.declare(&variable.ty, &name, variable.span)?);
            }
            parameters.extend(has_number(&variable.ty).then(|| format!("uint number_{name}")));
        }
        let (returns, body) = (
            self.type_name(&function.returns, function.span)?,
            function.body.as_deref().unwrap_or_default(),
        );
        // A pragma must come first in its block.
        let is_enclosed = body
            .iter()
            .any(|statement| matches!(statement.kind, StatementKind::Pragma(_)));
        self.statements(body)?;
        let Body {
            mut text,
            temporaries,
            has_result,
            has_endless_loop,
            ..
        } = std::mem::take(&mut self.body);
        if is_enclosed {
            text = format!("    {{\n{text}    }}\n");
        }
        start.extend(temporaries);
        start += if has_endless_loop {
            "    volatile uchar side_effect;\n"
        } else {
            ""
        };
        if self.joins.jumping.contains(&id) {
            // A compiler would turn a plain variable back into the jump.
            start += "    volatile bool has_jumped = 0;\n";
        }
        if has_result {
            start += &format!("    {returns} result = {};\n", self.zero(&function.returns));
            text += "    return result;\n";
        }
        Ok(format!(
            "\nstatic {returns} {}({}) {{\n{start}{text}}}\n",
            self.function_name(id),
            parameters.join(", ")
        ))
    }
}
