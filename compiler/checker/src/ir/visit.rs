//! The parts of statements, for code that treats all kinds of statement alike.

use super::{
    Access, Argument, Block, BuiltinKind, CheckId, Condition, ExpressionId, ExpressionKind,
    LabelId, Loop, Module, ObjectKind, Statement, StatementKind, Unary, VariableId,
};
use rustc_hash::FxHashSet;

/// Visits each statement of a block at any depth, before those that it holds.
pub fn walk<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        for inner in statement.blocks() {
            walk(inner, visit);
        }
    }
}

/// Whether `test` holds for one of these statements, at any depth.
pub fn contains(block: &[Statement], test: &mut dyn FnMut(&Statement) -> bool) -> bool {
    block.iter().any(|statement| {
        test(statement) || statement.blocks().iter().any(|inner| contains(inner, test))
    })
}

/// The number of statements in a block, at any depth.
pub fn count_statements(block: &[Statement]) -> usize {
    let mut count = 0;
    walk(block, &mut |_| count += 1);
    count
}

/// The labels outside a block to which its statements exit. A label is listed once for each exit.
pub fn outward_exits(block: &[Statement]) -> Vec<LabelId> {
    let mut own = FxHashSet::default();
    let mut targets = Vec::new();
    walk(block, &mut |statement| match statement.kind {
        StatementKind::Exit(label) if !own.contains(&label) => targets.push(label),
        _ => own.extend(statement.label()),
    });
    targets
}

/// Visits each block at any depth for changing it, after the blocks inside it.
pub fn walk_blocks_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for statement in block.iter_mut() {
        for inner in statement.blocks_mut() {
            walk_blocks_mut(inner, visit);
        }
    }
    visit(block);
}

impl Module {
    /// Visits each statement of each function.
    pub fn for_each_statement<'a>(&'a self, visit: &mut dyn FnMut(&'a Statement)) {
        for (_, function) in self.functions.iter() {
            walk(&function.body, visit);
        }
    }

    /// Whether any statement of any function passes `test`.
    pub fn any_statement(&self, test: &mut dyn FnMut(&Statement) -> bool) -> bool {
        let mut functions = self.functions.iter();
        functions.any(|(_, function)| contains(&function.body, test))
    }

    /// Visits each variable that a statement reads, assigns or takes the address of, leaving aside its blocks.
    pub fn for_each_mention(&self, statement: &Statement, visit: &mut dyn FnMut(VariableId)) {
        for root in statement.expressions() {
            self.for_each_variable_in(root, visit);
        }
    }

    /// Visits each variable that an expression reads or takes the address of.
    pub fn for_each_variable_in(&self, root: ExpressionId, visit: &mut dyn FnMut(VariableId)) {
        self.walk_expression(root, &mut |id| match self.expressions[id].kind {
            ExpressionKind::Variable(variable) => visit(variable),
            ExpressionKind::AddressOf(object) => {
                if let ObjectKind::Variable(variable) = self.objects[object].kind {
                    visit(variable);
                }
            }
            _ => {}
        });
    }

    /// The variable that a statement assigns to, wholly or in part.
    pub fn assigned_variable(&self, statement: &Statement) -> Option<VariableId> {
        match statement.kind {
            StatementKind::Assign { target, .. } => self.root_variable(target),
            _ => None,
        }
    }

    /// The variables that these statements assign to, at any depth.
    pub fn assigned_variables(&self, block: &[Statement]) -> FxHashSet<VariableId> {
        let mut assigned = FxHashSet::default();
        walk(block, &mut |statement| {
            assigned.extend(self.assigned_variable(statement));
        });
        assigned
    }

    pub fn count_checks(&self) -> usize {
        let mut count = 0;
        self.for_each_statement(&mut |statement| {
            count += usize::from(matches!(statement.kind, StatementKind::Check(_)));
        });
        count
    }

    /// Visits each statement of each function for changing it.
    pub fn for_each_statement_mut(&mut self, visit: &mut dyn FnMut(&mut Statement)) {
        for id in self.functions.ids() {
            let body = &mut self.functions[id].body;
            walk_blocks_mut(body, &mut |block| block.iter_mut().for_each(&mut *visit));
        }
    }
}

