//! Takes a guard such as `if (i < n)` out of a region, so that its loop runs only over the work-items that pass it.
//!
//! A vectorised loop would otherwise mask each access, which is slow on many CPUs. The emitted code searches each row for
//! the first and the last work-item that pass, and does not test those between. So a guard is taken only if it is
//! *convex*: it compares values that change by equal steps along a row, in arithmetic that cannot wrap.

use super::{has_check, is_cheap};
use crate::ir::{
    Block, Builder, ExpressionId, ExpressionKind, Filter, FunctionId, LabelId, Module, Statement,
    StatementKind, Storage, Unary, VariableId,
};
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;
use std::mem::take;

/// `has_small_ids` says whether each global id fits an `int`.
pub fn run(module: &mut Module, kernel: FunctionId, has_small_ids: bool) {
    module.rewrite(kernel, &mut |builder, mut statement| {
        // A region with checks is not vectorised anyway.
        if let StatementKind::WorkItems { filter, body, .. } = &mut statement.kind
            && !has_check(body)
        {
            let mut search = Search {
                has_small_ids,
                courses: FxHashMap::default(),
                final_labels: Vec::new(),
                operands: Block::new(),
            };
            let test = search.take_guard(builder, body);
            *filter = test.map(|test| Filter {
                operands: search.operands,
                test,
            });
        }
        builder.block.push(statement);
    });
}

/// How an integer changes along a row of work-items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Course {
    Constant,
    /// It changes by equal steps, and lies between 0 and the greatest `int`.
    SmallId,
    /// It changes by equal steps.
    Linear,
    Unknown,
}

struct Search {
    has_small_ids: bool,
    /// The course of each variable that the region has declared so far. All others belong to the whole work-group.
    courses: FxHashMap<VariableId, Course>,
    /// The labels whose ends are the end of the region.
    final_labels: Vec<LabelId>,
    /// The declarations ahead of the guard, once that has been found.
    operands: Block,
}

impl Search {
    /// Removes the guard that decides whether a block has any effect, and returns the condition under which it has.
    fn take_guard(&mut self, builder: &mut Builder<'_>, block: &mut Block) -> Option<ExpressionId> {
        let count = block
            .iter()
            .take_while(|it| is_operand(builder.module, it))
            .count();
        for statement in &block[..count] {
            if let StatementKind::Declare { variable, value } = statement.kind {
                self.courses
                    .insert(variable, self.course(builder.module, value));
            }
        }
        let is_last = count + 1 == block.len();
        let test = match &mut block.get_mut(count)?.kind {
            StatementKind::Block {
                label,
                body,
                contraction: None,
            } if is_last => {
                self.final_labels.push(*label);
                self.take_guard(builder, body)?
            }
            StatementKind::If { arms, otherwise } if otherwise.is_empty() => {
                let [arm] = &mut arms[..] else {
                    return None;
                };
                let test = arm.test;
                let exits = matches!(arm.body[..], [Statement { kind: StatementKind::Exit(label), .. }] if self.final_labels.contains(&label));
                if !is_repeatable(builder.module, test)
                    || !self.is_convex(builder.module, test, !exits)
                {
                    return None;
                }
                if exits {
                    block.remove(count);
                    builder.unary(Unary::Not, test)
                } else if is_last {
                    let guarded = take(&mut arm.body);
                    block.splice(count.., guarded);
                    test
                } else {
                    return None;
                }
            }
            _ => return None,
        };
        self.operands.splice(..0, block.drain(..count));
        Some(test)
    }

    /// Whether the work-items of a row for which a condition has the truth value `truth` are consecutive.
    fn is_convex(&self, module: &Module, id: ExpressionId, truth: bool) -> bool {
        match module.expressions[id].kind {
            _ if self.course(module, id) == Course::Constant => true,
            ExpressionKind::Unary(Unary::Not, operand) => self.is_convex(module, operand, !truth),
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } => {
                let are_linear = || {
                    [left, right]
                        .iter()
                        .all(|&it| self.course(module, it) <= Course::Linear)
                };
                match (operator, truth) {
                    (Binary::And, true) | (Binary::Or, false) => {
                        self.is_convex(module, left, truth) && self.is_convex(module, right, truth)
                    }
                    (Binary::Less | Binary::Greater | Binary::AtMost | Binary::AtLeast, _)
                    | (Binary::Equal, true)
                    | (Binary::Unequal, false) => are_linear(),
                    _ => false,
                }
            }
            _ => false,
        }
    }

    fn course(&self, module: &Module, id: ExpressionId) -> Course {
        let expression = &module.expressions[id];
        let mut operands = Vec::new();
        expression
            .kind
            .for_each_operand(&mut |it| operands.push(self.course(module, it)));
        let holds_any_int = expression
            .ty
            .numeric()
            .is_some_and(|ty| !ty.is_vector() && !ty.is_float() && ty.size() >= 4);
        let is_signed = expression.ty.numeric().is_some_and(|ty| ty.is_signed());
        match (&expression.kind, &operands[..]) {
            (ExpressionKind::Variable(variable), _) => self
                .courses
                .get(variable)
                .copied()
                .unwrap_or(Course::Constant),
            (ExpressionKind::Call(call), _) if call.depends_on_work_item => {
                let dimension = call
                    .arguments
                    .first()
                    .and_then(|&it| module.integer_value(it));
                match (&*call.name, dimension) {
                    ("get_local_id" | "get_global_id", Some(1..)) => Course::Constant,
                    ("get_local_id", Some(0)) => Course::SmallId,
                    ("get_global_id", Some(0)) if self.has_small_ids => Course::SmallId,
                    _ => Course::Unknown,
                }
            }
            _ if operands.iter().all(|&it| it == Course::Constant) => Course::Constant,
            _ if !holds_any_int || operands.contains(&Course::Unknown) => Course::Unknown,
            (ExpressionKind::Convert(_), [Course::SmallId]) => Course::SmallId,
            (
                &ExpressionKind::Binary {
                    operator,
                    is_exact: true,
                    ..
                },
                _,
            ) if is_signed => match operator {
                Binary::Add | Binary::Subtract => Course::Linear,
                Binary::Multiply if operands.contains(&Course::Constant) => Course::Linear,
                _ => Course::Unknown,
            },
            _ => Course::Unknown,
        }
    }
}

/// Whether a statement declares a variable that is cheap to compute twice.
fn is_operand(module: &Module, statement: &Statement) -> bool {
    let StatementKind::Declare { variable, value } = statement.kind else {
        return false;
    };
    let variable = &module.variables[variable];
    variable.object.is_none() && !variable.is_volatile && is_repeatable(module, value)
}

/// Whether an expression is cheap, and reads nothing that the region could change before it is evaluated again.
fn is_repeatable(module: &Module, root: ExpressionId) -> bool {
    !module.any_part(root, &|expression| match expression.kind {
        ExpressionKind::Variable(id) => {
            let variable = &module.variables[id];
            matches!(
                variable.storage,
                Storage::PerWorkItem | Storage::Interleaved
            ) || variable.is_volatile
        }
        _ => !is_cheap(module, expression),
    })
}
