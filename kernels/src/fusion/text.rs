//! Writes the OpenCL C functions and macros that compute the inputs of a `FusionPlan`. They go ahead of the source
//! of the kernel that uses them.

use super::equality::differences;
use super::plan::{Code, Expression, FusionPlan, Kind, Passing};
use super::{InlineFunction, Type};
use clbind::__private::{EmbeddedSource, Generic};

/// A kernel of `cl/fused`. Its source is incomplete until generated macros for its inputs are put ahead of it.
pub struct Template {
    pub name: &'static str,
    /// The kernel's file, joined with its headers.
    pub source: EmbeddedSource<'static>,
}

/// The size in bytes of the largest element that is loaded in pieces, as integer vectors such as `uint4`. A larger
/// element is loaded as its own type.
const MAX_BYTES_AS_WORDS: usize = 128;

/// A builder for the generated OpenCL C that goes ahead of a kernel of `cl/fused` and defines its inputs.
pub(super) struct Prelude<'p> {
    plan: &'p FusionPlan,
    pub text: String,
    /// The Rust types and device functions that the text names, each with its macro.
    pub generics: Vec<(String, Generic)>,
    /// The number of functions that have been written, which makes their names unique.
    functions: usize,
}

impl<'p> Prelude<'p> {
    /// Writes the functions, macros and typedefs that the kernel of `plan` needs ahead of its source.
    pub(super) fn of(plan: &'p FusionPlan) -> Self {
        let mut this = Self {
            plan,
            text: String::new(),
            generics: Vec::new(),
            functions: 0,
        };
        // The functions come first, since they name fields, which a later macro could hide.
        for (head, expression) in &plan.macros {
            let body = this.expression(expression);
            this.text += &format!("#define {head} {body}\n");
        }
        for (name, number) in &plan.numbers {
            this.text += &format!("#define {name} {number}\n");
        }
        for &(name, ty) in &plan.typedefs {
            this.typedef(name, ty);
        }
        this.parameters();
        this
    }

    /// Returns the name in OpenCL C of the plan's parameter at `index`.
    pub(super) fn parameter_name(plan: &FusionPlan, index: usize) -> String {
        let name = plan.parameters[index].name;
        name.map_or_else(|| format!("input{index}"), str::to_owned)
    }

    /// Defines the macro `INPUTS`, which declares the parameters that the input expressions add, and `ARRAYS`,
    /// which lists the parameters that are read item by item. Each pointer parameter also gets two typedefs:
    /// `name_Element`, and `name_Word`, the type as which its elements are loaded and stored.
    fn parameters(&mut self) {
        let plan = self.plan;
        let mut inputs = String::new();
        let mut arrays = String::new();
        for (index, parameter) in plan.parameters.iter().enumerate() {
            let name = Self::parameter_name(plan, index);
            let size = parameter.ty.size();
            if parameter.name.is_none() {
                let ty = self.declared(index);
                let is_pointer = parameter.passing != Passing::Value;
                inputs += &format!(", {ty}{} {name}", if is_pointer { "restrict" } else { "" });
            }
            if parameter.is_array {
                arrays += &format!(" X({name})");
            }
            if parameter.passing != Passing::Value {
                self.typedef(&format!("{name}_Element"), parameter.ty);
                let word = match plan.word.min(1 << (plan.run * size).trailing_zeros()) {
                    // Loaded as `uint4`, small elements become 128-bit integers, which Oclgrind lacks.
                    16 if size == 1 => "uchar16".into(),
                    16 if size == 2 => "ushort8".into(),
                    16 if size <= MAX_BYTES_AS_WORDS => "uint4".into(),
                    8 if size <= MAX_BYTES_AS_WORDS => "uint2".into(),
                    4 if size < 4 => "uint".into(),
                    _ => format!("{name}_Element"),
                };
                self.text += &format!("typedef {word} {name}_Word;\n");
            }
        }
        self.text += &format!("#define INPUTS {inputs}\n#define ARRAYS(X){arrays}\n");
    }

    /// Returns the type in OpenCL C of the parameter at `index`.
    fn declared(&mut self, index: usize) -> String {
        let parameter = self.plan.parameters[index];
        let ty = self.type_name(parameter.ty);
        match parameter.passing {
            Passing::Value => ty,
            Passing::Shared => format!("global const {ty} *"),
            Passing::Exclusive => format!("global {ty} *"),
        }
    }

    fn typedef(&mut self, name: &str, ty: Type) {
        let ty = self.type_name(ty);
        self.text += &format!("typedef {ty} {name};\n");
    }

    /// Returns the macro that stands for a Rust type, and adds one if the type is new.
    fn type_name(&mut self, ty: Type) -> String {
        let known = self.generics.iter().find(
            |generic| matches!(generic.1, Generic::Type(shape) if shape.identity == ty.shape.identity),
        );
        let known = known.map(|generic| generic.0.clone());
        known.unwrap_or_else(|| self.generic(Generic::Type(ty.shape.0)))
    }

    /// Adds a Rust type or a device function to the program as a generic, and returns the name of the macro that
    /// stands for it in the source.
    fn generic(&mut self, generic: Generic) -> String {
        let name = format!("CLBIND_{}", self.generics.len());
        self.generics.push((name.clone(), generic));
        name
    }

    /// Returns an expression as OpenCL C, and writes the functions that it calls.
    fn expression(&mut self, expression: &Expression) -> String {
        let name = |index| Self::parameter_name(self.plan, index);
        match &expression.kind {
            &Kind::Parameter(index) => name(index),
            &Kind::First(index) => format!("{}[0]", name(index)),
            &Kind::Element { of, is_next: false } => format!("AT({})", name(of)),
            &Kind::Element { of, is_next: true } => format!("AT##_NEXT({})", name(of)),
            Kind::Identifier(word) => (*word).into(),
            Kind::Call(code, arguments) => {
                let list = Vec::from_iter(arguments.iter().map(|it| self.expression(it)));
                let function = match code {
                    Code::Function(definition) => self.generic(Generic::Function(definition.0)),
                    Code::Inline(inline_function) => {
                        let InlineFunction { prelude, body } = inline_function.0;
                        self.text += &format!("{prelude}\n");
                        self.function(expression, arguments, body)
                    }
                    Code::Differs => {
                        let tests = arguments[0].ty.map(differences).unwrap_or_default();
                        self.function(expression, arguments, &(tests + "return 0;"))
                    }
                };
                format!("{function}({})", list.join(", "))
            }
        }
    }

    /// Writes a function with this body and the types of `call` and its `arguments`, and returns its name.
    fn function(&mut self, call: &Expression, arguments: &[Expression], body: &str) -> String {
        let mut parameters = Vec::new();
        let mut typedefs = String::new();
        for (letter, argument) in ('a'..).zip(arguments) {
            let element = argument.ty.map(|ty| self.type_name(ty)).unwrap_or_default();
            typedefs += &format!("typedef {element} {}; ", letter.to_ascii_uppercase());
            parameters.push(match argument.kind {
                Kind::Parameter(index) => format!("{} {letter}", self.declared(index)),
                _ => format!("{element} {letter}"),
            });
        }
        let result = call.ty.map(|ty| self.type_name(ty)).unwrap_or_default();
        self.functions += 1;
        let name = format!("formula{}", self.functions);
        let parameters = parameters.join(", ");
        self.text += &format!(
            "static __attribute__((always_inline)) {result} {name}({parameters}) {{\n{typedefs}typedef {result} R;\n{body}\n}}\n"
        );
        name
    }
}
