//! Statements. Each variable starts at zero, and no jump passes that.

use super::types::is_volatile;
use super::{Printer, bare};
use crate::claims::Check;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::{Space, Span, Type};
use clbind_syntax::tree::{
    ExpressionId, ExpressionKind, Loop, Statement, StatementKind, VariableId,
};

/// That of `long16`. More would take stack that is not counted.
const MAX_PRIVATE_ALIGNMENT: u64 = 128;

const MAX_UNROLLED_SITES: usize = 4;

impl Printer<'_> {
    pub(super) fn line(&mut self, text: &str) {
        self.body
            .text
            .extend(std::iter::repeat_n("    ", self.body.indent.min(16)));
        self.body.text.extend([text, "\n"]);
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        self.body.indent += 1;
        for statement in statements {
            self.statement(statement)?;
            self.joins
                .after(statement)
                .iter()
                .for_each(|line| self.line(line));
        }
        self.body.indent -= 1;
        Ok(())
    }

    /// An expression whose value is not used.
    fn effect(&mut self, id: ExpressionId) -> Result<String> {
        self.body.discarded = Some(id);
        self.value(id).map(|text| bare(&text).to_owned())
    }

    fn test(&mut self, id: ExpressionId) -> Result<String> {
        self.truth(id).map(|text| bare(&text).to_owned())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let mut before = self.joins.before(statement);
        if let Some(line) = before.take_if(|_| !matches!(statement.kind, StatementKind::Return(_)))
        {
            self.line(line);
        }
        let last = match &statement.kind {
            StatementKind::Expression(id) => self.effect(*id)? + ";",
            StatementKind::Declaration(id) => return self.declaration(*id),
            StatementKind::Block(statements) => {
                self.line("{");
                self.statements(statements).map(|()| "}".into())?
            }
            StatementKind::If(arms, otherwise) => {
                for (index, (test, then)) in arms.iter().enumerate() {
                    let test = self.test(*test)?;
                    self.line(&format!(
                        "{}if ({test}) {{",
                        if index == 0 { "" } else { "} else " }
                    ));
                    self.statements(then)?;
                }
                if !otherwise.is_empty() {
                    self.line("} else {");
                }
                self.statements(otherwise).map(|()| "}".into())?
            }
            StatementKind::Loop(it) => return self.iteration(it),
            StatementKind::Switch(test, body) => {
                for statement in body {
                    if let StatementKind::Declaration(id) = statement.kind {
                        self.declare_ahead(id)?;
                    }
                }
                let test = self.test(*test)?;
                self.line(&format!("switch ({test}) {{"));
                self.statements(body).map(|()| "}".into())?
            }
            StatementKind::Case(first, None) => format!("case {}:;", self.value(*first)?),
            StatementKind::Case(first, Some(last)) => {
                format!("case {} ... {}:;", self.value(*first)?, self.value(*last)?)
            }
            StatementKind::Default => "default:;".into(),
            StatementKind::Break => "break;".into(),
            StatementKind::Continue => "continue;".into(),
            StatementKind::Return(Some(value)) if self.body.has_result && before.is_none() => {
                format!("return {};", bare(&self.value(*value)?))
            }
            StatementKind::Return(Some(value)) if self.body.has_result => {
                let value = self.value(*value)?;
                self.line(&format!("result = {value};"));
                "return result;".into()
            }
            StatementKind::Return(Some(value)) => {
                let effect = self.effect(*value)?;
                self.line(&format!("{effect};"));
                "return;".into()
            }
            StatementKind::Return(None) => if self.body.has_result {
                "return result;"
            } else {
                "return;"
            }
            .into(),
            StatementKind::Pragma(pragma) if pragma.contains("FP_CONTRACT") => {
                format!("#pragma {pragma}")
            }
            // `reach` has refused jumps and assembly.
            _ => return Ok(()),
        };
        before.into_iter().for_each(|line| self.line(line));
        self.line(&last);
        Ok(())
    }

    /// Declares a variable as zero, for an initializer that a jump could pass or that reads it.
    fn declare_ahead(&mut self, id: VariableId) -> Result<()> {
        if self.tree.is_private(id) {
            let name = self.variable_name(id);
            let text = format!(
                "{} = {};",
                self.declare_variable(id, &name)?,
                self.zero(&self.tree.variable(id).ty)
            );
            self.line(&text);
        }
        Ok(())
    }

    fn declaration(&mut self, id: VariableId) -> Result<()> {
        let (tree, variable) = (self.tree, self.tree.variable(id));
        self.check_attributes(&variable.attributes)?;
        if !self.tree.is_private(id) {
            return Ok(());
        }
        let mut needs_zero = variable.initializer.is_none();
        if let Some(value) = variable.initializer {
            tree.walk_expression(value, &mut |_| {}, &mut |part| {
                needs_zero |= matches!(tree[part].kind, ExpressionKind::Variable(own) if own == id)
            });
        }
        if needs_zero && !self.names.contains_key(&id) {
            self.declare_ahead(id)?;
        }
        let (is_declared, name) = (self.names.contains_key(&id), self.variable_name(id));
        let text = match (variable.initializer, &variable.ty.bare) {
            (None, _) => return Ok(()),
            (Some(value), _) if !is_declared => format!(
                "{} = {};",
                self.declare_variable(id, &name)?,
                self.initializer(value)?
            ),
            (Some(_), Type::Array(..)) => {
                return refuse(
                    variable.span,
                    "this array could be read before its initializer has run",
                    "put braces around its `case`",
                );
            }
            (Some(value), _) if matches!(tree[value].kind, ExpressionKind::List(_)) => {
                format!(
                    "{name} = ({}){};",
                    self.type_name(&variable.ty, variable.span)?,
                    self.initializer(value)?
                )
            }
            (Some(value), _) => format!("{name} = {};", self.initializer(value)?),
        };
        self.line(&text);
        Ok(())
    }

    /// One that pointers reach is aligned for whatever they may point to.
    pub(super) fn declare_variable(&mut self, id: VariableId, name: &str) -> Result<String> {
        let variable = self.tree.variable(id);
        let (ty, span): (_, Span) = (&variable.ty, variable.span);
        let needed = Some(self.origins.alignment(id));
        let natural = self
            .tree
            .size_and_align(&ty.element().clone().into())
            .map_or(1, |it| it.1);
        if ty.qualifiers.space == Some(Space::Private)
            && needed.max(ty.align) > Some(MAX_PRIVATE_ALIGNMENT)
        {
            let message =
                format!("this would be aligned past the limit of {MAX_PRIVATE_ALIGNMENT} bytes");
            return refuse(
                span,
                message,
                "lower the alignments of private variables and of what pointers lead to",
            );
        }
        let aligned = needed
            .max(ty.align)
            .filter(|&align| align > natural)
            .map(|align| format!(" __attribute__((aligned({align})))"));
        let volatile = if is_volatile(ty) { "volatile " } else { "" };
        Ok(volatile.to_owned() + &self.declare(ty, name, span)? + &aligned.unwrap_or_default())
    }

    fn iteration(&mut self, it: &Loop) -> Result<()> {
        // Names are unique, so the first clause can stand ahead.
        it.start
            .iter()
            .try_for_each(|statement| self.statement(statement))?;
        let mut test = it
            .condition
            .map(|test| self.truth(test))
            .transpose()?
            .unwrap_or("1".into());
        if let Some(treatment) = self
            .loops
            .get(it)
            .filter(|_| !self.is_left_out(Check::end(it)))
        {
            self.body.has_endless_loop = true;
            let exit = if treatment.is_left {
                "state->site == 0 && "
            } else {
                ""
            };
            test = format!("side_effect = 0, {exit}{test}");
        }
        let (test, step) = (
            bare(&test).to_owned(),
            it.step.map(|step| self.effect(step)).transpose()?,
        );
        let (start, sites) = (self.body.text.len(), self.sites.len());
        match (it.is_do, step) {
            (true, _) => self.line("do {"),
            (_, Some(step)) => self.line(&format!("for (; {test}; {step}) {{")),
            (_, None) => self.line(&format!("while ({test}) {{")),
        }
        self.statements(&it.body)?;
        self.line(&if it.is_do {
            format!("}} while ({test});")
        } else {
            "}".into()
        });
        // Checks keep a compiler from unrolling a loop, and so from overlapping its loads.
        let is_short = matches!(
            it.body[..],
            [Statement {
                kind: StatementKind::Expression(_),
                ..
            }]
        );
        let is_checked = (1..=MAX_UNROLLED_SITES).contains(&(self.sites.len() - sites));
        let unroll = (is_short && is_checked && self.plan.is_some()).then_some("unroll 8");
        if let Some(pragma) = it.pragma.as_deref().or(unroll) {
            self.body
                .text
                .insert_str(start, &format!("#pragma {pragma}\n"));
        }
        Ok(())
    }

    pub(super) fn statement_expression(
        &mut self,
        statements: &[Statement],
        last: Option<ExpressionId>,
    ) -> Result<String> {
        let outer = std::mem::take(&mut self.body.text);
        self.statements(statements)?;
        let last = last.map_or(Ok("(void)0".into()), |last| self.value(last))?;
        self.line(&format!("    {last};"));
        Ok(format!(
            "({{\n{}}})",
            std::mem::replace(&mut self.body.text, outer)
        ))
    }
}
