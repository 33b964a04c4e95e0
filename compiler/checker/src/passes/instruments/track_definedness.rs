//! Makes the use of a value that nothing has written a fault.
//!
//! Each byte that may be unwritten gets a byte of *definedness*, which is 0 once it is written, and otherwise says which variable
//! it comes from. An assignment, a load, a store, an argument and a result copy the definedness with the value. Any computation
//! is a use, and so is a store to a buffer, unless it stores a vector or a struct that is written in part.

use super::add_shadow;
use super::unwritten::{self, Container, is_plain_load};
use crate::analysis::{Analyses, Part, PointsTo, barrier_of, part_named_by};
use crate::ir::{
    Access, Argument, BUFFER_FENCES, Builder, BuiltinCall, BuiltinKind, Collective, Condition,
    ExpressionId, ExpressionKind, FunctionId, Module, NOWHERE, Numeric, PointerPart, Statement,
    StatementKind, Type, Unary, VariableId,
};
use clbind_model::Space;
use clbind_model::checks::Operation;
use clbind_model::instruments::Contents;
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;

/// The atomic functions whose effect does not depend on what the memory holds, by the starts of their names.
const OVERWRITING_ATOMICS: [&str; 6] = [
    "atomic_init",
    "atomic_store",
    "atomic_exchange",
    "atomic_xchg",
    "atom_xchg",
    "atomic_flag_clear",
];

/// The definedness of consecutive bytes.
#[derive(Clone, Copy)]
struct Stretch {
    /// A `ulong` with the address of the first byte's definedness.
    address: ExpressionId,
    bytes: u64,
}

/// How much of a value must be unwritten for its use to be a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Threshold {
    AnyByte,
    AllBytes,
}

struct Tracker<'a> {
    points_to: &'a PointsTo,
    /// The address of the definedness of each private container, and the position of the shadow of each local one.
    places: FxHashMap<Container, u64>,
    /// The definedness with which each source of unwritten bytes starts.
    initial: FxHashMap<Container, u8>,
}

pub(super) fn run(module: &mut Module, analyses: &Analyses) {
    let tracker = Tracker::lay_out(module, analyses);
    let has_local = tracker
        .places
        .keys()
        .any(|it| matches!(it, Container::Local(_)));
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            tracker.before(builder, id, &statement);
            let later = builder.nested(|builder| tracker.after(builder, &statement));
            if has_local {
                fence_shadows(builder, &mut statement);
            }
            builder.block.push(statement);
            builder.block.extend(later);
        });
    }
}

/// Makes a barrier fence global memory too, since the definedness of local memory is there.
fn fence_shadows(builder: &mut Builder<'_>, statement: &mut Statement) {
    if let Some((_, flags)) = barrier_of(statement)
        && let ExpressionKind::Fences(flags) = builder.module.expressions[flags].kind
        && let Some(first) = statement.expressions_mut().into_iter().next()
    {
        *first = builder.expression(ExpressionKind::Fences(flags | BUFFER_FENCES), Numeric::UINT);
    }
}

impl<'a> Tracker<'a> {
    fn lay_out(module: &mut Module, analyses: &'a Analyses) -> Self {
        let sources = unwritten::sources(module, analyses);
        let mut names = Vec::new();
        let mut initial = FxHashMap::default();
        for &source in &sources {
            let name = match source {
                Container::Variable(id) => module.variables[id].name.clone(),
                Container::Local(id) => Some(module.objects[id].name.clone()),
                Container::Result(_) => None,
            };
            // The greatest value is left for all further sources, and has no name.
            if names.len() + 1 < u8::MAX.into() {
                names.push(name.unwrap_or_default().to_string());
                initial.insert(source, names.len() as u8);
            } else {
                initial.insert(source, u8::MAX);
            }
        }
        let mut places = FxHashMap::default();
        let mut private_bytes = 0;
        for container in unwritten::reached(module, analyses, &sources) {
            let ty = match container {
                Container::Variable(id) => module.variables[id].ty,
                Container::Result(id) => module.functions[id].result,
                Container::Local(id) => {
                    let contents =
                        Contents::Definedness(initial.get(&container).copied().unwrap_or(0));
                    places.insert(container, add_shadow(module, id, contents) as u64);
                    continue;
                }
            };
            places.insert(container, private_bytes);
            private_bytes += module.size_of(ty);
        }
        if let Some(instrumented) = module.instrumented_mut() {
            instrumented.definedness_bytes = private_bytes;
            instrumented.interface.unwritten = names;
        }
        Self {
            points_to: &analyses.points_to,
            places,
            initial,
        }
    }

