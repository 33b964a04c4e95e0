//! Cuts a flattened kernel into regions, and wraps each in a `WorkItems` statement.
//!
//! The blocks and loops around the regions run once for the whole work-group. If work-items may take an exit from one
//! of those alone, each notes the label at whose end it waits, and skips all regions until the work-group gets there.
//!
//! The work-group's own statements run only while some work-item is *active*, which means that it does not wait. The
//! proofs rest on that, since they assume the tests that a work-item has passed on its way to a statement.

use super::may_trap;
use super::uniform_statements::UniformStatements;
use crate::analysis::{PointsTo, Uses};
use crate::ir::{
    Argument, BUFFER_FENCES, Block, Bound, Builder, BuiltinCall, BuiltinKind, ExpressionId,
    ExpressionKind, FunctionId, LabelId, Module, Numeric, Statement, StatementKind, Storage,
    VariableId, outward_exits, walk_blocks_mut,
};
use crate::refusal::Result;
use clbind_syntax::Binary;
use std::mem::{replace, take};

/// The shortest row for which the loops over work-items are worth making the innermost ones.
const MIN_VECTORISED_ROW: i128 = 8;

pub(super) struct Regions {
    /// What the pointers of the kernel, with its barriers inlined, may refer to.
    pub points_to: PointsTo,
    /// See [`GroupLoops::fault_site`](crate::ir::GroupLoops::fault_site).
    pub fault_site: Option<VariableId>,
}

/// If `keeps_fences` is set, each barrier leaves a fence, which orders the work-group's accesses for other work-groups.
pub(super) fn run(module: &mut Module, kernel: FunctionId, keeps_fences: bool) -> Result<Regions> {
    let points_to = PointsTo::of(module);
    let uniform = UniformStatements::of(module, kernel, &Uses::of(module, &points_to)?);
    let asks_for_fault = module.any_statement(&mut |statement| {
        matches!(&statement.kind, StatementKind::Loop(it) if it.bound == Bound::ExitAfterFault)
    });
    let has_several_regions = module.functions[kernel]
        .body
        .iter()
        .any(Statement::has_barrier);
    let needs_fault_site = asks_for_fault && has_several_regions && module.count_checks() > 0;

    let mut cutter = Cutter {
        uniform,
        keeps_fences,
        labels: vec![GroupLabel::new(module.labels.new_id())],
        pending: Block::new(),
        waiting: None,
    };
    let mut fault_site = None;
    module.rebuild_body(kernel, |builder, body| {
        let body = builder.nested(|builder| cutter.add_block(builder, body, 1));
        fault_site = needs_fault_site.then(|| work_item_number(builder));
        if let Some(waiting) = cutter.waiting {
            let value = group_size(builder);
            builder.push(StatementKind::Declare {
                variable: waiting.active_count,
                value,
            });
        }
        let cleared = builder.nested(|builder| {
            for variable in cutter
                .waiting
                .map(|it| it.label)
                .into_iter()
                .chain(fault_site)
            {
                set(builder, variable, 0);
            }
        });
        if !cleared.is_empty() {
            add_work_items(builder, cleared);
        }
        builder.block.extend(body);
    });
    Ok(Regions {
        points_to,
        fault_site,
    })
}

/// The variables that keep track of the work-items that wait.
#[derive(Clone, Copy)]
struct Waiting {
    /// For each work-item, the number of the label at which it waits, or 0 if it is active.
    label: VariableId,
    active_count: VariableId,
}

/// The label of a block or a loop that runs once for the work-group.
struct GroupLabel {
    id: LabelId,
    /// Whether some work-item may be waiting at the end of the label's statement by now.
    is_waited_at: bool,
}

impl GroupLabel {
    fn new(id: LabelId) -> Self {
        Self {
            id,
            is_waited_at: false,
        }
    }
}

struct Cutter {
    uniform: UniformStatements,
    keeps_fences: bool,
    /// The labels around the present statement, from the outermost on. The first stands for the whole kernel, or for
    /// the version that the statement is in, and nothing exits it.
    labels: Vec<GroupLabel>,
    /// The statements so far of the region that is being gathered.
    pending: Block,
    waiting: Option<Waiting>,
}