impl Statement {
    /// The blocks that stand directly in this statement.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::If { arms, otherwise } => {
                let bodies = arms.iter().map(|arm| &arm.body);
                bodies.chain([otherwise]).collect()
            }
            StatementKind::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            StatementKind::Loop(repeated) => vec![&repeated.body],
            StatementKind::Block { body, .. } => vec![body],
            StatementKind::WorkItems { filter, body, .. } => {
                filter.iter().map(|it| &it.operands).chain([body]).collect()
            }
            StatementKind::Versions { together, apart } => vec![together, apart],
            StatementKind::Declare { .. }
            | StatementKind::Assign { .. }
            | StatementKind::Check(_)
            | StatementKind::Load { .. }
            | StatementKind::Store { .. }
            | StatementKind::Builtin(_)
            | StatementKind::Call { .. }
            | StatementKind::Converge(_)
            | StatementKind::Exit(_)
            | StatementKind::Return(_) => Vec::new(),
        }
    }

    /// The blocks that stand directly in this statement, for changing them.
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StatementKind::If { arms, otherwise } => {
                let bodies = arms.iter_mut().map(|arm| &mut arm.body);
                bodies.chain([otherwise]).collect()
            }
            StatementKind::Switch { cases, .. } => {
                cases.iter_mut().map(|case| &mut case.body).collect()
            }
            StatementKind::Loop(repeated) => vec![&mut repeated.body],
            StatementKind::Block { body, .. } => vec![body],
            StatementKind::WorkItems { filter, body, .. } => filter
                .iter_mut()
                .map(|it| &mut it.operands)
                .chain([body])
                .collect(),
            StatementKind::Versions { together, apart } => vec![together, apart],
            StatementKind::Declare { .. }
            | StatementKind::Assign { .. }
            | StatementKind::Check(_)
            | StatementKind::Load { .. }
            | StatementKind::Store { .. }
            | StatementKind::Builtin(_)
            | StatementKind::Call { .. }
            | StatementKind::Converge(_)
            | StatementKind::Exit(_)
            | StatementKind::Return(_) => Vec::new(),
        }
    }

    /// The expressions that stand directly in this statement, and not in its blocks.
    pub fn expressions(&self) -> Vec<ExpressionId> {
        match &self.kind {
            StatementKind::Declare { value, .. } | StatementKind::Switch { value, .. } => {
                vec![*value]
            }
            StatementKind::Assign { target, value } => vec![*target, *value],
            StatementKind::Check(check) => {
                let mut operands = check.condition.operands();
                operands.extend(check.site);
                operands
            }
            StatementKind::Load { access, .. } => vec![access.pointer],
            StatementKind::Store { access, value, .. } => vec![access.pointer, *value],
            StatementKind::Builtin(call) => {
                let expression = |argument: &Argument| match argument {
                    Argument::Value(value) => *value,
                    Argument::Pointer(access) => access.pointer,
                };
                call.arguments.iter().map(expression).collect()
            }
            StatementKind::Call { arguments, .. } => arguments.clone(),
            StatementKind::If { arms, .. } => arms.iter().map(|arm| arm.test).collect(),
            StatementKind::Return(value) => value.iter().copied().collect(),
            StatementKind::Converge(_)
            | StatementKind::WorkItems { .. }
            | StatementKind::Versions { .. }
            | StatementKind::Loop(_)
            | StatementKind::Block { .. }
            | StatementKind::Exit(_) => Vec::new(),
        }
    }

    /// The expressions that stand directly in this statement, for replacing them.
    pub fn expressions_mut(&mut self) -> Vec<&mut ExpressionId> {
        match &mut self.kind {
            StatementKind::Declare { value, .. } | StatementKind::Switch { value, .. } => {
                vec![value]
            }
            StatementKind::Assign { target, value } => vec![target, value],
            StatementKind::Check(check) => {
                let mut operands = check.condition.operands_mut();
                operands.extend(&mut check.site);
                operands
            }
            StatementKind::Load { access, .. } => vec![&mut access.pointer],
            StatementKind::Store { access, value, .. } => vec![&mut access.pointer, value],
            StatementKind::Builtin(call) => {
                let arguments = call.arguments.iter_mut().map(|argument| match argument {
                    Argument::Value(value) => value,
                    Argument::Pointer(access) => &mut access.pointer,
                });
                arguments.collect()
            }
            StatementKind::Call { arguments, .. } => arguments.iter_mut().collect(),
            StatementKind::If { arms, .. } => arms.iter_mut().map(|arm| &mut arm.test).collect(),
            StatementKind::Return(value) => value.iter_mut().collect(),
            StatementKind::Converge(_)
            | StatementKind::WorkItems { .. }
            | StatementKind::Versions { .. }
            | StatementKind::Loop(_)
            | StatementKind::Block { .. }
            | StatementKind::Exit(_) => Vec::new(),
        }
    }

    /// The label by which an `Exit` can leave this statement.
    pub fn label(&self) -> Option<LabelId> {
        match &self.kind {
            StatementKind::Switch { label, .. } | StatementKind::Block { label, .. } => {
                Some(*label)
            }
            StatementKind::Loop(repeated) => Some(repeated.label),
            _ => None,
        }
    }

    pub fn is_exit(&self, label: LabelId) -> bool {
        matches!(self.kind, StatementKind::Exit(target) if target == label)
    }

    /// The condition of a statement that starts with `if (!condition) exit label`.
    pub fn condition_to_go_on(&self, module: &Module, label: LabelId) -> Option<ExpressionId> {
        let StatementKind::If { arms, .. } = &self.kind else {
            return None;
        };
        let arm = arms
            .first()
            .filter(|arm| matches!(&arm.body[..], [only] if only.is_exit(label)))?;
        match module.expressions[arm.test].kind {
            ExpressionKind::Unary(Unary::Not, condition) => Some(condition),
            _ => None,
        }
    }

    /// Whether this statement calls a built-in function of the given kind.
    pub fn is_builtin(&self, kind: BuiltinKind) -> bool {
        matches!(&self.kind, StatementKind::Builtin(call) if call.kind == kind)
    }

    /// The variable that this statement declares, for replacing it.
    pub fn declared_variable_mut(&mut self) -> Option<&mut VariableId> {
        match &mut self.kind {
            StatementKind::Declare { variable, .. } => Some(variable),
            StatementKind::Load { result, .. } => Some(result),
            StatementKind::Builtin(call) => call.result.as_mut(),
            StatementKind::Call { result, .. } => result.as_mut(),
            _ => None,
        }
    }

    /// The variable that this statement declares.
    pub fn declared_variable(&self) -> Option<VariableId> {
        match &self.kind {
            StatementKind::Declare { variable, .. } => Some(*variable),
            StatementKind::Load { result, .. } => Some(*result),
            StatementKind::Builtin(call) => call.result,
            StatementKind::Call { result, .. } => *result,
            _ => None,
        }
    }

    /// The accesses to memory that this statement makes itself.
    pub fn accesses(&self) -> Vec<&Access> {
        match &self.kind {
            StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                vec![access]
            }
            StatementKind::Builtin(call) => {
                let accesses = call.arguments.iter().filter_map(|argument| match argument {
                    Argument::Pointer(access) => Some(access),
                    Argument::Value(_) => None,
                });
                accesses.collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether one of this statement's accesses may read memory. An atomic function reads what it writes.
    pub fn reads_through(&self, access: &Access) -> bool {
        !access.writes || self.is_builtin(BuiltinKind::Atomic)
    }

    /// The accesses to memory that this statement makes itself, for changing them.
    pub fn accesses_mut(&mut self) -> Vec<&mut Access> {
        match &mut self.kind {
            StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                vec![access]
            }
            StatementKind::Builtin(call) => {
                let arguments = call.arguments.iter_mut();
                let accesses = arguments.filter_map(|argument| match argument {
                    Argument::Pointer(access) => Some(access),
                    Argument::Value(_) => None,
                });
                accesses.collect()
            }
            _ => Vec::new(),
        }
    }

    /// The checks that must pass for this statement to take effect.
    pub fn guards(&self) -> &[CheckId] {
        match &self.kind {
            StatementKind::Load { guards, .. } | StatementKind::Store { guards, .. } => guards,
            StatementKind::Builtin(call) => &call.guards,
            _ => &[],
        }
    }

    /// The list of this statement's guards, if it is of a kind that can have any.
    pub fn guards_mut(&mut self) -> Option<&mut Vec<CheckId>> {
        match &mut self.kind {
            StatementKind::Load { guards, .. } | StatementKind::Store { guards, .. } => {
                Some(guards)
            }
            StatementKind::Builtin(call) => Some(&mut call.guards),
            _ => None,
        }
    }
}

