//! Loops.
//!
//! A loop is emitted as `for (;;)`, with its test as a statement of the body. NVIDIA's compiler ignores the pragma of
//! such a loop, so a loop that has one gets its test as the condition of the `for`.
//!
//! Clang routes a jump out of the scope of some variables through a `switch`, which NVIDIA's compiler keeps in the loop. So
//! the variables of a loop that has such jumps are declared ahead of it.

use super::Emitter;
use crate::ir::{
    Bound, BuiltinKind, ExpressionId, Loop, Module, Statement, StatementKind, Type, VariableId,
    walk,
};

/// A loop's body, divided at the test with which each iteration starts.
struct TestedBody<'a> {
    /// The statements that compute the test's operands. Each can be written as an expression.
    operands: &'a [Statement],
    /// The condition under which the loop ends.
    exit: ExpressionId,
    rest: &'a [Statement],
}

impl<'a> TestedBody<'a> {
    /// Divides a loop's body, or returns `None` if it does not start with a test that fits in one expression.
    fn of(module: &Module, repeated: &'a Loop) -> Option<Self> {
        let is_operand = |statement: &&Statement| match statement.kind {
            StatementKind::Check(_) => true,
            StatementKind::Declare { .. } | StatementKind::Load { .. } => statement
                .declared_variable()
                .is_some_and(|id| matches!(module.variables[id].ty, Type::Numeric(_))),
            _ => false,
        };
        let count = repeated.body.iter().take_while(is_operand).count();
        let (operands, rest) = repeated.body.split_at(count);
        let (test, rest) = rest.split_first()?;
        let StatementKind::If { arms, otherwise } = &test.kind else {
            return None;
        };
        let [arm] = &arms[..] else {
            return None;
        };
        let [only] = &arm.body[..] else {
            return None;
        };
        let exits = matches!(only.kind, StatementKind::Exit(label) if label == repeated.label);
        (exits && otherwise.is_empty()).then_some(Self {
            operands,
            exit: arm.test,
            rest,
        })
    }
}

impl Emitter<'_> {
    pub(super) fn loop_statement(&mut self, repeated: &Loop) {
        if repeated.jumps_out() && self.module.group_loops().is_none() {
            walk(&repeated.body, &mut |statement| {
                self.declare_ahead(statement)
            });
        }
        let tested = TestedBody::of(self.module, repeated);
        let body = match (&repeated.pragma, tested) {
            (Some(_), Some(tested)) => {
                self.tested_head(repeated, &tested);
                tested.rest
            }
            _ => {
                self.pragmas(repeated);
                self.line("for (;;) {");
                &repeated.body
            }
        };
        if repeated.bound != Bound::None {
            let side_effect = self.helpers.define("side_effect", "side_effect", &[]);
            self.line(&format!("    {side_effect}();"));
        }
        if repeated.bound == Bound::ExitAfterFault {
            self.line("    if (state->site != 0) break;");
        }
        self.breakable.push(repeated.label);
        self.indented(body);
        self.breakable.pop();
        self.line("}");
        self.end_of(repeated.label);
    }

    /// Declares the result of a statement in a loop, unless that is done already or it is no plain number or pointer.
    fn declare_ahead(&mut self, statement: &Statement) {
        let is_plain = |id: &VariableId| {
            let variable = &self.module.variables[*id];
            let is_assembly = matches!(&statement.kind, StatementKind::Builtin(call)
                if matches!(call.kind, BuiltinKind::Assembly { .. }));
            matches!(variable.ty, Type::Numeric(_) | Type::Pointer(_)) && !is_assembly
        };
        let declaration = match (
            &statement.kind,
            statement.declared_variable().filter(is_plain),
        ) {
            (StatementKind::Check(check), _) => format!("bool c{}", check.id),
            (_, Some(variable)) => self.declare_variable(variable),
            (_, None) => return,
        };
        if self.declared_ahead.insert(statement.id) {
            self.line(&format!("{declaration};"));
        }
    }

    fn pragmas(&mut self, repeated: &Loop) {
        if let Some(pragma) = &repeated.pragma {
            self.line(&format!("#pragma {pragma}"));
        }
        if repeated.is_sequential {
            self.line("#pragma clang loop vectorize(disable)");
        }
    }

    /// Emits the head of a `for` whose condition is a comma expression of the test's operands and the test. The
    /// operands' variables are declared ahead of it.
    fn tested_head(&mut self, repeated: &Loop, tested: &TestedBody) {
        for statement in tested.operands {
            self.declare_ahead(statement);
        }
        self.pragmas(repeated);
        self.line("for (;");
        for statement in tested.operands {
            if let Some(assignment) = self.operand_assignment(statement) {
                self.line(&format!("    {assignment},"));
            }
        }
        let test = format!("    !({});", self.expression(tested.exit));
        self.line(&test);
        self.line(") {");
    }

    /// Returns a check, a declaration or a load as an assignment to its variable.
    fn operand_assignment(&mut self, statement: &Statement) -> Option<String> {
        let value = match &statement.kind {
            StatementKind::Check(check) => {
                return Some(format!("c{} = {}", check.id, self.test(check)));
            }
            StatementKind::Declare { value, .. } => self.expression(*value),
            StatementKind::Load { access, .. } => {
                let lvalue = self.access(access, &|lvalue| lvalue);
                self.accesses.push((self.code.len(), statement.span));
                match Self::guard_of(statement) {
                    Some(guard) => format!("{guard} ? {lvalue} : 0"),
                    None => lvalue,
                }
            }
            _ => return None,
        };
        let variable = self.variable_name(statement.declared_variable()?);
        Some(format!("{variable} = {value}"))
    }
}
