//! Whether all work-items of a work-group reach each barrier together, by rules like WGSL's.
//!
//! Each function is followed from top to bottom, once for each way in which its arguments vary,
//! with the set of variables that may differ between work-items. Loops are followed until that set
//! stops growing.

use crate::loops::Loops;
use crate::order::unsequenced_variables;
use crate::origins::{Origins, Root, assigned, root};
use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use clbind_model::{Space, Span, Type};
use clbind_syntax::tree::{
    Callee, ExpressionId, ExpressionKind, FunctionId, Loop, Statement, StatementKind, Tree,
    VariableId,
};
use clbind_syntax::{Effect, Unary};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::{replace, take};

const MAX_STEPS: usize = 5_000_000;

type Varying = BTreeSet<VariableId>;

/// The addresses of jumps that all work-items take together.
pub type UniformJumps = HashSet<*const Statement>;

pub fn check(
    tree: &Tree,
    reach: &Reach,
    origins: &Origins<'_>,
    loops: &mut Loops,
) -> Result<UniformJumps> {
    if !reach.synchronizes(&Callee::Function(reach.kernel)) {
        return Ok(UniformJumps::new());
    }
    let unsequenced = unsequenced_variables(tree, reach);
    let follow = |loops: &Loops, leaves: bool| {
        let mut walk = Walk {
            tree,
            reach,
            origins,
            loops,
            unsequenced: &unsequenced,
            leaves,
            divergent: HashSet::new(),
            jumps: HashMap::new(),
            results: HashMap::new(),
            steps: 0,
            frame: Frame::default(),
        };
        let count = tree.function(reach.kernel).parameters.len();
        walk.call(reach.kernel, vec![false; count])?;
        walk.jumps.retain(|_, is_uniform| *is_uniform);
        Result::Ok((walk.jumps.into_keys().collect(), walk.divergent))
    };
    // Leaving a loop after a fault makes it diverge. If a barrier depends on that, only the loops
    // that diverge anyway are left.
    if let Ok((jumps, _)) = follow(loops, true) {
        return Ok(jumps);
    }
    let (jumps, divergent) = follow(loops, false)?;
    loops.leave_only(&divergent);
    Ok(jumps)
}

struct Walk<'a> {
    tree: &'a Tree,
    reach: &'a Reach,
    origins: &'a Origins<'a>,
    loops: &'a Loops,
    /// These count as varying, since the walk may see their changes in another order than the device.
    unsequenced: &'a Varying,
    leaves: bool,
    /// The loops that diverge wherever they are reached.
    divergent: HashSet<*const Loop>,
    /// Whether each jump is uniform wherever it is reached.
    jumps: HashMap<*const Statement, bool>,
    results: HashMap<(FunctionId, Vec<bool>), bool>,
    steps: usize,
    frame: Frame,
}

/// The state in one call. Each span is a branch that only some work-items may have taken.
#[derive(Default)]
struct Frame {
    varying: Varying,
    branch: Option<Span>,
    returned: Option<Span>,
    breaks: Exit,
    continues: Exit,
    result_varies: bool,
    uniform_loops: HashSet<*const Loop>,
}

#[derive(Default)]
struct Exit {
    branch: Option<Span>,
    varying: Varying,
}

impl Frame {
    fn divergence(&self) -> Option<Span> {
        self.branch
            .or(self.returned)
            .or(self.breaks.branch)
            .or(self.continues.branch)
    }
}