    /// Adds what must come before a statement of the function `id`.
    fn before(&self, builder: &mut Builder<'_>, id: FunctionId, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                let target = self.of_variable(builder, *variable);
                match self.initial.get(&Container::Variable(*variable)) {
                    Some(&initial) => set(builder, &target, initial),
                    None => self.pass_on(builder, *value, &target),
                }
            }
            StatementKind::Assign { target, value } => {
                let target = self.of_expression(builder, *target);
                self.pass_on(builder, *value, &target);
            }
            StatementKind::Store { access, value, .. } => self.store(builder, access, *value),
            StatementKind::Return(Some(value)) => {
                let ty = builder.type_of(*value);
                let target = self.of_whole(builder, Container::Result(id), ty);
                self.pass_on(builder, *value, &target);
            }
            StatementKind::Call {
                function,
                arguments,
                ..
            } => {
                let parameters = builder.module.functions[*function].parameters.clone();
                for (&argument, parameter) in arguments.iter().zip(parameters) {
                    let target = self.of_variable(builder, parameter);
                    self.pass_on(builder, argument, &target);
                }
            }
            StatementKind::If { arms, .. } => {
                // Each test is evaluated only if those before it have failed.
                let is_reached = builder.number(1, Numeric::INT);
                let is_reached = (arms.len() > 1).then(|| builder.copy(is_reached));
                for arm in arms {
                    let Some(is_reached) = is_reached else {
                        return self.uses(builder, arm.test);
                    };
                    builder.when(is_reached, |builder| {
                        self.uses(builder, arm.test);
                        let fails = builder.unary(Unary::Not, arm.test);
                        builder.assign(is_reached, fails);
                    });
                }
            }
            _ if is_plain_load(statement) => self.load(builder, statement),
            StatementKind::Builtin(call) => self.builtin(builder, call),
            StatementKind::Switch { value, .. } => self.uses(builder, *value),
            // The operands of a check are used again by the statement that it guards.
            _ => {}
        }
    }

    /// Adds what must follow a statement.
    fn after(&self, builder: &mut Builder<'_>, statement: &Statement) {
        let Some(result) = statement.declared_variable() else {
            return;
        };
        let target = self.of_variable(builder, result);
        match statement.kind {
            StatementKind::Call { function, .. } => {
                let ty = builder.module.variables[result].ty;
                let source = self.of_whole(builder, Container::Result(function), ty);
                copy(builder, &source, &target);
            }
            StatementKind::Builtin(_) if !is_plain_load(statement) => set(builder, &target, 0),
            _ => {}
        }
    }

    fn load(&self, builder: &mut Builder<'_>, statement: &Statement) {
        let (Some(access), Some(result)) =
            (statement.accesses().pop(), statement.declared_variable())
        else {
            return;
        };
        self.uses(builder, access.pointer);
        let source = self.of_access(builder, access);
        let target = self.of_variable(builder, result);
        copy(builder, &source, &target);
    }

    fn store(&self, builder: &mut Builder<'_>, access: &Access, value: ExpressionId) {
        self.uses(builder, access.pointer);
        let space = builder.type_of(access.pointer).pointer().map(|it| it.space);
        if space == Some(Space::Global) && part_named_by(builder.module, value).is_some() {
            return self.check_uses(builder, value, threshold_for(access.ty));
        }
        let target = self.of_access(builder, access);
        self.pass_on(builder, value, &target);
    }

    fn builtin(&self, builder: &mut Builder<'_>, call: &BuiltinCall) {
        let only_passed_on = match (call.kind, Collective::named(&call.name)) {
            (BuiltinKind::Instrument, _) => return,
            (BuiltinKind::Assembly { outputs }, _) => outputs.into(),
            (BuiltinKind::Collective, Some(Collective::Broadcast | Collective::Shuffle)) => 1,
            _ => 0,
        };
        let overwrites = OVERWRITING_ATOMICS
            .iter()
            .any(|it| call.name.starts_with(it));
        for argument in call.arguments.iter().skip(only_passed_on) {
            match argument {
                Argument::Value(value) => {
                    self.check_uses(builder, *value, threshold_for(builder.type_of(*value)));
                }
                Argument::Pointer(access) => {
                    self.uses(builder, access.pointer);
                    let memory = self.of_access(builder, access);
                    if overwrites || access.writes && call.kind != BuiltinKind::Atomic {
                        set(builder, &memory, 0);
                    } else {
                        check(builder, &memory, Threshold::AnyByte);
                    }
                }
            }
        }
    }

    /// Adds the statements for a value that goes to `target`, which is empty if that is not tracked.
    fn pass_on(&self, builder: &mut Builder<'_>, value: ExpressionId, target: &[Stretch]) {
        if part_named_by(builder.module, value).is_none() {
            self.uses(builder, value);
        }
        let source = self.of_expression(builder, value);
        copy(builder, &source, target);
    }

    fn uses(&self, builder: &mut Builder<'_>, id: ExpressionId) {
        self.check_uses(builder, id, Threshold::AnyByte);
    }

    /// Adds a check for each tracked value that an expression uses, under the conditions on which it is evaluated.
    fn check_uses(&self, builder: &mut Builder<'_>, id: ExpressionId, threshold: Threshold) {
        let module = &*builder.module;
        let expression = &module.expressions[id];
        if part_named_by(module, id).is_some() {
            let outer_span = std::mem::replace(&mut builder.span, expression.span);
            let stretches = self.of_expression(builder, id);
            check(builder, &stretches, threshold);
            builder.span = outer_span;
            return;
        }
        // An operator on vectors leaves the lanes apart, so a lane that is never needed may stay unwritten.
        let threshold = threshold_for(expression.ty);
        let is_scalar = |id| {
            module
                .type_of(id)
                .numeric()
                .is_some_and(|it| !it.is_vector())
        };
        let mut operands = Vec::new();
        expression
            .kind
            .for_each_operand(&mut |it| operands.push((it, None)));
        let is_computed = |it: &(ExpressionId, _)| part_named_by(module, it.0).is_none();
        match expression.kind {
            ExpressionKind::Select { test, .. } if is_scalar(test) => {
                operands[1].1 = Some((test, true));
                operands[2].1 = Some((test, false));
            }
            ExpressionKind::Binary { operator, left, .. }
                if operator.is_logical() && is_scalar(left) =>
            {
                operands[1].1 = Some((left, operator == Binary::And));
            }
            // These only move values, some of which may be dropped.
            ExpressionKind::Select { .. } | ExpressionKind::Aggregate(_) => {
                operands.retain(is_computed)
            }
            ExpressionKind::Call(ref call)
                if call.name.ends_with("select") || call.name.starts_with("shuffle") =>
            {
                operands.retain(is_computed);
            }
            _ => {}
        }
        for (operand, condition) in operands {
            let checks = builder.nested(|builder| self.check_uses(builder, operand, threshold));
            match condition {
                _ if checks.is_empty() => {}
                None => builder.block.extend(checks),
                Some((test, true)) => builder.branch(test, checks, Vec::new()),
                Some((test, false)) => builder.branch(test, Vec::new(), checks),
            }
        }
    }

    fn of_whole(&self, builder: &mut Builder<'_>, container: Container, ty: Type) -> Vec<Stretch> {
        let bytes = builder.module.size_of(ty);
        let address = self.places.get(&container).map(|&it| builder.ulong(it));
        Vec::from_iter(address.map(|address| Stretch { address, bytes }))
    }

    fn of_variable(&self, builder: &mut Builder<'_>, id: VariableId) -> Vec<Stretch> {
        self.of_whole(
            builder,
            Container::Variable(id),
            builder.module.variables[id].ty,
        )
    }

    /// The definedness of an expression, if that is a tracked variable or a fixed part of one.
    fn of_expression(&self, builder: &mut Builder<'_>, id: ExpressionId) -> Vec<Stretch> {
        let Some(Part {
            variable,
            mut ranges,
        }) = part_named_by(builder.module, id)
        else {
            return Vec::new();
        };
        let Some(&start) = self.places.get(&Container::Variable(variable)) else {
            return Vec::new();
        };
        // The fourth lane of a vector of three is padding.
        if let ([only], Some(ty)) = (&mut ranges[..], builder.type_of(id).numeric()) {
            only.end = only.start + ty.lane().size() * u64::from(ty.lanes);
        }
        let stretch = |range: std::ops::Range<u64>| Stretch {
            address: builder.ulong(start + range.start),
            bytes: range.end - range.start,
        };
        ranges.into_iter().map(stretch).collect()
    }

    /// The definedness of the memory that an access reaches, if it may be tracked.
    fn of_access(&self, builder: &mut Builder<'_>, access: &Access) -> Vec<Stretch> {
        let pointer = access.pointer;
        let bytes = builder.module.size_of(access.ty) * access.count;
        let mut address = None;
        for object in self
            .points_to
            .of_expression(builder.module, pointer)
            .objects
        {
            let container = Container::of_object(builder.module, object);
            let Some((container, &place)) = container.and_then(|it| self.places.get_key_value(&it))
            else {
                continue;
            };
            let length = builder.part(PointerPart::Length, pointer);
            let mut start = builder.ulong(place);
            if let Container::Local(_) = container {
                start = builder.instrument("local_definedness", &[start, length]);
            }
            let origin = builder.part(PointerPart::Origin, pointer);
            let is_accessed =
                builder.with_constant(Binary::Equal, origin, object.index() as i128 + 1);
            let unit = builder
                .type_of(pointer)
                .pointer()
                .map_or(1, |it| it.unit.size());
            let arguments = [
                is_accessed,
                start,
                builder.part(PointerPart::Index, pointer),
                builder.ulong(unit),
                length,
                builder.ulong(bytes),
                address.unwrap_or_else(|| builder.ulong(NOWHERE)),
            ];
            address = Some(builder.instrument("locate", &arguments));
        }
        Vec::from_iter(address.map(|address| Stretch { address, bytes }))
    }
}

