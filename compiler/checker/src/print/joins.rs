//! What keeps PoCL from losing a kernel's checks.
//!
//! PoCL cuts a kernel at its barriers, and may add barriers to loops. Where a path with a cut joins
//! one without, it copies the rest of the kernel for each edge into the join. If work-items take
//! different edges, as after any check, all of them then follow the first, past their own checks.
//!
//! So the paths of a block that may be cut meet in an empty call before they leave it, which LLVM
//! may neither copy nor merge. A jump that only some work-items take goes there too.

use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use crate::uniformity::UniformJumps;
use clbind_model::Span;
use clbind_syntax::tree::{
    Callee, ExpressionId, ExpressionKind, FunctionId, Statement, StatementKind, Tree,
};
use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::{ptr, slice};

const MEET: &str = "meet();";

/// Neither becomes an instruction. The second holds better, but crashes PoCL 6.
const INTRINSIC: &str =
    "\n__attribute__((nomerge, noduplicate)) void meet(void) __asm__(\"llvm.sideeffect\");\n";
const ASSEMBLY: &str = "\n#define meet() __asm__ volatile(\"\")\n";

/// Which kernels a device's compiler may cut in that way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cuts {
    None,
    WithBarriers,
    WithBarriersOrLoops { allows_assembly: bool },
}

/// The lines that are added to the statements, by their addresses.
#[derive(Default)]
pub struct Joins {
    before: HashMap<*const Statement, String>,
    after: HashMap<*const Statement, Vec<String>>,
    /// That of `meet`, if it is used.
    pub(super) declaration: &'static str,
    /// The functions that may be cut.
    pub(super) cut: HashSet<FunctionId>,
    /// Those that need the variable `has_jumped`.
    pub(super) jumping: HashSet<FunctionId>,
}

impl Joins {
    pub fn of(tree: &Tree, reach: &Reach, uniform: &UniformJumps, cuts: Cuts) -> Result<Self> {
        let mut joins = Self::default();
        let has_barrier = reach.synchronizes(&Callee::Function(reach.kernel));
        if cuts == Cuts::None || cuts == Cuts::WithBarriers && !has_barrier {
            return Ok(joins);
        }
        for &function in &reach.functions {
            let mut walk = Walk {
                tree,
                reach,
                uniform,
                function,
                joins: &mut joins,
                blocks: Vec::new(),
                labels: 0,
            };
            walk.function()?;
        }
        joins.declaration = match cuts {
            _ if joins.cut.is_empty() => "",
            Cuts::WithBarriersOrLoops {
                allows_assembly: true,
            } => ASSEMBLY,
            _ => INTRINSIC,
        };
        Ok(joins)
    }

    /// That of a `return` comes after its value.
    pub(super) fn before(&self, statement: &Statement) -> Option<&str> {
        self.before.get(&ptr::from_ref(statement)).map(|it| &**it)
    }

    pub(super) fn after(&self, statement: &Statement) -> &[String] {
        self.after
            .get(&ptr::from_ref(statement))
            .map_or(&[], |it| it)
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    reach: &'a Reach,
    uniform: &'a UniformJumps,
    function: FunctionId,
    joins: &'a mut Joins,
    /// Those around the present statement, at whose ends a jump must stop.
    blocks: Vec<Block>,
    labels: usize,
}

#[derive(Default)]
struct Block {
    /// Where the jumps since its last cut go.
    label: Option<usize>,
    /// Those of the jumps before, each of which joins after the later ones have.
    labels: Vec<usize>,
    is_switch: bool,
    is_loop: bool,
    /// Whether a jump goes on from the end of an inner block, to the end of this one.
    is_passed: bool,
    /// Whether such a jump ends here.
    is_reached: bool,
}

/// The block that a kind of jump leaves last.
#[derive(Clone, Copy)]
enum Target {
    WithoutBarrier,
    Block(usize),
    /// It is outside the present statement expression.
    Outside,
}

#[derive(Clone, Copy)]
struct Context {
    returns: Target,
    breaks: Target,
    continues: Target,
    /// It is not so in a loop or a `switch` that has no barrier. PoCL adds none past a jump there.
    stops_jumps: bool,
}

fn refuse_on_pocl<T>(span: Span, what: &str, help: &str) -> Result<T> {
    refuse(span, format!("PoCL could lose a check {what}"), help)
}

impl Walk<'_> {
    fn is_barrier(&self, id: ExpressionId) -> bool {
        matches!(&self.tree[id].kind, ExpressionKind::Call(callee, _) if self.reach.synchronizes(callee))
    }

