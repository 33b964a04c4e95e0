//! Completes each load of a pointer from private memory, by looking up the object whose number memory holds.
//!
//! A load chooses among the objects to which the kernel stores pointers of that address space. A pointer to `const`
//! never comes back as one that may write. Any other number gives the null pointer, and so does that of a variable
//! whose scope has ended. Each lookup is ordinary IR, so the later stages need know nothing of stored pointers.
//!
//! A function cannot name the kernel's arguments or its callers' variables. It gets one more parameter for each that it may need.

use crate::analysis::{Base, Flow, Holder, PointsTo, base_of};
use crate::ir::{
    Arm, Block, Builder, ExpressionId, ExpressionKind, FunctionId, Input, Module, Numeric,
    ObjectId, ObjectKind, PACKED_OFFSET_BITS, StatementKind, Storage, Type, VariableId, walk,
};
use crate::lower::{PointerKind, PointerLoad, StoredPointers};
use crate::refusal::{Result, refuse};
use clbind_syntax::Binary;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::mem::take;

/// The most objects among which one load may choose.
const MAX_CANDIDATES: usize = 64;

/// # Errors
/// A load that would have to choose among too many objects.
pub fn run(module: &mut Module, stored: &StoredPointers) -> Result<()> {
    if stored.loads.is_empty() {
        return Ok(());
    }
    let points_to = points_to_through_memory(module, stored);
    let mut loads = FxHashMap::default();
    for &load in &stored.loads {
        let candidates = points_to.of_holder(Holder::Variable(load.variable)).objects;
        if candidates.len() > MAX_CANDIDATES {
            let message = format!(
                "this pointer may refer to any of {} objects, but the limit is {MAX_CANDIDATES}",
                candidates.len()
            );
            let span = module.variables[load.variable].span;
            return refuse(
                span,
                message,
                "keep indices in place of some of the pointers",
            );
        }
        loads.insert(load.variable, (load, candidates));
    }
    let mut unpacker = Unpacker {
        loads,
        passed: FxHashMap::default(),
        starts: FxHashMap::default(),
        in_scope: FxHashSet::default(),
    };
    for id in module.functions.ids() {
        unpacker.function(module, id);
    }
    Ok(())
}

/// Finds the points-to sets as if all stored pointers of one kind were kept in one variable.
fn points_to_through_memory(module: &mut Module, stored: &StoredPointers) -> PointsTo {
    let mut holders: Vec<(PointerKind, Holder)> = Vec::new();
    let mut flows = Vec::new();
    for &(pointer, kind) in &stored.stores {
        if holders.iter().all(|it| it.0 != kind) {
            let variable = module.builder().temporary(Type::byte_pointer(kind.space));
            holders.push((kind, Holder::Variable(variable)));
        }
        let from = base_of(module, pointer);
        let own = holders.iter().filter(|it| it.0 == kind);
        flows.extend(own.map(|&(_, to)| Flow { to, from }));
    }
    for load in &stored.loads {
        let fits = |kind: PointerKind| {
            kind.space == load.kind.space && (load.kind.is_const || !kind.is_const)
        };
        for &(_, holder) in holders.iter().filter(|it| fits(it.0)) {
            flows.push(Flow {
                to: Holder::Variable(load.variable),
                from: Base::Holder(holder),
            });
        }
    }
    PointsTo::with_flows(module, flows)
}

/// Whether any function can take an object's address.
fn is_visible_everywhere(module: &Module, id: ObjectId) -> bool {
    match module.objects[id].kind {
        ObjectKind::Argument(_) => false,
        ObjectKind::Variable(variable) => module.variables[variable].storage != Storage::Private,
        ObjectKind::String => true,
    }
}

struct Unpacker {
    /// For the variable of each load, that load with the objects among which it chooses.
    loads: FxHashMap<VariableId, (PointerLoad, BTreeSet<ObjectId>)>,
    /// For each function so far, the objects for which it has got parameters, in their order.
    passed: FxHashMap<FunctionId, Vec<ObjectId>>,
    /// In the present function, the variables that point to the starts of objects which it cannot name.
    starts: FxHashMap<ObjectId, VariableId>,
    /// The present function's variables that are in scope.
    in_scope: FxHashSet<VariableId>,
}

impl Unpacker {
    fn function(&mut self, module: &mut Module, id: FunctionId) {
        let needed = self.foreign_objects(module, id);
        let is_root = module.roots().contains(&id);
        self.starts.clear();
        module.rebuild_body(id, |builder, body| {
            if is_root {
                self.keep_arguments(builder, &needed);
            } else {
                for &object in &needed {
                    let space = builder.module.objects[object].space;
                    let parameter = builder.temporary(Type::byte_pointer(space));
                    builder.module.functions[id].parameters.push(parameter);
                    self.starts.insert(object, parameter);
                }
                self.passed.insert(id, Vec::from_iter(needed));
            }
            self.add_block(builder, body);
        });
    }

