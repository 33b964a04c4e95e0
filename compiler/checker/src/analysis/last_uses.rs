//! Where each variable is needed no more.
//!
//! An analysis that carries a state through a function drops variables there. Otherwise the thousands of
//! temporaries of unrolled code would make its time quadratic.

use crate::ir::{Block, ExpressionKind, Module, StatementId, VariableId};
use rustc_hash::FxHashMap;

/// For a statement, the variables of its own block that no later statement mentions.
pub struct LastUses(FxHashMap<StatementId, Vec<VariableId>>);

impl LastUses {
    pub fn of(module: &Module) -> Self {
        let mut search = Search {
            module,
            enclosing: Vec::new(),
            declared: FxHashMap::default(),
        };
        for (_, function) in module.functions.iter() {
            search.block(&function.body);
        }
        let mut dying = FxHashMap::<_, Vec<_>>::default();
        for (variable, declaration) in search.declared {
            dying
                .entry(declaration.last_use)
                .or_default()
                .push(variable);
        }
        Self(dying)
    }

    pub fn dead_after(&self, statement: StatementId) -> &[VariableId] {
        self.0.get(&statement).map_or(&[], Vec::as_slice)
    }
}

struct Declaration {
    /// How many statements are around the declaring one.
    depth: usize,
    /// Among the statements of the declaring block, the last so far that mentions the variable at any depth.
    last_use: StatementId,
}

struct Search<'a> {
    module: &'a Module,
    /// The statements that enclose the present one, from the outermost on, and then the present statement itself.
    enclosing: Vec<StatementId>,
    declared: FxHashMap<VariableId, Declaration>,
}

impl Search<'_> {
    fn block(&mut self, block: &Block) {
        let module = self.module;
        let depth = self.enclosing.len();
        for statement in block {
            self.enclosing.push(statement.id);
            for root in statement.expressions() {
                module.walk_expression(root, &mut |id| {
                    if let ExpressionKind::Variable(variable) = module.expressions[id].kind
                        && let Some(declaration) = self.declared.get_mut(&variable)
                        && let Some(&user) = self.enclosing.get(declaration.depth)
                    {
                        declaration.last_use = user;
                    }
                });
            }
            if let Some(variable) = statement.declared_variable() {
                let last_use = statement.id;
                self.declared
                    .insert(variable, Declaration { depth, last_use });
            }
            for inner in statement.blocks() {
                self.block(inner);
            }
            self.enclosing.pop();
        }
    }
}
