//! Finds the variables, the objects in local memory and the results of functions that may hold bytes which nothing has written.
//!
//! Such bytes start in a variable that has no initializer, or in local memory. Only copies pass them on.

use crate::analysis::{Analyses, part_named_by};
use crate::ir::{
    BuiltinKind, ExpressionId, FunctionId, Module, ObjectId, ObjectKind, Statement, StatementKind,
    Storage, Type, VariableId, walk,
};
use clbind_model::Space;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Something whose bytes may be unwritten.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Container {
    Variable(VariableId),
    Local(ObjectId),
    Result(FunctionId),
}

impl Container {
    /// The container that an object is, if it is in private or local memory.
    pub(super) fn of_object(module: &Module, id: ObjectId) -> Option<Self> {
        match (module.objects[id].space, module.objects[id].kind) {
            (Space::Local, _) => Some(Self::Local(id)),
            (Space::Private, ObjectKind::Variable(variable)) => Some(Self::Variable(variable)),
            _ => None,
        }
    }
}

/// Whether a statement copies memory to its result, byte for byte.
pub(super) fn is_plain_load(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Load { .. } => true,
        StatementKind::Builtin(call) if call.kind == BuiltinKind::Memory => {
            let lanes = call.name.strip_prefix("vload");
            lanes.is_some_and(|it| it.parse::<u8>().is_ok())
        }
        _ => false,
    }
}

/// Returns the containers that start unwritten.
pub(super) fn sources(module: &Module, analyses: &Analyses) -> Vec<Container> {
    let variables = module.variables.iter().filter(|(_, variable)| {
        let holds_bytes = !matches!(variable.ty, Type::Pointer(_) | Type::Opaque(..));
        variable.lacks_initializer && variable.storage == Storage::Private && holds_bytes
    });
    let objects = module.objects.iter();
    let local = objects.filter(|&(id, it)| it.space == Space::Local && analyses.uses.is_read(id));
    let variables = variables.map(|(id, _)| Container::Variable(id));
    local
        .map(|(id, _)| Container::Local(id))
        .chain(variables)
        .collect()
}

/// Returns the `sources`, and all containers that copies of their bytes may reach.
pub(super) fn reached(
    module: &Module,
    analyses: &Analyses,
    sources: &[Container],
) -> BTreeSet<Container> {
    let mut receivers = FxHashMap::<Container, Vec<Container>>::default();
    let named_by = |id: ExpressionId| {
        Vec::from_iter(part_named_by(module, id).map(|it| Container::Variable(it.variable)))
    };
    let pointed_to = |pointer: ExpressionId| {
        let objects = analyses.points_to.of_expression(module, pointer).objects;
        Vec::from_iter(
            objects
                .into_iter()
                .filter_map(|it| Container::of_object(module, it)),
        )
    };
    for (id, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| {
            let mut copy = |from: Vec<Container>, to: Vec<Container>| {
                for giver in from {
                    receivers.entry(giver).or_default().extend(&to);
                }
            };
            let declared = Vec::from_iter(statement.declared_variable().map(Container::Variable));
            match &statement.kind {
                StatementKind::Declare { value, .. } => copy(named_by(*value), declared),
                StatementKind::Assign { target, value } => {
                    copy(named_by(*value), named_by(*target))
                }
                StatementKind::Store { access, value, .. } => {
                    copy(named_by(*value), pointed_to(access.pointer));
                }
                StatementKind::Return(Some(value)) => {
                    copy(named_by(*value), vec![Container::Result(id)])
                }
                StatementKind::Call {
                    function,
                    arguments,
                    ..
                } => {
                    for (&argument, &parameter) in arguments
                        .iter()
                        .zip(&module.functions[*function].parameters)
                    {
                        copy(named_by(argument), vec![Container::Variable(parameter)]);
                    }
                    copy(vec![Container::Result(*function)], declared);
                }
                _ if is_plain_load(statement) => {
                    let accesses = statement.accesses();
                    copy(
                        accesses
                            .iter()
                            .flat_map(|it| pointed_to(it.pointer))
                            .collect(),
                        declared,
                    );
                }
                _ => {}
            }
        });
    }
    let mut reached = BTreeSet::new();
    let mut pending = sources.to_vec();
    while let Some(container) = pending.pop() {
        if reached.insert(container) {
            pending.extend(receivers.remove(&container).unwrap_or_default());
        }
    }
    reached
}
