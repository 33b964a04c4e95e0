//! Finds the barriers that only some work-items of a group may reach, by rules like WGSL's.
//!
//! A value *varies* if it may differ between the work-items of a group, and control flow *diverges*
//! at a test that varies. Each function is walked from top to bottom, once for each way in which its
//! arguments vary, with the set of variables that vary. A loop is walked until that set stops growing.

mod values;

use crate::analysis::{Bounds, Calls, LastUses, PointsTo, Uses};
use crate::ir::{
    Arm, Block, Bound, Case, ExpressionId, ExpressionKind, FunctionId, Group, LabelId, Loop,
    Module, Statement, StatementId, StatementKind, VariableId,
};
use clbind_model::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::mem::replace;

/// How many blocks may be open at once, in all the calls on the way to a statement.
const MAX_DEPTH: usize = 8192;

type Varying = BTreeSet<VariableId>;

/// The module, with the analyses that a walk needs.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub module: &'a Module,
    pub calls: &'a Calls,
    pub points_to: &'a PointsTo,
    pub uses: &'a Uses,
    pub last_uses: &'a LastUses,
}

#[derive(Default)]
pub(super) struct Findings {
    pub partings: Vec<Parting>,
    /// Whether the work-items of a group may name different sources in a broadcast.
    pub has_varying_broadcast: bool,
    /// The loops that a group runs together on at least one of the ways to them, but for work-items that have returned.
    pub uniform_loops: FxHashSet<LabelId>,
    /// Each variable that varies in a group at some point.
    pub varying: FxHashSet<(VariableId, Group)>,
}

impl Findings {
    pub(super) fn is_in_step(&self) -> bool {
        self.partings.is_empty() && !self.has_varying_broadcast
    }
}

/// A barrier, or a call that leads to one, which only some work-items of a group may reach.
pub(super) struct Parting {
    pub group: Group,
    pub span: Span,
    /// The words for the barrier in a message.
    pub what: String,
    pub cause: Cause,
}

/// A place at which work-items may have diverged.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    /// The test that varies. It is `None` for a loop that a work-item leaves after a fault.
    pub test: Option<ExpressionId>,
    pub span: Span,
    pub jump: Jump,
}

/// How the work-items that are missing have got away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    /// They have taken another branch of an enclosing `if`.
    Branch,
    ReturnFromKernel,
    Other,
}

/// Walks a kernel for both kinds of group. `tests` are taken to be uniform. Returns `None` if the steps run out.
pub(super) fn walk_kernel(
    setting: Setting<'_>,
    kernel: FunctionId,
    bounds: &Bounds,
    tests: &FxHashMap<ExpressionId, Group>,
    steps_left: &mut usize,
) -> Option<Findings> {
    let Setting {
        module,
        calls,
        points_to,
        uses,
        last_uses,
    } = setting;
    let mut findings = Findings::default();
    let body = &module.functions[kernel].body;
    let has_sub_groups = crate::ir::contains(body, &mut |it| {
        calls.synchronizing_builtin(it, Group::SubGroup).is_some()
    });
    for group in Group::BOTH {
        if group == Group::SubGroup && !has_sub_groups {
            // No claim asks about sub-groups then, so each variable may keep the verdict for its work-group.
            let variables = Vec::from_iter(findings.varying.iter().map(|&(id, _)| (id, group)));
            findings.varying.extend(variables);
            continue;
        }
        let mut walk = Walk {
            module,
            calls,
            points_to,
            uses,
            last_uses,
            kernel,
            group,
            bounds,
            tests,
            findings: &mut findings,
            reported: FxHashSet::default(),
            results: FxHashMap::default(),
            steps_left,
            depth: 0,
            frame: Frame::default(),
        };
        let arguments = vec![false; module.functions[kernel].parameters.len()];
        walk.call(kernel, arguments)?;
    }
    Some(findings)
}