impl Walk<'_> {
    /// Whether a call's result varies.
    fn call(&mut self, id: FunctionId, arguments: Vec<bool>) -> Result<bool> {
        if let Some(&known) = self.results.get(&(id, arguments.clone())) {
            return Ok(known);
        }
        let function = self.tree.function(id);
        let varying = function
            .parameters
            .iter()
            .zip(&arguments)
            .filter(|it| *it.1)
            .map(|it| *it.0);
        let inner = Frame {
            varying: varying.collect(),
            uniform_loops: take(&mut self.frame.uniform_loops),
            ..Frame::default()
        };
        let outer = replace(&mut self.frame, inner);
        self.statements(function.body.as_deref().unwrap_or_default())?;
        let inner = replace(&mut self.frame, outer);
        self.frame.uniform_loops = inner.uniform_loops;
        self.results.insert((id, arguments), inner.result_varies);
        Ok(inner.result_varies)
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))
    }

    /// Follows what runs only if a condition holds. What varied before still does afterwards.
    fn under<T>(
        &mut self,
        branch: Option<Span>,
        follow: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (outer, before) = (self.frame.branch, self.frame.varying.clone());
        self.steps += before.len();
        self.frame.branch = outer.or(branch);
        let result = follow(self);
        self.frame.branch = outer;
        self.frame.varying.extend(before);
        result
    }

    fn branch(&mut self, test: ExpressionId) -> Result<Option<Span>> {
        Ok(self.varies(test)?.then_some(self.tree[test].span))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        if self.steps > MAX_STEPS {
            return refuse(
                statement.span,
                "it has too many paths to follow to its barriers",
                "nest fewer loops",
            );
        }
        let divergence = self.frame.divergence();
        match &statement.kind {
            StatementKind::Expression(id) => drop(self.varies(*id)?),
            StatementKind::Declaration(id) => {
                let value = self
                    .tree
                    .variable(*id)
                    .initializer
                    .map(|value| self.varies(value));
                self.set(*id, value.transpose()?.unwrap_or(false), true);
            }
            StatementKind::Block(statements) => self.statements(statements)?,
            StatementKind::If(arms, otherwise) => {
                let (outer, mut after) = (self.frame.branch, Varying::new());
                for (test, then) in arms {
                    let branch = self.branch(*test)?;
                    self.frame.branch = self.frame.branch.or(branch);
                    let before = self.frame.varying.clone();
                    self.steps += before.len();
                    self.statements(then)?;
                    after.extend(replace(&mut self.frame.varying, before));
                }
                self.statements(otherwise)?;
                self.frame.varying.extend(after);
                self.frame.branch = outer;
            }
            StatementKind::Loop(it) => self.iteration(it, statement.span)?,
            StatementKind::Switch(test, body) => {
                let (branch, outer) = (self.branch(*test)?, take(&mut self.frame.breaks));
                let entry = self.frame.varying.clone();
                self.under(branch.or(divergence), |walk| {
                    body.iter().try_for_each(|statement| {
                        if matches!(
                            statement.kind,
                            StatementKind::Case(..) | StatementKind::Default
                        ) {
                            walk.frame.varying.extend(&entry);
                        }
                        walk.statement(statement)
                    })
                })?;
                let breaks = replace(&mut self.frame.breaks, outer);
                self.frame.varying.extend(breaks.varying);
            }
            StatementKind::Break | StatementKind::Continue => {
                let frame = &mut self.frame;
                let exit = if matches!(statement.kind, StatementKind::Break) {
                    &mut frame.breaks
                } else {
                    &mut frame.continues
                };
                exit.branch = exit.branch.or(divergence);
                exit.varying.extend(&frame.varying);
                *self.jumps.entry(statement).or_insert(true) &= divergence.is_none();
            }
            StatementKind::Return(value) => {
                let varies = value.map(|value| self.varies(value)).transpose()?;
                self.frame.result_varies |=
                    varies == Some(true) || self.frame.divergence().is_some();
                self.frame.returned = self.frame.returned.or(self.frame.divergence());
                *self.jumps.entry(statement).or_insert(true) &= self.frame.returned.is_none();
            }
            _ => {}
        }
        Ok(())
    }

    fn iteration(&mut self, it: &Loop, span: Span) -> Result<()> {
        self.statements(&it.start)?;
        let is_left = self.leaves
            && self
                .loops
                .get(it)
                .is_some_and(|treatment| treatment.is_left);
        let outer_branch = self.frame.branch;
        self.frame.branch = self.frame.divergence().or(is_left.then_some(span));
        let outer = (
            take(&mut self.frame.breaks),
            take(&mut self.frame.continues),
        );
        loop {
            let (head, before) = (self.frame.varying.clone(), self.frame.divergence());
            self.steps += head.len() + 1;
            if !it.is_do {
                self.test(it)?;
            }
            self.statements(&it.body)?;
            let continues = take(&mut self.frame.continues);
            self.frame.varying.extend(continues.varying);
            it.step.map(|step| self.varies(step)).transpose()?;
            if it.is_do {
                self.test(it)?;
            }
            self.frame.varying.extend(&head);
            if self.frame.varying == head && self.frame.divergence().is_some() == before.is_some() {
                break;
            }
        }
        let address = std::ptr::from_ref(it);
        if self.frame.divergence().is_none() {
            self.frame.uniform_loops.insert(address);
            self.divergent.remove(&address);
        } else if !self.frame.uniform_loops.contains(&address) {
            self.divergent.insert(address);
        }
        let breaks = replace(&mut self.frame.breaks, outer.0);
        self.frame.varying.extend(breaks.varying);
        (self.frame.continues, self.frame.branch) = (outer.1, outer_branch);
        Ok(())
    }

    fn test(&mut self, it: &Loop) -> Result<()> {
        let branch = it
            .condition
            .map(|test| self.branch(test))
            .transpose()?
            .flatten();
        let frame = &mut self.frame;
        frame.breaks.branch = frame.breaks.branch.or(branch);
        frame.breaks.varying.extend(&frame.varying);
        Ok(())
    }

    fn set(&mut self, id: VariableId, varies: bool, is_whole: bool) {
        if varies || self.frame.divergence().is_some() {
            self.frame.varying.insert(id);
        } else if is_whole {
            self.frame.varying.remove(&id);
        }
    }

    /// Whether work-items may read different values at one place in an object.
    fn is_unstable(&self, id: VariableId) -> bool {
        match self.origins.space(id) {
            Some(Space::Constant) => false,
            Some(Space::Global) => self.origins.is_written(id),
            _ => true,
        }
    }

    fn any_varies(&mut self, kind: &ExpressionKind) -> Result<bool> {
        let mut varies = Ok(false);
        kind.for_each_operand(&mut |operand| {
            varies = varies
                .clone()
                .and_then(|others| Ok(self.varies(operand)? || others));
        });
        varies
    }

    fn varies(&mut self, id: ExpressionId) -> Result<bool> {
        let (tree, kind) = (self.tree, &self.tree[id].kind);
        self.steps += 1;
        if let Some(target) = assigned(kind) {
            let is_whole = matches!(
                (kind, &tree[target].kind),
                (
                    ExpressionKind::Assign(None, ..),
                    ExpressionKind::Variable(_)
                )
            );
            let varies = match *kind {
                ExpressionKind::Assign(_, _, value) if is_whole => self.varies(value)?,
                // The right side may change the target, which is read after it.
                _ => {
                    let is_varying = |walk: &Self| matches!(root(tree, target), Root::Variable(it) if walk.frame.varying.contains(&it));
                    self.any_varies(kind)? || is_varying(self)
                }
            };
            if let Root::Variable(variable) = root(tree, target) {
                self.set(variable, varies, is_whole);
            }
            return Ok(varies);
        }
        Ok(match kind {
            _ if tree[id].value.is_some() => false,
            &ExpressionKind::Variable(id) => {
                let is_local = tree.variable(id).ty.qualifiers.space == Some(Space::Local);
                is_local
                    || self.unsequenced.contains(&id)
                    || self.frame.varying.contains(&id)
                    || self.origins.addressed.contains(&id) && self.is_unstable(id)
            }
            &ExpressionKind::Unary(Unary::Dereference, pointer)
            | &ExpressionKind::Index(pointer, _)
                if matches!(tree[pointer].ty.bare, Type::Pointer(_)) =>
            {
                self.any_varies(kind)? || self.points_to_unstable(pointer)
            }
            &ExpressionKind::Binary(operator, left, right) if operator.is_logical() => {
                let branch = self.branch(left)?;
                self.under(branch, |walk| walk.varies(right))? || branch.is_some()
            }
            &ExpressionKind::Conditional(test, then, otherwise) => {
                let branch = self.branch(test)?;
                let first = self.under(branch, |walk| walk.varies(then))?;
                self.under(branch, |walk| walk.varies(otherwise))? || first || branch.is_some()
            }
            ExpressionKind::Block(statements, _) => {
                self.statements(statements)?;
                self.any_varies(kind)?
            }
            ExpressionKind::Call(callee, arguments) => {
                self.call_varies(callee, arguments, tree[id].span)?
            }
            _ => self.any_varies(kind)?,
        })
    }

    fn points_to_unstable(&self, pointer: ExpressionId) -> bool {
        self.origins
            .pointed_to(pointer)
            .into_iter()
            .any(|object| self.is_unstable(object))
    }

    fn call_varies(
        &mut self,
        callee: &Callee,
        arguments: &[ExpressionId],
        span: Span,
    ) -> Result<bool> {
        let varying = arguments
            .iter()
            .map(|&id| self.varies(id))
            .collect::<Result<Vec<_>>>()?;
        if let Some(branch) = self
            .frame
            .divergence()
            .filter(|_| self.reach.synchronizes(callee))
        {
            let name = match callee {
                Callee::Function(id) => {
                    let helper = &self.tree.function(*id).name;
                    match self.reach.first_synchronizing_builtin(*id) {
                        Some(builtin) if !builtin.ends_with("barrier") => {
                            format!("the `{builtin}` in `{helper}`")
                        }
                        _ => format!("the barrier in `{helper}`"),
                    }
                }
                Callee::Builtin(_, name) => format!("`{name}`"),
            };
            let message = format!("only some work-items of a work-group may reach {name}");
            let help =
                "let all reach it: put the work under the condition, and the barrier outside";
            return refuse(span, message, help)
                .map_err(|error| error.with_note("they may part", branch));
        }
        let (builtin, name) = match callee {
            // The stand-in for a device function has an empty body.
            Callee::Function(id)
                if self
                    .tree
                    .function(*id)
                    .body
                    .as_ref()
                    .is_some_and(Vec::is_empty) =>
            {
                return Ok(varying.contains(&true));
            }
            Callee::Function(id) => return self.call(*id, varying),
            Callee::Builtin(builtin, name) => (builtin, name),
        };
        Ok(match builtin.effect {
            Effect::Collective if name.starts_with("work_group_") && !name.contains("scan") => {
                false
            }
            Effect::Pure
            | Effect::Convert
            | Effect::Reinterpret
            | Effect::Output
            | Effect::WorkGroup => varying.contains(&true),
            Effect::Load => {
                varying.contains(&true) || arguments.iter().any(|&id| self.points_to_unstable(id))
            }
            Effect::ImageRead => {
                varying.contains(&true)
                    || arguments
                        .iter()
                        .flat_map(|&id| self.origins.pointed_to(id))
                        .any(|image| self.origins.is_written(image))
            }
            _ => true,
        })
    }
}
