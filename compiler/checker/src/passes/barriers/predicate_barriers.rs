//! Makes all work-items run the blocks and loops that have barriers, in a flattened kernel.
//!
//! A work-item that would exit such a statement notes the label at whose end it *waits*. It goes on through the barriers, and
//! skips all else. So each work-item does just what it did before, and the proofs about it still hold. A loop ends when
//! a vote finds that all work-items wait.
//!
//! At a barrier that has a check, a vote tells the waiting work-items whether they have passed by one that others have
//! reached. If such a work-item reaches another barrier, the check fails, and the next vote ends the work-group.

use super::hoist::{Mentions, compute_later, compute_parts_later, count_mentions, declare_ahead};
use super::vote::Votes;
use crate::ir::{
    Argument, BUFFER_FENCES, Block, Bound, Builder, BuiltinCall, BuiltinKind, Check, Collective,
    Combination, Condition, ExpressionId, ExpressionKind, FunctionId, Group, LabelId, Module,
    Numeric, Statement, StatementKind, Type, contains, outward_exits, walk_blocks_mut,
};
use clbind_syntax::Binary;
use rustc_hash::FxHashSet;
use std::mem::take;

pub fn run(module: &mut Module, kernel: FunctionId) {
    let body = &module.functions[kernel].body;
    let mentions = count_mentions(module, body);
    let has_checks = contains(body, &mut |it| barrier_check(it).is_some());
    let has_loop = contains(body, &mut |it| {
        matches!(it.kind, StatementKind::Loop(_)) && it.has_barrier()
    });
    module.rebuild_body(kernel, |builder, body| {
        let zero = builder.number(0, Numeric::UINT);
        let mut predicator = Predicator {
            mentions,
            waiting: builder.copy(zero),
            votes: (has_checks || has_loop).then(|| Votes::prepare(builder)),
            lapses: has_checks.then(|| Lapses {
                of_work_group: builder.copy(zero),
                of_sub_group: builder.copy(zero),
                has_failed: builder.copy(zero),
            }),
            end: builder.module.labels.new_id(),
            waited_at: FxHashSet::default(),
            pending: Block::new(),
            site: None,
            is_any_missing: None,
        };
        predicator.add_block(builder, body, None);
    });
}

fn barrier_check(statement: &Statement) -> Option<&Check> {
    match &statement.kind {
        StatementKind::Check(check) if matches!(check.condition, Condition::InStep { .. }) => {
            Some(check)
        }
        _ => None,
    }
}

/// The `uint`s with which a work-item finds that it is out of step.
#[derive(Clone, Copy)]
struct Lapses {
    /// The site of the latest barrier of its work-group that it has passed by, or 0.
    of_work_group: ExpressionId,
    /// The site of the latest barrier of its sub-group that it has passed by, or 0.
    of_sub_group: ExpressionId,
    has_failed: ExpressionId,
}

impl Lapses {
    fn of(self, group: Group) -> ExpressionId {
        match group {
            Group::WorkGroup => self.of_work_group,
            Group::SubGroup => self.of_sub_group,
        }
    }
}

struct Predicator {
    mentions: Mentions,
    /// The number of the label at which the work-item waits, or 0 if it is active.
    waiting: ExpressionId,
    votes: Option<Votes>,
    lapses: Option<Lapses>,
    /// A label that stands for the end of the kernel.
    end: LabelId,
    waited_at: FxHashSet<LabelId>,
    /// The statements since the last barrier, which only active work-items run.
    pending: Block,
    /// The site of the check that stands just before the next barrier, if there is one.
    site: Option<i128>,
    /// Between the start of a copy and its check, whether a work-item is missing.
    is_any_missing: Option<ExpressionId>,
}

impl Predicator {
    /// Adds the statements for a block. If it is the body of a loop, `repeated` is that loop's label.
    fn add_block(
        &mut self,
        builder: &mut Builder<'_>,
        block: Block,
        mut repeated: Option<LabelId>,
    ) {
        for mut statement in block {
            builder.span = statement.span;
            let has_barrier = statement.has_barrier();
            let is_barrier_check = barrier_check(&statement).is_some();
            // The vote stands as late as it can, so that it sees the exits of the loop's own test.
            if (has_barrier || is_barrier_check)
                && let Some(label) = repeated.take()
            {
                self.add_pending(builder);
                let is_active = self.is_active(builder);
                let is_any_active = self.vote(builder, is_active, 0);
                let do_all_wait = builder.with_constant(Binary::Equal, is_any_active, 0);
                builder.exit_if(do_all_wait, label);
            }
            match &mut statement.kind {
                _ if is_barrier_check => self.add_check(builder, statement),
                StatementKind::Converge(_) => {
                    self.add_pending(builder);
                    self.is_any_missing = Some(self.vote(builder, self.waiting, 0));
                }
                StatementKind::Builtin(call) if call.kind == BuiltinKind::Barrier => {
                    self.add_barrier(builder, call);
                }
                StatementKind::Builtin(call) if call.kind == BuiltinKind::Collective => {
                    self.prepare_collective(builder, call);
                    builder.block.push(statement);
                }
                // An array cannot be assigned, so all work-items declare it.
                StatementKind::Declare { variable, value }
                    if matches!(builder.type_of(*value), Type::Array(_))
                        && builder.module.variables[*variable].name.is_some() =>
                {
                    let count = self.pending.len();
                    *value = compute_parts_later(builder, *value, &mut self.pending);
                    if self.pending.len() > count {
                        self.add_pending(builder);
                    }
                    builder.block.push(statement);
                }
                _ if has_barrier => self.add_enclosing(builder, statement),
                _ => self.pending.push(statement),
            }
        }
        self.add_pending(builder);
    }

