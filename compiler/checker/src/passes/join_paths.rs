//! Keeps PoCL from losing a kernel's checks.
//!
//! PoCL *cuts* a kernel at its barriers, and may add barriers to loops. Where a path with a cut joins one without,
//! it copies the rest of the kernel for each edge into the join. If work-items take different edges, as after any
//! check, all of them then follow the first, past their own checks.
//!
//! So the paths of a block that may be cut meet at a `Join` before they leave it. A jump that only some work-items
//! take goes to that `Join` too, and on from the end of one block to the end of the next, guided by a flag.

use crate::analysis::Analyses;
use crate::ir::{
    Block, Builder, ExpressionId, FunctionId, JoinForm, LabelId, Module, Numeric, Statement,
    StatementKind, Type, VariableId, walk,
};
use crate::refusal::{Result, refuse};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::{replace, take};
use std::slice;

/// Which kernels a device's compiler may cut, which means to split them at barriers into loops over the work-items, as
/// PoCL does. It may also add barriers of its own to loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cuts {
    None,
    WithBarriers,
    WithBarriersOrLoops { allows_assembly: bool },
}

pub fn run(module: &mut Module, analyses: &Analyses, cuts: Cuts) -> Result<()> {
    let Some(kernel) = module.checked_kernel() else {
        return Ok(());
    };
    let form = match cuts {
        Cuts::None => return Ok(()),
        Cuts::WithBarriers if !analyses.calls.function_synchronizes(kernel.function) => {
            return Ok(());
        }
        Cuts::WithBarriersOrLoops {
            allows_assembly: true,
        } => JoinForm::Assembly,
        Cuts::WithBarriers | Cuts::WithBarriersOrLoops { .. } => JoinForm::Intrinsic,
    };
    let mut cut_functions = FxHashSet::default();
    for id in module.functions.ids() {
        let mut joiner = Joiner {
            builder: module.builder(),
            analyses,
            cut_functions: &cut_functions,
            frames: Vec::new(),
            depths: FxHashMap::default(),
            has_jumped: None,
            result: None,
        };
        if joiner.has_cut(&joiner.builder.module.functions[id].body) {
            joiner.function(id)?;
            cut_functions.insert(id);
            module.join_form = Some(form);
        }
    }
    Ok(())
}

/// The pass at work in one function.
struct Joiner<'a> {
    builder: Builder<'a>,
    analyses: &'a Analyses,
    /// The functions so far that PoCL may split, because they have a barrier or a loop, directly or through calls.
    cut_functions: &'a FxHashSet<FunctionId>,
    /// The enclosing blocks at whose ends a jump must stop, from the function's body on.
    frames: Vec<Frame>,
    /// For the label of an enclosing statement, the position in `frames` of the last block that an exit leaves.
    depths: FxHashMap<LabelId, usize>,
    /// The flag that a jump sets on its way through several blocks, once one needs it.
    has_jumped: Option<VariableId>,
    /// The variable that keeps the function's result until the end of its body.
    result: Option<ExpressionId>,
}

/// An enclosing block at whose end a jump out of it must stop, to meet the other paths before it goes on.
#[derive(Default)]
struct Frame {
    /// The label that jumps to this block's end exit at present. A new one is made after each statement that has a
    /// barrier or a loop.
    label: Option<LabelId>,
    /// All labels that have been made for jumps to this block's end, in order. Their blocks are nested with the first
    /// outermost, so later jumps meet the other paths before earlier ones do.
    labels: Vec<LabelId>,
    is_case: bool,
    /// Whether a jump goes on from the end of the present inner statement to the end of this block.
    is_passed: bool,
    /// Whether a jump through several blocks has its target at the end of this one, so that `has_jumped` must be
    /// cleared there.
    is_reached: bool,
}

/// Where a block stands.
#[derive(Clone, Copy)]
struct Position {
    /// Whether a jump out of the block must first stop at the block's end, to meet the other paths. It need not inside
    /// a loop or a `switch` that has no barrier, since PoCL adds no barrier past a jump there.
    stops_jumps: bool,
    is_case: bool,
    is_loop_body: bool,
}

impl Position {
    fn plain(stops_jumps: bool) -> Self {
        Self {
            stops_jumps,
            is_case: false,
            is_loop_body: false,
        }
    }
}

/// Whether a statement is a call of `barrier`. Paths meet there anyway, and a `Join` beside it would cost PoCL one more
/// loop over the work-items.
fn is_barrier(statement: Option<&Statement>) -> bool {
    matches!(statement.map(|it| &it.kind), Some(StatementKind::Builtin(call)) if &*call.name == "barrier")
}

