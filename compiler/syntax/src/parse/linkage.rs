//! Declarations in different places that mean one variable or one function.

use super::Parser;
use super::scope::Meaning;
use super::types::agree;
use crate::lex::Token;
use crate::tree::{ExpressionKind, Storage, Tree, VariableId};
use rustc_hash::FxHashMap;

impl Parser<'_> {
    /// Brings back the functions of this name that a block has declared.
    pub(super) fn recall_functions(&mut self, name: Token) {
        if matches!(self.meaning(name), Meaning::Undeclared)
            && let Some(functions) = self.block_functions.get(&name.symbol).cloned()
        {
            self.declare(name, Meaning::Functions(functions));
        }
    }
}

/// Points each use of a mere declaration at the definition, in the source whose variables and
/// expressions start at these indices.
pub(super) fn resolve_variables(tree: &mut Tree, (variables, expressions): (usize, usize)) {
    let numbered = tree.variables.iter().zip(0..).skip(variables);
    let defined = numbered.filter(|(it, _)| it.storage == Storage::Program);
    let mut definitions = FxHashMap::<&str, VariableId>::default();
    for (variable, id) in defined {
        let known = definitions.entry(&variable.name).or_insert(id);
        if variable.initializer.is_some() {
            *known = id;
        }
    }
    for expression in &mut tree.expressions[expressions..] {
        if let ExpressionKind::Variable(used) = &mut expression.kind
            && let declared = &tree.variables[*used as usize]
            && matches!(declared.storage, Storage::Extern | Storage::Program)
            && declared.initializer.is_none()
            && let Some(&id) = definitions.get(&*declared.name)
            && let ty = &tree.variables[id as usize].ty
            && ty.qualifiers.space == declared.ty.qualifiers.space
            && agree(ty, &declared.ty)
        {
            (*used, expression.ty) = (id, ty.clone());
        }
    }
}
