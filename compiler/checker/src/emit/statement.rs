//! Functions and their statements.

use super::expression::integer;
use super::{Emitter, INLINED, NOT_INLINED};
use crate::ir::{
    Argument, Arm, Block, BuiltinCall, BuiltinKind, Case, ExpressionId, Function, FunctionId,
    LabelId, Statement, StatementKind, Type, VariableId, contains,
};

/// Whether a function has a check, or calls a function, which may have one.
pub(super) fn may_fault(function: &Function) -> bool {
    contains(&function.body, &mut |it| {
        matches!(
            it.kind,
            StatementKind::Check(_) | StatementKind::Call { .. }
        )
    })
}

impl Emitter<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let module = self.module;
        let function = &module.functions[id];
        self.line("");
        if let Some(contraction) = function.contraction {
            self.line(&format!(
                "#pragma OPENCL FP_CONTRACT {}",
                contraction.word()
            ));
        }
        let mut parameters = vec!["private clbind_state *state".to_owned()];
        for &parameter in &function.parameters {
            parameters.push(self.declare(
                module.variables[parameter].ty,
                &self.variable_name(parameter),
            ));
        }
        let result = self.type_name(function.result);
        let is_isolated =
            module.isolates_checks() && module.roots().contains(&id) && may_fault(function);
        let attribute = if self.inlined.contains(&id) {
            INLINED
        } else if is_isolated {
            NOT_INLINED
        } else {
            ""
        };
        self.line(&format!(
            "{attribute}static {result} {}({}) {{",
            self.function_name(id),
            parameters.join(", ")
        ));
        if module.roots() == [id] {
            self.declare_work_item_arrays();
        }
        self.indented(&function.body);
        self.line("}");
    }

    pub(super) fn indented(&mut self, block: &[Statement]) {
        self.indent += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.indent -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                let value = match self.declared_ahead.contains(&statement.id) {
                    true => self.expression(*value),
                    false => self.initializer(*value),
                };
                let text = format!("{} = {value};", self.result_of(statement, *variable));
                self.line(&text);
            }
            StatementKind::Assign { target, value } => {
                let text = self
                    .assignment_of_array(*target, *value)
                    .unwrap_or_else(|| {
                        format!(
                            "{} = {};",
                            self.expression(*target),
                            self.expression(*value)
                        )
                    });
                self.line(&text);
            }
            StatementKind::Check(check) => {
                let is_declared = self.declared_ahead.contains(&statement.id);
                let ty = if is_declared { "" } else { "bool " };
                let text = format!("{ty}c{} = {};", check.id, self.test(check));
                self.line(&text);
            }
            StatementKind::Load { access, .. } => {
                let read = self.access(access, &|lvalue| lvalue);
                self.access_line(statement, &read);
            }
            StatementKind::Store { access, value, .. } => {
                let value = self.expression(*value);
                // The cast keeps a compiler from reading a `volatile` lvalue again for the value of a `?:`.
                let is_operand = self.module.may_be_misaligned(access);
                let assignment = self.access(access, &|lvalue| match is_operand {
                    true => format!("(void)({lvalue} = {value})"),
                    false => format!("{lvalue} = {value}"),
                });
                self.access_line(statement, &assignment);
            }
            StatementKind::Builtin(call) => match call.kind {
                BuiltinKind::Assembly { outputs } => self.assembly(call, outputs.into()),
                _ => {
                    let call = self.builtin_call(call);
                    self.access_line(statement, &call);
                }
            },
            StatementKind::Call {
                function,
                arguments,
                ..
            } => {
                let comma = if arguments.is_empty() { "" } else { ", " };
                let call = format!(
                    "{}(state{comma}{})",
                    self.function_name(*function),
                    self.list(arguments)
                );
                self.effect_line(statement, &call);
            }
            StatementKind::Converge(_) => {}
            StatementKind::WorkItems {
                filter,
                is_parallel,
                is_sequential,
                body,
            } => {
                // The count of 1 asks for one vector in each iteration, since a row may be too short for several.
                let hint = match (is_sequential, is_parallel) {
                    (true, _) => "vectorize(disable)",
                    (false, true) => "interleave_count(1) vectorize(assume_safety)",
                    (false, false) => "interleave_count(1)",
                };
                self.work_items(filter.as_ref(), hint, body);
            }
            // Both versions have the same effect. The passes leave none, but choose between them with an `if`.
            StatementKind::Versions { apart, .. } => apart.iter().for_each(|it| self.statement(it)),
            StatementKind::If { arms, otherwise } => self.if_statement(arms, otherwise),
            StatementKind::Switch {
                label,
                value,
                cases,
            } => self.switch(*label, *value, cases),
            StatementKind::Loop(repeated) => self.loop_statement(repeated),
            StatementKind::Block {
                label,
                body,
                contraction,
            } => {
                // All emitted names are unique, so a block needs braces only to limit a pragma. Other blocks get none,
                // since clang limits how deeply braces nest.
                if let Some(contraction) = contraction {
                    self.line("{");
                    self.line(&format!(
                        "#pragma OPENCL FP_CONTRACT {}",
                        contraction.word()
                    ));
                    self.indented(body);
                    self.line("}");
                } else {
                    body.iter().for_each(|statement| self.statement(statement));
                }
                self.end_of(*label);
            }
            StatementKind::Exit(label) if self.breakable.last() == Some(label) => {
                self.line("break;")
            }
            StatementKind::Exit(label) => {
                self.used_labels.insert(*label);
                self.line(&format!("goto end{label};"));
            }
            StatementKind::Return(None) => self.line("return;"),
            StatementKind::Return(Some(value)) => {
                let text = format!("return {};", self.expression(*value));
                self.line(&text);
            }
        }
    }

    /// The text to which a statement assigns its result: the variable's declaration, or its name if it has been declared.
    fn result_of(&mut self, statement: &Statement, variable: VariableId) -> String {
        match self.declared_ahead.contains(&statement.id) {
            true => self.variable_name(variable),
            false => self.declare_variable(variable),
        }
    }

    /// Emits a statement that reaches memory, on a line that gets a `#line` directive.
    fn access_line(&mut self, statement: &Statement, effect: &str) {
        self.accesses.push((self.code.len(), statement.span));
        self.effect_line(statement, effect);
    }

    /// Emits one line that evaluates `effect` only if the checks that guard `statement` have passed, and declares the
    /// statement's result.
    fn effect_line(&mut self, statement: &Statement, effect: &str) {
        let text = match (statement.declared_variable(), Self::guard_of(statement)) {
            (None, None) => format!("{effect};"),
            (None, Some(guard)) => format!("if ({guard}) {effect};"),
            (Some(result), None) => format!("{} = {effect};", self.result_of(statement, result)),
            (Some(result), Some(guard)) => {
                let is_record = matches!(self.module.variables[result].ty, Type::Record(_));
                let zero = if is_record { "{0}" } else { "0" };
                let declaration = self.result_of(statement, result);
                format!(
                    "{declaration} = {zero}; if ({guard}) {} = {effect};",
                    self.variable_name(result)
                )
            }
        };
        self.line(&text);
    }

    /// Returns the condition that all checks which guard `statement` have passed, or `None` if none guards it.
    pub(super) fn guard_of(statement: &Statement) -> Option<String> {
        let checks = Vec::from_iter(statement.guards().iter().map(|id| format!("c{id}")));
        (!checks.is_empty()).then(|| checks.join(" && "))
    }

    fn builtin_call(&mut self, call: &BuiltinCall) -> String {
        let argument = |argument: &Argument| match argument {
            Argument::Value(value) => self.expression(*value),
            Argument::Pointer(access) => self.parts(access.pointer).raw(&self.type_name(access.ty)),
        };
        let mut arguments = Vec::from_iter(call.arguments.iter().map(argument));
        if call.kind == BuiltinKind::Instrument {
            arguments.insert(0, "state".to_owned());
            return format!("{}({})", self.instrument(&call.name), arguments.join(", "));
        }
        format!("{}({})", call.name, arguments.join(", "))
    }

    /// Emits the label after a statement, if a `goto` leads there.
    pub(super) fn end_of(&mut self, label: LabelId) {
        if self.used_labels.contains(&label) {
            self.line(&format!("end{label}:;"));
        }
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: &Block) {
        for (position, arm) in arms.iter().enumerate() {
            let before = if position == 0 { "" } else { "} else " };
            let head = format!("{before}if ({}) {{", self.expression(arm.test));
            self.line(&head);
            self.indented(&arm.body);
        }
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(otherwise);
        }
        self.line("}");
    }

    fn switch(&mut self, label: LabelId, value: ExpressionId, cases: &[Case]) {
        let ty = self.numeric_type(value);
        let head = format!("switch ({}) {{", self.expression(value));
        self.line(&head);
        self.breakable.push(label);
        for case in cases {
            for range in &case.values {
                let first = integer(*range.start(), ty);
                if range.start() == range.end() {
                    self.line(&format!("case {first}:"));
                } else {
                    self.line(&format!("case {first} ... {}:", integer(*range.end(), ty)));
                }
            }
            if case.is_default {
                self.line("default:");
            }
            // A declaration cannot follow a label directly.
            self.line("    ;");
            self.indented(&case.body);
        }
        self.breakable.pop();
        self.line("}");
        self.end_of(label);
    }
}
