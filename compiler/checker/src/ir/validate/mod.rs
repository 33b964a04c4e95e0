//! The rules that every module obeys. A module that breaks one shows a mistake in the checker.
//!
//! The most important rule is that each access is guarded by a check of its own pointer, until a
//! pass removes checks that are proved.

mod expression;
#[cfg(test)]
mod tests;

use super::{
    Access, Argument, Block, BuiltinKind, Check, CheckId, Condition, ExpressionId, ExpressionKind,
    Filter, Function, FunctionId, LabelId, Module, Numeric, Statement, StatementKind, Storage,
    Type, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// An error says which rule is broken, and where.
type Outcome = Result<(), String>;

/// Tests all of the rules.
pub fn validate(module: &Module) -> Outcome {
    for (id, function) in module.functions.iter() {
        let mut validator = Validator {
            module,
            id,
            function,
            in_scope: function.parameters.iter().copied().collect(),
            checks_in_scope: FxHashSet::default(),
            labels: Vec::new(),
            runs_for_group: module.group_loops().is_some() && module.roots() == [id],
        };
        let outcome = validator.block(&function.body);
        outcome.map_err(|rule| format!("in `{}`, {rule}", function.name))?;
    }
    Ok(())
}

fn require(holds: bool, rule: &str) -> Outcome {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

struct Validator<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    in_scope: FxHashSet<VariableId>,
    checks_in_scope: FxHashSet<CheckId>,
    /// The labels of the statements around the present one.
    labels: Vec<LabelId>,
    /// Whether the present statement runs once for a whole work-group.
    runs_for_group: bool,
}

/// The earlier checks of one block that are still valid, because no statement since could have changed a variable that
/// they test.
type Checks<'a> = FxHashMap<CheckId, &'a Condition>;

impl<'a> Validator<'a> {
    fn block(&mut self, block: &'a Block) -> Outcome {
        self.statements(block)?;
        self.end_scope(block);
        Ok(())
    }

    fn end_scope(&mut self, block: &[Statement]) {
        for variable in block.iter().filter_map(Statement::declared_variable) {
            self.in_scope.remove(&variable);
        }
        for statement in block {
            if let StatementKind::Check(check) = &statement.kind {
                self.checks_in_scope.remove(&check.id);
            }
        }
    }

    /// Tests some statements, and leaves their variables in scope.
    fn statements(&mut self, block: &'a [Statement]) -> Outcome {
        let mut checks = Checks::default();
        for statement in block {
            for id in statement.expressions() {
                self.expression(id)?;
            }
            self.guards(statement, &checks)?;
            self.fits_group_loops(statement)?;
            self.statement(statement)?;
            match &statement.kind {
                StatementKind::Check(Check { id, condition, .. }) => {
                    checks.insert(*id, condition);
                    self.checks_in_scope.insert(*id);
                }
                StatementKind::Declare { .. } | StatementKind::Load { .. } => {}
                // A built-in function that only reads, as `vload` does, cannot change a variable.
                StatementKind::Builtin(_) if statement.accesses().iter().all(|it| !it.writes) => {}
                // A pass that splits a write into several keeps their pointer in a temporary.
                StatementKind::Builtin(_) | StatementKind::Store { .. }
                    if self.module.accesses_may_lack_checks => {}
                _ => checks.clear(),
            }
            if let Some(variable) = statement.declared_variable() {
                let is_private = self.module.variables[variable].storage == Storage::Private;
                require(
                    is_private,
                    "a statement declares a variable that is not private",
                )?;
                require(
                    self.in_scope.insert(variable),
                    "a variable is declared twice",
                )?;
            }
        }
        Ok(())
    }

    fn labelled(&mut self, label: LabelId, statement: &'a Statement) -> Outcome {
        self.labels.push(label);
        for block in statement.blocks() {
            self.block(block)?;
        }
        self.labels.pop();
        Ok(())
    }

    fn work_items(&mut self, filter: Option<&'a Filter>, body: &'a Block) -> Outcome {
        require(
            self.runs_for_group,
            "a loop over work-items is inside a work-item's code",
        )?;
        // No exit may leave the loop, since that would skip the later work-items.
        let outer_labels = std::mem::take(&mut self.labels);
        self.runs_for_group = false;
        let operands = filter.map_or(&[][..], |filter| &filter.operands);
        self.statements(operands)?;
        if let Some(filter) = filter {
            self.expression(filter.test)?;
            self.is_scalar_integer(filter.test)?;
        }
        self.block(body)?;
        self.end_scope(operands);
        self.runs_for_group = true;
        self.labels = outer_labels;
        Ok(())
    }

    /// Tests that a statement fits the place where it runs, in a kernel that has loops over its work-items.
    fn fits_group_loops(&self, statement: &Statement) -> Outcome {
        if self.module.group_loops().is_none() {
            return Ok(());
        }
        let synchronizes = statement.is_builtin(BuiltinKind::Barrier)
            || statement.is_builtin(BuiltinKind::Collective);
        require(!synchronizes, "a barrier is left for the driver")?;
        let needs_work_item = matches!(
            statement.kind,
            StatementKind::Check(_) | StatementKind::Store { .. }
        );
        require(
            !(needs_work_item && self.runs_for_group),
            "a work-item's statement runs for the work-group",
        )
    }

    /// Tests that the checks which guard a statement come just before it, and cover all the memory that it accesses.
    fn guards(&self, statement: &Statement, checks: &Checks<'_>) -> Outcome {
        let mut guards = statement.guards().iter();
        if self.module.checks_may_be_distant {
            let are_in_scope = guards.all(|id| self.checks_in_scope.contains(id));
            return require(
                are_in_scope,
                "a guard is no check on each path to its statement",
            );
        }
        let conditions: Option<Vec<_>> = guards.map(|id| checks.get(id).copied()).collect();
        let conditions = conditions.ok_or("a guard is no check just before its statement")?;
        if self.module.accesses_may_lack_checks {
            return Ok(());
        }
        for access in statement.accesses() {
            let is_covered = conditions.iter().any(|it| self.covers(it, access));
            let pointer = || self.module.show(access.pointer);
            if !is_covered {
                return Err(format!("the access at {} has no check", pointer()));
            }
        }
        Ok(())
    }

    fn covers(&self, condition: &Condition, access: &Access) -> bool {
        let needed = self.module.size_of(access.ty) * access.count;
        matches!(*condition, Condition::Inside { pointer, bytes, align, needs_alignment, .. }
            if pointer == access.pointer
                && bytes >= needed
                && align >= access.align
                && (needs_alignment || access.may_be_misaligned))
    }

    fn statement(&mut self, statement: &'a Statement) -> Outcome {
        let module = self.module;
        let type_of_variable = |id: VariableId| module.variables[id].ty;
        for access in statement.accesses() {
            self.access(access)?;
        }
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                self.has_type(*value, type_of_variable(*variable))
            }
            StatementKind::Assign { target, value } => {
                let root = module.root_variable(*target);
                let storage = root.map(|variable| module.variables[variable].storage);
                require(
                    matches!(
                        storage,
                        Some(Storage::Private | Storage::PerWorkItem | Storage::Interleaved)
                    ),
                    "a target is no private variable",
                )?;
                self.has_type(*value, module.type_of(*target))
            }
            StatementKind::Check(check) => self.condition(&check.condition),
            StatementKind::Load { result, access, .. } => require(
                type_of_variable(*result) == access.ty && !access.writes,
                "a load does not fit its access",
            ),
            StatementKind::Store { access, value, .. } => {
                require(access.writes, "a store's access does not write")?;
                self.has_type(*value, access.ty)
            }
            StatementKind::Builtin(call) => {
                let is_raw_pointer = |argument: &Argument| matches!(argument, Argument::Value(id) if module.type_of(*id).pointer().is_some());
                let has_raw_pointer = call.arguments.iter().any(is_raw_pointer);
                require(
                    !has_raw_pointer,
                    "a built-in function gets a pointer with no access",
                )
            }
            StatementKind::Call {
                result,
                function,
                arguments,
            } => {
                require(*function < self.id, "a function comes after its caller")?;
                let callee = &module.functions[*function];
                require(
                    arguments.len() == callee.parameters.len()
                        && result.is_none_or(|id| type_of_variable(id) == callee.result),
                    "a call does not fit its function",
                )?;
                let mut pairs = arguments.iter().zip(&callee.parameters);
                pairs.try_for_each(|(&given, &id)| self.has_type(given, type_of_variable(id)))
            }
            StatementKind::Converge(_) => Ok(()),
            StatementKind::WorkItems { filter, body, .. } => self.work_items(filter.as_ref(), body),
            StatementKind::Versions { together, apart } => {
                self.block(together)?;
                self.block(apart)
            }
            StatementKind::If { arms, otherwise } => {
                for arm in arms {
                    self.is_scalar_integer(arm.test)?;
                    self.block(&arm.body)?;
                }
                self.block(otherwise)
            }
            StatementKind::Switch { label, value, .. } => {
                self.is_scalar_integer(*value)?;
                self.labelled(*label, statement)
            }
            StatementKind::Loop(repeated) => self.labelled(repeated.label, statement),
            StatementKind::Block { label, .. } => self.labelled(*label, statement),
            StatementKind::Exit(label) => {
                require(self.labels.contains(label), "an exit is outside its label")
            }
            StatementKind::Return(Some(value)) => self.has_type(*value, self.function.result),
            StatementKind::Return(None) => require(
                self.function.result == Type::Void,
                "a return lacks its value",
            ),
        }
    }

    fn access(&self, access: &Access) -> Outcome {
        let is_pointer = self.module.type_of(access.pointer).pointer().is_some();
        require(is_pointer, "an access has no pointer")?;
        require(
            matches!(
                access.ty,
                Type::Numeric(_) | Type::Record(_) | Type::Opaque(..)
            ),
            "an access has a type that memory cannot hold",
        )
    }

    fn condition(&self, condition: &Condition) -> Outcome {
        let module = self.module;
        match *condition {
            Condition::Inside { pointer, align, .. } => require(
                module.type_of(pointer).pointer().is_some() && align.is_power_of_two(),
                "a check of bounds has no pointer or no alignment",
            ),
            Condition::Holds(test) | Condition::Expected { test, .. } => {
                self.is_scalar_integer(test)
            }
            Condition::Unraced(ref access) => require(
                module
                    .instrumented()
                    .is_some_and(|it| it.cells.contains_key(&access.object)),
                "a watched object has no shadow",
            ),
            Condition::HasLane { lane, .. } => self.is_scalar_integer(lane),
            Condition::HasWorkItem { id, count } => {
                self.has_type(id, Numeric::ULONG.into())?;
                self.has_type(count, Numeric::ULONG.into())
            }
            Condition::InStep { lapse, .. } => self.has_type(lapse, Numeric::UINT.into()),
            Condition::HasQuotient { division, chosen } => {
                let is_binary = matches!(
                    module.expressions[division].kind,
                    ExpressionKind::Binary { .. }
                );
                require(is_binary, "a check of a quotient has no division")?;
                let mask = module.type_of(division).numeric().map(Numeric::comparison);
                self.has_type(chosen, mask.map_or(Type::Void, Type::Numeric))
            }
            Condition::HasPixel { image, .. } => require(
                matches!(module.type_of(image), Type::Image(..)),
                "a check of a pixel has no image",
            ),
        }
    }

    fn has_type(&self, id: ExpressionId, expected: Type) -> Outcome {
        let module = self.module;
        let found = module.type_of(id);
        // An image that states no access is one that can only be read.
        let are_images =
            matches!((found, expected), (Type::Image(a, _), Type::Image(b, _)) if a == b);
        if found == expected || are_images {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|ty| module.show_type(ty));
        Err(format!("{} is {found} and not {expected}", module.show(id)))
    }

    fn is_scalar_integer(&self, id: ExpressionId) -> Outcome {
        let numeric = self.module.type_of(id).numeric();
        require(
            numeric.is_some_and(|it| !it.is_float() && !it.is_vector()),
            "a test, a count or a lane is no scalar integer",
        )
    }
}
