//! The order of evaluation.
//!
//! Where C leaves that order open, lowering takes clang's, since nearly every driver is built on clang.
//! Operands are lowered in that order, and their effects become statements at once. What is left of an
//! operand is a pure tree, which is computed only when a later statement uses it. So a read of a variable
//! is copied into a temporary if an effect in the same full expression could change that variable first.

use super::Lowerer;
use super::types::{is_array, pointee};
use crate::refusal::Result;
use clbind_model::Type;
use clbind_syntax::tree::{Callee, ExpressionId, ExpressionKind, Function, Tree, VariableId};
use clbind_syntax::{Effect, Unary};
use rustc_hash::FxHashSet;
use std::mem::replace;

/// What the effects inside the present full expression may change.
#[derive(Default)]
pub(super) struct Hazards {
    /// The variables that are assigned by name.
    assigned: FxHashSet<VariableId>,
    /// Whether something may be written through a pointer.
    writes_memory: bool,
}

impl Hazards {
    fn add(&mut self, tree: &Tree, root: ExpressionId) {
        tree.walk_expression(root, &mut |_| {}, &mut |id| {
            let kind = &tree[id].kind;
            match assignment_target(kind).map(|target| named_variable(tree, target)) {
                Some(Some(variable)) => {
                    self.assigned.insert(variable);
                }
                Some(None) => self.writes_memory = true,
                None => self.writes_memory |= is_call_with_effect(kind),
            }
        });
    }
}

impl Lowerer<'_> {
    /// Runs `lower` for a full expression whose value is used.
    pub(super) fn full_expression<T>(
        &mut self,
        id: ExpressionId,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut hazards = Hazards::default();
        hazards.add(self.tree, id);
        self.with_hazards(hazards, lower)
    }

    /// Runs `lower` for a full expression whose value is not used. The outermost operator takes effect last, so only
    /// the operands' effects can change a variable between a read and its use.
    pub(super) fn discarded_full_expression<T>(
        &mut self,
        id: ExpressionId,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let tree = self.tree;
        let mut hazards = Hazards::default();
        match &tree[id].kind {
            ExpressionKind::Block(..) => hazards.add(tree, id),
            kind => kind.for_each_operand(&mut |operand| hazards.add(tree, operand)),
        }
        self.with_hazards(hazards, lower)
    }

    fn with_hazards<T>(&mut self, hazards: Hazards, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.hazards, hazards);
        let result = lower(self);
        self.hazards = outer;
        result
    }

    /// Whether a variable may change between a read of it and the use of that read.
    pub(super) fn may_change(&self, id: VariableId) -> bool {
        self.hazards.assigned.contains(&id)
            || self.hazards.writes_memory && self.function.addressed.contains(&id)
    }
}

fn is_call_with_effect(kind: &ExpressionKind) -> bool {
    match kind {
        ExpressionKind::Call(Callee::Function(_), _) => true,
        ExpressionKind::Call(Callee::Builtin(builtin, _), _) => !matches!(
            builtin.effect,
            Effect::Pure
                | Effect::Convert
                | Effect::Reinterpret
                | Effect::Load
                | Effect::ImageRead
                | Effect::GlobalId
                | Effect::WorkItem
                | Effect::WorkGroup
        ),
        _ => false,
    }
}

/// Whether an expression or one of its operands may have a side effect.
pub(super) fn has_side_effect(tree: &Tree, root: ExpressionId) -> bool {
    let mut found = false;
    tree.walk_expression(root, &mut |_| {}, &mut |id| {
        let kind = &tree[id].kind;
        found |= assignment_target(kind).is_some()
            || is_call_with_effect(kind)
            || matches!(kind, ExpressionKind::Block(..));
    });
    found
}

/// The lvalue that an assignment, `++` or `--` changes.
pub(super) fn assignment_target(kind: &ExpressionKind) -> Option<ExpressionId> {
    match *kind {
        ExpressionKind::Assign(_, target, _) => Some(target),
        ExpressionKind::Unary(operator, target) if operator.step().is_some() => Some(target),
        _ => None,
    }
}

/// The variable that an lvalue names, or names a field or lanes of.
pub(super) fn named_variable(tree: &Tree, mut id: ExpressionId) -> Option<VariableId> {
    loop {
        id = match tree[id].kind {
            ExpressionKind::Variable(variable) => return Some(variable),
            ExpressionKind::Member(whole, _) | ExpressionKind::Swizzle(whole, _) => whole,
            ExpressionKind::Index(vector, _) if pointee(tree, vector).is_none() => vector,
            _ => return None,
        }
    }
}

/// The variables that a function may reach through a pointer. All arrays that it indexes are among them.
pub(super) fn addressed_variables(tree: &Tree, function: &Function) -> FxHashSet<VariableId> {
    let mut found = FxHashSet::default();
    for expression in tree.expressions_of(function) {
        let object = match expression.kind {
            ExpressionKind::Unary(Unary::Address, object) => object,
            ExpressionKind::Convert(array) if is_array(tree, array) => array,
            ExpressionKind::Index(vector, _)
                if matches!(tree[vector].ty.bare, Type::Vector(..)) =>
            {
                vector
            }
            _ => continue,
        };
        found.extend(named_variable(tree, object));
    }
    found
}

/// Whether `first` stands before `second` in the source, where neither holds the other.
pub(super) fn is_written_before(tree: &Tree, first: ExpressionId, second: ExpressionId) -> bool {
    // Expressions are numbered as they are read, but a conversion is added once its operator is known.
    let unconverted = |mut id: ExpressionId| {
        while let ExpressionKind::Convert(operand) = tree[id].kind {
            id = operand;
        }
        id
    };
    unconverted(first) < unconverted(second)
}
