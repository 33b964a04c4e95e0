//! Makes a pointer's index count elements in place of bytes, where that loses nothing.
//!
//! A compiler keeps a private array in registers only if it is reached as its own element type, and an index
//! of elements needs neither a multiplication nor a test of its alignment.
//!
//! Pointers that flow into each other must have one type, so they form a class together with their objects. A
//! class counts in its objects' element type, or in one lane of that, if each step and each access of its pointers is
//! a multiple of that size. Otherwise it goes on counting bytes.

use crate::analysis::{Base, Holder, base_of, flows};
use crate::ir::{ExpressionKind, Module, Numeric, Type};
use clbind_model::Scalar;
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module) {
    let mut classes = Classes::default();
    for flow in flows(module) {
        classes.unite(Base::Holder(flow.to), flow.from);
    }
    let units = choose_units(module, &mut classes);
    let mut retype = |ty: &mut Type, base: Base| {
        let unit = units
            .get(&classes.root(base))
            .copied()
            .unwrap_or(Numeric::BYTE);
        if let Type::Pointer(pointer) = ty {
            pointer.unit = unit;
        }
        unit
    };

    for id in module.variables.ids() {
        retype(
            &mut module.variables[id].ty,
            Base::Holder(Holder::Variable(id)),
        );
    }
    for id in module.functions.ids() {
        retype(
            &mut module.functions[id].result,
            Base::Holder(Holder::Result(id)),
        );
    }
    for id in module.expressions.ids() {
        if module.type_of(id).pointer().is_none() {
            continue;
        }
        let base = base_of(module, id);
        let expression = &mut module.expressions[id];
        let unit = retype(&mut expression.ty, base);
        if let ExpressionKind::Offset(offset) = &mut expression.kind {
            offset.stride /= unit.size();
        }
    }
}

/// Chooses the type in which the indices of each class of pointers count, by the class's root. A class is a set of
/// pointers that flow into each other, together with their objects.
fn choose_units(module: &Module, classes: &mut Classes) -> FxHashMap<Base, Numeric> {
    let mut units = FxHashMap::default();
    for (id, object) in module.objects.iter() {
        // A device may lack `half` and `double`, though it can hold pointers to them.
        let own = match object.element {
            Some(element) if matches!(element.scalar, Scalar::Half | Scalar::Double) => {
                if has_value_of(module, element) {
                    element
                } else {
                    element.unsigned()
                }
            }
            Some(element) => element,
            None => Numeric::BYTE,
        };
        let unit = units.entry(classes.root(Base::Object(id))).or_insert(own);
        if *unit != own {
            *unit = if unit.scalar == own.scalar {
                own.lane()
            } else {
                Numeric::BYTE
            };
        }
    }
    units.insert(classes.root(Base::Unknown), Numeric::BYTE);

    let mut require_multiple = |pointer, bytes: u64| {
        if let Some(unit) = units.get_mut(&classes.root(base_of(module, pointer))) {
            let candidates = [*unit, unit.lane()];
            let fitting = candidates
                .into_iter()
                .find(|it| bytes.is_multiple_of(it.size()));
            *unit = fitting.unwrap_or(Numeric::BYTE);
        }
    };
    for (id, expression) in module.expressions.iter() {
        if let ExpressionKind::Offset(offset) = expression.kind {
            require_multiple(id, offset.stride);
        }
    }
    module.for_each_statement(&mut |statement| {
        for access in statement.accesses() {
            require_multiple(access.pointer, module.size_of(access.ty));
        }
    });
    units
}

/// Whether the module computes with the scalar type of `ty`, which shows that the device has that type.
fn has_value_of(module: &Module, ty: Numeric) -> bool {
    let mut expressions = module.expressions.iter();
    expressions.any(|(_, it)| it.ty.numeric().is_some_and(|own| own.scalar == ty.scalar))
}

/// Disjoint sets of the things that pointers are computed from.
#[derive(Default)]
struct Classes {
    /// For each member that is not the root of its class, another member that is nearer to the root.
    parents: FxHashMap<Base, Base>,
}

impl Classes {
    fn root(&mut self, member: Base) -> Base {
        let mut root = member;
        while let Some(&parent) = self.parents.get(&root) {
            root = parent;
        }
        // Pointing the whole path at the root keeps later searches short.
        let mut next = member;
        while next != root {
            next = self.parents.insert(next, root).unwrap_or(root);
        }
        root
    }

    fn unite(&mut self, first: Base, second: Base) {
        let first = self.root(first);
        let second = self.root(second);
        if first != second {
            self.parents.insert(first, second);
        }
    }
}
