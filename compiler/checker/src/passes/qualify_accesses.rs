//! Qualifies accesses so that a compiler assumes nothing false about memory.
//!
//! - An object that may be accessed as several types is accessed with `may_alias`. A compiler would otherwise
//!   assume that accesses of different types never meet.
//! - Bytes that may have no value are read as `volatile`. A compiler could otherwise assume another value at each
//!   use, and so let an index differ between its check and its access. Such bytes are the padding of an object that
//!   may be accessed as another type.
//! - A built-in function whose pointer may be misaligned gets a private copy.
//! - A buffer that is never written is passed as `const`.

use crate::analysis::Analyses;
use crate::ir::{
    Access, Argument, Block, Builder, BuiltinCall, BuiltinKind, CheckId, ExpressionId,
    ExpressionKind, Input, Module, Numeric, ObjectId, ObjectKind, StatementKind, Type,
};
use clbind_model::{Scalar, Space};
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, analyses: &Analyses) {
    let qualifier = Qualifier::of(module, analyses);
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            let mut later = Block::new();
            match &mut statement.kind {
                StatementKind::Load { access, .. } | StatementKind::Store { access, .. } => {
                    qualifier.qualify(builder, access);
                }
                StatementKind::Builtin(call) if call.kind == BuiltinKind::Memory => {
                    qualifier.read_through_copies(builder, call);
                    later =
                        qualifier.write_through_copies(builder, call, Module::may_be_misaligned);
                }
                _ => {}
            }
            builder.block.push(statement);
            builder.block.extend(later);
        });
    }
    pass_unwritten_buffers_as_const(module, analyses);
}

/// Makes each built-in function such as `vstore4` write to a private array, whose elements are then stored. The values that
/// reach memory can then be seen.
pub fn store_results_of_builtins(module: &mut Module, analyses: &Analyses) {
    let qualifier = Qualifier::of(module, analyses);
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            let later = match &mut statement.kind {
                StatementKind::Builtin(call) if call.kind == BuiltinKind::Memory => {
                    qualifier.write_through_copies(builder, call, |_, access| access.count > 0)
                }
                _ => Block::new(),
            };
            builder.block.push(statement);
            builder.block.extend(later);
        });
    }
}

/// The objects whose bytes a cast, a union or a pointer to a field could show as another type.
fn retyped_objects(module: &Module, analyses: &Analyses) -> FxHashSet<ObjectId> {
    let mut found = FxHashSet::default();
    for (_, expression) in module.expressions.iter() {
        if let ExpressionKind::Retype(pointer) = expression.kind {
            found.extend(analyses.points_to.of_expression(module, pointer).objects);
        }
    }
    // A compiler knows nothing of a buffer's bytes but what the kernel writes there.
    found.retain(|&id| {
        !matches!(module.objects[id].kind, ObjectKind::Argument(_)) || analyses.uses.is_written(id)
    });
    found
}

fn has_padded_type(module: &Module) -> bool {
    module.records.iter().any(|(_, record)| record.has_padding)
        || module
            .variables
            .iter()
            .any(|(_, variable)| module.has_padding(variable.ty))
        || module
            .expressions
            .iter()
            .any(|(_, expression)| module.has_padding(expression.ty))
}

fn pass_unwritten_buffers_as_const(module: &mut Module, analyses: &Analyses) {
    let is_global = |id: ObjectId| module.objects[id].space == Space::Global;
    let unwritten = module
        .objects
        .ids()
        .filter(|&id| is_global(id) && !analyses.uses.is_written(id));
    let unwritten = FxHashSet::from_iter(unwritten);
    for input in module
        .checked_kernel_mut()
        .into_iter()
        .flat_map(|kernel| &mut kernel.inputs)
    {
        if let Input::Memory(memory) = input {
            memory.is_const = unwritten.contains(&memory.object);
        }
    }
}

struct Qualifier<'a> {
    analyses: &'a Analyses,
    retyped: FxHashSet<ObjectId>,
    /// Whether the module has a type with padding, whose values could leave bytes without a value.
    has_padding: bool,
}

impl<'a> Qualifier<'a> {
    fn of(module: &Module, analyses: &'a Analyses) -> Self {
        Self {
            analyses,
            retyped: retyped_objects(module, analyses),
            has_padding: has_padded_type(module),
        }
    }

    fn may_alias(&self, module: &Module, pointer: ExpressionId) -> bool {
        let set = self.analyses.points_to.of_expression(module, pointer);
        set.may_be(|object| self.retyped.contains(&object))
    }

    fn may_lack_value(&self, module: &Module, pointer: ExpressionId) -> bool {
        self.has_padding && self.may_alias(module, pointer)
    }

    fn qualify(&self, builder: &mut Builder<'_>, access: &mut Access) {
        access.may_alias = self.may_alias(builder.module, access.pointer);
        access.is_volatile |= !access.writes && self.may_lack_value(builder.module, access.pointer);
        if access.is_volatile && space_of(builder, access.pointer) == Some(Space::Private) {
            hide_index(builder, access);
        }
    }