impl Cutter {
    /// Adds the regions and the work-group's statements for a block. The ends of the innermost `ending` labels follow
    /// the block directly.
    fn add_block(&mut self, builder: &mut Builder<'_>, block: Block, ending: usize) {
        let count = block.len();
        for (position, statement) in block.into_iter().enumerate() {
            builder.span = statement.span;
            if statement.is_builtin(BuiltinKind::Barrier) {
                self.end_region(builder, 0);
                if self.keeps_fences {
                    add_fence(builder);
                }
            } else if self.uniform.statements.contains(&statement.id) {
                if !can_move_up(builder.module, &statement) {
                    self.end_region(builder, 0);
                }
                builder.block.push(statement);
            } else if self.uniform.enclosing.contains(&statement.id) {
                self.end_region(builder, 0);
                self.add_enclosing(
                    builder,
                    statement,
                    if position + 1 == count { ending } else { 0 },
                );
            } else {
                self.pending.push(statement);
            }
        }
        self.end_region(builder, ending);
    }

    /// Adds a statement that has regions inside. `ending` counts the labels whose ends follow it directly.
    fn add_enclosing(
        &mut self,
        builder: &mut Builder<'_>,
        mut statement: Statement,
        ending: usize,
    ) {
        let (id, body, ending_inside) = match &mut statement.kind {
            StatementKind::Versions { together, apart } => {
                return self.add_versions(builder, take(together), take(apart));
            }
            StatementKind::Block { label, body, .. } => (*label, body, Some(ending + 1)),
            StatementKind::Loop(repeated) => {
                // Unrolling would multiply the loops over the work-items.
                repeated.pragma = None;
                (repeated.label, &mut repeated.body, None)
            }
            _ => return self.pending.push(statement),
        };
        self.labels.push(GroupLabel::new(id));
        if ending_inside.is_none() {
            self.note_exits_of_loop(body);
        }
        *body = builder
            .nested(|builder| self.add_block(builder, take(body), ending_inside.unwrap_or(0)));
        builder.block.push(statement);
        let is_waited_at = self.labels.pop().is_some_and(|label| label.is_waited_at);
        // If the ends of all outer labels follow directly, nothing is left to run for the work-items that wait.
        let ends_kernel = ending == self.labels.len();
        if is_waited_at && !ends_kernel {
            self.wake(builder, id);
            self.exit_if_all_wait(builder);
        }
    }