struct Walk<'a> {
    module: &'a Module,
    calls: &'a Calls,
    points_to: &'a PointsTo,
    uses: &'a Uses,
    last_uses: &'a LastUses,
    kernel: FunctionId,
    group: Group,
    bounds: &'a Bounds,
    tests: &'a FxHashMap<ExpressionId, Group>,
    findings: &'a mut Findings,
    /// The statements and the tests of the partings so far.
    reported: FxHashSet<(StatementId, Option<ExpressionId>, bool)>,
    /// For a function and a flag for each argument that may differ between work-items, whether the result may differ
    /// too.
    results: FxHashMap<(FunctionId, Vec<bool>), bool>,
    steps_left: &'a mut usize,
    depth: usize,
    frame: Frame,
}

/// The state in one call.
#[derive(Default)]
struct Frame {
    is_kernel: bool,
    varying: Varying,
    /// The test of an enclosing statement at which work-items may have taken different branches, if there is one.
    branch: Option<Cause>,
    /// The test under which some work-items may have returned.
    returned: Option<Cause>,
    /// The enclosing statements that have labels, from the outermost on.
    targets: Vec<Target>,
    result_varies: bool,
}

/// An enclosing loop, `switch` or labelled block, with what is known of the exits from it so far.
struct Target {
    label: LabelId,
    /// The test under which some work-items may have left.
    branch: Option<Cause>,
    /// The variables whose values may have differed between work-items at any of the exits.
    varying: Varying,
}

impl Frame {
    /// A test because of which some work-items may be elsewhere in this call. Those that have returned do not count,
    /// since they never see its variables again.
    fn detour(&self) -> Option<Cause> {
        let exited = || self.targets.iter().rev().find_map(|target| target.branch);
        self.branch.or_else(exited)
    }

    /// A test because of which only some work-items may be here.
    fn divergence(&self) -> Option<Cause> {
        self.detour().or(self.returned)
    }
}