impl Loop {
    /// Whether a work-item may leave the loop for another place than the statement after it.
    pub fn jumps_out(&self) -> bool {
        let mut exits = outward_exits(&self.body).into_iter();
        exits.any(|label| label != self.label)
            || contains(&self.body, &mut |it| {
                matches!(it.kind, StatementKind::Return(_))
            })
    }

    pub fn is_innermost(&self) -> bool {
        !contains(&self.body, &mut |it| {
            matches!(it.kind, StatementKind::Loop(_))
        })
    }
}

impl Condition {
    fn operands_mut(&mut self) -> Vec<&mut ExpressionId> {
        match self {
            Self::Inside { pointer, .. } => vec![pointer],
            Self::Holds(test) => vec![test],
            Self::HasLane { lane, .. } => vec![lane],
            Self::HasWorkItem { id, count } => vec![id, count],
            Self::InStep { lapse, .. } => vec![lapse],
            Self::HasQuotient { division, chosen } => vec![division, chosen],
            Self::HasPixel {
                image,
                coordinates,
                sides,
                ..
            } => [image, coordinates].into_iter().chain(sides).collect(),
            Self::Unraced(access) => access.operands_mut(),
            Self::Expected {
                test,
                offset,
                length,
                ..
            } => vec![test, offset, length],
        }
    }

    fn operands(&self) -> Vec<ExpressionId> {
        match self {
            Self::Inside { pointer, .. } => vec![*pointer],
            Self::Holds(test) => vec![*test],
            Self::HasLane { lane, .. } => vec![*lane],
            Self::HasWorkItem { id, count } => vec![*id, *count],
            Self::InStep { lapse, .. } => vec![*lapse],
            Self::HasQuotient { division, chosen } => vec![*division, *chosen],
            Self::HasPixel {
                image,
                coordinates,
                sides,
                ..
            } => [&[*image, *coordinates], &sides[..]].concat(),
            Self::Unraced(_) | Self::Expected { .. } => {
                let mut copy = self.clone();
                copy.operands_mut().into_iter().map(|it| *it).collect()
            }
        }
    }
}
