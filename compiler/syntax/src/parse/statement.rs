//! This module parses statements.

use super::attribute::Attributes;
use super::scope::Meaning;
use super::{Parser, propagate_fatal};
use crate::error::{ErrorKind, Result};
use crate::keyword::Keyword;
use crate::lex::{Kind, Token, symbol};
use crate::tree::{Assembly, ExpressionId, Loop, Statement, StatementKind};
use clbind_model::Type;
use std::sync::Arc;

impl Parser<'_> {
    /// Reads the statements in a pair of braces. A statement with an error is skipped.
    pub(super) fn statements(&mut self) -> Result<Vec<Statement>> {
        let close = self.end_of(self.cursor);
        let mut list = Vec::new();
        self.advance();
        while self.cursor < close {
            let start = self.cursor;
            let errors = self.checker.errors.len();
            let outer_nesting = self.nesting;
            let outer_loops = self.body.loops;
            let switches = self.body.switches.len();
            if let Err(error) = propagate_fatal(self.statement(&mut list))? {
                self.nesting = outer_nesting;
                self.body.loops = outer_loops;
                self.body.switches.truncate(switches);
                self.skip_statement(start, close);
                self.recover_from(&error, start, errors);
                list.push(Statement {
                    span: error.span,
                    kind: StatementKind::Unknown(error),
                });
            }
            self.check_depth()?;
        }
        self.cursor = close + 1;
        Ok(list)
    }

    /// Skips the failed statement that began at the token index `start`, but not past the `}` at
    /// `close`.
    fn skip_statement(&mut self, start: usize, close: usize) {
        let reached = std::mem::replace(&mut self.cursor, start);
        while self.cursor < close {
            let first = self.next();
            let before = self.token(self.cursor - 1).symbol;
            self.cursor = self.end_of(self.cursor) + 1;
            let is_block =
                first == symbol::OPEN_BRACE && before != symbol::ASSIGN && before != symbol::DO;
            if self.cursor > reached
                && (is_block || first == symbol::SEMICOLON)
                && self.next() != symbol::ELSE
            {
                return;
            }
        }
    }

    /// Reads the statement that belongs to an `if` or a loop.
    fn substatement(&mut self) -> Result<Vec<Statement>> {
        self.scoped(|parser| match parser.next() {
            symbol::OPEN_BRACE => {
                parser.descend()?;
                let list = parser.statements();
                parser.nesting -= 1;
                list
            }
            _ => {
                parser.forbid_declaration();
                let mut list = Vec::new();
                parser.statement(&mut list).map(|()| list)
            }
        })
    }

    /// Reports a declaration where only a statement can stand.
    fn forbid_declaration(&mut self) {
        if self.is_certainly_at_declaration() {
            let message = "a declaration cannot be the whole body of an `if` or a loop";
            self.checker
                .reject(self.peek(), message, "put it in braces");
        }
    }

    pub(super) fn is_certainly_at_declaration(&mut self) -> bool {
        let first = self.peek();
        let is_label = self.token(self.cursor + 1).symbol == symbol::COLON;
        let is_prefix = matches!(first.symbol, symbol::ATTRIBUTE | symbol::EXTENSION);
        first.symbol == symbol::STATIC_ASSERT
            || !is_label && !is_prefix && !self.is_at_assembly() && self.starts_type(first)
    }

    /// Reads a statement with its labels, or a declaration, and appends the result to `list`.
    fn statement(&mut self, list: &mut Vec<Statement>) -> Result<()> {
        let pragma = self.labels_and_pragmas(list)?;
        let span = self.peek().into();
        self.descend()?;
        let kind = match self.next() {
            symbol::OPEN_BRACE => Some(StatementKind::Block(self.scoped(Self::statements)?)),
            symbol::IF => Some(self.selection()?),
            symbol::FOR | symbol::WHILE | symbol::DO => {
                Some(self.scoped(|parser| parser.iteration(pragma))?)
            }
            symbol::SWITCH => Some(self.switch()?),
            symbol::CLOSE_BRACE if !list.is_empty() => None,
            _ => self.simple_statement(list)?,
        };
        self.nesting -= 1;
        list.extend(kind.map(|kind| Statement { kind, span }));
        Ok(())
    }

    /// Reads the labels, pragmas and attributes before a statement into `list`. Returns the
    /// unrolling pragma for a loop, if there is one.
    fn labels_and_pragmas(&mut self, list: &mut Vec<Statement>) -> Result<Option<Arc<str>>> {
        let mut for_loop = None;
        loop {
            let token = self.peek();
            let span = token.into();
            while let Some(pragma) = self.next_pragma() {
                match pragma.starts_with("OPENCL") {
                    true => list.push(Statement {
                        kind: StatementKind::Pragma(pragma),
                        span,
                    }),
                    false => {
                        self.check_loop_pragma(for_loop.is_some());
                        for_loop = Some(pragma);
                    }
                }
            }
            let kind = match token.symbol {
                symbol::CASE | symbol::DEFAULT => self.case()?,
                symbol::ATTRIBUTE if self.is_statement_attribute() => {
                    let mut attributes = Attributes::default();
                    self.attributes(&mut attributes)?;
                    let hint = attributes
                        .others
                        .iter()
                        .find(|a| &*a.name == "opencl_unroll_hint");
                    let count = hint.and_then(|hint| hint.arguments.as_deref());
                    for_loop = count.map(|n| {
                        n.iter()
                            .fold("unroll".into(), |_, n| format!("unroll {n}").into())
                    });
                    continue;
                }
                _ if self.token(self.cursor + 1).symbol == symbol::COLON && self.is_name(token) => {
                    self.add_label(token);
                    self.advance();
                    StatementKind::Label(self.text(token).into())
                }
                _ => return Ok(for_loop),
            };
            self.expect(symbol::COLON)?;
            self.check_after_label(token);
            list.push(Statement { kind, span });
        }
    }

    /// Adds a probe if the `#pragma unroll` that was just consumed is repeated or precedes no loop.
    /// A probe is a snippet that the device's compiler must accept, or else the source has an
    /// error.
    fn check_loop_pragma(&mut self, follows_another: bool) {
        use symbol::{ATTRIBUTE, DO, FOR, WHILE};
        let pragmas = &self.input.pragmas[..self.pragmas];
        let is_next = pragmas[pragmas.len() - 1].0 == self.cursor;
        if follows_another && matches!(pragmas, [.., (first, _), _] if *first == self.cursor) {
            let body = "\n#pragma unroll\n#pragma unroll\nfor (int i = 0; i < 1; i++) {}";
            let message = "this loop has `#pragma unroll` twice";
            self.checker
                .probe_body(body, self.peek(), message, "remove one of the two");
        }
        if is_next && !matches!(self.next(), FOR | WHILE | DO | ATTRIBUTE) {
            let message = "only a loop can follow `#pragma unroll`";
            let help = "move the pragma to just above its loop";
            self.checker
                .probe_body("\n#pragma unroll\n;", self.peek(), message, help);
        }
    }

    /// Returns whether the attribute at the cursor belongs to a loop or an empty statement, and not
    /// to a declaration.
    fn is_statement_attribute(&self) -> bool {
        let after = self.token(self.end_of(self.cursor + 1) + 1).symbol;
        matches!(
            after,
            symbol::FOR | symbol::WHILE | symbol::DO | symbol::SEMICOLON
        )
    }

    fn case(&mut self) -> Result<StatementKind> {
        let keyword = self.peek();
        self.require_enclosing(!self.body.switches.is_empty(), keyword, "a `switch`");
        self.advance();
        if keyword.symbol == symbol::DEFAULT {
            self.add_default(keyword);
            return Ok(StatementKind::Default);
        }
        let first = self.conditional()?;
        let last = self
            .eat(symbol::ELLIPSIS)
            .then(|| self.conditional())
            .transpose()?;
        self.add_case(keyword, first, last.unwrap_or(first));
        Ok(StatementKind::Case(first, last))
    }

    /// Reports that `keyword` is not inside the statement that `what` names, unless `is_inside`.
    fn require_enclosing(&mut self, is_inside: bool, keyword: Token, what: &str) {
        if !is_inside {
            let message = format!("this `{}` is not inside {what}", self.text(keyword));
            self.checker.report(ErrorKind::Invalid.at(
                keyword,
                message,
                "look for a misplaced brace or `;`",
            ));
        }
    }

    /// Reads a statement that ends in `;`. Returns `None` for an empty one, and for a declaration,
    /// whose variables are appended to `list`.
    fn simple_statement(&mut self, list: &mut Vec<Statement>) -> Result<Option<StatementKind>> {
        let first = self.peek();
        let kind = match first.symbol {
            symbol::SEMICOLON => None,
            symbol::BREAK | symbol::CONTINUE => {
                let is_break = first.symbol == symbol::BREAK;
                self.require_enclosing(
                    self.body.loops > 0 || is_break && !self.body.switches.is_empty(),
                    first,
                    "a loop",
                );
                self.advance();
                Some(if is_break {
                    StatementKind::Break
                } else {
                    StatementKind::Continue
                })
            }
            symbol::GOTO => {
                self.advance();
                let label = self.peek();
                if !self.is_name(label) {
                    return self.unexpected("a label");
                }
                self.body.may_have_unseen_labels |= self.is_decided_later(label);
                self.body.gotos.push(label);
                self.advance();
                Some(StatementKind::Goto(self.text(label).into()))
            }
            symbol::RETURN => {
                self.advance();
                let value = (self.next() != symbol::SEMICOLON)
                    .then(|| self.expression())
                    .transpose()?;
                self.check_return(first, value);
                let returns = self.body.returns.clone().filter(|ty| ty.bare != Type::Void);
                Some(StatementKind::Return(match (value, returns) {
                    (Some(value), Some(ty)) => Some(self.checker.convert_as_if_assigned(
                        value,
                        &ty,
                        self.checker.tree[value].span,
                    )),
                    _ => value,
                }))
            }
            _ if self.is_at_assembly() => Some(self.assembly()?),
            _ if self.is_at_declaration() => return self.declaration(list).map(|()| None),
            _ => Some(StatementKind::Expression(self.expression()?)),
        };
        self.expect_semicolon().map(|()| kind)
    }

    /// Reports a `return` that has a value though its function has none, or the reverse.
    fn check_return(&mut self, keyword: Token, value: Option<ExpressionId>) {
        let given = value.map(|id| &self.checker.tree[id].ty.bare);
        let (message, help) = match (self.body.returns.as_deref().map(|ty| &ty.bare), given) {
            (None | Some(Type::Error(_)), _) | (_, Some(Type::Error(_) | Type::Void)) => return,
            (Some(Type::Void), Some(_)) => (
                "a `void` function cannot return a value",
                "remove the value",
            ),
            (Some(Type::Void), None) | (_, Some(_)) => return,
            (_, None) => ("this function must return a value", "add the value"),
        };
        self.checker.reject(keyword, message, help);
    }

    /// Returns whether a declaration seems to start at the cursor. A leading `__extension__` is
    /// consumed.
    fn is_at_declaration(&mut self) -> bool {
        let first = self.peek();
        if first.symbol == symbol::EXTENSION {
            self.advance();
            return false;
        }
        if first.symbol == symbol::STATIC_ASSERT || self.starts_type(first) {
            return true;
        }
        if first.kind != Kind::Name || !matches!(self.meaning(first), Meaning::Undeclared) {
            return false;
        }
        // The first name is not a known type, but the tokens after it may show that it is meant as
        // one.
        let stars = self.tokens[self.cursor + 1..]
            .iter()
            .take_while(|t| t.symbol == symbol::STAR)
            .count();
        let next = self.token(self.cursor + 1 + stars);
        let after = self.token(self.cursor + 2 + stars);
        let ends = matches!(
            after.symbol,
            symbol::ASSIGN | symbol::SEMICOLON | symbol::COMMA | symbol::OPEN_BRACKET
        );
        self.starts_type(next) || self.is_name(next) && (stars == 0 || ends)
    }

    fn condition(&mut self) -> Result<ExpressionId> {
        self.expect(symbol::OPEN_PAREN)?;
        let test = self.expression()?;
        self.expect(symbol::CLOSE_PAREN)?;
        Ok(self.checker.condition(test))
    }

    /// Reads an `if` statement with all of its `else if` and `else` branches.
    fn selection(&mut self) -> Result<StatementKind> {
        let mut arms = Vec::new();
        while self.eat(symbol::IF) {
            arms.push((self.condition()?, self.substatement()?));
            if !self.eat(symbol::ELSE) {
                return Ok(StatementKind::If(arms, Vec::new()));
            }
        }
        Ok(StatementKind::If(arms, self.substatement()?))
    }

    fn switch(&mut self) -> Result<StatementKind> {
        self.advance();
        let test = self.condition()?;
        let test = self.checker.promote(test);
        self.open_switch(test);
        let body = self.substatement()?;
        self.body.switches.pop();
        Ok(StatementKind::Switch(test, body))
    }

    /// Reads a `for`, `while` or `do` loop, which `pragma` precedes.
    fn iteration(&mut self, pragma: Option<Arc<str>>) -> Result<StatementKind> {
        let keyword = self.next();
        self.advance();
        let is_do = keyword == symbol::DO;
        let mut parsed = Box::new(Loop {
            start: Vec::new(),
            condition: None,
            step: None,
            body: Vec::new(),
            is_do,
            pragma,
        });
        if keyword == symbol::FOR {
            self.for_clauses(&mut parsed)?;
        } else if !is_do {
            parsed.condition = Some(self.condition()?);
        }
        self.body.loops += 1;
        parsed.body = self.substatement()?;
        self.body.loops -= 1;
        if is_do {
            self.expect(symbol::WHILE)?;
            parsed.condition = Some(self.condition()?);
            self.expect_semicolon()?;
        }
        Ok(StatementKind::Loop(parsed))
    }

    fn for_clauses(&mut self, parsed: &mut Loop) -> Result<()> {
        self.expect(symbol::OPEN_PAREN)?;
        let span = self.peek().into();
        if matches!(
            self.next(),
            symbol::BREAK | symbol::CONTINUE | symbol::GOTO | symbol::RETURN
        ) {
            return self.unexpected("an expression or a declaration");
        }
        if matches!(self.text(self.peek()), "static" | "extern" | "typedef") {
            let message = "a `for` can declare only plain variables";
            self.checker.probe_body(
                "for (typedef int type;;) {}",
                span,
                message,
                "move this above the loop",
            );
        }
        let first = self.simple_statement(&mut parsed.start)?;
        parsed
            .start
            .extend(first.map(|kind| Statement { kind, span }));
        if self.next() != symbol::SEMICOLON {
            let test = self.expression()?;
            parsed.condition = Some(self.checker.condition(test));
        }
        if !self.eat(symbol::SEMICOLON) {
            let message = "a `for` has three parts, with `;` between them";
            return Err(ErrorKind::Invalid.at(
                self.peek(),
                message,
                "look for a `,` that should be a `;`",
            ));
        }
        parsed.step = (self.next() != symbol::CLOSE_PAREN)
            .then(|| self.expression())
            .transpose()?;
        self.expect(symbol::CLOSE_PAREN)
    }

    /// Reads a GNU statement expression, `({ ... })`.
    pub(super) fn statement_expression(&mut self) -> Result<ExpressionId> {
        let span = self.take();
        let first = self.checker.tree.expressions.len();
        self.descend()?;
        let mut list = self.scoped(Self::statements)?;
        self.nesting -= 1;
        self.expect(symbol::CLOSE_PAREN)?;
        let last = match list.last().map(|last| &last.kind) {
            Some(&StatementKind::Expression(last)) => list.pop().map(|_| last),
            Some(StatementKind::Unknown(error)) => Some(self.checker.unknown(error.clone())),
            _ => None,
        };
        let block = self.checker.block(list, last, span);
        let inside = &mut self.checker.tree.expressions[first..];
        let depth = inside
            .iter()
            .map(|expression| expression.depth)
            .max()
            .unwrap_or(0);
        inside[block as usize - first].depth = depth.saturating_add(1);
        Ok(block)
    }

    fn is_at_assembly(&mut self) -> bool {
        let first = self.peek();
        match self.meaning(first) {
            Meaning::Undeclared => first.symbol == symbol::ASM,
            meaning => matches!(meaning, Meaning::Keyword(Keyword::Asm)),
        }
    }

    fn assembly(&mut self) -> Result<StatementKind> {
        let mut parts = Vec::new();
        let mut text = String::new();
        let mut close = usize::MAX;
        while self.cursor <= close {
            let token = self.peek();
            if close == usize::MAX && token.kind != Kind::Name {
                close = self.end_of(self.cursor);
                if token.symbol != symbol::OPEN_PAREN {
                    return self.unexpected("`(`");
                }
            }
            self.advance();
            text.extend([self.text(token), " "]);
            if token.kind == Kind::String && self.eat(symbol::OPEN_PAREN) {
                parts.push((std::mem::take(&mut text), Some(self.expression()?)));
                self.expect(symbol::CLOSE_PAREN)?;
            }
        }
        parts.push((text, None));
        Ok(StatementKind::Assembly(Box::new(Assembly { parts })))
    }
}
