//! Adding accesses, barriers and whole-array assignments that the source does not have.

use super::Builder;
use crate::ir::{
    Access, Argument, BuiltinCall, BuiltinKind, ExpressionId, ExpressionKind, StatementKind, Type,
};
use rustc_hash::FxHashMap;

impl Builder<'_> {
    /// Adds a load that no check guards, and returns its value.
    pub fn load(&mut self, pointer: ExpressionId, ty: Type, may_alias: bool) -> ExpressionId {
        let result = self.temporary(ty);
        let access = Access {
            may_alias,
            ..self.unchecked_access(pointer, ty, false)
        };
        self.push(StatementKind::Load {
            result,
            access,
            guards: Vec::new(),
        });
        self.variable(result)
    }

    /// Adds a store that no check guards.
    pub fn store(&mut self, pointer: ExpressionId, value: ExpressionId) {
        let access = self.unchecked_access(pointer, self.type_of(value), true);
        self.push(StatementKind::Store {
            access,
            value,
            guards: Vec::new(),
        });
    }

    fn unchecked_access(&mut self, pointer: ExpressionId, ty: Type, writes: bool) -> Access {
        self.module.accesses_may_lack_checks = true;
        Access {
            pointer,
            ty,
            count: 1,
            align: self.module.align_of(ty),
            may_be_misaligned: false,
            writes,
            is_volatile: false,
            may_alias: false,
            is_asynchronous: false,
        }
    }

    /// Adds a call of a barrier or a collective function, and returns its value.
    pub fn synchronize(
        &mut self,
        name: &str,
        kind: BuiltinKind,
        values: &[ExpressionId],
        ty: Type,
    ) -> ExpressionId {
        let result = (ty != Type::Void).then(|| self.temporary(ty));
        self.push(StatementKind::Builtin(BuiltinCall {
            result,
            name: name.into(),
            kind,
            arguments: values.iter().copied().map(Argument::Value).collect(),
            guards: Vec::new(),
        }));
        match result {
            Some(result) => self.variable(result),
            None => self.zero(ty),
        }
    }

    /// Adds an assignment for each element of `target`, which may be an array. `value` is then an initializer or another array.
    pub fn assign_each_element(&mut self, target: ExpressionId, value: ExpressionId) {
        let Type::Array(array) = self.type_of(target) else {
            return self.assign(target, value);
        };
        let ty = self.module.arrays[array].element;
        let given = match &self.module.expressions[value].kind {
            ExpressionKind::Aggregate(parts) => Some(parts.iter().copied().collect()),
            ExpressionKind::Zero => Some(FxHashMap::default()),
            _ => None,
        };
        for index in 0..self.module.arrays[array].length {
            let part = match &given {
                Some(parts) => parts.get(&index).copied().unwrap_or_else(|| self.zero(ty)),
                None => self.expression(ExpressionKind::Element(value, index), ty),
            };
            let element = self.expression(ExpressionKind::Element(target, index), ty);
            self.assign_each_element(element, part);
        }
    }
}
