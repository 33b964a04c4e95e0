//! How the values in a loop change from one iteration to the next, and how to compute them ahead of the loop.

use crate::ir::{
    Builder, BuiltinKind, ExpressionId, ExpressionKind, Module, Numeric, ObjectKind, Statement,
    StatementKind, Type, Unary, VariableId, contains, walk,
};
use clbind_syntax::Binary;
use rustc_hash::{FxHashMap, FxHashSet};

/// How a value depends on the iteration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Invariant,
    /// The low 32 bits are those of `a * counter + b`, where `a` and `b` are invariant.
    Affine,
    Any,
}

pub(super) struct LoopValues {
    assigned: FxHashSet<VariableId>,
    /// The variables that the loop declares. One that is never assigned to may have its initializer.
    declared: FxHashMap<VariableId, (Change, Option<ExpressionId>)>,
    counter: Option<VariableId>,
}

impl LoopValues {
    /// Looks at a loop's body. Affine values are those that follow `counter`.
    pub(super) fn of(module: &Module, body: &[Statement], counter: Option<VariableId>) -> Self {
        let mut values = Self {
            assigned: module.assigned_variables(body),
            declared: FxHashMap::default(),
            counter,
        };
        walk(body, &mut |statement| {
            let Some(id) = statement.declared_variable() else {
                return;
            };
            let is_simple = matches!(module.variables[id].ty, Type::Numeric(_) | Type::Pointer(_));
            let known = match statement.kind {
                StatementKind::Declare { value, .. } if is_simple && !values.is_assigned(id) => {
                    (values.change(module, value), Some(value))
                }
                _ => (Change::Any, None),
            };
            values.declared.insert(id, known);
        });
        values
    }

    pub(super) fn is_assigned(&self, id: VariableId) -> bool {
        self.assigned.contains(&id)
    }

    /// Whether a variable may get another value before the end of an iteration, which is where the counter does.
    pub(super) fn may_change_in_iteration(&self, id: VariableId) -> bool {
        self.is_assigned(id) && Some(id) != self.counter
    }

    /// The variables that the loop assigns to and that outlive it, in the order of their ids. Returns `None` unless an
    /// assignment can save and restore each.
    pub(super) fn carried(&self, module: &Module) -> Option<Vec<VariableId>> {
        let outer = self
            .assigned
            .iter()
            .filter(|id| !self.declared.contains_key(id));
        let mut carried = Vec::from_iter(outer.copied());
        carried.sort_unstable();
        let can_be_restored = |&id: &VariableId| {
            let variable = &module.variables[id];
            !variable.is_volatile && !matches!(variable.ty, Type::Array(_))
        };
        carried.iter().all(can_be_restored).then_some(carried)
    }

    /// The only value of a variable that the loop declares.
    pub(super) fn initializer(&self, id: VariableId) -> Option<ExpressionId> {
        self.declared.get(&id)?.1
    }

    pub(super) fn change(&self, module: &Module, id: ExpressionId) -> Change {
        if !module.is_repeatable(id) {
            return Change::Any;
        }
        let expression = &module.expressions[id];
        let mut operands = Vec::new();
        expression
            .kind
            .for_each_operand(&mut |it| operands.push(self.change(module, it)));
        let most = operands.iter().copied().max().unwrap_or(Change::Invariant);
        let is_affine = match expression.kind {
            ExpressionKind::Variable(variable) => return self.change_of_variable(variable),
            ExpressionKind::AddressOf(object) => match module.objects[object].kind {
                ObjectKind::Variable(it) if self.declared.contains_key(&it) => return Change::Any,
                _ => false,
            },
            ExpressionKind::Convert(_) | ExpressionKind::Unary(Unary::Negate, _) => true,
            ExpressionKind::Binary { operator, .. } => match operator {
                Binary::Add | Binary::Subtract => true,
                Binary::Multiply => operands.contains(&Change::Invariant),
                Binary::ShiftLeft => operands[1] == Change::Invariant,
                _ => false,
            },
            _ => false,
        };
        let is_wide = |it: Numeric| !it.is_vector() && it.size() >= 4;
        match most {
            Change::Affine if !(is_affine && expression.ty.numeric().is_some_and(is_wide)) => {
                Change::Any
            }
            most => most,
        }
    }