/// A scalar must be whole, but a vector or a struct may be passed on with parts that are never needed.
fn threshold_for(ty: Type) -> Threshold {
    match ty {
        Type::Numeric(numeric) if numeric.is_vector() => Threshold::AllBytes,
        Type::Record(_) | Type::Array(_) => Threshold::AllBytes,
        _ => Threshold::AnyByte,
    }
}

fn set(builder: &mut Builder<'_>, target: &[Stretch], definedness: u8) {
    for stretch in target {
        let [bytes, value] = [stretch.bytes, definedness.into()].map(|it| builder.ulong(it));
        builder.instrument("set_definedness", &[stretch.address, bytes, value]);
    }
}

/// Copies definedness, stretch by stretch. Bytes that `source` lacks count as written.
fn copy(builder: &mut Builder<'_>, source: &[Stretch], target: &[Stretch]) {
    let mut sources = source.iter().copied();
    let mut present = sources.next();
    for mut rest in target.iter().copied() {
        while let Some(from) = present.filter(|_| rest.bytes > 0) {
            let bytes = from.bytes.min(rest.bytes);
            let count = builder.ulong(bytes);
            builder.instrument("copy_definedness", &[rest.address, from.address, count]);
            rest = rest.after(builder, bytes);
            present = Some(from.after(builder, bytes))
                .filter(|it| it.bytes > 0)
                .or_else(|| sources.next());
        }
        if rest.bytes > 0 {
            set(builder, &[rest], 0);
        }
    }
}

