//! This module prints statements as OpenCL C.

use super::Printer;
use super::expression::{COMMA, CONDITIONAL};
use crate::error::Result;
use crate::tree::{ExpressionId, Loop, Statement, StatementKind};

impl Printer<'_> {
    pub(super) fn new_line(&mut self) {
        self.text.push('\n');
        self.text
            .extend(std::iter::repeat_n("    ", self.indent.min(16)));
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        self.indent += 1;
        for statement in statements {
            self.new_line();
            self.statement(statement)?;
        }
        self.indent -= 1;
        Ok(())
    }

    pub(super) fn block(&mut self, statements: &[Statement]) -> Result<()> {
        self.text += if self.text.ends_with(' ') { "{" } else { " {" };
        self.statements(statements)?;
        self.new_line();
        self.text += "}";
        Ok(())
    }

    /// Prints `before`, then the expression if there is one, and then `after`.
    pub(super) fn between(
        &mut self,
        before: &str,
        id: impl Into<Option<ExpressionId>>,
        after: &str,
    ) -> Result<()> {
        self.text += before;
        id.into().map_or(Ok(()), |id| self.expression(id, COMMA))?;
        self.text += after;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match &statement.kind {
            StatementKind::Block(statements) => self.block(statements),
            StatementKind::If(arms, otherwise) => {
                for (index, (test, then)) in arms.iter().enumerate() {
                    self.between(if index == 0 { "if (" } else { " else if (" }, *test, ")")?;
                    self.block(then)?;
                }
                if otherwise.is_empty() {
                    return Ok(());
                }
                self.text += " else";
                self.block(otherwise)
            }
            StatementKind::Loop(loop_statement) => self.iteration(loop_statement),
            StatementKind::Switch(test, body) => {
                self.between("switch (", *test, ")")?;
                self.block(body)
            }
            simple => self.simple_statement(simple),
        }
    }

    fn simple_statement(&mut self, kind: &StatementKind) -> Result<()> {
        let end = match kind {
            StatementKind::Expression(id) => return self.between("", *id, ";"),
            StatementKind::Return(value) => return self.between("return ", *value, ";"),
            StatementKind::Declaration(id) => self.variable(*id).map(|()| ";".into())?,
            StatementKind::Case(first, last) => {
                self.text += "case ";
                self.expression(*first, CONDITIONAL)?;
                if let Some(last) = last {
                    self.text += " ... ";
                    self.expression(*last, CONDITIONAL)?;
                }
                ":;".into()
            }
            StatementKind::Default => "default:;".into(),
            StatementKind::Label(name) => format!("{name}:;"),
            StatementKind::Goto(name) => format!("goto {name};"),
            StatementKind::Break => "break;".into(),
            StatementKind::Continue => "continue;".into(),
            StatementKind::Assembly(assembly) => {
                for (text, operand) in &assembly.parts {
                    self.text += text;
                    operand.map_or(Ok(()), |id| self.between("(", id, ")"))?;
                }
                ";".into()
            }
            StatementKind::Pragma(pragma) => format!("#pragma {pragma}"),
            StatementKind::Unknown(error) => return Err(error.clone()),
            _ => String::new(),
        };
        self.text += &end;
        Ok(())
    }

    fn iteration(&mut self, statement: &Loop) -> Result<()> {
        // Variables of several types cannot share the first clause of a `for`, so they are declared
        // in a block around it.
        let needs_block = statement.start.len() > 1;
        if needs_block {
            self.text += "{";
            self.statements(&statement.start)?;
            self.new_line();
        }
        if let Some(pragma) = &statement.pragma {
            self.text += &format!("#pragma {pragma}");
            self.new_line();
        }
        if statement.is_do {
            self.text += "do";
            self.block(&statement.body)?;
            return self.between(" while (", statement.condition, ");");
        }
        self.text += "for (";
        match &statement.start[..] {
            [only] => self.simple_statement(&only.kind)?,
            _ => self.text += ";",
        }
        self.between(" ", statement.condition, ";")?;
        self.between(" ", statement.step, ")")?;
        self.block(&statement.body)?;
        self.text += if needs_block { "}" } else { "" };
        Ok(())
    }
}
