//! A module as text, for tests and for those who change the checker.
//!
//! A variable is shown with its id, as in `sum.3`, and a temporary as `%4`. An operator that ends in `!` is known never
//! to overflow or to divide by zero.

use super::{
    Access, Argument, Block, Bound, Condition, ExpressionId, ExpressionKind, Input, Module,
    Statement, StatementKind, Storage, Type, VariableId,
};
use std::fmt;

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (id, variable) in self.variables.iter() {
            let declaration = || self.show_declaration(id);
            match variable.storage {
                Storage::Private => {}
                Storage::PerWorkItem => writeln!(f, "for each work-item {}", declaration())?,
                Storage::Interleaved => writeln!(f, "interleaved {}", declaration())?,
                Storage::Local => writeln!(f, "local {}", declaration())?,
                Storage::Static { space, initializer } => {
                    let value = self.show(initializer);
                    writeln!(f, "{} {} = {value}", space.name(), declaration())?;
                }
            }
        }
        for (_, function) in self.functions.iter() {
            let parameters = function.parameters.iter();
            let parameters = joined(parameters.map(|&id| self.show_declaration(id)));
            let result = self.show_type(function.result);
            writeln!(f, "function {}({parameters}) -> {result}", function.name)?;
            self.write_block(f, &function.body, 1)?;
        }
        if let Some(kernel) = self.checked_kernel() {
            let inputs = joined(kernel.inputs.iter().map(|&input| self.show_input(input)));
            writeln!(f, "kernel({inputs})")?;
            for &object in &kernel.cleared {
                writeln!(f, "    clear &{}", self.objects[object].name)?;
            }
        }
        if self.records_at_once() {
            writeln!(f, "faults are recorded at once")?;
        }
        if self.isolates_checks() {
            writeln!(f, "checks are not inlined")?;
        }
        Ok(())
    }
}

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

/// The word, if the flag is set, and otherwise nothing.
fn word_if(flag: bool, word: &str) -> &str {
    if flag { word } else { "" }
}

impl Module {
    fn write_block(&self, f: &mut fmt::Formatter<'_>, block: &Block, depth: usize) -> fmt::Result {
        let indent = "    ".repeat(depth);
        for statement in block {
            let mut heads = self.show_heads(statement).into_iter();
            let blocks = statement.blocks();
            // A head is the line that introduces a block. The first line of a `switch` has no block after it, nor has
            // the line of a simple statement.
            if heads.len() > blocks.len() {
                writeln!(f, "{indent}{}", heads.next().unwrap_or_default())?;
            }
            for (head, inner) in heads.zip(blocks) {
                if head != "else" || !inner.is_empty() {
                    writeln!(f, "{indent}{head}")?;
                    self.write_block(f, inner, depth + 1)?;
                }
            }
        }
        Ok(())
    }