    /// Paths meet at a barrier too, and a call beside it would cost one more loop over the work-items.
    fn is_plain_barrier(&self, statement: Option<&Statement>) -> bool {
        let Some(&StatementKind::Expression(id)) = statement.map(|it| &it.kind) else {
            return false;
        };
        matches!(&self.tree[id].kind, ExpressionKind::Call(Callee::Builtin(_, name), _) if &**name == "barrier")
    }

    fn has_barrier(&self, statement: &Statement) -> bool {
        let (mut has, statements) = (false, slice::from_ref(statement));
        self.tree.walk(statements, &mut |_| {}, &mut |id| {
            has |= self.is_barrier(id)
        });
        has
    }

    fn has_cut(&self, statements: &[Statement]) -> bool {
        let (mut has_loop, mut has_call) = (false, false);
        self.tree.walk(
            statements,
            &mut |statement| has_loop |= matches!(statement.kind, StatementKind::Loop(_)),
            &mut |id| {
                has_call |= self.is_barrier(id)
                    || matches!(self.tree[id].kind, ExpressionKind::Call(Callee::Function(id), _) if self.joins.cut.contains(&id))
            },
        );
        has_loop || has_call
    }

    /// An operand has no end at which its paths could meet.
    fn conditional(&self, id: ExpressionId) -> Result<()> {
        let mut has = false;
        self.tree
            .walk_expression(id, &mut |_| {}, &mut |id| has |= self.is_barrier(id));
        if has {
            let what = "after a barrier in an expression that is not always computed";
            return refuse_on_pocl(self.tree[id].span, what, "make it a statement in an `if`");
        }
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let (tree, function) = (self.tree, self.tree.function(self.function));
        let body = function.body.as_deref().unwrap_or_default();
        if !self.has_cut(body) {
            return Ok(());
        }
        self.joins.cut.insert(self.function);
        let outside = match self.reach.synchronizes(&Callee::Function(self.function)) {
            true => Target::Outside,
            false => Target::WithoutBarrier,
        };
        let mut context = Context {
            returns: outside,
            breaks: outside,
            continues: outside,
            stops_jumps: true,
        };
        for expression in tree.expressions_of(function) {
            match expression.kind {
                ExpressionKind::Block(ref statements, _) => self.inner(statements, context)?,
                ExpressionKind::Binary(operator, _, right) if operator.is_logical() => {
                    self.conditional(right)?
                }
                ExpressionKind::Conditional(_, then, otherwise) => {
                    self.conditional(then).and(self.conditional(otherwise))?
                }
                _ => {}
            }
        }
        context.returns = Target::Block(0);
        self.inner(body, context)
    }

    fn add_after(&mut self, statement: &Statement, line: String) {
        self.joins.after.entry(statement).or_default().push(line);
    }

    fn inner(&mut self, statements: &[Statement], context: Context) -> Result<()> {
        match self.has_cut(statements) {
            true => self.cut_block(statements, Block::default(), context),
            false => statements
                .iter()
                .try_for_each(|it| self.statement(it, context)),
        }
    }

    /// The label for the jumps that leave the innermost block here.
    fn label(&mut self) -> usize {
        let Some(block) = self.blocks.last_mut() else {
            return 0;
        };
        *block.label.get_or_insert_with(|| {
            self.labels += 1;
            block.labels.push(self.labels);
            self.labels
        })
    }

