//! Cuts the kernel inside uniform loops too, so that the loop over the work-items is the innermost and is vectorised.
//!
//! That pays if neighbouring work-items access neighbouring elements, as in a matrix product. Such a loop gets a barrier,
//! and is paired in a `Versions` statement with a copy that has none.

use super::add_barrier;
use super::unroll_short_loops::is_unrolled;
use super::variation::{Variation, Variations};
use crate::ir::{
    Access, Block, Bound, Builder, Copier, FunctionId, Module, Statement, StatementKind, contains,
    count_statements, outward_exits,
};
use clbind_model::Space;
use std::mem::take;
use std::slice;

/// A longer loop is left alone, since a second version of it would add too much to the time of the build.
const MAX_STATEMENTS: usize = 400;

/// Later loops are left alone, since each one that is cut adds as much to the time of the build as several others.
const MAX_LOOPS: usize = 12;

pub fn run(module: &mut Module, kernel: FunctionId) {
    let mut variations = Variations::default();
    for &parameter in &module.functions[kernel].parameters {
        variations.set(parameter, Variation::Uniform);
    }
    let mut search = Search {
        variations,
        count: 0,
    };
    module.rebuild_body(kernel, |builder, body| search.add(builder, body));
}

struct Search {
    variations: Variations,
    /// How many loops have two versions so far.
    count: usize,
}

impl Search {
    /// Adds the statements of a block that all work-items may run together, with two versions of each suitable loop.
    fn add(&mut self, builder: &mut Builder<'_>, block: Block) {
        for mut statement in block {
            builder.span = statement.span;
            if self.count < MAX_LOOPS && self.pays(builder.module, &statement) {
                self.count += 1;
                add_versions(builder, statement);
                continue;
            }
            self.note(builder.module, &statement);
            let has_own_iterations =
                matches!(statement.kind, StatementKind::Loop(_)) && !statement.has_barrier();
            if has_own_iterations {
                self.scatter_assigned(builder.module, slice::from_ref(&statement));
            } else {
                for inner in statement.blocks_mut() {
                    *inner = builder.nested(|builder| self.add(builder, take(inner)));
                }
            }
            builder.block.push(statement);
        }
    }

    /// Notes the variation of what a statement declares or assigns to, before its blocks are visited.
    fn note(&mut self, module: &Module, statement: &Statement) {
        let operands = statement.expressions().into_iter();
        let most = operands.map(|id| self.variations.of(module, id)).max();
        let most = most.unwrap_or(Variation::Uniform);
        let written = statement
            .declared_variable()
            .or(module.assigned_variable(statement));
        if let Some(variable) = written {
            let variation = match statement.kind {
                StatementKind::Load { access, .. } if is_private(module, &access) => {
                    Variation::Scattered
                }
                StatementKind::Load { .. } if most >= Variation::Gradual => Variation::Scattered,
                StatementKind::Builtin(_) => Variation::Scattered,
                _ => most,
            };
            self.variations.set(variable, variation);
        } else if most > Variation::Uniform {
            // The statement branches on a value that differs between work-items.
            self.scatter_assigned(module, slice::from_ref(statement));
        }
    }

    /// Notes that nothing is known of the variables that a block assigns to.
    fn scatter_assigned(&mut self, module: &Module, block: &[Statement]) {
        for variable in module.assigned_variables(block) {
            self.variations.set(variable, Variation::Scattered);
        }
    }

    /// Whether a statement is the block of a loop with its counters, and the loop is worth cutting.
    fn pays(&mut self, module: &Module, statement: &Statement) -> bool {
        let StatementKind::Block { body, .. } = &statement.kind else {
            return false;
        };
        let mut others = body.iter().filter(|it| {
            !matches!(
                it.kind,
                StatementKind::Declare { .. } | StatementKind::Assign { .. }
            )
        });
        let is_long_loop = |it: &Statement| matches!(&it.kind, StatementKind::Loop(repeated) if !is_unrolled(repeated));
        if !others.next().is_some_and(is_long_loop)
            || others.next().is_some()
            || count_statements(body) > MAX_STATEMENTS
            || !outward_exits(slice::from_ref(statement)).is_empty()
        {
            return false;
        }
        // A variable from outside the block is kept for each work-item, so the compiler cannot tell how it varies.
        self.scatter_assigned(module, body);
        self.vectorises(module, body)
    }

    /// Whether a block's loops are uniform, and the rest of it suits vector instructions.
    fn vectorises(&mut self, module: &Module, block: &[Statement]) -> bool {
        block.iter().all(|statement| {
            self.note(module, statement);
            let suits = match &statement.kind {
                StatementKind::Loop(repeated) => repeated.bound == Bound::None,
                StatementKind::If { arms, .. } => {
                    let is_uniform = |test| self.variations.of(module, test) == Variation::Uniform;
                    arms.iter().all(|arm| is_uniform(arm.test))
                        || outward_exits(slice::from_ref(statement)).is_empty()
                            && !has_loop(slice::from_ref(statement))
                }
                StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                    self.touches_few_lines(module, access)
                }
                StatementKind::Call { function, .. } => only_computes(module, *function),
                StatementKind::Declare { .. }
                | StatementKind::Assign { .. }
                | StatementKind::Block { .. }
                | StatementKind::Exit(_) => true,
                _ => false,
            };
            suits
                && statement
                    .blocks()
                    .into_iter()
                    .all(|inner| self.vectorises(module, inner))
        })
    }

    /// Whether the work-items of a row access few cache lines. Local and private memory is small anyway.
    fn touches_few_lines(&self, module: &Module, access: &Access) -> bool {
        let space = module.type_of(access.pointer).pointer().map(|it| it.space);
        matches!(space, Some(Space::Local | Space::Private))
            || self.variations.of(module, access.pointer) <= Variation::Gradual
    }
}

fn is_private(module: &Module, access: &Access) -> bool {
    module
        .type_of(access.pointer)
        .pointer()
        .is_some_and(|it| it.space == Space::Private)
}

fn has_loop(block: &[Statement]) -> bool {
    contains(block, &mut |it| matches!(it.kind, StatementKind::Loop(_)))
}

/// Whether a function has no loop, no call and no access to memory.
fn only_computes(module: &Module, id: FunctionId) -> bool {
    !contains(&module.functions[id].body, &mut |statement| {
        !matches!(
            statement.kind,
            StatementKind::Declare { .. }
                | StatementKind::Assign { .. }
                | StatementKind::If { .. }
                | StatementKind::Block { .. }
                | StatementKind::Exit(_)
                | StatementKind::Return(_)
        )
    })
}

fn add_versions(builder: &mut Builder<'_>, statement: Statement) {
    let mut together = vec![statement];
    let apart = Copier::default().copy(builder.module, &together);
    add_barriers(builder, &mut together);
    builder.push(StatementKind::Versions { together, apart });
}

/// Ends each iteration of the loops in a block with a barrier, unless the loop will be unrolled.
fn add_barriers(builder: &mut Builder<'_>, block: &mut Block) {
    for statement in block {
        if matches!(&statement.kind, StatementKind::Loop(repeated) if is_unrolled(repeated)) {
            continue;
        }
        for inner in statement.blocks_mut() {
            add_barriers(builder, inner);
        }
        if let StatementKind::Loop(repeated) = &mut statement.kind {
            repeated.body.extend(builder.nested(add_barrier));
        }
    }
}