    /// Adds a block or a loop that has barriers.
    fn add_enclosing(&mut self, builder: &mut Builder<'_>, mut statement: Statement) {
        self.add_pending(builder);
        let label = statement.label();
        let mut repeated = None;
        if let StatementKind::Loop(it) = &mut statement.kind {
            it.pragma = None;
            repeated = label;
            if it.bound != Bound::None && self.lapses.is_some() {
                self.pending = builder.nested(|builder| end_after_fault(builder, self.end));
            }
        }
        for body in statement.blocks_mut() {
            *body = builder.nested(|builder| self.add_block(builder, take(body), repeated));
        }
        builder.block.push(statement);
        if let Some(label) = label.filter(|it| self.waited_at.contains(it)) {
            let waits_here = builder.with_constant(Binary::Equal, self.waiting, number_of(label));
            builder.when(waits_here, |builder| builder.assign_number(self.waiting, 0));
        }
    }

    fn is_active(&self, builder: &mut Builder<'_>) -> ExpressionId {
        builder.with_constant(Binary::Equal, self.waiting, 0)
    }

    /// Adds the pending statements under the test that the work-item is active.
    fn add_pending(&mut self, builder: &mut Builder<'_>) {
        if self.pending.is_empty() {
            return;
        }
        let span = builder.span;
        let mut body = declare_ahead(builder, take(&mut self.pending), &self.mentions);
        let outer_labels = FxHashSet::from_iter(outward_exits(&body));
        let own_label = builder.module.labels.new_id();
        walk_blocks_mut(&mut body, &mut |block| {
            *block = builder.nested(|builder| {
                for mut statement in take(block) {
                    if let StatementKind::Exit(target) = &mut statement.kind
                        && outer_labels.contains(target)
                    {
                        builder.assign_number(self.waiting, number_of(*target));
                        *target = own_label;
                    }
                    builder.block.push(statement);
                }
            });
        });
        self.waited_at.extend(outer_labels);
        builder.span = span;
        let is_active = self.is_active(builder);
        builder.when(is_active, |builder| builder.labelled_block(own_label, body));
    }

    /// Adds a vote of the work-group, and returns whether `test` holds for any work-item. If a check has failed, all
    /// work-items wait at the kernel's end from here on.
    fn vote(&self, builder: &mut Builder<'_>, test: ExpressionId, fences: u8) -> ExpressionId {
        let Some(votes) = self.votes else {
            return test;
        };
        let has_failed = self.lapses.map(|it| it.has_failed);
        let tests = Vec::from_iter([test].into_iter().chain(has_failed));
        let outcomes = votes.any(builder, &tests, fences);
        if let Some(&has_any_failed) = outcomes.get(1) {
            builder.when(has_any_failed, |builder| {
                builder.assign_number(self.waiting, number_of(self.end));
            });
        }
        outcomes[0]
    }

    /// Gives the check of a barrier or a copy its operand, and makes a work-item end if it fails.
    fn add_check(&mut self, builder: &mut Builder<'_>, mut statement: Statement) {
        let (StatementKind::Check(check), Some(lapses)) = (&mut statement.kind, self.lapses) else {
            return;
        };
        let Condition::InStep { name, lapse } = &mut check.condition else {
            return;
        };
        if let Some(is_any_missing) = self.is_any_missing.take() {
            *lapse = builder.convert(is_any_missing, Numeric::UINT);
        } else {
            *lapse = lapses.of(Group::of_function(name));
            self.site = check.site.and_then(|it| own_site(builder.module, it));
        }
        let lapse = *lapse;
        let ending = builder.nested(|builder| {
            builder.when(lapse, |builder| {
                builder.assign_number(lapses.has_failed, 1);
                builder.push(StatementKind::Exit(self.end));
            });
        });
        self.pending.push(statement);
        self.pending.extend(ending);
    }