impl Walk<'_> {
    /// Walks a function, and returns whether its result may differ between work-items. `arguments` says the same of
    /// each argument.
    fn call(&mut self, id: FunctionId, arguments: Vec<bool>) -> Option<bool> {
        let function = &self.module.functions[id];
        if function.is_stand_in {
            return Some(arguments.contains(&true));
        }
        let key = (id, arguments);
        if let Some(&known) = self.results.get(&key) {
            return Some(known);
        }
        let pairs = function.parameters.iter().zip(&key.1);
        let frame = Frame {
            is_kernel: id == self.kernel,
            varying: pairs
                .filter(|(_, varies)| **varies)
                .map(|(&id, _)| id)
                .collect(),
            ..Frame::default()
        };
        let parameters = frame.varying.iter().map(|&id| (id, self.group));
        self.findings.varying.extend(parameters);
        let caller = replace(&mut self.frame, frame);
        self.block(&function.body)?;
        let result_varies = replace(&mut self.frame, caller).result_varies;
        self.results.insert(key, result_varies);
        Some(result_varies)
    }

    fn block(&mut self, block: &Block) -> Option<()> {
        self.depth += 1;
        for statement in block {
            *self.steps_left = self.steps_left.checked_sub(1)?;
            if self.depth > MAX_DEPTH {
                return None;
            }
            self.statement(statement)?;
            for variable in self.last_uses.dead_after(statement.id) {
                self.frame.varying.remove(variable);
            }
        }
        self.depth -= 1;
        Some(())
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        self.note_if_divergent(statement);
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
                self.findings.has_varying_broadcast |= self.is_varying_broadcast(call);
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
                let jump = if self.frame.is_kernel {
                    Jump::ReturnFromKernel
                } else {
                    Jump::Other
                };
                let cause = divergence.map(|cause| Cause { jump, ..cause });
                self.frame.returned = self.frame.returned.or(cause);
            }
            StatementKind::Check(_) | StatementKind::Store { .. } | StatementKind::Converge(_) => {}
            // Only the passes make these, after this analysis.
            StatementKind::WorkItems { .. } | StatementKind::Versions { .. } => return None,
        }
        Some(())
    }

    fn note_if_divergent(&mut self, statement: &Statement) {
        let Some(builtin) = self.calls.synchronizing_builtin(statement, self.group) else {
            return;
        };
        let Some(mut cause) = self.frame.divergence() else {
            return;
        };
        // A shuffle is valid under any test.
        if builtin.ends_with("shuffle") && cause.jump == Jump::Branch {
            cause.jump = Jump::Other;
        }
        let is_final = cause.jump == Jump::ReturnFromKernel;
        if !self.reported.insert((statement.id, cause.test, is_final)) {
            return;
        }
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
        self.findings.partings.push(Parting {
            group: self.group,
            span: statement.span,
            what,
            cause,
        });
    }

    /// Notes that work-items may take different branches here, unless the test is uniform or is taken to be.
    fn branch_on(&mut self, test: ExpressionId, span: Span, jump: Jump) {
        let is_premise = self.tests.get(&test).is_some_and(|&it| it >= self.group);
        if !is_premise && self.varies(test) {
            let test = Some(test);
            self.frame.branch.get_or_insert(Cause { test, span, jump });
        }
    }

    /// Notes whether a variable's new value may differ between work-items. It also may if only some work-items reach
    /// the assignment.
    fn set(&mut self, variable: VariableId, varies: bool) {
        let varies = varies || self.frame.detour().is_some();
        // A work-item that has returned from a helper may have taken an earlier value of the variable back to the others.
        if varies || !self.frame.is_kernel && self.frame.returned.is_some() {
            self.findings.varying.insert((variable, self.group));
        }
        if varies {
            self.frame.varying.insert(variable);
        } else {
            self.frame.varying.remove(&variable);
        }
    }

    fn copy_of_varying(&mut self) -> Varying {
        *self.steps_left = self.steps_left.saturating_sub(self.frame.varying.len());
        self.frame.varying.clone()
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: &Block) -> Option<()> {
        let outer_branch = self.frame.branch;
        let mut after_arms = Varying::new();
        for arm in arms {
            self.branch_on(arm.test, arm.span, Jump::Branch);
            let before = self.copy_of_varying();
            self.block(&arm.body)?;
            after_arms.extend(replace(&mut self.frame.varying, before));
        }
        self.block(otherwise)?;
        self.frame.varying.extend(after_arms);
        self.frame.branch = outer_branch;
        Some(())
    }

    /// Walks a statement that has a label. The work-items that exit it meet the others again at its end.
    fn labelled(
        &mut self,
        label: LabelId,
        walk: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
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
        Some(())
    }

    fn exit(&mut self, label: LabelId) {
        let jump = Jump::Other;
        let divergence = self.frame.detour().map(|cause| Cause { jump, ..cause });
        let varying = self.copy_of_varying();
        if let Some(target) = self.frame.targets.iter_mut().rfind(|it| it.label == label) {
            target.branch = target.branch.or(divergence);
            target.varying.extend(varying);
        }
    }

    fn switch(&mut self, value: ExpressionId, cases: &[Case]) -> Option<()> {
        self.branch_on(value, self.module.expressions[value].span, Jump::Other);
        let at_entry = self.copy_of_varying();
        for case in cases {
            self.frame.varying.extend(&at_entry);
            self.block(&case.body)?;
        }
        self.frame.varying.extend(at_entry);
        Some(())
    }

    fn repeat(&mut self, repeated: &Loop, span: Span) -> Option<()> {
        if self.bounds.get(&repeated.label) == Some(&Bound::ExitAfterFault) {
            self.frame.branch.get_or_insert(Cause {
                test: None,
                span,
                jump: Jump::Other,
            });
        }
        loop {
            let at_start = self.copy_of_varying();
            let had_detour = self.frame.detour().is_some();
            let had_returned = self.frame.returned.is_some();
            self.block(&repeated.body)?;
            self.frame.varying.extend(&at_start);
            let has_detour = self.frame.detour().is_some();
            if self.frame.varying == at_start
                && has_detour == had_detour
                && self.frame.returned.is_some() == had_returned
            {
                if !has_detour {
                    self.findings.uniform_loops.insert(repeated.label);
                }
                return Some(());
            }
        }
    }
}