    fn change_of_variable(&self, id: VariableId) -> Change {
        match self.declared.get(&id) {
            Some(&(change, _)) => change,
            None if Some(id) == self.counter => Change::Affine,
            None if self.is_assigned(id) => Change::Any,
            None => Change::Invariant,
        }
    }
}

/// Whether these statements may change memory, or make another work-item's changes visible.
pub(super) fn may_write(module: &Module, block: &[Statement]) -> bool {
    contains(block, &mut |statement| match &statement.kind {
        StatementKind::Call { .. } => true,
        StatementKind::Builtin(call) if call.kind != BuiltinKind::Memory => {
            call.kind != BuiltinKind::ImageRead
        }
        StatementKind::Assign { .. } => module
            .assigned_variable(statement)
            .is_none_or(|id| module.variables[id].object.is_some()),
        _ => statement.accesses().iter().any(|it| it.writes),
    })
}

/// Computes a loop's invariant and affine values ahead of it.
pub(super) struct Hoister<'a> {
    values: &'a LoopValues,
    /// What stands for each variable of the loop that has been computed.
    computed: FxHashMap<VariableId, ExpressionId>,
}

impl<'a> Hoister<'a> {
    /// Makes a hoister for the first iteration.
    pub(super) fn new(values: &'a LoopValues) -> Self {
        let computed = FxHashMap::default();
        Self { values, computed }
    }

    /// Makes a hoister for the iteration in which the counter has this value.
    pub(super) fn with_counter(values: &'a LoopValues, value: ExpressionId) -> Self {
        let computed = values.counter.map(|it| (it, value)).into_iter().collect();
        Self { values, computed }
    }

    /// Returns an expression for a value of the loop, whose [`Change`] is not `Any`. The loop may never compute that value,
    /// so nothing is taken to be free of overflow.
    pub(super) fn value(&mut self, builder: &mut Builder<'_>, id: ExpressionId) -> ExpressionId {
        let mut kind = builder.module.expressions[id].kind.clone();
        if let ExpressionKind::Variable(variable) = kind {
            if let Some(&known) = self.computed.get(&variable) {
                return known;
            }
            let Some(initializer) = self.values.initializer(variable) else {
                return id;
            };
            let value = self.value(builder, initializer);
            let copy = builder.copy(value);
            self.computed.insert(variable, copy);
            return copy;
        }
        for operand in kind.operands_mut() {
            *operand = self.value(builder, *operand);
        }
        if let ExpressionKind::Binary {
            operator,
            right,
            is_exact,
            ..
        } = &mut kind
        {
            *is_exact = builder.module.is_always_exact(*operator, *right);
        }
        builder.expression(kind, builder.type_of(id))
    }
}

/// Some variables, each with a copy that holds an earlier value.
pub(super) struct Saved(Vec<(ExpressionId, ExpressionId)>);

impl Saved {
    /// Declares the copies, with the variables' present values.
    pub(super) fn declare(builder: &mut Builder<'_>, variables: &[VariableId]) -> Self {
        let with_copy = |&id: &VariableId| {
            let variable = builder.variable(id);
            (variable, builder.copy(variable))
        };
        Self(variables.iter().map(with_copy).collect())
    }

    pub(super) fn save(&self, builder: &mut Builder<'_>) {
        for &(variable, copy) in &self.0 {
            builder.assign(copy, variable);
        }
    }

    pub(super) fn restore(&self, builder: &mut Builder<'_>) {
        for &(variable, copy) in &self.0 {
            builder.assign(variable, copy);
        }
    }
}