impl Stretch {
    /// The rest of the stretch after its first `bytes`.
    fn after(self, builder: &mut Builder<'_>, bytes: u64) -> Self {
        // The sum saturates, so that the address of untracked bytes stays what it is.
        let step = builder.ulong(bytes);
        Self {
            address: builder.call("add_sat", &[self.address, step], Numeric::ULONG.into()),
            bytes: self.bytes - bytes,
        }
    }
}

/// Adds the check that a value is written.
fn check(builder: &mut Builder<'_>, stretches: &[Stretch], threshold: Threshold) {
    let (search, join) = match threshold {
        Threshold::AnyByte => ("find_unwritten", "max"),
        Threshold::AllBytes => ("find_wholly_unwritten", "min"),
    };
    let mut found = None;
    for stretch in stretches {
        let bytes = builder.ulong(stretch.bytes);
        let own = builder.instrument(search, &[stretch.address, bytes]);
        found = Some(found.map_or(own, |it| {
            builder.call(join, &[it, own], Numeric::ULONG.into())
        }));
    }
    if let Some(offset) = found {
        let condition = Condition::Expected {
            test: builder.unary(Unary::Not, offset),
            offset,
            length: builder.ulong(0),
            operation: Operation::Use,
        };
        builder.check(condition);
    }
}
