//! The objects that each pointer and each image may refer to.
//!
//! One points-to set serves a variable for the whole kernel. A pointer carries its own bounds when the
//! kernel runs, so no check rests on these sets. They decide what may be written, what is uniform, and
//! what may outlive what.

use crate::ir::{
    ExpressionId, ExpressionKind, FunctionId, Input, Module, ObjectId, StatementKind, VariableId,
    walk,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct PointsToSet {
    pub objects: BTreeSet<ObjectId>,
    /// Set if the pointer was made in a way that the analysis does not follow, so it may refer to anything.
    pub has_unknown: bool,
}

/// Something that holds a pointer or an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(VariableId),
    Result(FunctionId),
}

/// What a pointer expression is computed from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Holder(Holder),
    Object(ObjectId),
    /// The null pointer that this expression spells.
    Null(ExpressionId),
    Unknown,
}

/// One way in which a variable or a function's result gets a pointer or an image, such as an assignment or an argument.
pub struct Flow {
    pub to: Holder,
    pub from: Base,
}

/// Follows a pointer or an image back through its arithmetic and its conversions.
pub fn base_of(module: &Module, mut id: ExpressionId) -> Base {
    loop {
        id = match module.expressions[id].kind {
            ExpressionKind::Variable(variable) => return Base::Holder(Holder::Variable(variable)),
            ExpressionKind::AddressOf(object) => return Base::Object(object),
            ExpressionKind::Zero => return Base::Null(id),
            ExpressionKind::Offset(offset) => offset.pointer,
            ExpressionKind::Retype(pointer) | ExpressionKind::ChangeSpace(pointer) => pointer,
            // Lowering puts an integer in place of an expression that the parser did not understand. Such a placeholder
            // refers to nothing.
            ExpressionKind::Integer(_) => return Base::Null(id),
            ExpressionKind::Literal(_)
            | ExpressionKind::Sampler(_)
            | ExpressionKind::Fences(_)
            | ExpressionKind::Field(..)
            | ExpressionKind::Element(..)
            | ExpressionKind::Swizzle(..)
            | ExpressionKind::Vector(_)
            | ExpressionKind::Aggregate(_)
            | ExpressionKind::Unary(..)
            | ExpressionKind::Binary { .. }
            | ExpressionKind::Select { .. }
            | ExpressionKind::Convert(_)
            | ExpressionKind::Call(_)
            | ExpressionKind::Difference(..)
            | ExpressionKind::Address(_) => return Base::Unknown,
        }
    }
}

/// All the ways in which pointers and images get into variables and results.
pub fn flows(module: &Module) -> Vec<Flow> {
    let mut flows = Vec::new();
    let mut add = |to: Holder, from: Base| {
        let ty = match to {
            Holder::Variable(id) => module.variables[id].ty,
            Holder::Result(id) => module.functions[id].result,
        };
        if ty.refers_to_object() {
            flows.push(Flow { to, from });
        }
    };
    if let Some(kernel) = module.checked_kernel() {
        let parameters = &module.functions[kernel.function].parameters;
        for (&parameter, input) in parameters.iter().zip(&kernel.inputs) {
            let from = match *input {
                Input::Memory(memory) => Base::Object(memory.object),
                Input::Image(object) => Base::Object(object),
                Input::Value(_) | Input::SamplerFlags(_) | Input::BufferWidth(_) => Base::Unknown,
            };
            add(Holder::Variable(parameter), from);
        }
    }
    for (id, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| match &statement.kind {
            StatementKind::Declare { variable, value } => {
                add(Holder::Variable(*variable), base_of(module, *value));
            }
            StatementKind::Assign { target, value } => {
                if let Some(variable) = module.root_variable(*target) {
                    add(Holder::Variable(variable), base_of(module, *value));
                }
            }
            StatementKind::Call {
                result,
                function,
                arguments,
            } => {
                let parameters = &module.functions[*function].parameters;
                for (&parameter, &argument) in parameters.iter().zip(arguments) {
                    add(Holder::Variable(parameter), base_of(module, argument));
                }
                if let Some(result) = *result {
                    add(
                        Holder::Variable(result),
                        Base::Holder(Holder::Result(*function)),
                    );
                }
            }
            StatementKind::Return(Some(value)) => add(Holder::Result(id), base_of(module, *value)),
            // Any other statement that declares a pointer has taken it from memory.
            _ => {
                if let Some(variable) = statement.declared_variable() {
                    add(Holder::Variable(variable), Base::Unknown);
                }
            }
        });
    }
    flows
}

pub struct PointsTo {
    sets: FxHashMap<Holder, PointsToSet>,
}

impl PointsTo {
    pub fn of(module: &Module) -> Self {
        let mut receivers = FxHashMap::<Holder, Vec<Holder>>::default();
        // Each entry is a variable or a result, with an object to add to its set. `None` stands for an unknown object.
        let mut pending = Vec::new();
        for Flow { to, from } in flows(module) {
            match from {
                Base::Holder(giver) => receivers.entry(giver).or_default().push(to),
                Base::Object(object) => pending.push((to, Some(object))),
                Base::Unknown => pending.push((to, None)),
                Base::Null(_) => {}
            }
        }
        let mut sets = FxHashMap::<Holder, PointsToSet>::default();
        while let Some((holder, object)) = pending.pop() {
            let set = sets.entry(holder).or_default();
            let is_new = match object {
                Some(object) => set.objects.insert(object),
                None => !std::mem::replace(&mut set.has_unknown, true),
            };
            if is_new {
                let next = receivers.get(&holder).into_iter().flatten();
                pending.extend(next.map(|&receiver| (receiver, object)));
            }
        }
        Self { sets }
    }

    pub fn of_holder(&self, holder: Holder) -> PointsToSet {
        self.sets.get(&holder).cloned().unwrap_or_default()
    }

    /// What an expression that is a pointer or an image may refer to.
    pub fn of_expression(&self, module: &Module, id: ExpressionId) -> PointsToSet {
        match base_of(module, id) {
            Base::Holder(holder) => self.of_holder(holder),
            Base::Object(object) => PointsToSet {
                objects: BTreeSet::from([object]),
                has_unknown: false,
            },
            Base::Null(_) => PointsToSet::default(),
            Base::Unknown => PointsToSet {
                objects: BTreeSet::new(),
                has_unknown: true,
            },
        }
    }
}

impl PointsToSet {
    /// Whether the pointer may refer to an object of which `test` holds. This is always true if the analysis has lost
    /// track of the pointer.
    pub fn may_be(&self, test: impl Fn(ObjectId) -> bool) -> bool {
        self.has_unknown || self.objects.iter().copied().any(test)
    }

    /// The objects' names, to be put between backticks in a message.
    pub fn names(&self, module: &Module) -> String {
        let names = self.objects.iter().map(|&id| &*module.objects[id].name);
        Vec::from_iter(names).join("` or `")
    }
}
