//! `goto`, as labelled blocks, loops and flags.
//!
//! A list of statements that has labels is cut ahead of each statement that is or holds one. A `goto` leaves a block that ends
//! at such a cut, or else starts the list again. If it has not arrived by then, it has set its label's flag. The tests
//! on the way are then skipped, and the flag decides in their place.

use super::Lowerer;
use crate::ir::{Block, Bound, Case, ExpressionId, LabelId, Numeric, StatementKind, VariableId};
use crate::refusal::{Result, refuse};
use clbind_syntax::Binary;
use clbind_syntax::tree::{self, Statement, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::take;
use std::slice;
use std::sync::Arc;

type Name = Arc<str>;

/// The most labels that the `goto` statements of one function may name. Each adds a level of nesting.
const MAX_LABELS: usize = 256;

/// What lowering knows of the `goto` statements in a function.
#[derive(Default)]
pub(super) struct Jumps {
    /// Each label that a `goto` names.
    labels: FxHashMap<Name, Target>,
    /// The enclosing lists that have labels, from the outermost on.
    lists: Vec<List>,
}

struct Target {
    /// How many `goto` statements of the function name the label.
    goto_count: usize,
    /// An `int` that is 1 while a work-item is on its way to the label.
    flag: VariableId,
}

/// A list of statements that has labels, while it is being lowered.
struct List {
    /// For each label in the list, where a `goto` to it leads first.
    cuts: FxHashMap<Name, Cut>,
    /// The position of the statement that is being lowered.
    position: usize,
    /// The block after whose end the list starts again.
    repetition: LabelId,
    /// The labels to which a `goto` leads by starting the list again.
    repeated_for: FxHashSet<Name>,
}

#[derive(Clone, Copy)]
struct Cut {
    /// The position of the statement that is or holds the label.
    position: usize,
    /// The block that ends just before that statement.
    block: LabelId,
    /// Whether that statement is the label itself.
    is_at_label: bool,
}

fn for_each_goto(tree: &Tree, statements: &[Statement], visit: &mut dyn FnMut(&Name)) {
    let mut visit_statement = |statement: &Statement| {
        if let tree::StatementKind::Goto(name) = &statement.kind {
            visit(name);
        }
    };
    tree.walk(statements, &mut visit_statement, &mut |_| {});
}

impl Lowerer<'_> {
    pub(super) fn prepare_jumps(&mut self, function: &tree::Function) -> Result<()> {
        let mut names = Vec::new();
        let body = function.body.as_deref().unwrap_or_default();
        for_each_goto(self.tree, body, &mut |name| names.push(name.clone()));
        for name in names {
            if let Some(target) = self.function.jumps.labels.get_mut(&name) {
                target.goto_count += 1;
                continue;
            }
            let target = Target {
                goto_count: 1,
                flag: self.function_variable(&format!("to_{name}"), Numeric::INT.into()),
            };
            self.function.jumps.labels.insert(name, target);
        }
        if self.function.jumps.labels.len() > MAX_LABELS {
            let message =
                format!("this function jumps to more than the limit of {MAX_LABELS} labels");
            return refuse(function.span, message, "split it, or use `switch`");
        }
        Ok(())
    }

    /// The labels in these statements that a `goto` names, at any depth but outside loops.
    fn labels_in(&self, statements: &[Statement]) -> Vec<Name> {
        let mut names = Vec::new();
        if self.function.jumps.labels.is_empty() {
            return names;
        }
        for statement in statements {
            match &statement.kind {
                tree::StatementKind::Label(name)
                    if self.function.jumps.labels.contains_key(name) =>
                {
                    names.push(name.clone());
                }
                tree::StatementKind::Loop(_) => {}
                _ => statement.for_each_block(&mut |inner| names.extend(self.labels_in(inner))),
            }
        }
        names
    }

    /// The labels in these statements that a `goto` outside them names.
    fn entered_labels(&self, statements: &[Statement]) -> Vec<Name> {
        let mut names = self.labels_in(statements);
        if !names.is_empty() {
            let mut inner_counts = FxHashMap::<Name, usize>::default();
            for_each_goto(self.tree, statements, &mut |name| {
                *inner_counts.entry(name.clone()).or_default() += 1;
            });
            let labels = &self.function.jumps.labels;
            names.retain(|name| inner_counts.get(name) != Some(&labels[name].goto_count));
        }
        names
    }

    /// The test that a work-item is on its way to one of these labels, unless there are none.
    fn is_on_way_to(&mut self, names: &[Name]) -> Option<ExpressionId> {
        let mut any = None;
        for name in names {
            let flag = self.ir.variable(self.function.jumps.labels[name].flag);
            let joined = any.map_or(flag, |earlier| self.ir.binary(Binary::BitOr, earlier, flag));
            any = Some(self.limit_height(joined));
        }
        any
    }

    /// The test that a work-item is jumping into one of these lists, unless no `goto` does so.
    pub(super) fn is_entering<'s>(
        &mut self,
        lists: impl IntoIterator<Item = &'s [Statement]>,
    ) -> Option<ExpressionId> {
        let mut names = Vec::new();
        for list in lists {
            // A jump from one `case` of a `switch` to another enters that `switch` again.
            let is_case = |it: &Statement| {
                matches!(
                    it.kind,
                    tree::StatementKind::Case(..) | tree::StatementKind::Default
                )
            };
            names.extend(list.split(is_case).flat_map(|it| self.entered_labels(it)));
        }
        self.is_on_way_to(&names)
    }

    /// The position of the first statement in a list that a jump within the list concerns, if there is one.
    pub(super) fn first_jump(&self, statements: &[Statement]) -> Option<usize> {
        let names = FxHashSet::from_iter(self.labels_in(statements));
        if names.is_empty() {
            return None;
        }
        if !self.entered_labels(statements).is_empty() {
            return Some(0);
        }
        statements.iter().position(|statement| {
            let statement = slice::from_ref(statement);
            let mut is_concerned = !self.labels_in(statement).is_empty();
            for_each_goto(self.tree, statement, &mut |name| {
                is_concerned |= names.contains(name)
            });
            is_concerned
        })
    }

    pub(super) fn statements_with_labels(&mut self, statements: &[Statement]) -> Result<()> {
        self.declare_ahead(statements)?;
        let mut cuts = FxHashMap::default();
        let mut starts = Vec::new();
        for (position, statement) in statements.iter().enumerate() {
            let names = self.labels_in(slice::from_ref(statement));
            if !names.is_empty() {
                let cut = Cut {
                    position,
                    block: self.ir.module.labels.new_id(),
                    is_at_label: matches!(statement.kind, tree::StatementKind::Label(_)),
                };
                cuts.extend(names.iter().map(|name| (name.clone(), cut)));
                starts.push((cut, names));
            }
        }
        let repetition = self.ir.module.labels.new_id();
        self.function.jumps.lists.push(List {
            cuts,
            position: 0,
            repetition,
            repeated_for: FxHashSet::default(),
        });
        let ends = starts.iter().map(|(cut, _)| cut.position);
        let pieces = self.pieces(statements, ends.chain([statements.len()]));
        let list = self.function.jumps.lists.pop();
        let repeated_for = list.map(|it| it.repeated_for).unwrap_or_default();
        let mut pieces = pieces?.into_iter();

        let entered = FxHashSet::from_iter(self.entered_labels(statements));
        let mut body = self.block(|this| {
            for (cut, names) in &mut starts {
                names.retain(|name| entered.contains(name) || repeated_for.contains(name));
                if let Some(is_on_way) = this.is_on_way_to(names) {
                    this.ir.exit_if(is_on_way, cut.block);
                }
            }
            Ok(())
        })?;
        for ((cut, _), piece) in starts.iter().zip(&mut pieces) {
            body.extend(piece);
            body = self
                .ir
                .nested(|builder| builder.labelled_block(cut.block, take(&mut body)));
        }
        body.extend(pieces.flatten());
        if repeated_for.is_empty() {
            self.ir.block.extend(body);
        } else {
            self.add_repeated(body, repetition);
        }
        Ok(())
    }

    /// Lowers the innermost list in pieces, which end at these positions.
    fn pieces(
        &mut self,
        statements: &[Statement],
        ends: impl Iterator<Item = usize>,
    ) -> Result<Vec<Block>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in ends {
            pieces.push(self.block(|this| {
                for (position, statement) in statements.iter().enumerate().take(end).skip(start) {
                    if let Some(list) = this.function.jumps.lists.last_mut() {
                        list.position = position;
                    }
                    this.statement(statement)?;
                }
                Ok(())
            })?);
            start = end;
        }
        Ok(pieces)
    }

    /// Adds a loop that runs `body` again each time that it exits the block `repetition`.
    fn add_repeated(&mut self, mut body: Block, repetition: LabelId) {
        let label = self.ir.module.labels.new_id();
        body.push(self.ir.statement(StatementKind::Exit(label)));
        let outer = std::mem::take(&mut self.ir.block);
        self.ir.labelled_block(repetition, body);
        self.count_iteration(label, self.ir.span);
        let body = std::mem::replace(&mut self.ir.block, outer);
        self.ir.labelled_loop(label, body, Bound::None);
    }

    pub(super) fn goto(&mut self, name: &Name) -> Result<()> {
        let mut lists = self.function.jumps.lists.iter_mut().rev();
        let Some((cut, list)) = lists.find_map(|list| Some((*list.cuts.get(name)?, list))) else {
            let help = "jump to a label before the loop, and test a flag inside it";
            return refuse(self.ir.span, "this `goto` enters a loop", help);
        };
        let is_forward = cut.position > list.position;
        let block = if is_forward {
            cut.block
        } else {
            list.repeated_for.insert(name.clone());
            list.repetition
        };
        if !(is_forward && cut.is_at_label) {
            self.set_flag(name, 1);
        }
        self.ir.push(StatementKind::Exit(block));
        Ok(())
    }

    pub(super) fn arrive_at(&mut self, name: &Name) {
        self.set_flag(name, 0);
    }

    fn set_flag(&mut self, name: &Name, value: i128) {
        if let Some(target) = self.function.jumps.labels.get(name) {
            let flag = self.ir.variable(target.flag);
            self.ir.assign_number(flag, value);
        }
    }

    /// Lowers the test `id` of an arm with these statements, in an `if` that a work-item may be jumping into.
    pub(super) fn test_of_entered_arm(
        &mut self,
        id: tree::ExpressionId,
        statements: &[Statement],
        is_entering: ExpressionId,
    ) -> Result<ExpressionId> {
        let is_target = self.is_entering([statements]);
        let is_target = is_target.unwrap_or_else(|| self.ir.number(0, Numeric::INT));
        let outcome = self.ir.copy(is_target);
        let evaluation = self.block(|this| {
            let test = this.test(id)?;
            let holds = this.as_boolean(test);
            this.ir.assign(outcome, holds);
            Ok(())
        })?;
        self.ir.branch(is_entering, Block::new(), evaluation);
        Ok(outcome)
    }

    /// Prepares a `switch` that a work-item may be jumping into. Each of its `cases`, whose statements are `bodies`, gets
    /// its position as its only value. Returns the position to run from, which otherwise follows from `setup` and `value`.
    pub(super) fn number_cases(
        &mut self,
        cases: &mut [Case],
        bodies: &[&[Statement]],
        mut setup: Block,
        value: ExpressionId,
        is_entering: ExpressionId,
    ) -> ExpressionId {
        let none = self.ir.number(-1, Numeric::INT);
        let chosen = self.ir.copy(none);
        let label = self.ir.module.labels.new_id();
        let mut choices = Vec::new();
        for (position, (case, &body)) in (0..).zip(cases.iter_mut().zip(bodies)) {
            if let Some(is_target) = self.is_entering([body]) {
                self.ir
                    .when(is_target, |builder| builder.assign_number(chosen, position));
            }
            choices.push(Case {
                values: std::mem::replace(&mut case.values, vec![position..=position]),
                is_default: take(&mut case.is_default),
                body: self.ir.nested(|builder| {
                    builder.assign_number(chosen, position);
                    builder.push(StatementKind::Exit(label));
                }),
            });
        }
        setup.push(self.ir.statement(StatementKind::Switch {
            label,
            value,
            cases: choices,
        }));
        self.ir.branch(is_entering, Block::new(), setup);
        chosen
    }
}
