//! Copying statements, as inlining does.

use super::{
    Block, CheckId, Expression, ExpressionId, ExpressionKind, LabelId, Module, Object, ObjectKind,
    Statement, StatementKind, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Makes copies of statements. A copy has its own variables, labels and checks in place of those that it declares.
#[derive(Default)]
pub struct Copier {
    variables: FxHashMap<VariableId, VariableId>,
    /// The expressions that take the places of some variables.
    substitutes: FxHashMap<VariableId, ExpressionId>,
    labels: FxHashMap<LabelId, LabelId>,
    checks: FxHashMap<CheckId, CheckId>,
    /// The copies so far. An expression that stands in two places must stay one, since a check and its access are
    /// matched by their pointer.
    expressions: FxHashMap<ExpressionId, ExpressionId>,
    /// The variables that those copies may mention. A copy is out of date once such a variable is renamed.
    mentioned: FxHashSet<VariableId>,
}

impl Copier {
    /// Makes a new variable like `original`, which later copies use in its place. The caller must declare it.
    pub fn rename(&mut self, module: &mut Module, original: VariableId) -> VariableId {
        let copy = module.variables.add(module.variables[original].clone());
        if let Some(object) = module.variables[original].object {
            let object = Object {
                kind: ObjectKind::Variable(copy),
                ..module.objects[object].clone()
            };
            module.variables[copy].object = Some(module.objects.add(object));
        }
        self.variables.insert(original, copy);
        if self.mentioned.remove(&original) {
            self.expressions = FxHashMap::default();
        }
        copy
    }

    /// Makes later copies use `value` in place of a variable that is never assigned to and whose address is not taken.
    pub fn substitute(&mut self, variable: VariableId, value: ExpressionId) {
        self.substitutes.insert(variable, value);
    }

    pub fn copy(&mut self, module: &mut Module, block: &[Statement]) -> Block {
        let mut copy = block.to_vec();
        self.renew(module, &mut copy);
        copy
    }

    /// Turns statements into copies of themselves, in place.
    pub fn renew(&mut self, module: &mut Module, block: &mut [Statement]) {
        for statement in block {
            statement.id = module.statements.new_id();
            self.update_expressions(module, statement);
            for guard in statement.guards_mut().into_iter().flatten() {
                *guard = self.checks.get(guard).copied().unwrap_or(*guard);
            }
            if let Some(variable) = statement.declared_variable_mut() {
                *variable = self.rename(module, *variable);
            }
            self.renew_names(module, &mut statement.kind);
            for inner in statement.blocks_mut() {
                self.renew(module, inner);
            }
        }
    }

    /// Makes the expressions that stand directly in a statement use the new variables.
    pub fn update_expressions(&mut self, module: &mut Module, statement: &mut Statement) {
        for expression in statement.expressions_mut() {
            *expression = self.expression(module, *expression);
        }
    }

    /// Gives a statement a new label or a new id for its check, or points an exit at the new label.
    fn renew_names(&mut self, module: &mut Module, kind: &mut StatementKind) {
        let label = match kind {
            StatementKind::Switch { label, .. } | StatementKind::Block { label, .. } => label,
            StatementKind::Loop(repeated) => &mut repeated.label,
            StatementKind::Exit(label) => {
                *label = self.labels.get(label).copied().unwrap_or(*label);
                return;
            }
            StatementKind::Check(check) => {
                let copy = module.checks.new_id();
                self.checks.insert(check.id, copy);
                check.id = copy;
                return;
            }
            _ => return,
        };
        let copy = module.labels.new_id();
        self.labels.insert(*label, copy);
        *label = copy;
    }

    /// Returns an expression with the new variables. One that has none of them is returned as it is.
    fn expression(&mut self, module: &mut Module, id: ExpressionId) -> ExpressionId {
        if let Some(&copy) = self.expressions.get(&id) {
            return copy;
        }
        let mut kind = module.expressions[id].kind.clone();
        let mut has_changed = false;
        match &mut kind {
            ExpressionKind::Variable(variable) => {
                self.mentioned.insert(*variable);
                if let Some(&value) = self.substitutes.get(variable) {
                    return value;
                }
                if let Some(&copy) = self.variables.get(variable) {
                    *variable = copy;
                    has_changed = true;
                }
            }
            ExpressionKind::AddressOf(object) => {
                if let ObjectKind::Variable(variable) = module.objects[*object].kind
                    && let Some(&copy) = self.variables.get(&variable)
                {
                    *object = module.variables[copy].object.unwrap_or(*object);
                    has_changed = true;
                }
            }
            other => {
                for operand in other.operands_mut() {
                    let copy = self.expression(module, *operand);
                    has_changed |= copy != *operand;
                    *operand = copy;
                }
            }
        }
        let copy = if has_changed {
            let copy = Expression {
                kind,
                ..module.expressions[id]
            };
            module.expressions.add(copy)
        } else {
            id
        };
        self.expressions.insert(id, copy);
        copy
    }
}