    /// If memory that a built-in function reads must be read as `volatile` or `may_alias`, loads it that way into a
    /// private copy, and gives the function the copy. The driver's own function would read without the qualifier.
    fn read_through_copies(&self, builder: &mut Builder<'_>, call: &mut BuiltinCall) {
        for argument in &mut call.arguments {
            let Argument::Pointer(access) = argument else {
                continue;
            };
            let is_global = space_of(builder, access.pointer) == Some(Space::Global);
            let needs_qualifier = self.may_lack_value(builder.module, access.pointer)
                || !is_global && self.may_alias(builder.module, access.pointer);
            let is_misaligned = builder.module.may_be_misaligned(access);
            if (needs_qualifier || is_misaligned) && !access.writes && access.count > 0 {
                access.pointer = self.private_copy(builder, access, &call.guards);
                access.may_be_misaligned = false;
            }
        }
    }

    /// If a built-in function writes memory that `needs_copy`, gives the function a private array in its place. Returns the
    /// statements that must follow the call, which store that array's elements.
    fn write_through_copies(
        &self,
        builder: &mut Builder<'_>,
        call: &mut BuiltinCall,
        needs_copy: fn(&Module, &Access) -> bool,
    ) -> Block {
        let mut stores = Block::new();
        for argument in &mut call.arguments {
            let Argument::Pointer(access) = argument else {
                continue;
            };
            if !access.writes || !needs_copy(builder.module, access) {
                continue;
            }
            let element = copied_type(access.ty);
            let ty = builder.module.array_type(element, access.count);
            let value = builder.zero(ty);
            let variable = builder.temporary(ty);
            builder.push(StatementKind::Declare { variable, value });
            let copy = builder.address_of(variable);
            // The first store could change what the pointer is computed from.
            let mut whole = *access;
            whole.pointer = builder.copy(access.pointer);
            let may_alias = self.may_alias(builder.module, access.pointer);
            stores.extend(builder.nested(|builder| {
                for position in 0..whole.count {
                    let source =
                        builder.offset_by(copy, position * builder.module.size_of(element));
                    let value = builder.load(source, element, true);
                    let access = Access {
                        may_alias,
                        ..element_of(builder, &whole, position)
                    };
                    builder.push(StatementKind::Store {
                        access,
                        value,
                        guards: call.guards.clone(),
                    });
                }
            }));
            access.pointer = copy;
            access.may_be_misaligned = false;
        }
        stores
    }

    /// Loads the elements of an access into a new private array, and returns a pointer to that.
    fn private_copy(
        &self,
        builder: &mut Builder<'_>,
        access: &Access,
        guards: &[CheckId],
    ) -> ExpressionId {
        let element = copied_type(access.ty);
        let mut parts = Vec::new();
        for position in 0..access.count {
            let mut part = element_of(builder, access, position);
            self.qualify(builder, &mut part);
            let result = builder.temporary(element);
            builder.push(StatementKind::Load {
                result,
                access: part,
                guards: guards.to_vec(),
            });
            parts.push((position, builder.variable(result)));
        }
        let ty = builder.module.array_type(element, access.count);
        let value = builder.expression(ExpressionKind::Aggregate(parts.into()), ty);
        let variable = builder.temporary(ty);
        builder.push(StatementKind::Declare { variable, value });
        builder.module.accesses_may_lack_checks = true;
        builder.address_of(variable)
    }
}

/// The type as which values of the type `ty` are copied. A device may lack values of `half`, so those are copied as integers.
fn copied_type(ty: Type) -> Type {
    match ty {
        Type::Numeric(numeric) if numeric.scalar == Scalar::Half => numeric.unsigned().into(),
        other => other,
    }
}

/// The access that copies one of the elements that a built-in function reaches.
fn element_of(builder: &mut Builder<'_>, whole: &Access, position: u64) -> Access {
    let ty = copied_type(whole.ty);
    let pointer = builder.type_of(whole.pointer).pointer();
    let units_per_element = builder.module.size_of(ty) / pointer.map_or(1, |it| it.unit.size());
    Access {
        pointer: builder.offset_by(whole.pointer, position * units_per_element),
        ty,
        count: 1,
        ..*whole
    }
}

fn space_of(builder: &Builder<'_>, pointer: ExpressionId) -> Option<Space> {
    builder
        .type_of(pointer)
        .pointer()
        .map(|pointer| pointer.space)
}

/// Adds a `volatile` zero to an access's index. PoCL 7.1's compiler crashes if it can tell that a `volatile`
/// access reads private bytes that were never written.
fn hide_index(builder: &mut Builder<'_>, access: &mut Access) {
    let variable = builder.temporary(Numeric::ULONG.into());
    builder.module.variables[variable].is_volatile = true;
    let value = builder.number(0, Numeric::ULONG);
    builder.push(StatementKind::Declare { variable, value });
    let zero = builder.variable(variable);
    access.pointer = builder.offset(access.pointer, zero, 1, false);
    builder.module.accesses_may_lack_checks = true;
}