    /// The statement's own lines. Each of its blocks follows one of them.
    fn show_heads(&self, statement: &Statement) -> Vec<String> {
        let result = match statement.declared_variable() {
            Some(variable) => format!("let {} = ", self.show_declaration(variable)),
            None => String::new(),
        };
        let text = match &statement.kind {
            StatementKind::Declare { value, .. } => self.show(*value),
            StatementKind::Assign { target, value } => {
                format!("{} = {}", self.show(*target), self.show(*value))
            }
            StatementKind::Check(check) => {
                let site = check
                    .site
                    .map(|site| format!(" at site {}", self.show(site)));
                let condition = self.show_condition(&check.condition);
                format!(
                    "check c{}: {condition}{}",
                    check.id,
                    site.unwrap_or_default()
                )
            }
            StatementKind::Load { access, .. } => format!("load {}", self.show_access(access)),
            StatementKind::Store { access, value, .. } => {
                format!(
                    "store {} <- {}",
                    self.show_access(access),
                    self.show(*value)
                )
            }
            StatementKind::Builtin(call) => {
                let arguments = call.arguments.iter().map(|argument| match argument {
                    Argument::Value(value) => self.show(*value),
                    Argument::Pointer(access) => {
                        let verb = if access.writes { "write" } else { "read" };
                        format!("{verb} {}", self.show_access(access))
                    }
                });
                format!("builtin {}({})", call.name, joined(arguments))
            }
            StatementKind::Call {
                function,
                arguments,
                ..
            } => {
                let name = &self.functions[*function].name;
                format!("call {name}({})", self.show_list(arguments))
            }
            StatementKind::Converge(name) => format!("converge for {name}"),
            StatementKind::WorkItems {
                filter,
                is_parallel,
                is_sequential,
                ..
            } => {
                let test = filter
                    .iter()
                    .map(|it| format!("for those with {}", self.show(it.test)));
                return [format!(
                    "{}{}work-items",
                    word_if(*is_parallel, "parallel "),
                    word_if(*is_sequential, "sequential ")
                )]
                .into_iter()
                .chain(test)
                .collect();
            }
            StatementKind::Versions { .. } => {
                return vec!["together".to_owned(), "or apart".to_owned()];
            }
            StatementKind::If { arms, .. } => {
                let heads = arms.iter().enumerate().map(|(position, arm)| {
                    format!(
                        "{}if {}",
                        word_if(position > 0, "else "),
                        self.show(arm.test)
                    )
                });
                return heads.chain(["else".to_owned()]).collect();
            }
            StatementKind::Switch {
                label,
                value,
                cases,
            } => {
                let first = format!("l{label}: switch {}", self.show(*value));
                let heads = cases.iter().map(|case| {
                    let values = joined(case.values.iter().map(|range| format!("{range:?}")));
                    format!("case [{values}]{}", word_if(case.is_default, " default"))
                });
                return [first].into_iter().chain(heads).collect();
            }
            StatementKind::Loop(repeated) => {
                let bound = match repeated.bound {
                    Bound::None => "",
                    Bound::SideEffect => ", with a side effect",
                    Bound::ExitAfterFault => ", exits after a fault",
                };
                let pragma = repeated.pragma.as_ref().map(|text| format!(", {text}"));
                format!(
                    "l{}: loop{bound}{}{}{}",
                    repeated.label,
                    word_if(repeated.is_sequential, ", sequential"),
                    word_if(repeated.is_cold, ", cold"),
                    pragma.unwrap_or_default()
                )
            }
            StatementKind::Block {
                label, contraction, ..
            } => match contraction {
                Some(setting) => format!("l{label}: block, contraction {}", setting.word()),
                None => format!("l{label}: block"),
            },
            StatementKind::Exit(label) => format!("exit l{label}"),
            StatementKind::Return(None) => "return".to_owned(),
            StatementKind::Return(Some(value)) => format!("return {}", self.show(*value)),
        };
        let guards = joined(statement.guards().iter().map(|id| format!("c{id}")));
        let before_guards = word_if(!guards.is_empty(), " if ");
        vec![format!("{result}{text}{before_guards}{guards}")]
    }

