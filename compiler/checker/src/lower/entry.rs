//! Lowers the entry point of the emitted program, and prints the pragmas and type definitions that come before its
//! code.

use super::function::{REQUIRED_SIZE, REQUIRED_SUB_GROUP_SIZE, VENDOR_ATTRIBUTES};
use super::types::numeric;
use super::{Lowerer, Scope};
use crate::ir::{
    CheckedKernel, Entry, EntryKind, Input, Instrumented, Memory, Object, ObjectId, ObjectKind,
    RECORD_ARGUMENTS, RECORD_PARAMETERS, UncheckedKernel, Wrapper,
};
use crate::refusal::{Result, refuse};
use clbind_model::checks::BUFFER_ALIGNMENT;
use clbind_model::{ImageKind, Qualified, Space, Type};
use clbind_syntax::tree::{self, Item};
use clbind_syntax::{Linked, TypePrinter};

/// The greatest alignment that a driver can be asked to give a `local` argument: that of `uint16`.
const MAX_LOCAL_ALIGNMENT: u64 = 64;

impl Lowerer<'_> {
    pub(super) fn entry(&mut self, kernel: tree::FunctionId, scope: Scope) -> Result<()> {
        let (name, kind) = match scope {
            Scope::Kernel => self.checked_kernel(kernel)?,
            Scope::DeviceFunctions => self.unchecked_kernel(kernel)?,
        };
        self.ir.module.entry = Entry {
            name,
            parameter_count: self.tree.function(kernel).parameters.len(),
            kind,
        };
        self.ir.module.declarations = self.declarations(scope)?;
        Ok(())
    }

    fn declarations(&self, scope: Scope) -> Result<String> {
        let mut text = String::new();
        for item in &self.tree.items {
            if let Item::Pragma(pragma) = item
                && pragma.ends_with(": enable")
            {
                text += &format!("#pragma {pragma}\n");
            }
        }
        let checked_types = self.type_printer();
        text += &checked_types.definitions(&|index| self.records.contains_key(&index))?;
        if let (Scope::DeviceFunctions, Some(&first_own)) = (scope, self.tree.library_ends.last()) {
            let unchecked_types = self.unchecked_type_printer();
            text += &unchecked_types.definitions(&|index| index >= first_own)?;
        }
        Ok(text + &self.conversions.text)
    }

    fn checked_kernel(&mut self, id: tree::FunctionId) -> Result<(String, EntryKind)> {
        let function = self.tree.function(id);
        let mut inputs = Vec::new();
        for (position, &parameter) in function.parameters.iter().enumerate() {
            let declared = self.tree.variable(parameter);
            match &declared.ty.bare {
                Type::Pointer(to) => inputs.push(Input::Memory(Memory {
                    object: self.argument_object(position, declared, to),
                    align: self.argument_alignment(to),
                    has_offset: false,
                    is_restrict: declared.ty.qualifiers.is_restrict,
                    is_const: false,
                })),
                Type::Image(kind) => {
                    let object = self.argument_object(position, declared, &declared.ty);
                    inputs.push(Input::Image(object));
                    if *kind == ImageKind::Image1dBuffer {
                        inputs.push(Input::BufferWidth(position));
                    }
                }
                Type::Sampler => {
                    inputs.extend([Input::Value(position), Input::SamplerFlags(position)]);
                }
                _ => inputs.push(Input::Value(position)),
            }
        }
        let kernel = CheckedKernel {
            function: self.functions[&id],
            inputs,
            required_size: sizes_of_attribute(function, REQUIRED_SIZE)?,
            required_sub_group_size: sizes_of_attribute(function, REQUIRED_SUB_GROUP_SIZE)?
                .map(|[size]| size),
            vendor_attributes: vendor_attributes(function)?,
            cleared: Vec::new(),
            may_skip_clearing: false,
            records_at_once: false,
            loops: None,
            instrumented: self.instruments.map(|it| Instrumented {
                limits_loops: it.limits_loops,
                ..Instrumented::default()
            }),
        };
        let name = function
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // Oclgrind gives a kernel the `local` variables of each other whose name starts with its own.
        Ok((format!("checked_{name}_entry"), EntryKind::Checked(kernel)))
    }

    /// Adds the object for the memory or the image that a parameter refers to.
    fn argument_object(
        &mut self,
        position: usize,
        parameter: &tree::Variable,
        pointee: &Qualified,
    ) -> ObjectId {
        let space = match pointee.bare {
            Type::Image(_) => Space::Global,
            _ => self.space_of(pointee),
        };
        let layout = self.tree.size_and_align(pointee);
        self.ir.module.objects.add(Object {
            kind: ObjectKind::Argument(position),
            name: parameter.name.clone(),
            space,
            element_bytes: layout.map_or(1, |(size, _)| size),
            element: numeric(self.tree, pointee.element()),
            has_rows: false,
        })
    }

    fn argument_alignment(&self, pointee: &Qualified) -> u64 {
        if self.space_of(pointee) != Space::Local {
            return BUFFER_ALIGNMENT;
        }
        let layout = self.tree.size_and_align(pointee);
        layout.map_or(1, |(_, align)| align.min(MAX_LOCAL_ALIGNMENT))
    }

    /// What prints types as the source has them, for code that is not checked.
    fn unchecked_type_printer(&self) -> TypePrinter<'_> {
        TypePrinter {
            is_plain: false,
            ..self.type_printer()
        }
    }

    /// Returns the name and the entry of a kernel whose own code is not checked, as for an `unsafe fn` or a `safe fn`.
    /// A new kernel cannot wrap it, since it may declare `local` variables. So its functions get extra parameters,
    /// which pass the buffer for faults on to each call of a device function.
    fn unchecked_kernel(&mut self, id: tree::FunctionId) -> Result<(String, EntryKind)> {
        let has_checks = self.ir.module.count_checks() > 0;
        let linked = Linked {
            prefix: "u_",
            parameters: if has_checks { RECORD_PARAMETERS } else { "" },
            arguments: if has_checks { RECORD_ARGUMENTS } else { "" },
        };
        let wrappers = self.tree.device_functions.iter();
        let wrappers = wrappers.map(|&function| self.wrapper(function, linked));
        let wrappers = wrappers.collect::<Result<_>>()?;
        let mut conversions = std::mem::take(&mut self.conversions);
        let text = linked.print(self.unchecked_type_printer(), id, &mut conversions)?;
        self.conversions = conversions;
        let kind = EntryKind::Unchecked(UncheckedKernel {
            text,
            wrappers,
            isolates_checks: false,
        });
        Ok((linked.function_name(self.tree, id), kind))
    }

    fn wrapper(&self, id: tree::FunctionId, linked: Linked<'_>) -> Result<Wrapper> {
        let function = self.tree.function(id);
        let types = self.unchecked_type_printer();
        let declare = |ty: &Qualified, name: &str| types.declare(&ty.bare.clone().into(), name);
        let mut parameters = Vec::new();
        for (position, &parameter) in function.parameters.iter().enumerate() {
            let ty = &self.tree.variable(parameter).ty;
            parameters.push(declare(ty, &format!("a{position}"))?);
        }
        if !linked.parameters.is_empty() {
            parameters.push(linked.parameters.to_owned());
        }
        if parameters.is_empty() {
            parameters.push("void".to_owned());
        }
        let head = declare(&function.returns, &linked.function_name(self.tree, id))?;
        Ok(Wrapper {
            function: self.functions[&id],
            argument_count: function.parameters.len(),
            signature: format!("{head}({})", parameters.join(", ")),
            result: declare(&function.returns, "result")?,
        })
    }
}

