//! Whether all work-items of a work-group reach each barrier together, by rules like WGSL's.
//!
//! A value *varies* if it may differ between the work-items of a work-group, and control flow *diverges*
//! at a test that varies. Each function is walked from top to bottom, once for each way in which its
//! arguments vary, with the set of variables that vary. A loop is walked until that set stops growing.

use super::{Bounds, Calls, LastUses, PointsTo, Uses};
use crate::ir::{
    Argument, Arm, Block, Bound, BuiltinCall, BuiltinKind, Case, ExpressionId, ExpressionKind,
    FunctionId, LabelId, Loop, Module, ObjectId, Statement, StatementKind, VariableId,
};
use crate::refusal::{Result, refuse, refuse_unknown};
use clbind_model::{Space, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::mem::replace;

/// The most work that a walk may take, counted in statements and in variables that are copied.
const MAX_STEPS: usize = 5_000_000;

/// How many blocks may be open at once, in all the calls on the way to a statement.
const MAX_DEPTH: usize = 8192;

type Varying = BTreeSet<VariableId>;

/// Proves that all work-items of a work-group reach each barrier together. If that holds only without the loops' exits
/// after a fault, the loops that all work-items run together lose that exit in `bounds`.
///
/// # Errors
/// A barrier that only some work-items may reach.
pub fn check(
    module: &Module,
    calls: &Calls,
    points_to: &PointsTo,
    uses: &Uses,
    bounds: &mut Bounds,
) -> Result<()> {
    let kernel = module.checked_kernel().map(|kernel| kernel.function);
    let Some(kernel) = kernel.filter(|&id| calls.function_synchronizes(id)) else {
        return Ok(());
    };
    let last_uses = LastUses::of(module);
    let walk_with = |bounds: &Bounds| {
        let mut walk = Walk {
            module,
            calls,
            points_to,
            uses,
            last_uses: &last_uses,
            bounds: bounds.clone(),
            uniform_loops: FxHashSet::default(),
            results: FxHashMap::default(),
            steps: 0,
            depth: 0,
            frame: Frame::default(),
        };
        let arguments = vec![false; module.functions[kernel].parameters.len()];
        walk.call(kernel, arguments).map(|_| walk)
    };

    // A loop that a work-item leaves after a fault is no longer run by all work-items together. If that makes a barrier
    // unsafe, only the loops in which work-items diverge anyway keep their exit after a fault.
    if walk_with(bounds).is_err() {
        let walk = walk_with(&Bounds::default())?;
        for (label, bound) in bounds.iter_mut() {
            if walk.uniform_loops.contains(label) {
                *bound = Bound::SideEffect;
            }
        }
    }
    Ok(())
}

struct Walk<'a> {
    module: &'a Module,
    calls: &'a Calls,
    points_to: &'a PointsTo,
    uses: &'a Uses,
    last_uses: &'a LastUses,
    bounds: Bounds,
    /// The loops that all work-items run together on at least one of the ways to them.
    uniform_loops: FxHashSet<LabelId>,
    /// For a function and a flag for each argument that may differ between work-items, whether the result may differ
    /// too.
    results: FxHashMap<(FunctionId, Vec<bool>), bool>,
    steps: usize,
    depth: usize,
    frame: Frame,
}

/// The state in one call. Each span is that of a test at which work-items may have diverged.
#[derive(Default)]
struct Frame {
    varying: Varying,
    /// The test of an enclosing statement at which work-items may have taken different branches, if there is one.
    branch: Option<Span>,
    /// The test under which some work-items may have returned.
    returned: Option<Span>,
    /// The enclosing statements that have labels, from the outermost on.
    targets: Vec<Target>,
    result_varies: bool,
}

/// An enclosing loop, `switch` or labelled block, with what is known of the exits from it so far.
struct Target {
    label: LabelId,
    /// The test under which some work-items may have left.
    branch: Option<Span>,
    /// The variables whose values may have differed between work-items at any of the exits.
    varying: Varying,
}

impl Frame {
    /// A test because of which only some work-items may be here.
    fn divergence(&self) -> Option<Span> {
        let exited = || self.targets.iter().rev().find_map(|target| target.branch);
        self.branch.or(self.returned).or_else(exited)
    }
}

