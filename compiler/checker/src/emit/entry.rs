//! The kernel that a launch runs.
//!
//! A checked kernel takes its own arguments, and then a `uint` for each sampler's flags and for each
//! `image1d_buffer_t`'s width. If it has checks, it then takes each pointer's length in bytes as a `ulong`, a buffer of
//! fault records, and the index of its own record. An unchecked kernel takes only the last two of these.

use super::Emitter;
use super::pointer::Parts;
use super::types::space_keyword;
use crate::ir::{
    CheckedKernel, EntryKind, Input, Memory, Pointer, RECORD_ARGUMENTS, RECORD_PARAMETERS, Type,
    Wrapper,
};
use clbind_model::Space;
use clbind_syntax::without_trigraphs;

impl Emitter<'_> {
    pub(super) fn entry(&mut self) {
        let has_checks = self.module.count_checks() > 0;
        match &self.module.entry.kind {
            EntryKind::Checked(kernel) => self.checked_kernel(kernel, has_checks),
            EntryKind::Unchecked(kernel) => {
                for wrapper in &kernel.wrappers {
                    self.wrapper(wrapper, has_checks);
                }
                self.code += &without_trigraphs(&kernel.text);
            }
        }
    }

    fn checked_kernel(&mut self, kernel: &CheckedKernel, has_checks: bool) {
        let module = self.module;
        let mut parameters = Vec::new();
        let mut companions = Vec::new();
        let mut lengths = Vec::new();
        let mut arguments = vec!["&state".to_owned()];
        for (&input, &id) in kernel
            .inputs
            .iter()
            .zip(&module.functions[kernel.function].parameters)
        {
            let name = self.variable_name(id);
            match (input, module.variables[id].ty) {
                (Input::Memory(memory), Type::Pointer(ty)) => {
                    parameters.push(pointer_parameter(memory, ty, &name));
                    lengths.push(format!("ulong length_{name}"));
                    let length = if has_checks {
                        format!("length_{name}")
                    } else {
                        "0".to_owned()
                    };
                    let parts = Parts::at_start(ty, &name, length, memory.object);
                    arguments.push(format!(
                        "({}){}",
                        self.helpers.pointer_type(ty),
                        parts.initializer()
                    ));
                    continue;
                }
                (Input::SamplerFlags(_) | Input::BufferWidth(_), ty) => {
                    companions.push(self.declare(ty, &name))
                }
                (_, ty) => parameters.push(self.declare(ty, &name)),
            }
            arguments.push(name);
        }
        parameters.extend(companions);
        if has_checks {
            parameters.extend(lengths);
            parameters.push(RECORD_PARAMETERS.to_owned());
        }

        let name = &module.entry.name;
        self.line(&format!(
            "\nkernel {}void {name}({}) {{",
            kernel.attributes,
            parameters.join(", ")
        ));
        self.line("    clbind_state state = {0};");
        for id in self.local_variables() {
            let declaration = self.declare_variable(id);
            let name = self.variable_name(id);
            self.line(&format!("    local {declaration};"));
            self.line(&format!("    state.{name} = (local uchar *)&{name};"));
        }
        self.line(&format!(
            "    {}({});",
            self.function_name(kernel.function),
            arguments.join(", ")
        ));
        if kernel.asks_for_id {
            self.line("    volatile size_t id = get_global_id(0);");
        }
        if has_checks {
            self.record_fault();
        }
        self.line("}");
    }

    fn wrapper(&mut self, wrapper: &Wrapper, has_checks: bool) {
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
        if has_checks {
            self.record_fault();
        }
        self.line("    return result;");
        self.line("}");
    }

    fn record_fault(&mut self) {
        let helper = self.helpers.record_fault();
        self.line(&format!("    {helper}(&state, {RECORD_ARGUMENTS});"));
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
