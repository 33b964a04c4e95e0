//! The new kernel, which calls the source's and records its fault.

use super::Printer;
use super::function::KEPT;
use super::image::has_number;
use super::pointer::keyword;
use crate::refusal::Result;
use clbind_model::checks::RECORD_WORDS;
use clbind_model::{Qualified, Space, Type};
use clbind_syntax::tree::{FunctionId, VariableId};

pub(super) const RECORD_PARAMETERS: &str = "global ulong *records, uint index";

/// The statements that put the fault in `state` into the launch's record, unless that has one.
pub(super) fn recording() -> String {
    format!(
        "    global ulong *record = records + {RECORD_WORDS} * index;
    if (state.site != 0 && atomic_cmpxchg((global uint *)record, 0u, state.site) == 0) {{
        ((global uint *)record)[1] = state.origin;
        record[1] = state.offset;
        record[2] = state.length;
        for (uint d = 0; d < 3; d++) record[3 + d] = get_global_id(d);
    }}
"
    )
}

impl Printer<'_> {
    /// Its name, its text, and whether it has `restrict`.
    pub(super) fn kernel(&mut self, id: FunctionId) -> Result<(String, String, bool)> {
        let (function, has_sites) = (self.tree.function(id), !self.sites.is_empty());
        let (mut parameters, mut numbers, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        let (mut arguments, mut has_restrict) = (vec!["&state".to_owned()], false);
        for &id in &function.parameters {
            let (variable, name) = (self.tree.variable(id), self.variable_name(id));
            let Type::Pointer(to) = &variable.ty.bare else {
                parameters.push(self.declare(&variable.ty, &name, variable.span)?);
                let number = has_number(&variable.ty).then(|| format!("number_{name}"));
                numbers.extend(number.iter().map(|number| format!("uint {number}")));
                arguments.extend([name].into_iter().chain(number));
                continue;
            };
            let is_restrict = variable.ty.qualifiers.is_restrict && self.plan.is_some();
            let restrict = if is_restrict { "restrict " } else { "" };
            has_restrict |= is_restrict;
            parameters.push(format!("{} *{restrict}{name}", self.pointee(id, to)));
            let (space, origin) = (self.tree.space(to.qualifiers), self.origin(id));
            let length = if has_sites {
                format!("length_{name}")
            } else {
                "0".into()
            };
            lengths.push(format!("ulong {length}"));
            let base = format!("({}uchar *){name}", keyword(space));
            arguments.push(self.make_pointer(space, &base, &length, origin));
        }
        parameters.extend(numbers);
        let mut record = String::new();
        // PoCL 3.1 misaligns such an argument of a kernel that calls no work-item function.
        let is_aligned = |&id: &VariableId| {
            let ty = &self.tree.variable(id).ty;
            matches!(ty.bare, Type::Record(_))
                && self.tree.size_and_align(ty).is_some_and(|it| it.1 > 16)
        };
        if function.parameters.iter().any(is_aligned) {
            record = "    volatile size_t id = get_global_id(0);\n".into();
        }
        if has_sites {
            parameters.extend(lengths);
            parameters.extend([RECORD_PARAMETERS.to_owned()]);
            record += &recording();
        }
        let kept = function
            .attributes
            .iter()
            .filter(|attribute| KEPT.contains(&&*attribute.name));
        let attributes = kept
            .map(|attribute| attribute.print())
            .collect::<Result<String>>()?;
        let name = self.fresh(&format!("checked_{}", function.name));
        let text = format!(
            "\nkernel {attributes}void {name}({}) {{\n    clbind_state state = {{0}};\n{}    {}({});\n{record}}}\n",
            parameters.join(", "),
            self.local_variables()?,
            self.function_name(id),
            arguments.join(", ")
        );
        Ok((name, text, has_restrict))
    }

    /// What a pointer parameter is declared to point to.
    fn pointee(&self, id: VariableId, to: &Qualified) -> String {
        let space = self.tree.space(to.qualifiers);
        // A driver aligns local memory for the type that is pointed to.
        let element = match self.tree.size_and_align(to).map_or(1, |it| it.1) {
            align @ 8.. if space == Space::Local => format!("uint{}", (align / 4).min(16)),
            2.. if space == Space::Local => "uint".into(),
            _ => "uchar".into(),
        };
        let is_read = space == Space::Global && !self.origins.is_written(id);
        format!(
            "{}{}{element}",
            keyword(space),
            if is_read { "const " } else { "" }
        )
    }

    fn local_variables(&mut self) -> Result<String> {
        let mut text = String::new();
        for id in self.locals.clone() {
            let name = self.variable_name(id);
            text += &format!(
                "    local {};\n    state.{name} = (local uchar *)&{name};\n",
                self.declare_variable(id, &name)?
            );
        }
        Ok(text)
    }
}
