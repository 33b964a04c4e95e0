//! Which loops are known to end.
//!
//! A compiler may assume anything after a loop that never ends and has no side effect. And a loop
//! that waits for a value would wait for ever on the zeros that a faulty load gives.

use crate::origins::{Origins, assigned_variable};
use crate::reach::Reach;
use clbind_model::{Number, Space};
use clbind_syntax::Binary;
use clbind_syntax::tree::{
    Constant, ExpressionId, ExpressionKind, Loop, StatementKind, Tree, VariableId,
};
use std::collections::{HashMap, HashSet};

/// What a loop that may not end is given.
#[derive(Clone, Copy)]
pub struct Treatment {
    /// A work-item leaves it after a fault. Otherwise it only gets a side effect.
    pub is_left: bool,
}

/// By the address of each loop that may not end.
pub struct Loops(HashMap<*const Loop, Treatment>);

impl Loops {
    pub fn of(tree: &Tree, reach: &Reach, origins: &Origins<'_>) -> Self {
        let mut loops = HashMap::new();
        for &id in &reach.functions {
            tree.for_each_statement(tree.function(id), &mut |statement| {
                let StatementKind::Loop(it) = &statement.kind else {
                    return;
                };
                let (mut changes, mut synchronizes) = (HashMap::new(), false);
                tree.walk(std::slice::from_ref(statement), &mut |_| {}, &mut |id| {
                    if let Some(variable) = assigned_variable(tree, id) {
                        *changes.entry(variable).or_insert(0) += 1;
                    }
                    if let ExpressionKind::Call(callee, _) = &tree[id].kind {
                        synchronizes |= reach.synchronizes(callee);
                    }
                });
                tree.walk(&it.start, &mut |_| {}, &mut |id| {
                    if let Some(variable) = assigned_variable(tree, id) {
                        changes.entry(variable).and_modify(|count| *count -= 1);
                    }
                });
                let counting = Counting {
                    tree,
                    origins,
                    changes,
                };
                if counting.ends(it) != Some(true) {
                    let is_left = !synchronizes;
                    loops.insert(std::ptr::from_ref(&**it), Treatment { is_left });
                }
            });
        }
        Self(loops)
    }

    pub fn get(&self, it: &Loop) -> Option<Treatment> {
        self.0.get(&std::ptr::from_ref(it)).copied()
    }

    /// Lets no loop but these be left.
    pub fn leave_only(&mut self, loops: &HashSet<*const Loop>) {
        for (it, treatment) in &mut self.0 {
            treatment.is_left &= loops.contains(it);
        }
    }
}

struct Counting<'a> {
    tree: &'a Tree,
    origins: &'a Origins<'a>,
    /// How many expressions in the loop assign to each variable.
    changes: HashMap<VariableId, usize>,
}

impl Counting<'_> {
    /// Whether a counter goes towards a bound, and meets it before it could wrap.
    fn ends(&self, it: &Loop) -> Option<bool> {
        let tree = self.tree;
        let integer = |id: ExpressionId| match tree[id].value? {
            Constant::Integer(n) => Some(n),
            Constant::Float(_) => None,
        };
        if integer(it.condition?) == Some(0) {
            return Some(true);
        }
        let ExpressionKind::Binary(comparison, counter, bound) = tree[it.condition?].kind else {
            return None;
        };
        let ExpressionKind::Variable(id) = tree[counter].kind else {
            return None;
        };
        let is_counter = |target: ExpressionId| matches!(tree[target].kind, ExpressionKind::Variable(own) if own == id);
        let (operator, by) = match tree[it.step?].kind {
            ExpressionKind::Unary(operator, target) if is_counter(target) => (operator.step()?, 1),
            ExpressionKind::Assign(operator, target, by) if is_counter(target) => {
                (operator?, integer(by)?)
            }
            _ => return None,
        };
        let scalar = tree
            .scalar(&tree[counter].ty)
            .filter(|scalar| !scalar.is_float())?;
        let (least, most) = Number::range(scalar);
        let is_inclusive = matches!(comparison, Binary::AtMost | Binary::AtLeast);
        let room = match (comparison, operator) {
            (Binary::Less | Binary::AtMost, Binary::Add) => most - integer(bound).unwrap_or(most),
            (Binary::Greater | Binary::AtLeast, Binary::Subtract) => {
                integer(bound).unwrap_or(least) - least
            }
            _ => return None,
        };
        let only_steps = self.is_own(id) && self.changes.get(&id) == Some(&1);
        Some(only_steps && by > 0 && by - 1 + i128::from(is_inclusive) <= room)
    }

    /// Whether only assignments to its name can change a variable.
    fn is_own(&self, id: VariableId) -> bool {
        !self.origins.addressed.contains(&id)
            && self.tree.variable(id).ty.qualifiers.space == Some(Space::Private)
    }
}