    /// The objects that a function or its callees may look up, and whose addresses it cannot take itself.
    fn foreign_objects(&self, module: &Module, id: FunctionId) -> BTreeSet<ObjectId> {
        let mut needed = BTreeSet::new();
        let mut own = FxHashSet::default();
        walk(&module.functions[id].body, &mut |statement| {
            if let StatementKind::Call { function, .. } = statement.kind {
                needed.extend(self.passed.get(&function).into_iter().flatten());
            }
            if let Some(variable) = statement.declared_variable() {
                own.extend(module.variables[variable].object);
                needed.extend(self.loads.get(&variable).into_iter().flat_map(|it| &it.1));
            }
        });
        needed.retain(|&it| !own.contains(&it) && !is_visible_everywhere(module, it));
        needed
    }

    /// Copies the kernel's parameters that point to the `needed` objects, since the kernel may change them.
    fn keep_arguments(&mut self, builder: &mut Builder<'_>, needed: &BTreeSet<ObjectId>) {
        let Some(kernel) = builder.module.checked_kernel() else {
            return;
        };
        let parameters = builder.module.functions[kernel.function].parameters.clone();
        for (input, parameter) in kernel.inputs.clone().into_iter().zip(parameters) {
            if let Input::Memory(memory) = input
                && needed.contains(&memory.object)
            {
                let value = builder.variable(parameter);
                let variable = builder.temporary(builder.type_of(value));
                builder.push(StatementKind::Declare { variable, value });
                self.starts.insert(memory.object, variable);
            }
        }
    }

    fn add_block(&mut self, builder: &mut Builder<'_>, block: Block) {
        let mut declared = Vec::new();
        for mut statement in block {
            for inner in statement.blocks_mut() {
                *inner = builder.nested(|builder| self.add_block(builder, take(inner)));
            }
            builder.span = statement.span;
            if let StatementKind::Call {
                function,
                arguments,
                ..
            } = &mut statement.kind
            {
                for &object in self.passed.get(function).into_iter().flatten() {
                    let null = Type::byte_pointer(builder.module.objects[object].space);
                    let start = self.start_of(builder, object);
                    arguments.push(start.unwrap_or_else(|| builder.zero(null)));
                }
            }
            let variable = statement.declared_variable();
            builder.block.push(statement);
            if let Some((load, candidates)) = variable.and_then(|it| self.loads.get(&it)) {
                self.add_lookup(builder, *load, candidates);
            }
            self.in_scope.extend(variable);
            declared.extend(variable);
        }
        for variable in declared {
            self.in_scope.remove(&variable);
        }
    }

    /// A pointer to the start of an object, unless that cannot exist at the present statement.
    fn start_of(&self, builder: &mut Builder<'_>, id: ObjectId) -> Option<ExpressionId> {
        if let Some(&variable) = self.starts.get(&id) {
            return Some(builder.variable(variable));
        }
        let object = &builder.module.objects[id];
        let is_own = matches!(object.kind, ObjectKind::Variable(it) if self.in_scope.contains(&it));
        let ty = Type::byte_pointer(object.space);
        (is_own || is_visible_everywhere(builder.module, id))
            .then(|| builder.expression(ExpressionKind::AddressOf(id), ty))
    }

    fn add_lookup(
        &self,
        builder: &mut Builder<'_>,
        load: PointerLoad,
        candidates: &BTreeSet<ObjectId>,
    ) {
        let target = builder.variable(load.variable);
        let ty = builder.type_of(target);
        let wanted = number_of_object(builder, load.bits);
        let mut arms = Vec::new();
        for &object in candidates {
            let Some(mut start) = self.start_of(builder, object) else {
                continue;
            };
            let packed = builder.expression(ExpressionKind::Pack(start), Numeric::ULONG);
            let number = number_of_object(builder, packed);
            if builder.type_of(start) != ty {
                start = builder.expression(ExpressionKind::ChangeSpace(start), ty);
            }
            // The pointer may have been stored as another type.
            let start = builder.expression(ExpressionKind::Retype(start), ty);
            arms.push(Arm {
                test: builder.binary(Binary::Equal, wanted, number),
                body: builder.nested(|builder| builder.assign(target, start)),
                span: builder.span,
            });
        }
        if !arms.is_empty() {
            let otherwise = Block::new();
            builder.push(StatementKind::If { arms, otherwise });
        }

        let spare_bits = (u64::BITS - PACKED_OFFSET_BITS).into();
        let raised = builder.with_constant(Binary::ShiftLeft, load.bits, spare_bits);
        let raised = builder.convert(raised, Numeric::LONG);
        let offset = builder.with_constant(Binary::ShiftRight, raised, spare_bits);
        let moved = builder.offset(target, offset, 1, false);
        builder.assign(target, moved);
    }
}

fn number_of_object(builder: &mut Builder<'_>, bits: ExpressionId) -> ExpressionId {
    builder.with_constant(Binary::ShiftRight, bits, PACKED_OFFSET_BITS.into())
}
