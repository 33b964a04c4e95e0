//! The kernel that a launch runs.
//!
//! It takes the source kernel's parameters, and then the [`ExtraParameter`]s that it needs.

use super::pointer::Parts;
use super::statement::may_fault;
use super::types::space_keyword;
use super::{Emitter, NOT_INLINED};
use crate::ir::{
    CheckedKernel, EntryKind, Input, Memory, Numeric, ObjectId, ObjectKind, Pointer,
    RECORD_ARGUMENTS, Storage, Type, Wrapper,
};
use clbind_model::Space;
use clbind_model::checks::ExtraParameter;
use clbind_syntax::without_trigraphs;

/// The parameters of a checked kernel, and how they reach the function that has the source's code.
pub(super) struct Interface {
    pub parameters: Vec<Parameter>,
    /// The local memory that the kernel clears.
    pub cleared: Vec<Cleared>,
    /// The call of that function, which needs the parameters and a variable `state`.
    pub call: String,
}

/// An object in local memory that a work-group fills with zeros.
pub(super) struct Cleared {
    /// The text of a `local uchar *` to the object's start.
    pub start: String,
    /// The text of the object's size.
    pub bytes: String,
    align: u64,
}

pub(super) struct Parameter {
    declaration: String,
    pub name: String,
}

impl Parameter {
    pub(super) fn new(declaration: String, name: &str) -> Self {
        let name = name.to_owned();
        Self { declaration, name }
    }
}

impl Interface {
    pub(super) fn declarations(&self) -> Vec<String> {
        self.parameters
            .iter()
            .map(|it| it.declaration.clone())
            .collect()
    }
}