/// The `N` sizes that a kernel's attribute with this name demands, if the kernel has that attribute.
fn sizes_of_attribute<const N: usize>(
    kernel: &tree::Function,
    name: &str,
) -> Result<Option<[u64; N]>> {
    let Some(attribute) = kernel.attributes.iter().find(|it| *it.name == *name) else {
        return Ok(None);
    };
    let as_size = |&number: &i128| u32::try_from(number).ok().filter(|&size| size > 0);
    let numbers = attribute.arguments.iter().flatten();
    let sizes: Option<Vec<u32>> = numbers.map(as_size).collect();
    match sizes.and_then(|sizes| <[u32; N]>::try_from(sizes).ok()) {
        Some(sizes) => Ok(Some(sizes.map(u64::from))),
        None => refuse(
            attribute.span,
            format!("clbind does not understand the attribute `{name}`"),
            "give it positive integer constants",
        ),
    }
}

/// Spells those of a kernel's attributes that a driver gets as they are.
fn vendor_attributes(kernel: &tree::Function) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for attribute in &kernel.attributes {
        let name = &*attribute.name;
        if !VENDOR_ATTRIBUTES.contains(&name) {
            continue;
        }
        let argument = match (attribute.string.as_deref(), attribute.arguments.as_deref()) {
            (Some(size @ ("\"half\"" | "\"full\"")), _) => size.to_owned(),
            (None, Some([number])) => number.to_string(),
            _ => {
                let message = format!("clbind does not understand the attribute `{name}`");
                let help = "give it an integer constant, `\"half\"` or `\"full\"`";
                return refuse(attribute.span, message, help);
            }
        };
        texts.push(format!("{name}({argument})"));
    }
    Ok(texts)
}
