//! This module connects declarations in different places that refer to one variable or one
//! function.

use super::Parser;
use super::scope::Meaning;
use super::types::are_compatible;
use crate::lex::Token;
use crate::tree::{ExpressionKind, Storage, Tree, VariableId};
use rustc_hash::FxHashMap;

impl Parser<'_> {
    /// If `name` is undeclared here, declares the functions of that name that an earlier block had
    /// prototypes of.
    pub(super) fn redeclare_block_functions(&mut self, name: Token) {
        if matches!(self.meaning(name), Meaning::Undeclared)
            && let Some(functions) = self.block_functions.get(&name.symbol).cloned()
        {
            self.declare(name, Meaning::Functions(functions));
        }
    }
}

/// Redirects each use of a variable's declaration to its definition. Only the last source in the
/// tree is handled, which starts at `first_variable` and `first_expression`.
pub(super) fn resolve_variables(tree: &mut Tree, first_variable: usize, first_expression: usize) {
    let numbered = tree.variables.iter().zip(0..).skip(first_variable);
    let defined = numbered.filter(|(it, _)| it.storage == Storage::Program);
    let mut definitions = FxHashMap::<&str, VariableId>::default();
    for (variable, id) in defined {
        let known = definitions.entry(&variable.name).or_insert(id);
        if variable.initializer.is_some() {
            *known = id;
        }
    }
    for expression in &mut tree.expressions[first_expression..] {
        if let ExpressionKind::Variable(used) = &mut expression.kind
            && let declared = &tree.variables[*used as usize]
            && matches!(declared.storage, Storage::Extern | Storage::Program)
            && declared.initializer.is_none()
            && let Some(&id) = definitions.get(&*declared.name)
            && let ty = &tree.variables[id as usize].ty
            && ty.qualifiers.space == declared.ty.qualifiers.space
            && are_compatible(ty, &declared.ty)
        {
            *used = id;
            expression.ty = ty.clone();
        }
    }
}