impl Emitter<'_> {
    pub(super) fn entry(&mut self) {
        match &self.module.entry.kind {
            EntryKind::Checked(kernel) => self.checked_kernel(kernel),
            EntryKind::Unchecked(kernel) => {
                for wrapper in &kernel.wrappers {
                    self.wrapper(wrapper);
                }
                self.code += &without_trigraphs(&kernel.text);
                if self.has_checks {
                    self.extra_parameters =
                        vec![ExtraParameter::Records, ExtraParameter::RecordIndex];
                }
            }
        }
    }

    fn checked_kernel(&mut self, kernel: &CheckedKernel) {
        let interface = self.interface(kernel);
        if kernel.loops.is_some() {
            return self.kernel_with_loops(&interface);
        }
        let mut attributes = String::new();
        if let Some([x, y, z]) = kernel.required_size {
            attributes += &format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) ");
        }
        if let Some(size) = kernel.required_sub_group_size {
            attributes += &format!("__attribute__((intel_reqd_sub_group_size({size}))) ");
        }
        for attribute in &kernel.vendor_attributes {
            attributes += &format!("__attribute__(({attribute})) ");
        }
        let name = &self.module.entry.name;
        let parameters = interface.declarations().join(", ");
        self.line(&format!(
            "\nkernel {attributes}void {name}({parameters}) {{"
        ));
        self.line("    clbind_state state = {0};");
        for name in self.declare_local_variables() {
            self.line(&format!("    state.{name} = (local uchar *)&{name};"));
        }
        self.set_up_instruments();
        self.clear_together(&interface.cleared, kernel.may_skip_clearing);
        let records_at_once = self.has_checks && kernel.records_at_once;
        if records_at_once {
            self.line("    state.records = records;");
            self.line("    state.index = index;");
        }
        self.line(&format!("    {};", interface.call));
        if self.has_checks && !records_at_once {
            self.record_fault();
        }
        self.line("}");
    }

    /// Emits the statements with which the work-items of a work-group share the clearing of its local memory. `may_skip`
    /// says whether the kernel has the parameter `uncleared`.
    fn clear_together(&mut self, objects: &[Cleared], may_skip: bool) {
        let count = objects.len();
        if count == 0 {
            return;
        }
        if may_skip {
            self.line(&format!(
                "    if (uncleared != {}u) {{",
                (1u32 << count) - 1
            ));
            self.indent += 1;
        }
        for (bit, object) in objects.iter().enumerate() {
            let unit = match object.align {
                ..4 => Numeric::BYTE,
                align => Numeric::UINT.with_lanes((align.min(16) / 4) as u8),
            };
            let clear = self.helpers.for_integers("clear_share", "clear", unit, &[]);
            let call = format!("{clear}({}, {});", object.start, object.bytes);
            self.line(&match may_skip && count > 1 {
                true => format!("    if (!(uncleared >> {bit} & 1)) {call}"),
                false => format!("    {call}"),
            });
        }
        self.line("    barrier(CLK_LOCAL_MEM_FENCE);");
        if may_skip {
            self.indent -= 1;
            self.line("    }");
        }
    }

    /// Declares the variables in local memory, as only a kernel may, and returns their names.
    pub(super) fn declare_local_variables(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for id in self.variables_in(Storage::Local) {
            let declaration = self.declare_flattened(id);
            self.line(&format!("    local {declaration};"));
            names.push(self.variable_name(id));
        }
        names
    }

    fn interface(&mut self, kernel: &CheckedKernel) -> Interface {
        let module = self.module;
        let mut parameters = Vec::new();
        let mut extras = Vec::new();
        let mut cleared = Vec::new();
        let mut arguments = vec!["&state".to_owned()];
        let ids = &module.functions[kernel.function].parameters;
        for (&input, &id) in kernel.inputs.iter().zip(ids) {
            let name = self.variable_name(id);
            match (input, module.variables[id].ty) {
                (Input::Memory(memory), Type::Pointer(ty)) => {
                    let position = parameters.len();
                    parameters.push(Parameter::new(pointer_parameter(memory, ty, &name), &name));
                    let mut add_number = |kind, prefix| {
                        let name = format!("{prefix}_{name}");
                        extras.push((kind, Parameter::new(format!("ulong {name}"), &name)));
                        name
                    };
                    let is_cleared = kernel.cleared.contains(&memory.object);
                    let length = match self.has_checks || is_cleared {
                        true => add_number(ExtraParameter::Length(position), "length"),
                        false => "0".to_owned(),
                    };
                    let mut start = name.clone();
                    if memory.has_offset {
                        let offset = add_number(ExtraParameter::Offset(position), "offset");
                        start = format!("({name} + {offset})");
                    }
                    if is_cleared {
                        let object = Cleared {
                            start: format!("(local uchar *){name}"),
                            bytes: length.clone(),
                            align: memory.align,
                        };
                        cleared.push((memory.object, object));
                    }
                    let parts = Parts::at_start(ty, &start, length, memory.object);
                    let pointer_type = self.helpers.pointer_type(ty);
                    arguments.push(format!("({pointer_type}){}", parts.initializer()));
                    continue;
                }
                (Input::SamplerFlags(position) | Input::BufferWidth(position), ty) => {
                    let parameter = Parameter::new(self.declare(ty, &name), &name);
                    extras.push((ExtraParameter::Extent(position), parameter));
                }
                (_, ty) => parameters.push(Parameter::new(self.declare(ty, &name), &name)),
            }
            arguments.push(name);
        }
        if kernel.may_skip_clearing {
            let uncleared = Parameter::new("uint uncleared".to_owned(), "uncleared");
            extras.push((ExtraParameter::Uncleared, uncleared));
        }
        if self.has_checks {
            let records = Parameter::new("global ulong *records".to_owned(), "records");
            extras.push((ExtraParameter::Records, records));
            let index = Parameter::new("uint index".to_owned(), "index");
            extras.push((ExtraParameter::RecordIndex, index));
        }
        extras.extend(
            kernel
                .instrumented
                .iter()
                .flat_map(|it| it.extra_parameters()),
        );
        for (kind, parameter) in extras {
            self.extra_parameters.push(kind);
            parameters.push(parameter);
        }
        let variables = kernel.cleared.iter();
        cleared.extend(variables.filter_map(|&id| Some((id, self.cleared_variable(id)?))));
        cleared.sort_by_key(|&(id, _)| kernel.cleared.iter().position(|&it| it == id));
        Interface {
            parameters,
            cleared: cleared.into_iter().map(|(_, object)| object).collect(),
            call: format!(
                "{}({})",
                self.function_name(kernel.function),
                arguments.join(", ")
            ),
        }
    }

    /// Describes an object for clearing it, unless it is an argument.
    fn cleared_variable(&self, object: ObjectId) -> Option<Cleared> {
        let ObjectKind::Variable(id) = self.module.objects[object].kind else {
            return None;
        };
        let variable = &self.module.variables[id];
        Some(Cleared {
            start: format!("state.{}", self.variable_name(id)),
            bytes: self.module.size_of(variable.ty).to_string(),
            align: variable.align,
        })
    }

    fn wrapper(&mut self, wrapper: &Wrapper) {
        let mut arguments = vec!["&state".to_owned()];
        arguments.extend((0..wrapper.argument_count).map(|position| format!("a{position}")));
        // A function with checks may have one more parameter, which tells a fault's message where it was called. A
        // wrapper passes 0, which names no call.
        let parameter_count = self.module.functions[wrapper.function].parameters.len();
        arguments.resize(1 + parameter_count, "0".to_owned());
        let function = self.function_name(wrapper.function);
        self.line(&format!("\nstatic {} {{", wrapper.signature));
        self.line("    clbind_state state = {0};");
        self.line(&format!(
            "    {} = {function}({});",
            wrapper.result,
            arguments.join(", ")
        ));
        if may_fault(&self.module.functions[wrapper.function]) && self.has_checks {
            self.record_fault();
        }
        self.line("    return result;");
        self.line("}");
    }

    fn record_fault(&mut self) {
        // The test spares a work-item that has no fault the computing of its ids.
        let (attribute, test) = match self.module.isolates_checks() {
            true => (NOT_INLINED, ""),
            false => ("", "if (state.site != 0) "),
        };
        let helper = self.helpers.record_fault(attribute);
        self.line(&format!("    {test}{helper}(&state, {RECORD_ARGUMENTS}, get_global_id(0), get_global_id(1), get_global_id(2));"));
    }
}

fn pointer_parameter(memory: Memory, ty: Pointer, name: &str) -> String {
    // A driver aligns local memory for the type that the parameter points to.
    let pointee = match memory.align {
        align @ 8.. if ty.space == Space::Local => format!("uint{}", align / 4),
        2.. if ty.space == Space::Local => "uint".to_owned(),
        _ => "uchar".to_owned(),
    };
    let constness = if memory.is_const { "const " } else { "" };
    let restrict = if memory.is_restrict { "restrict " } else { "" };
    format!(
        "{}{constness}{pointee} *{restrict}{name}",
        space_keyword(ty.space)
    )
}