impl Walk<'_> {
    /// Walks a function, and returns whether its result may differ between work-items. `arguments` says the same of
    /// each argument.
    fn call(&mut self, id: FunctionId, arguments: Vec<bool>) -> Result<bool> {
        let function = &self.module.functions[id];
        if function.is_stand_in {
            return Ok(arguments.contains(&true));
        }
        let key = (id, arguments);
        if let Some(&known) = self.results.get(&key) {
            return Ok(known);
        }
        let pairs = function.parameters.iter().zip(&key.1);
        let frame = Frame {
            varying: pairs
                .filter(|(_, varies)| **varies)
                .map(|(&id, _)| id)
                .collect(),
            ..Frame::default()
        };
        let caller = replace(&mut self.frame, frame);
        self.block(&function.body)?;
        let result_varies = replace(&mut self.frame, caller).result_varies;
        self.results.insert(key, result_varies);
        Ok(result_varies)
    }

    fn block(&mut self, block: &Block) -> Result<()> {
        self.depth += 1;
        for statement in block {
            self.steps += 1;
            if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
                let message = "it has too many paths to follow to its barriers";
                return refuse(statement.span, message, "nest fewer loops");
            }
            self.statement(statement)?;
            for variable in self.last_uses.dead_after(statement.id) {
                self.frame.varying.remove(variable);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        self.refuse_if_divergent(statement)?;
        match &statement.kind {
            StatementKind::Declare { variable, value } => self.set(*variable, self.varies(*value)),
            StatementKind::Assign { target, value } => {
                let is_whole = matches!(
                    self.module.expressions[*target].kind,
                    ExpressionKind::Variable(_)
                );
                if let Some(variable) = self.module.root_variable(*target) {
                    let rest_varies = !is_whole && self.frame.varying.contains(&variable);
                    self.set(variable, self.varies(*value) || rest_varies);
                }
            }
            StatementKind::Load { result, access, .. } => {
                let pointer = access.pointer;
                self.set(*result, self.varies(pointer) || self.contents_vary(pointer));
            }
            StatementKind::Builtin(call) => {
                if let Some(result) = call.result {
                    self.set(result, self.builtin_varies(call));
                }
            }
            StatementKind::Call {
                result,
                function,
                arguments,
            } => {
                let arguments = arguments.iter().map(|&id| self.varies(id)).collect();
                let varies = self.call(*function, arguments)?;
                if let Some(result) = *result {
                    self.set(result, varies);
                }
            }
            StatementKind::If { arms, otherwise } => self.if_statement(arms, otherwise)?,
            StatementKind::Switch {
                label,
                value,
                cases,
            } => self.labelled(*label, |walk| walk.switch(*value, cases))?,
            StatementKind::Loop(repeated) => {
                self.labelled(repeated.label, |walk| walk.repeat(repeated, statement.span))?;
            }
            StatementKind::Block { label, body, .. } => {
                self.labelled(*label, |walk| walk.block(body))?;
            }
            StatementKind::Exit(label) => self.exit(*label),
            StatementKind::Return(value) => {
                let divergence = self.frame.divergence();
                let varies = value.is_some_and(|value| self.varies(value));
                self.frame.result_varies |= varies || divergence.is_some();
                self.frame.returned = self.frame.returned.or(divergence);
            }
            StatementKind::Check(_) | StatementKind::Store { .. } | StatementKind::Converge(_) => {}
            // Only the passes make these, after this analysis.
            StatementKind::WorkItems { .. } | StatementKind::Versions { .. } => {
                return refuse_unknown(statement.span);
            }
        }
        Ok(())
    }

    fn refuse_if_divergent(&self, statement: &Statement) -> Result<()> {
        let Some(builtin) = self.calls.synchronizing_builtin(statement) else {
            return Ok(());
        };
        let Some(branch) = self.frame.divergence() else {
            return Ok(());
        };
        let what = match statement.kind {
            StatementKind::Call { function, .. } => {
                let helper = &self.module.functions[function].name;
                if builtin.ends_with("barrier") {
                    format!("the barrier in `{helper}`")
                } else {
                    format!("the `{builtin}` in `{helper}`")
                }
            }
            _ => format!("`{builtin}`"),
        };
        let message = format!("only some work-items of a work-group may reach {what}");
        let help = "let all reach it: put the work under the condition, and the barrier outside";
        refuse(statement.span, message, help)
            .map_err(|error| error.with_note("they may part", branch))
    }

    /// Notes whether a variable's new value may differ between work-items. It also may if only some work-items reach
    /// the assignment.
    fn set(&mut self, variable: VariableId, varies: bool) {
        if varies || self.frame.divergence().is_some() {
            self.frame.varying.insert(variable);
        } else {
            self.frame.varying.remove(&variable);
        }
    }

    fn copy_of_varying(&mut self) -> Varying {
        self.steps += self.frame.varying.len();
        self.frame.varying.clone()
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: &Block) -> Result<()> {
        let outer_branch = self.frame.branch;
        let mut after_arms = Varying::new();
        for arm in arms {
            if self.varies(arm.test) {
                self.frame.branch = self.frame.branch.or(Some(arm.span));
            }
            let before = self.copy_of_varying();
            self.block(&arm.body)?;
            after_arms.extend(replace(&mut self.frame.varying, before));
        }
        self.block(otherwise)?;
        self.frame.varying.extend(after_arms);
        self.frame.branch = outer_branch;
        Ok(())
    }

    /// Walks a statement that has a label. The work-items that exit it meet the others again at its end.
    fn labelled(
        &mut self,
        label: LabelId,
        walk: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer_branch = self.frame.branch;
        self.frame.targets.push(Target {
            label,
            branch: None,
            varying: Varying::new(),
        });
        walk(self)?;
        let exits = self.frame.targets.pop().into_iter();
        self.frame
            .varying
            .extend(exits.flat_map(|target| target.varying));
        self.frame.branch = outer_branch;
        Ok(())
    }

    fn exit(&mut self, label: LabelId) {
        let divergence = self.frame.divergence();
        let varying = self.copy_of_varying();
        if let Some(target) = self.frame.targets.iter_mut().rfind(|it| it.label == label) {
            target.branch = target.branch.or(divergence);
            target.varying.extend(varying);
        }
    }

    fn switch(&mut self, value: ExpressionId, cases: &[Case]) -> Result<()> {
        if self.varies(value) {
            self.frame.branch = self
                .frame
                .branch
                .or(Some(self.module.expressions[value].span));
        }
        let at_entry = self.copy_of_varying();
        for case in cases {
            self.frame.varying.extend(&at_entry);
            self.block(&case.body)?;
        }
        self.frame.varying.extend(at_entry);
        Ok(())
    }

    fn repeat(&mut self, repeated: &Loop, span: Span) -> Result<()> {
        if self.bounds.get(&repeated.label) == Some(&Bound::ExitAfterFault) {
            self.frame.branch = self.frame.branch.or(Some(span));
        }
        loop {
            let at_start = self.copy_of_varying();
            let was_divergent = self.frame.divergence().is_some();
            self.block(&repeated.body)?;
            self.frame.varying.extend(&at_start);
            let is_divergent = self.frame.divergence().is_some();
            if self.frame.varying == at_start && is_divergent == was_divergent {
                if !is_divergent {
                    self.uniform_loops.insert(repeated.label);
                }
                return Ok(());
            }
        }
    }

    /// Whether work-items may read different values at one place in an object.
    fn object_varies(&self, id: ObjectId) -> bool {
        match self.module.objects[id].space {
            Space::Constant => false,
            Space::Global => self.uses.is_written(id),
            Space::Local | Space::Private | Space::Generic => true,
        }
    }

    /// Whether work-items may read different values through one pointer, or from one image.
    fn contents_vary(&self, id: ExpressionId) -> bool {
        let set = self.points_to.of_expression(self.module, id);
        set.may_be(|object| self.object_varies(object))
    }

    fn varies(&self, root: ExpressionId) -> bool {
        let module = self.module;
        let mut varies = false;
        module.walk_expression(root, &mut |id| {
            varies |= match &module.expressions[id].kind {
                ExpressionKind::Variable(variable) => {
                    let object = module.variables[*variable].object;
                    self.frame.varying.contains(variable)
                        || object.is_some_and(|object| self.object_varies(object))
                }
                ExpressionKind::AddressOf(object) => self.object_varies(*object),
                ExpressionKind::Call(call) => call.depends_on_work_item,
                // These are functions of their operands, which the walk visits too.
                ExpressionKind::Integer(_)
                | ExpressionKind::Literal(_)
                | ExpressionKind::Zero
                | ExpressionKind::Sampler(_)
                | ExpressionKind::Fences(_)
                | ExpressionKind::Field(..)
                | ExpressionKind::Element(..)
                | ExpressionKind::Swizzle(..)
                | ExpressionKind::Vector(_)
                | ExpressionKind::Aggregate(_)
                | ExpressionKind::Unary(..)
                | ExpressionKind::Binary { .. }
                | ExpressionKind::Select { .. }
                | ExpressionKind::Convert(_)
                | ExpressionKind::Offset(_)
                | ExpressionKind::Retype(_)
                | ExpressionKind::ChangeSpace(_)
                | ExpressionKind::Difference(..)
                | ExpressionKind::Address(_) => false,
            };
        });
        varies
    }

    fn builtin_varies(&self, call: &BuiltinCall) -> bool {
        let argument_varies = |argument: &Argument| match argument {
            Argument::Value(value) => self.varies(*value),
            Argument::Pointer(access) => {
                self.varies(access.pointer) || !access.writes && self.contents_vary(access.pointer)
            }
        };
        match call.kind {
            BuiltinKind::Collective => {
                !call.name.starts_with("work_group_") || call.name.contains("scan")
            }
            BuiltinKind::Memory | BuiltinKind::ImageRead => {
                call.arguments.iter().any(argument_varies)
                    || call.image().is_some_and(|image| self.contents_vary(image))
            }
            BuiltinKind::Atomic
            | BuiltinKind::Barrier
            | BuiltinKind::Fence
            | BuiltinKind::ImageWrite
            | BuiltinKind::Print => true,
        }
    }
}
