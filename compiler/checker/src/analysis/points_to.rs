//! The objects that each pointer and each image may refer to.
//!
//! One points-to set serves a variable for the whole kernel, but a function's result is followed back to the arguments of
//! each call. A pointer carries its own bounds when the
//! kernel runs, so no check rests on these sets. They decide what may be written, what is uniform, and
//! what may outlive what.

use crate::ir::{
    ExpressionId, ExpressionKind, FunctionId, Input, Module, ObjectId, StatementKind, VariableId,
    walk,
};
use rustc_hash::{FxHashMap, FxHashSet};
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
            | ExpressionKind::Address(_)
            | ExpressionKind::Part(..)
            | ExpressionKind::Pack(_) => return Base::Unknown,
        }
    }
}

/// All the ways in which pointers and images get into variables and results.
pub fn flows(module: &Module) -> Vec<Flow> {
    let mut flows = flows_from_launch(module);
    for id in module.functions.ids() {
        let result = |callee, _: &[ExpressionId]| vec![Base::Holder(Holder::Result(callee))];
        flows.extend(flows_in(module, id, &result));
    }
    flows
}

fn holds_pointer(module: &Module, holder: Holder) -> bool {
    let ty = match holder {
        Holder::Variable(id) => module.variables[id].ty,
        Holder::Result(id) => module.functions[id].result,
    };
    ty.refers_to_object()
}

fn flows_from_launch(module: &Module) -> Vec<Flow> {
    let Some(kernel) = module.checked_kernel() else {
        return Vec::new();
    };
    let parameters = &module.functions[kernel.function].parameters;
    let flows = parameters
        .iter()
        .zip(&kernel.inputs)
        .map(|(&parameter, input)| Flow {
            to: Holder::Variable(parameter),
            from: match *input {
                Input::Memory(memory) => Base::Object(memory.object),
                Input::Image(object) => Base::Object(object),
                Input::Value(_) | Input::SamplerFlags(_) | Input::BufferWidth(_) => Base::Unknown,
            },
        });
    flows.filter(|it| holds_pointer(module, it.to)).collect()
}

/// What the result of a call with these arguments may be computed from.
type BasesOfResult<'a> = dyn Fn(FunctionId, &[ExpressionId]) -> Vec<Base> + 'a;

/// The flows that the statements of one function make.
fn flows_in(module: &Module, id: FunctionId, bases_of_result: &BasesOfResult<'_>) -> Vec<Flow> {
    let mut flows = Vec::new();
    let mut add = |to: Holder, from: Base| {
        if holds_pointer(module, to) {
            flows.push(Flow { to, from });
        }
    };
    walk(
        &module.functions[id].body,
        &mut |statement| match &statement.kind {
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
                    for base in bases_of_result(*function, arguments) {
                        add(Holder::Variable(result), base);
                    }
                }
            }
            StatementKind::Return(Some(value)) => add(Holder::Result(id), base_of(module, *value)),
            // Any other statement that declares a pointer has taken it from memory.
            _ => {
                if let Some(variable) = statement.declared_variable() {
                    add(Holder::Variable(variable), Base::Unknown);
                }
            }
        },
    );
    flows
}

/// Follows a function's result back through its `flows`. Returns all that is met on the way which is no variable, or
/// which `is_input`.
fn sources_of_result(
    id: FunctionId,
    flows: &[Flow],
    is_input: &dyn Fn(Holder) -> bool,
) -> Vec<Base> {
    let mut givers = FxHashMap::<Holder, Vec<Base>>::default();
    for flow in flows {
        givers.entry(flow.to).or_default().push(flow.from);
    }
    let mut pending = givers.remove(&Holder::Result(id)).unwrap_or_default();
    let mut sources = FxHashSet::default();
    while let Some(base) = pending.pop() {
        match base {
            Base::Holder(holder) => {
                pending.extend(givers.remove(&holder).into_iter().flatten());
                sources.extend(is_input(holder).then_some(base));
            }
            Base::Object(_) | Base::Unknown => drop(sources.insert(base)),
            Base::Null(_) => {}
        }
    }
    Vec::from_iter(sources)
}

/// Adds the flows of a module to `all`. Each call's result comes from that call's own arguments.
fn add_flows_by_call(module: &Module, all: &mut Vec<Flow>) {
    let given = FxHashSet::from_iter(all.iter().map(|flow| flow.to));
    all.extend(flows_from_launch(module));
    let mut sources = FxHashMap::<FunctionId, Vec<Base>>::default();
    for (id, function) in module.functions.iter() {
        let flows = flows_in(module, id, &|callee, arguments| {
            let pairs = module.functions[callee].parameters.iter().zip(arguments);
            let at_call = |&source: &Base| {
                let mut pairs = pairs.clone();
                let pair = pairs.find(|it| source == Base::Holder(Holder::Variable(*it.0)));
                pair.map_or(source, |(_, &argument)| base_of(module, argument))
            };
            let known = sources.get(&callee);
            known.map_or(vec![Base::Unknown], |it| it.iter().map(at_call).collect())
        });
        let is_input = |holder: Holder| {
            matches!(holder, Holder::Variable(it) if function.parameters.contains(&it))
                || given.contains(&holder)
        };
        sources.insert(id, sources_of_result(id, &flows, &is_input));
        all.extend(flows);
    }
}

pub struct PointsTo {
    sets: FxHashMap<Holder, PointsToSet>,
}

impl PointsTo {
    pub fn of(module: &Module) -> Self {
        Self::with_flows(module, Vec::new())
    }

    /// Finds the sets for a module that has these `flows` besides its own.
    pub fn with_flows(module: &Module, mut flows: Vec<Flow>) -> Self {
        add_flows_by_call(module, &mut flows);
        let mut receivers = FxHashMap::<Holder, Vec<Holder>>::default();
        // Each entry is a variable or a result, with an object to add to its set. `None` stands for an unknown object.
        let mut pending = Vec::new();
        for Flow { to, from } in flows {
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
