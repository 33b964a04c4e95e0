//! The kernel that a launch runs.
//!
//! A checked kernel takes its own arguments, and then a `uint` for each sampler's flags and for each
//! `image1d_buffer_t`'s width. If it has checks, it then takes each pointer's length in bytes as a `ulong`, a buffer of
//! fault records, and the index of its own record. An unchecked kernel takes only the last two of these.
//!
//! A kernel that runs its work-groups as loops takes the lengths of its `local` arguments even if it has no checks, and
//! takes the grid last of all.

use super::pointer::Parts;
use super::statement::may_fault;
use super::types::space_keyword;
use super::{Emitter, NOT_INLINED};
use crate::ir::{
    CheckedKernel, EntryKind, Input, Memory, Pointer, RECORD_ARGUMENTS, RECORD_PARAMETERS, Storage,
    Type, Wrapper,
};
use clbind_model::Space;
use clbind_syntax::without_trigraphs;

/// The parameters of a checked kernel, and how they reach the function that has the source's code.
pub(super) struct Interface {
    pub parameters: Vec<Parameter>,
    /// The names of each `local` argument and of its length, if the kernel clears that memory.
    pub local_arguments: Vec<(String, String)>,
    /// The call of that function, which needs the parameters and a variable `state`.
    pub call: String,
}

pub(super) struct Parameter {
    declaration: String,
    pub name: String,
}

impl Parameter {
    fn new(declaration: String, name: &str) -> Self {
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
        self.line(&format!("    {};", interface.call));
        if self.has_checks {
            self.record_fault();
        }
        self.line("}");
    }

    /// Declares the variables in local memory, as only a kernel may, and returns their names.
    pub(super) fn declare_local_variables(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for id in self.variables_in(Storage::Local) {
            let declaration = self.declare_variable(id);
            self.line(&format!("    local {declaration};"));
            names.push(self.variable_name(id));
        }
        names
    }

    fn interface(&mut self, kernel: &CheckedKernel) -> Interface {
        let module = self.module;
        let mut parameters = Vec::new();
        let mut companions = Vec::new();
        let mut lengths = Vec::new();
        let mut local_arguments = Vec::new();
        let mut arguments = vec!["&state".to_owned()];
        let ids = &module.functions[kernel.function].parameters;
        for (&input, &id) in kernel.inputs.iter().zip(ids) {
            let name = self.variable_name(id);
            match (input, module.variables[id].ty) {
                (Input::Memory(memory), Type::Pointer(ty)) => {
                    parameters.push(Parameter::new(pointer_parameter(memory, ty, &name), &name));
                    let is_cleared = kernel.loops.is_some() && ty.space == Space::Local;
                    let mut length = "0".to_owned();
                    if self.has_checks || is_cleared {
                        length = format!("length_{name}");
                        lengths.push(Parameter::new(format!("ulong {length}"), &length));
                    }
                    if is_cleared {
                        local_arguments.push((name.clone(), length.clone()));
                    }
                    let parts = Parts::at_start(ty, &name, length, memory.object);
                    let pointer_type = self.helpers.pointer_type(ty);
                    arguments.push(format!("({pointer_type}){}", parts.initializer()));
                    continue;
                }
                (Input::SamplerFlags(_) | Input::BufferWidth(_), ty) => {
                    companions.push(Parameter::new(self.declare(ty, &name), &name));
                }
                (_, ty) => parameters.push(Parameter::new(self.declare(ty, &name), &name)),
            }
            arguments.push(name);
        }
        parameters.extend(companions);
        parameters.extend(lengths);
        if self.has_checks {
            parameters.push(Parameter::new(
                RECORD_PARAMETERS.to_owned(),
                RECORD_ARGUMENTS,
            ));
        }
        Interface {
            parameters,
            local_arguments,
            call: format!(
                "{}({})",
                self.function_name(kernel.function),
                arguments.join(", ")
            ),
        }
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
        let attribute = if self.module.isolates_checks() {
            NOT_INLINED
        } else {
            ""
        };
        let helper = self.helpers.record_fault(attribute);
        self.line(&format!("    {helper}(&state, {RECORD_ARGUMENTS}, get_global_id(0), get_global_id(1), get_global_id(2));"));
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
