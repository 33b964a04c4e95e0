//! Side effects, and the order in which an expression's operands are evaluated.

use crate::origins::{Set, assigned, assigned_variable};
use crate::reach::Reach;
use clbind_model::Type;
use clbind_syntax::tree::{Callee, ExpressionId, ExpressionKind, Tree};
use clbind_syntax::{Binary, Effect};
use rustc_hash::FxHashSet;

/// The expressions that may have a side effect, themselves or in an operand.
pub fn with_side_effects(tree: &Tree, reach: &Reach) -> FxHashSet<ExpressionId> {
    containing(tree, reach, |kind| match kind {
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
        ExpressionKind::Call(..) | ExpressionKind::Block(..) => true,
        _ => assigned(kind).is_some(),
    })
}

/// The expressions that are of a kind, or have an operand of that kind at any depth.
fn containing(
    tree: &Tree,
    reach: &Reach,
    is_of_kind: impl Fn(&ExpressionKind) -> bool,
) -> FxHashSet<ExpressionId> {
    let mut found = FxHashSet::default();
    // Each expression comes after its operands, so one pass is enough.
    for id in reach.expressions(tree) {
        let kind = &tree[id].kind;
        let mut contains = is_of_kind(kind);
        kind.for_each_operand(&mut |operand| contains |= found.contains(&operand));
        if contains {
            found.insert(id);
        }
    }
    found
}

/// The variables that one operand changes and another one names, in an order that C leaves open.
/// No analysis may assume anything about their values.
pub fn unsequenced_variables(tree: &Tree, reach: &Reach) -> Set {
    let assigning = containing(tree, reach, |kind| {
        assigned(kind).is_some() || matches!(kind, ExpressionKind::Block(..))
    });
    let is_vector = |id: ExpressionId| matches!(tree[id].ty.bare, Type::Vector(..));
    let mut found = Set::new();
    for id in reach.expressions(tree) {
        let mut operands = Vec::new();
        tree[id]
            .kind
            .for_each_operand(&mut |operand| operands.push(operand));
        if !operands.iter().any(|operand| assigning.contains(operand)) {
            continue;
        }
        let is_short_circuit = match tree[id].kind {
            ExpressionKind::Binary(Binary::Comma, ..) => continue,
            ExpressionKind::Binary(operator, ..) => operator.is_logical(),
            ExpressionKind::Conditional(..) => true,
            _ => false,
        };
        if is_short_circuit && !is_vector(operands[0]) {
            continue;
        }
        if is_short_circuit {
            // With vectors, a compiler may evaluate an operand or leave it out. Listing each
            // operand twice makes whatever it changes count.
            operands.extend_from_within(..);
        }
        if operands.len() > 1 {
            found.extend(changed_and_shared(tree, &operands));
        }
    }
    found
}

/// The variables that one of the operands changes, and that two of them name.
fn changed_and_shared(tree: &Tree, operands: &[ExpressionId]) -> Set {
    let mut named = Set::new();
    let mut named_twice = Set::new();
    let mut changed = Set::new();
    for &operand in operands {
        let mut own = Set::new();
        tree.walk_expression(operand, &mut |_| {}, &mut |id| match tree[id].kind {
            ExpressionKind::Variable(variable) => drop(own.insert(variable)),
            _ => changed.extend(assigned_variable(tree, id)),
        });
        named_twice.extend(own.into_iter().filter(|&variable| !named.insert(variable)));
    }
    &changed & &named_twice
}

/// Whether `first` stands before `second` in the source, where neither holds the other.
pub fn is_written_before(tree: &Tree, first: ExpressionId, second: ExpressionId) -> bool {
    // Expressions are numbered as they are read, but a conversion is added once its operator is known.
    let unconverted = |mut id: ExpressionId| {
        while let ExpressionKind::Convert(operand) = tree[id].kind {
            id = operand;
        }
        id
    };
    unconverted(first) < unconverted(second)
}