    fn cut_block(
        &mut self,
        statements: &[Statement],
        block: Block,
        context: Context,
    ) -> Result<()> {
        let depth = self.blocks.len();
        self.blocks.extend(context.stops_jumps.then_some(block));
        // PoCL adds a barrier where a path to one begins. A pragma must come first in its block.
        let first = statements
            .iter()
            .position(|it| !matches!(it.kind, StatementKind::Pragma(_)));
        for (index, statement) in statements.iter().enumerate() {
            let is_cut = self.has_cut(slice::from_ref(statement));
            let (is_case, is_branching) = match statement.kind {
                StatementKind::Case(..) | StatementKind::Default => (true, false),
                StatementKind::If(..) | StatementKind::Loop(_) | StatementKind::Switch(..) => {
                    (false, is_cut)
                }
                _ => (false, false),
            };
            let follows_barrier = self.is_plain_barrier(statements[..index].last());
            let is_first = first == Some(index) && !self.is_plain_barrier(Some(statement));
            if is_case || is_first || is_branching && !follows_barrier {
                self.joins.before.insert(statement, MEET.into());
            }
            self.statement(statement, context)?;
            if is_branching && !self.is_plain_barrier(statements.get(index + 1)) {
                self.add_after(statement, MEET.into());
            }
            let Some(block) = self.blocks.get_mut(depth) else {
                continue;
            };
            block.label.take_if(|_| is_cut);
            if take(&mut block.is_passed) {
                let label = self.label();
                self.add_after(statement, format!("if (has_jumped) goto end{label};"));
            }
        }
        let block = self.blocks.drain(depth..).next().unwrap_or_default();
        if let Some(last) = statements.last() {
            // The barriers at the ends of two arms could be merged.
            if !(block.is_loop && self.is_plain_barrier(Some(last))) {
                self.add_after(last, MEET.into());
            }
            for label in block.labels.iter().rev() {
                self.add_after(last, format!("end{label}: {MEET}"));
            }
            if block.is_reached {
                self.add_after(last, "has_jumped = 0;".into());
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, mut context: Context) -> Result<()> {
        let (body, is_switch) = match &statement.kind {
            StatementKind::Block(statements) => return self.inner(statements, context),
            StatementKind::If(arms, otherwise) => {
                for (test, _) in arms.iter().skip(1) {
                    self.conditional(*test)?;
                }
                let is_cut = self.has_cut(slice::from_ref(statement));
                for block in arms.iter().map(|arm| &arm.1).chain([otherwise]) {
                    match is_cut {
                        true => self.cut_block(block, Block::default(), context)?,
                        false => self.inner(block, context)?,
                    }
                }
                return Ok(());
            }
            StatementKind::Loop(it) => (&it.body, false),
            StatementKind::Switch(_, body) => (body, true),
            StatementKind::Break => return self.jump(statement, context.breaks),
            StatementKind::Continue => return self.jump(statement, context.continues),
            StatementKind::Return(_) => return self.jump(statement, context.returns),
            _ => return Ok(()),
        };
        context.stops_jumps = self.has_barrier(statement);
        context.breaks = match context.stops_jumps {
            true => Target::Block(self.blocks.len()),
            false => Target::WithoutBarrier,
        };
        if !is_switch {
            context.continues = context.breaks;
        }
        let block = Block {
            is_switch,
            is_loop: !is_switch,
            ..Block::default()
        };
        match context.stops_jumps {
            true => self.cut_block(body, block, context),
            false => self.inner(body, context),
        }
    }

    fn jump(&mut self, jump: &Statement, target: Target) -> Result<()> {
        let depth = match target {
            Target::WithoutBarrier => return Ok(()),
            Target::Block(depth) => depth,
            Target::Outside => {
                let what = "at a jump out of an expression, in a function that has a barrier";
                return refuse_on_pocl(jump.span, what, "make it a statement");
            }
        };
        let mut text = MEET.to_owned();
        if !self.uniform.contains(&ptr::from_ref(jump)) {
            let left = &mut self.blocks[depth..];
            if matches!(jump.kind, StatementKind::Break) || left.iter().any(|it| it.is_switch) {
                let what = "where only some work-items leave a `switch` that has a barrier";
                return refuse_on_pocl(jump.span, what, "write the `switch` with `if`");
            }
            if let [outer @ .., _] = left
                && let Some(last) = outer.first_mut()
            {
                last.is_reached = true;
                outer.iter_mut().for_each(|block| block.is_passed = true);
                self.joins.jumping.insert(self.function);
                text += " has_jumped = 1;";
            }
            text += &format!(" goto end{};", self.label());
        }
        self.joins.before.insert(jump, text);
        Ok(())
    }
}