    fn show_condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Inside {
                pointer,
                bytes,
                align,
                needs_alignment: true,
                ..
            } => format!(
                "{bytes} bytes at {}, aligned to {align}",
                self.show(*pointer)
            ),
            Condition::Inside { pointer, bytes, .. } => {
                format!("{bytes} bytes at {}", self.show(*pointer))
            }
            Condition::HasWorkItem { id, count } => {
                format!("work-item {} of {}", self.show(*id), self.show(*count))
            }
            Condition::InStep { name, lapse } => {
                format!("in step at {name} unless {}", self.show(*lapse))
            }
            Condition::Holds(test) | Condition::Expected { test, .. } => self.show(*test),
            Condition::Unraced(access) => format!(
                "no race for {:?} of bytes {:?} at {} of {}",
                access.kind,
                access.bytes,
                self.show(access.index),
                self.objects[access.object].name
            ),
            Condition::HasLane { lane, count } => format!("lane {} of {count}", self.show(*lane)),
            Condition::HasQuotient { division, chosen } => {
                format!(
                    "{} has a result where {}",
                    self.show(*division),
                    self.show(*chosen)
                )
            }
            Condition::HasPixel {
                coordinates, sides, ..
            } => format!(
                "pixel {} within {}",
                self.show(*coordinates),
                self.show_list(sides)
            ),
        }
    }

    fn show_access(&self, access: &Access) -> String {
        let count = match access.count {
            1 => String::new(),
            count => format!("{count} of "),
        };
        format!(
            "{count}{}{}{}{} at {}",
            word_if(self.may_be_misaligned(access), "unaligned "),
            word_if(access.is_volatile, "volatile "),
            word_if(access.may_alias, "aliasing "),
            self.show_type(access.ty),
            self.show(access.pointer)
        )
    }

    fn show_input(&self, input: Input) -> String {
        match input {
            Input::Value(position) => format!("value {position}"),
            Input::Memory(memory) => format!(
                "{}{}&{}{}",
                word_if(memory.is_const, "const "),
                word_if(memory.is_restrict, "restrict "),
                self.objects[memory.object].name,
                word_if(memory.has_offset, " + offset")
            ),
            Input::Image(object) => format!("image {}", self.objects[object].name),
            Input::SamplerFlags(position) => format!("flags of {position}"),
            Input::BufferWidth(position) => format!("width of {position}"),
        }
    }

    fn show_declaration(&self, id: VariableId) -> String {
        let variable = &self.variables[id];
        let volatile = word_if(variable.is_volatile, "volatile ");
        let ty = self.show_type(variable.ty);
        let mut text = format!("{}: {volatile}{ty}", self.show_variable(id));
        if variable.align != self.align_of(variable.ty) {
            text += &format!(" aligned to {}", variable.align);
        }
        text
    }

    fn show_variable(&self, id: VariableId) -> String {
        match &self.variables[id].name {
            Some(name) => format!("{name}.{id}"),
            None => format!("%{id}"),
        }
    }

    pub(super) fn show_type(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Pointer(pointer) => format!("{} {}*", pointer.space.name(), pointer.unit),
            Type::Array(id) => {
                let array = &self.arrays[id];
                format!("[{}; {}]", self.show_type(array.element), array.length)
            }
            Type::Record(id) => self.records[id].name.clone(),
            Type::Image(kind, _) => kind.name().to_owned(),
            Type::Sampler => "sampler_t".to_owned(),
            Type::Opaque(name, _) => name.to_owned(),
        }
    }

    fn show_list(&self, expressions: &[ExpressionId]) -> String {
        joined(expressions.iter().map(|&id| self.show(id)))
    }

    pub(super) fn show(&self, id: ExpressionId) -> String {
        let ty = || self.show_type(self.type_of(id));
        match &self.expressions[id].kind {
            ExpressionKind::Integer(value) => value.to_string(),
            ExpressionKind::Literal(text) => text.to_string(),
            ExpressionKind::Zero => "zero".to_owned(),
            ExpressionKind::Sampler(flags) => format!("sampler({flags:#x})"),
            ExpressionKind::Fences(flags) => format!("fences({flags})"),
            ExpressionKind::Variable(variable) => self.show_variable(*variable),
            ExpressionKind::Field(record, position) => {
                format!("{}.field{position}", self.show(*record))
            }
            ExpressionKind::Element(array, index) => format!("{}[{index}]", self.show(*array)),
            ExpressionKind::Swizzle(vector, lanes) => {
                let digits = String::from_iter(lanes.iter().map(|lane| format!("{lane:x}")));
                format!("{}.s{digits}", self.show(*vector))
            }
            ExpressionKind::Vector(parts) => format!("{}({})", ty(), self.show_list(parts)),
            ExpressionKind::Aggregate(parts) => {
                let part = |&(position, value)| format!("{position}: {}", self.show(value));
                format!("{{{}}}", joined(parts.iter().map(part)))
            }
            ExpressionKind::Unary(operator, operand) => {
                format!("{}{}", operator.sign(), self.show(*operand))
            }
            &ExpressionKind::Binary {
                operator,
                left,
                right,
                is_exact,
            } => format!(
                "({} {}{} {})",
                self.show(left),
                operator.sign(),
                word_if(is_exact, "!"),
                self.show(right)
            ),
            &ExpressionKind::Select {
                test,
                then,
                otherwise,
            } => format!(
                "({} ? {} : {})",
                self.show(test),
                self.show(then),
                self.show(otherwise)
            ),
            ExpressionKind::Convert(operand) => format!("{}({})", ty(), self.show(*operand)),
            ExpressionKind::Call(call) => {
                format!("{}({})", call.name, self.show_list(&call.arguments))
            }
            ExpressionKind::AddressOf(object) => format!("&{}", self.objects[*object].name),
            ExpressionKind::Offset(offset) => {
                let sign = if offset.is_backward { "-" } else { "+" };
                let stride = match offset.stride {
                    1 => String::new(),
                    stride => format!(" *{} {stride}", word_if(offset.is_exact, "!")),
                };
                let count = self.show(offset.count);
                format!("({} {sign} {count}{stride})", self.show(offset.pointer))
            }
            ExpressionKind::Retype(pointer) => format!("retype({})", self.show(*pointer)),
            ExpressionKind::ChangeSpace(pointer) => format!("{}({})", ty(), self.show(*pointer)),
            ExpressionKind::Difference(left, right) => {
                format!("difference({})", self.show_list(&[*left, *right]))
            }
            ExpressionKind::Address(pointer) => format!("address({})", self.show(*pointer)),
            ExpressionKind::Part(super::PointerPart::Index, pointer) => {
                format!("index({})", self.show(*pointer))
            }
            ExpressionKind::Part(super::PointerPart::Origin, pointer) => {
                format!("origin({})", self.show(*pointer))
            }
            ExpressionKind::Part(super::PointerPart::Length, pointer) => {
                format!("length({})", self.show(*pointer))
            }
            ExpressionKind::Pack(pointer) => format!("pack({})", self.show(*pointer)),
        }
    }
}