    /// Makes the waiting work-items note that they pass by the barrier at `site`, if `is_reached` holds.
    fn note_lapse(
        &self,
        builder: &mut Builder<'_>,
        group: Group,
        site: i128,
        is_reached: ExpressionId,
    ) {
        if let Some(lapses) = self.lapses {
            let is_passed_by = builder.binary(Binary::And, is_reached, self.waiting);
            builder.when(is_passed_by, |builder| {
                builder.assign_number(lapses.of(group), site);
            });
        }
    }

    fn add_barrier(&mut self, builder: &mut Builder<'_>, call: &mut BuiltinCall) {
        self.add_pending(builder);
        let fences = make_fences_constant(builder, call);
        let has_scope = call.arguments.len() > 1;
        let mut is_vote_enough = false;
        if let Some(site) = self.site.take() {
            let is_active = self.is_active(builder);
            let is_reached = self.vote(builder, is_active, fences);
            self.note_lapse(builder, Group::WorkGroup, site, is_reached);
            is_vote_enough = !has_scope;
        }
        if !is_vote_enough {
            builder.push(StatementKind::Builtin(call.clone()));
        }
    }

    /// Adds what must come before a collective function, and gives it arguments that a waiting work-item can pass too.
    fn prepare_collective(&mut self, builder: &mut Builder<'_>, call: &mut BuiltinCall) {
        let collective = Collective::named(&call.name);
        let group = Group::of_function(&call.name);
        if collective == Some(Collective::Barrier) {
            make_fences_constant(builder, call);
        } else {
            for argument in &mut call.arguments {
                let Argument::Value(value) = argument else {
                    continue;
                };
                let ty = builder.numeric_type(*value);
                let neutral = match collective {
                    // A vote is the minimum or the maximum of truth values, so `all` ignores 1 and `any` ignores 0.
                    Some(Collective::Combine {
                        operator,
                        is_vote: true,
                        ..
                    }) => builder.number((operator == Combination::Min).into(), ty),
                    Some(Collective::Combine { operator, .. }) => operator.identity(builder, ty),
                    _ => builder.zero(ty.into()),
                };
                *value = compute_later(builder, neutral, *value, &mut self.pending);
            }
        }
        self.add_pending(builder);

        if let Some(site) = self.site.take() {
            let is_active = self.is_active(builder);
            let is_reached = match group {
                Group::WorkGroup => self.vote(builder, is_active, 0),
                Group::SubGroup => reduce(builder, "sub_group_any", is_active),
            };
            self.note_lapse(builder, group, site, is_reached);
        }
        // All work-items must name the same source, and those that wait have named the first.
        if collective == Some(Collective::Broadcast) {
            for argument in call.arguments.iter_mut().skip(1) {
                if let Argument::Value(id) = argument {
                    *id = reduce(builder, &format!("{}_reduce_max", group.prefix()), *id);
                }
            }
        }
    }
}

/// Adds statements by which a work-item that has a fault exits to `end`. It could otherwise wait for ever on the zeros that
/// faulty loads give. The test is that of a loop which such a work-item leaves at once.
fn end_after_fault(builder: &mut Builder<'_>, end: LabelId) {
    let one = builder.number(1, Numeric::INT);
    let has_fault = builder.copy(one);
    let label = builder.module.labels.new_id();
    let body = builder.nested(|builder| {
        builder.assign_number(has_fault, 0);
        builder.push(StatementKind::Exit(label));
    });
    builder.labelled_loop(label, body, Bound::ExitAfterFault);
    builder.exit_if(has_fault, end);
}

fn reduce(builder: &mut Builder<'_>, name: &str, value: ExpressionId) -> ExpressionId {
    let ty = builder.type_of(value);
    builder.synchronize(name, BuiltinKind::Collective, &[value], ty)
}

/// Replaces the arguments of a barrier that a waiting work-item could not compute, and returns the flags of its fences.
fn make_fences_constant(builder: &mut Builder<'_>, call: &mut BuiltinCall) -> u8 {
    let mut fences = BUFFER_FENCES;
    for (position, argument) in call.arguments.iter_mut().enumerate() {
        let Argument::Value(value) = argument else {
            continue;
        };
        let kind = match builder.module.expressions[*value].kind {
            ExpressionKind::Fences(flags) => {
                fences = flags;
                continue;
            }
            ExpressionKind::Integer(_) | ExpressionKind::Literal(_) => continue,
            _ if position == 0 => ExpressionKind::Fences(BUFFER_FENCES),
            _ => ExpressionKind::Literal("memory_scope_device".into()),
        };
        *value = builder.expression(kind, builder.type_of(*value));
    }
    fences
}

/// The constant in a check's site, which leaves out the call of its function.
fn own_site(module: &Module, site: ExpressionId) -> Option<i128> {
    match module.expressions[site].kind {
        ExpressionKind::Binary { right, .. } => module.integer_value(right),
        _ => module.integer_value(site),
    }
}

/// The number that stands for a label in [`Predicator::waiting`].
fn number_of(label: LabelId) -> i128 {
    label.index() as i128 + 1
}
