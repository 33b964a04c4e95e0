//! How much private memory a work-item needs.

use crate::queries::Queries;
use clbind_model::{Qualified, Space, Type};
use clbind_syntax::Unary;
use clbind_syntax::tree::{ExpressionId, ExpressionKind, Function, Tree, VariableId};
use std::collections::HashSet;

/// A compiler keeps a variable or a temporary of up to this size in registers, unless a pointer reaches it.
const MAX_REGISTER_BYTES: u64 = 128;

/// The printed program passes a struct's value through at most this many temporaries.
const COPIES_OF_A_VALUE: u64 = 4;

/// The bytes of a function and of all that it calls, counted in several ways.
#[derive(Clone, Copy, Default)]
pub struct PrivateMemory {
    /// The variables on the deepest path of calls, which is what the source shows.
    pub declared: u64,
    /// The variables and temporaries on the deepest path of calls, and in each call that has a
    /// barrier, since a CPU's driver keeps those apart.
    stacked: u64,
    /// What does not fit registers, once for each call. PoCL keeps a copy for each call that it inlines.
    inlined: u64,
}

impl PrivateMemory {
    /// `callees` has an entry for each call, which says whether that call synchronizes.
    pub fn of(tree: &Tree, function: &Function, callees: &[(Self, bool)]) -> Self {
        let size = |ty: &Qualified| tree.size_and_align(ty).map_or(0, |it| it.0);
        let in_memory = reached_by_pointers(tree, function);
        let mut own = Self::default();
        for id in function.variables.clone() {
            let ty = &tree.variable(id).ty;
            if ty.qualifiers.space != Some(Space::Private) {
                continue;
            }
            own.declared += size(ty);
            if size(ty) > MAX_REGISTER_BYTES || in_memory.contains(&id) {
                own.inlined += size(ty);
            }
        }
        let mut largest_value = 0;
        for bytes in record_values(tree, function).map(size) {
            largest_value = largest_value.max(bytes);
            if bytes > MAX_REGISTER_BYTES {
                own.inlined += bytes;
            }
        }
        own.stacked = own.declared + COPIES_OF_A_VALUE * largest_value;

        let mut deepest = Self::default();
        for &(callee, synchronizes) in callees {
            own.inlined = own.inlined.saturating_add(callee.inlined);
            deepest.declared = deepest.declared.max(callee.declared);
            if synchronizes {
                own.stacked = own.stacked.saturating_add(callee.stacked);
            } else {
                deepest.stacked = deepest.stacked.max(callee.stacked);
            }
        }
        Self {
            declared: own.declared.saturating_add(deepest.declared),
            stacked: own.stacked.saturating_add(deepest.stacked),
            inlined: own.inlined,
        }
    }

    /// The most that a driver may allocate.
    pub fn allocated(self) -> u64 {
        self.stacked.max(self.inlined)
    }
}

/// The variables whose address is used for more than an element at a constant index.
fn reached_by_pointers(tree: &Tree, function: &Function) -> HashSet<VariableId> {
    let expressions = tree.expressions_of(function).iter();
    let constantly_indexed: HashSet<ExpressionId> = expressions
        .filter_map(|expression| match expression.kind {
            ExpressionKind::Index(base, index) => tree[index].value.map(|_| base),
            _ => None,
        })
        .collect();
    let mut found = HashSet::new();
    for id in function.expressions.clone() {
        let object = match tree[id].kind {
            ExpressionKind::Unary(Unary::Address, object) => object,
            ExpressionKind::Convert(array)
                if is_array(tree, array) && !constantly_indexed.contains(&id) =>
            {
                array
            }
            ExpressionKind::Index(vector, _) if tree.chooses_lane_late(id) => vector,
            _ => continue,
        };
        found.extend(enclosing_variable(tree, object));
    }
    found
}

fn is_array(tree: &Tree, id: ExpressionId) -> bool {
    matches!(tree[id].ty.bare, Type::Array(..))
}

/// The variable that an lvalue names, or names a field or an element of.
fn enclosing_variable(tree: &Tree, mut id: ExpressionId) -> Option<VariableId> {
    loop {
        id = match tree[id].kind {
            ExpressionKind::Variable(variable) => return Some(variable),
            ExpressionKind::Member(whole, _) => whole,
            ExpressionKind::Index(whole, _) if tree.pointee(whole).is_none() => whole,
            ExpressionKind::Index(pointer, _) => match tree[pointer].kind {
                ExpressionKind::Convert(array) if is_array(tree, array) => array,
                _ => return None,
            },
            _ => return None,
        }
    }
}

/// The types of the structs and unions that are used as a whole, once for each use.
fn record_values<'a>(
    tree: &'a Tree,
    function: &'a Function,
) -> impl Iterator<Item = &'a Qualified> {
    let expressions = tree.expressions_of(function).iter();
    let partly_used: HashSet<ExpressionId> = expressions
        .filter_map(|expression| match expression.kind {
            ExpressionKind::Member(of, _) | ExpressionKind::Unary(Unary::Address, of) => Some(of),
            _ => None,
        })
        .collect();
    let is_value = move |id: &ExpressionId| {
        let is_lvalue = matches!(
            tree[*id].kind,
            ExpressionKind::Variable(_)
                | ExpressionKind::Member(..)
                | ExpressionKind::Index(..)
                | ExpressionKind::Unary(Unary::Dereference, _)
        );
        !is_lvalue || !partly_used.contains(id)
    };
    let values = function.expressions.clone().filter(is_value);
    values
        .map(|id| &*tree[id].ty)
        .chain([&*function.returns])
        .filter(|ty| matches!(ty.bare, Type::Record(_)))
}