impl Joiner<'_> {
    fn has_cut(&self, statements: &[Statement]) -> bool {
        let mut found = false;
        walk(statements, &mut |statement| {
            found |= match statement.kind {
                StatementKind::Loop(_) => true,
                StatementKind::Call { function, .. } => self.cut_functions.contains(&function),
                _ => self
                    .analyses
                    .calls
                    .synchronizing_builtin(statement)
                    .is_some(),
            };
        });
        found
    }

    fn function(&mut self, id: FunctionId) -> Result<()> {
        let function = &mut self.builder.module.functions[id];
        let mut body = take(&mut function.body);
        let result_type = function.result;
        if result_type != Type::Void {
            let zero = self.builder.zero(result_type);
            self.result = Some(self.builder.copy(zero));
        }
        self.cut_block(&mut body, Position::plain(true))?;
        if let Some(variable) = self.has_jumped {
            let value = self.builder.number(0, Numeric::BYTE);
            self.builder
                .push(StatementKind::Declare { variable, value });
        }
        self.builder.block.append(&mut body);
        if self.result.is_some() {
            self.builder.push(StatementKind::Return(self.result));
        }
        self.builder.module.functions[id].body = take(&mut self.builder.block);
        Ok(())
    }

    /// Rewrites the jumps in a block. If the block has a barrier or a loop, at which PoCL may split it, it also gets
    /// `Join` statements.
    fn block(&mut self, block: &mut Block, position: Position) -> Result<()> {
        if self.has_cut(block) {
            return self.cut_block(block, position);
        }
        let outer = take(&mut self.builder.block);
        for statement in take(block) {
            self.statement(statement, position.stops_jumps)?;
        }
        *block = replace(&mut self.builder.block, outer);
        Ok(())
    }

    /// Adds a `Join`, at which paths meet, at a block's start, at its end, and around each branching statement that has
    /// a barrier or a loop.
    fn cut_block(&mut self, block: &mut Block, position: Position) -> Result<()> {
        if block.is_empty() {
            return Ok(());
        }
        let depth = self.frames.len();
        if position.stops_jumps {
            self.frames.push(Frame {
                is_case: position.is_case,
                ..Frame::default()
            });
        }
        let outer = take(&mut self.builder.block);
        // PoCL adds a barrier of its own at the start of a branch that leads to a barrier.
        if position.is_case || !is_barrier(block.first()) {
            self.join();
        }
        let mut statements = take(block).into_iter().peekable();
        while let Some(statement) = statements.next() {
            let is_cut = self.has_cut(slice::from_ref(&statement));
            let branches = matches!(
                statement.kind,
                StatementKind::If { .. } | StatementKind::Loop(_) | StatementKind::Switch { .. }
            );
            let last = self.builder.block.last();
            let follows_join = matches!(last.map(|it| &it.kind), Some(StatementKind::Join));
            if is_cut
                && branches
                && !is_barrier(last)
                && !(follows_join && self.builder.block.len() == 1)
            {
                self.join();
            }
            self.statement(statement, position.stops_jumps)?;
            if is_cut && branches && !is_barrier(statements.peek()) {
                self.join();
            }
            self.pass_jumps_on(depth, is_cut);
        }
        // A `Join` follows even a final barrier, except in a loop's body, since a compiler could merge the barriers
        // that end two arms of a branch.
        if !(position.is_loop_body && is_barrier(self.builder.block.last())) {
            self.join();
        }
        if let Some(frame) = self.frames.split_off(depth).pop() {
            self.end_jumps(&frame);
        }
        *block = replace(&mut self.builder.block, outer);
        Ok(())
    }

    fn join(&mut self) {
        self.builder.push(StatementKind::Join);
    }

    /// After a statement of the block at `depth`, sends the jumps that came out of it to that block's end.
    fn pass_jumps_on(&mut self, depth: usize, follows_cut: bool) {
        let Some(frame) = self.frames.get_mut(depth) else {
            return;
        };
        if follows_cut {
            frame.label = None;
        }
        if take(&mut frame.is_passed) {
            let flag = self.flag();
            let label = self.label_of_end();
            self.builder.exit_if(flag, label);
        }
    }

    /// Wraps the statements so far in a labelled block for each label that jumps to the end of `frame` exit, with a
    /// `Join` after each.
    fn end_jumps(&mut self, frame: &Frame) {
        for &label in frame.labels.iter().rev() {
            let body = take(&mut self.builder.block);
            self.builder.labelled_block(label, body);
            self.join();
        }
        if frame.is_reached {
            self.set_flag(0);
        }
    }

    /// The label that a jump from here must exit to reach the end of the innermost block in `frames`.
    fn label_of_end(&mut self) -> LabelId {
        let labels = &mut self.builder.module.labels;
        let Some(frame) = self.frames.last_mut() else {
            return labels.new_id();
        };
        *frame.label.get_or_insert_with(|| {
            let label = labels.new_id();
            frame.labels.push(label);
            label
        })
    }

    fn flag(&mut self) -> ExpressionId {
        let variable = *self.has_jumped.get_or_insert_with(|| {
            let variable = self.builder.temporary(Numeric::BYTE.into());
            // If the flag were not `volatile`, a compiler would turn its tests back into a direct jump.
            self.builder.module.variables[variable].is_volatile = true;
            variable
        });
        self.builder.variable(variable)
    }

    fn set_flag(&mut self, value: i128) {
        let flag = self.flag();
        let value = self.builder.number(value, Numeric::BYTE);
        self.builder.assign(flag, value);
    }

    /// Rewrites a statement, and adds it to the present block.
    fn statement(&mut self, mut statement: Statement, stops_jumps: bool) -> Result<()> {
        let is_cut = self.has_cut(slice::from_ref(&statement));
        let has_barrier = self
            .analyses
            .calls
            .any_synchronizes(slice::from_ref(&statement));
        let position = Position::plain(stops_jumps);
        match &mut statement.kind {
            StatementKind::Exit(label) => {
                if let Some(&depth) = self.depths.get(label) {
                    return self.jump(statement, depth);
                }
            }
            StatementKind::Return(_) => return self.jump(statement, 0),
            StatementKind::If { .. } => {
                for block in statement.blocks_mut() {
                    match is_cut {
                        true => self.cut_block(block, position)?,
                        false => self.block(block, position)?,
                    }
                }
            }
            StatementKind::Block { label, body, .. } => {
                if is_cut && stops_jumps {
                    self.depths.insert(*label, self.frames.len());
                }
                self.block(body, position)?;
            }
            StatementKind::Switch { label, cases, .. } => {
                let position = Position {
                    is_case: true,
                    ..Position::plain(has_barrier)
                };
                if has_barrier {
                    self.depths.insert(*label, self.frames.len());
                }
                for case in cases {
                    match is_cut {
                        true => self.cut_block(&mut case.body, position)?,
                        false => self.block(&mut case.body, position)?,
                    }
                }
            }
            StatementKind::Loop(repeated) => {
                self.loop_body(repeated.label, &mut repeated.body, has_barrier)?
            }
            _ => {}
        }
        self.builder.block.push(statement);
        Ok(())
    }

    /// Rewrites the inside of a loop. Its test and its step get no `Join`, so that a compiler can still rotate it.
    fn loop_body(
        &mut self,
        label: LabelId,
        statements: &mut Block,
        has_barrier: bool,
    ) -> Result<()> {
        let outer = take(&mut self.builder.block);
        for mut statement in take(statements) {
            let StatementKind::Block {
                label: iteration,
                body,
                ..
            } = &mut statement.kind
            else {
                self.statement(statement, false)?;
                continue;
            };
            let position = Position {
                is_loop_body: true,
                ..Position::plain(has_barrier)
            };
            if has_barrier {
                self.depths.insert(label, self.frames.len());
                self.depths.insert(*iteration, self.frames.len());
                self.cut_block(body, position)?;
                self.depths.remove(&label);
            } else {
                self.block(body, position)?;
            }
            self.builder.block.push(statement);
        }
        *statements = replace(&mut self.builder.block, outer);
        Ok(())
    }

    /// Rewrites an exit or a return that leaves the blocks in `frames[depth..]`. Unless all work-items take it
    /// together, it is made to stop at the end of each of those blocks.
    fn jump(&mut self, jump: Statement, depth: usize) -> Result<()> {
        if self.analyses.uniform_jumps.contains(&jump.id) {
            self.join();
            self.builder.block.push(jump);
            return Ok(());
        }
        if self.frames[depth..].iter().any(|frame| frame.is_case) {
            return refuse(
                jump.span,
                "PoCL could lose a check where only some work-items leave a `switch` that has a barrier",
                "write the `switch` with `if`",
            );
        }
        if let (StatementKind::Return(Some(value)), Some(result)) = (&jump.kind, self.result) {
            self.builder.assign(result, *value);
        }
        self.join();
        if let [outermost, between @ .., _] = &mut self.frames[depth..] {
            outermost.is_reached = true;
            outermost.is_passed = true;
            between.iter_mut().for_each(|frame| frame.is_passed = true);
            self.set_flag(1);
        }
        let label = self.label_of_end();
        self.builder.push(StatementKind::Exit(label));
        Ok(())
    }
}
