//! A plan as OpenCL C: the functions and macros of its inputs, which go ahead of its kernel's source.

use super::equality::differences;
use super::plan::{Code, Expression, Kind, Passing, Plan};
use super::{Formula, Type};
use clbind::__private::{Generic, Source};

/// A kernel of `cl/fused`.
pub struct Template {
    pub name: &'static str,
    /// The kernel's file, joined with its headers.
    pub source: Source<'static>,
}

/// Past this size, an element is loaded whole and not as words.
const MAX_BYTES_AS_WORDS: usize = 128;

pub(super) struct Text<'p> {
    plan: &'p Plan,
    pub text: String,
    pub generics: Vec<(String, Generic)>,
    functions: usize,
}

impl<'p> Text<'p> {
    pub(super) fn of(plan: &'p Plan) -> Self {
        let mut this = Self {
            plan,
            text: String::new(),
            generics: Vec::new(),
            functions: 0,
        };
        // These come first, since they name fields, which a macro could hide.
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

    pub(super) fn parameter_name(plan: &Plan, index: usize) -> String {
        let name = plan.parameters[index].name;
        name.map_or_else(|| format!("input{index}"), str::to_owned)
    }

    fn parameters(&mut self) {
        let (plan, mut inputs, mut arrays) = (self.plan, String::new(), String::new());
        for (index, parameter) in plan.parameters.iter().enumerate() {
            let (name, size) = (Self::parameter_name(plan, index), parameter.ty.size());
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
                    // As `uint4` these become 128-bit integers, which Oclgrind lacks.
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

    /// The type of a parameter.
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

    fn type_name(&mut self, ty: Type) -> String {
        let known = self.generics.iter().find(
            |generic| matches!(generic.1, Generic::Type(shape) if shape.identity == ty.shape.identity),
        );
        let known = known.map(|generic| generic.0.clone());
        known.unwrap_or_else(|| self.generic(Generic::Type(ty.shape.0)))
    }

    fn generic(&mut self, generic: Generic) -> String {
        let name = format!("CLBIND_{}", self.generics.len());
        self.generics.push((name.clone(), generic));
        name
    }

    fn expression(&mut self, expression: &Expression) -> String {
        let name = |index| Self::parameter_name(self.plan, index);
        match &expression.kind {
            &Kind::Parameter(index) => name(index),
            &Kind::First(index) => format!("{}[0]", name(index)),
            &Kind::Element { of, is_next: false } => format!("AT({})", name(of)),
            &Kind::Element { of, is_next: true } => format!("AT##_NEXT({})", name(of)),
            Kind::Word(word) => (*word).into(),
            Kind::Call(code, arguments) => {
                let list = Vec::from_iter(arguments.iter().map(|it| self.expression(it)));
                let function = match code {
                    Code::Function(definition) => self.generic(Generic::Function(definition.0)),
                    Code::Formula(formula) => {
                        let Formula { ahead, body } = formula.0;
                        self.text += &format!("{ahead}\n");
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

    /// Writes a function for this call, and gives its name.
    fn function(&mut self, call: &Expression, arguments: &[Expression], body: &str) -> String {
        let (mut parameters, mut typedefs) = (Vec::new(), String::new());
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
        let (name, parameters) = (format!("formula{}", self.functions), parameters.join(", "));
        self.text += &format!(
            "static __attribute__((always_inline)) {result} {name}({parameters}) {{\n{typedefs}typedef {result} R;\n{body}\n}}\n"
        );
        name
    }
}