    /// Notes the labels at which work-items may wait from one iteration of a loop to the next.
    fn note_exits_of_loop(&mut self, block: &[Statement]) {
        for statement in block {
            match statement.kind {
                _ if self.uniform.statements.contains(&statement.id) => {}
                StatementKind::Exit(target) => {
                    if let Some(label) = self.labels.iter_mut().rfind(|it| it.id == target) {
                        label.is_waited_at = true;
                    }
                }
                _ => statement
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.note_exits_of_loop(inner)),
            }
        }
    }

    fn add_versions(&mut self, builder: &mut Builder<'_>, together: Block, apart: Block) {
        let width = builder.work_item_function("get_local_size", Some(0), false, Numeric::ULONG);
        let mut test = builder.with_constant(Binary::AtLeast, width, MIN_VECTORISED_ROW);
        if self.may_have_waiting() {
            let active_count = self.waiting(builder).active_count;
            let active_count = builder.variable(active_count);
            let size = group_size(builder);
            let are_all_active = builder.binary(Binary::Equal, active_count, size);
            test = builder.binary(Binary::And, test, are_all_active);
        }
        // No work-item waits at an outer label while the first version runs, and neither version exits to one.
        let own_label = GroupLabel::new(builder.module.labels.new_id());
        let outer_labels = replace(&mut self.labels, vec![own_label]);
        let together = builder.nested(|builder| self.add_block(builder, together, 0));
        self.labels = outer_labels;
        let apart = builder.nested(|builder| self.add_block(builder, apart, 0));
        builder.branch(test, together, apart);
    }

    fn may_have_waiting(&self) -> bool {
        self.labels.iter().any(|label| label.is_waited_at)
    }

    fn waiting(&mut self, builder: &mut Builder<'_>) -> Waiting {
        *self.waiting.get_or_insert_with(|| Waiting {
            label: work_item_number(builder),
            active_count: builder.temporary(Numeric::UINT.into()),
        })
    }

    /// Adds the loop for the pending statements. The ends of the innermost `ending` labels follow it directly, so a
    /// work-item that exits one of those need not wait.
    fn end_region(&mut self, builder: &mut Builder<'_>, ending: usize) {
        let mut body = take(&mut self.pending);
        if body.is_empty() {
            return;
        }
        let skips_waiting = self.may_have_waiting();
        let next_item = builder.module.labels.new_id();
        let first_ending = self.labels.len().saturating_sub(ending);
        let mut makes_wait = false;
        walk_blocks_mut(&mut body, &mut |block| {
            *block = builder.nested(|builder| {
                for mut statement in take(block) {
                    if let StatementKind::Exit(target) = &mut statement.kind
                        && let Some(depth) = self.labels.iter().rposition(|it| it.id == *target)
                    {
                        if depth < first_ending {
                            self.wait_at(builder, depth);
                            makes_wait = true;
                        }
                        *target = next_item;
                    }
                    builder.block.push(statement);
                }
            });
        });

        let item = builder.nested(|builder| {
            let body = builder.nested(|builder| {
                if skips_waiting {
                    let label = self.waiting(builder).label;
                    let is_waiting = builder.variable(label);
                    builder.exit_if(is_waiting, next_item);
                }
                builder.block.extend(body);
            });
            if outward_exits(&body).is_empty() {
                builder.block.extend(body);
            } else {
                builder.labelled_block(next_item, body);
            }
        });
        add_work_items(builder, item);
        if makes_wait {
            self.exit_if_all_wait(builder);
        }
    }

    /// Adds the statements by which a work-item starts to wait at the label with this position in `labels`.
    fn wait_at(&mut self, builder: &mut Builder<'_>, depth: usize) {
        let waiting = self.waiting(builder);
        let label = &mut self.labels[depth];
        label.is_waited_at = true;
        set(builder, waiting.label, number_of(label.id));
        change_by_one(builder, waiting.active_count, Binary::Subtract);
    }

    /// Adds a loop that makes the work-items active again which wait at a label.
    fn wake(&mut self, builder: &mut Builder<'_>, id: LabelId) {
        let waiting = self.waiting(builder);
        let item = builder.nested(|builder| {
            let label = builder.variable(waiting.label);
            let waits_here = builder.with_constant(Binary::Equal, label, number_of(id));
            let woken = builder.nested(|builder| {
                set(builder, waiting.label, 0);
                change_by_one(builder, waiting.active_count, Binary::Add);
            });
            builder.branch(waits_here, woken, Block::new());
        });
        add_work_items(builder, item);
    }

    /// Makes the work-group go on at the nearest label at which work-items may wait, if none is active.
    fn exit_if_all_wait(&mut self, builder: &mut Builder<'_>) {
        let Some(nearest) = self
            .labels
            .iter()
            .rfind(|it| it.is_waited_at)
            .map(|it| it.id)
        else {
            return;
        };
        let active_count = self.waiting(builder).active_count;
        let active_count = builder.variable(active_count);
        let all_wait = builder.with_constant(Binary::Equal, active_count, 0);
        builder.exit_if(all_wait, nearest);
    }
}

/// Whether a uniform statement may run ahead of the work-items' statements that come before it. It must neither read what
/// those write, nor be able to trap if one of them would have kept all work-items from reaching it.
fn can_move_up(module: &Module, statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Declare { value, .. } if !module.any_part(value, &|it| may_trap(module, it)))
}

fn add_work_items(builder: &mut Builder<'_>, body: Block) {
    builder.push(StatementKind::WorkItems {
        filter: None,
        is_parallel: false,
        is_sequential: false,
        body,
    });
}

fn add_fence(builder: &mut Builder<'_>) {
    let flags = builder.expression(ExpressionKind::Fences(BUFFER_FENCES), Numeric::UINT);
    builder.push(StatementKind::Builtin(BuiltinCall {
        result: None,
        name: "mem_fence".into(),
        kind: BuiltinKind::Fence,
        arguments: vec![Argument::Value(flags)],
        guards: Vec::new(),
    }));
}

/// The number that stands for a label in [`Waiting::label`].
fn number_of(label: LabelId) -> i128 {
    label.index() as i128 + 1
}

/// Makes a `uint` of which each work-item has its own.
fn work_item_number(builder: &mut Builder<'_>) -> VariableId {
    let variable = builder.temporary(Numeric::UINT.into());
    builder.module.variables[variable].storage = Storage::PerWorkItem;
    variable
}

fn group_size(builder: &mut Builder<'_>) -> ExpressionId {
    let size = builder.work_group_size();
    builder.convert(size, Numeric::UINT)
}

fn set(builder: &mut Builder<'_>, variable: VariableId, value: i128) {
    let target = builder.variable(variable);
    let value = builder.number(value, Numeric::UINT);
    builder.assign(target, value);
}

fn change_by_one(builder: &mut Builder<'_>, variable: VariableId, operator: Binary) {
    let target = builder.variable(variable);
    let value = builder.with_constant(operator, target, 1);
    builder.assign(target, value);
}
