//! What loads from private memory give.
//!
//! A variable that no pointer writes keeps its terms, and a load chooses among those. For an array of integers that
//! pointers do write, all values that are ever stored are collected, and a load gives any of them.

use super::state::State;
use super::values::{Part, Value};
use super::{Executor, ONE, Outcome, Term, TermId, ZERO};
use crate::analysis::Analyses;
use crate::ir::{
    Access, CheckId, ExpressionId, ExpressionKind, Module, ObjectId, ObjectKind, StatementKind,
    Storage, Type, VariableId,
};
use clbind_model::Scalar;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most integers among which a load may choose, if its offset is no constant.
const MAX_CHOICES: usize = 64;

/// The most stores to one array that are collected.
const MAX_STORES: usize = 32;

pub(super) struct Memory {
    /// The object that each address belongs to.
    pub objects: FxHashMap<TermId, ObjectId>,
    arrays: BTreeMap<ObjectId, WrittenArray>,
}

/// A private array of integers that pointers write, but only in whole elements of its own type.
struct WrittenArray {
    scalar: Scalar,
    /// Each value that is stored, after the condition under which that happens.
    stores: Vec<(TermId, TermId)>,
    /// The term that will be the choice among the `stores`, once some load has needed it.
    contents: Option<TermId>,
}

impl Memory {
    pub(super) fn of(module: &Module, analyses: &Analyses) -> Self {
        let mut arrays = BTreeMap::new();
        for (id, object) in module.objects.iter() {
            if let ObjectKind::Variable(variable) = object.kind
                && let Type::Array(_) = module.variables[variable].ty
                && module.variables[variable].storage == Storage::Private
                && analyses.uses.is_written(id)
                && let Some(element) = object
                    .element
                    .filter(|it| !it.is_float() && !it.is_vector())
            {
                // A load whose check fails gives zero, and so does an element that nothing has written.
                let array = WrittenArray {
                    scalar: element.scalar,
                    stores: vec![(ONE, ZERO)],
                    contents: None,
                };
                arrays.insert(id, array);
            }
        }
        module.for_each_statement(&mut |statement| {
            let is_plain = !matches!(statement.kind, StatementKind::Builtin(_));
            for access in statement.accesses() {
                let unit = module.type_of(access.pointer).pointer().map(|it| it.unit);
                for id in analyses
                    .points_to
                    .of_expression(module, access.pointer)
                    .objects
                {
                    let element = module.objects[id].element;
                    if !(is_plain && unit == element && access.ty.numeric() == element) {
                        arrays.remove(&id);
                    }
                }
            }
        });
        Self {
            objects: FxHashMap::default(),
            arrays,
        }
    }
}

impl Executor<'_> {
    /// The terms of what a load gives, if anything is known of that. `guards` are the load's checks.
    pub(super) fn load(&mut self, access: &Access, guards: &[CheckId]) -> Option<Value> {
        let checked = self.checked_pointer(access, guards);
        let pointer = checked.filter(|_| guards.len() == 1 && !access.is_volatile)?;
        let object = *self.memory.objects.get(&self.terms.resolve(pointer.base))?;
        let ObjectKind::Variable(variable) = self.module.objects[object].kind else {
            return None;
        };
        if let Some(element) = self.any_element(variable, access.ty) {
            return Some(vec![element]);
        }
        let value_in = |state: &State| state.variables.get(&variable).cloned();
        let whole = value_in(&self.state).or_else(|| self.callers.iter().find_map(value_in))?;
        let layout = self.layout(self.module.variables[variable].ty);
        let wanted = self.layout(access.ty);
        let offset = self.byte_offset(access.pointer, pointer)?;
        if self.terms.value(offset).is_none() && wanted.len() * layout.len() > MAX_CHOICES {
            return None;
        }
        self.steps += wanted.len() * layout.len();

        // If only some of its bytes are outside the variable, the load still gives zero in all parts.
        let size = |ty| i128::from(self.module.size_of(ty));
        let last_offset = size(self.module.variables[variable].ty) - size(access.ty);
        let choose = |part: &Part| {
            let mut arms = Vec::new();
            let mut is_elsewhere = ONE;
            for (candidate, &value) in layout.iter().zip(&whole) {
                let start = i128::from(candidate.offset) - i128::from(part.offset);
                if candidate.scalar == part.scalar && (0..=last_offset).contains(&start) {
                    let start = self.terms.constant(start);
                    let is_here = self.make(Term::Equal(offset, start));
                    let is_not_here = self.make(Term::Not(is_here));
                    is_elsewhere = self.make(Term::And(is_elsewhere, is_not_here));
                    arms.push((is_here, value));
                }
            }
            arms.push((is_elsewhere, self.terms.unique(Term::Stray(part.scalar))));
            self.terms.choice(part.scalar, arms)
        };
        Some(wanted.iter().map(choose).collect())
    }

    /// The term for an element of the type `ty`, if a variable is an array whose stores are collected.
    pub(super) fn any_element(&mut self, variable: VariableId, ty: Type) -> Option<TermId> {
        let object = self.module.variables[variable].object?;
        let array = self.memory.arrays.get_mut(&object)?;
        ty.numeric().filter(|it| it.scalar == array.scalar)?;
        let unknown = || self.terms.unique(Term::Data(array.scalar));
        let contents = *array.contents.get_or_insert_with(unknown);
        Some(self.terms.unique(Term::Element(array.scalar, contents)))
    }

    pub(super) fn note_store(&mut self, access: &Access, value: &[TermId]) {
        if !self.memory.arrays.is_empty() {
            let points_to = &self.analyses.points_to;
            for object in points_to.of_expression(self.module, access.pointer).objects {
                self.add_stores(object, value);
            }
        }
    }

    pub(super) fn note_assignment(&mut self, variable: VariableId, value: &[TermId]) {
        if let Some(object) = self.module.variables[variable].object {
            self.add_stores(object, value);
        }
    }

    fn add_stores(&mut self, object: ObjectId, values: &[TermId]) {
        if let Some(array) = self.memory.arrays.get_mut(&object) {
            let guard = self.state.guard;
            array
                .stores
                .extend(values.iter().map(|&value| (guard, value)));
        }
    }

    /// Executes the initializer of a variable.
    pub(super) fn initial_value(
        &mut self,
        variable: VariableId,
        id: ExpressionId,
    ) -> Outcome<Value> {
        let module = self.module;
        let object = module.variables[variable].object;
        let Some(object) = object.filter(|it| self.memory.arrays.contains_key(it)) else {
            return self.value(id);
        };
        match &module.expressions[id].kind {
            ExpressionKind::Zero => {}
            ExpressionKind::Aggregate(parts) => {
                for &(_, part) in parts {
                    self.initial_value(variable, part)?;
                }
            }
            _ => {
                // A string stands for any values of the elements' type.
                let element = module.innermost_element(module.type_of(id));
                let value = match module.type_of(id) == element {
                    true => self.value(id)?,
                    false => self.any_value(element),
                };
                self.add_stores(object, &value);
            }
        }
        Some(Value::new())
    }

    /// Defines the contents of the written arrays, now that all stores are known. Those that have too many stay unknown.
    pub(super) fn complete_arrays(&mut self) {
        if self.has_given_up() {
            return;
        }
        for array in self.memory.arrays.values() {
            if let Some(contents) = array.contents.filter(|_| array.stores.len() <= MAX_STORES) {
                let choice = Term::Choice(array.scalar, array.stores[..].into());
                self.terms.replace(contents, choice);
            }
        }
    }
}
