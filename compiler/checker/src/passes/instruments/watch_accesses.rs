//! Puts a check for races before each access to an object that has a shadow.

use crate::analysis::{PointsTo, UsedBytes, access_kind, image_access};
use crate::ir::{
    Argument, Builder, BuiltinKind, CheckId, Condition, ExpressionId, ExpressionKind, Input,
    Module, Numeric, PointerPart, Statement, StatementKind, Type, VariableId, WatchedAccess,
};
use clbind_model::instruments::{AccessKind, PIXEL_BYTES, Severity, coordinate_bits};
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An access that has more separate ranges than this is watched from its first byte to its last.
const MAX_RANGES: usize = 16;

pub(super) struct Watch<'a> {
    pub points_to: &'a PointsTo,
    pub used_bytes: &'a UsedBytes,
    pub severity: Severity,
}

/// An access as the race detector sees it.
pub(super) struct SharedAccess {
    /// The pointer or the image.
    pub target: ExpressionId,
    pub kind: AccessKind,
    is_asynchronous: bool,
    /// The bytes that can race, counted from the start of the access. They leave out padding, and what is loaded but never used.
    pub ranges: Vec<Range<u64>>,
}

impl Watch<'_> {
    pub(super) fn accesses_of(&self, module: &Module, statement: &Statement) -> Vec<SharedAccess> {
        let mut found = Vec::new();
        for access in statement.accesses() {
            let size = module.size_of(access.ty);
            let mut ranges = Vec::new();
            for position in 0..access.count {
                add_bytes_with_values(module, access.ty, position * size, &mut ranges);
            }
            if let Some(used) = self.used_bytes_of_load(module, statement, size) {
                ranges = intersection(&ranges, &merged(used));
            }
            let kind = match access_kind(statement, access) {
                // A kernel may read a value just to see whether an atomic function is worth calling.
                AccessKind::Read if self.severity == Severity::Warning => AccessKind::VolatileRead,
                // This is the expected value of a compare-and-exchange, which is not always written.
                AccessKind::Write if matches!(statement.kind, StatementKind::Builtin(_)) => {
                    AccessKind::Read
                }
                kind => kind,
            };
            found.push(SharedAccess {
                target: access.pointer,
                kind,
                is_asynchronous: access.is_asynchronous,
                ranges: limited(merged(ranges)),
            });
        }
        if let StatementKind::Builtin(call) = &statement.kind
            && let Some((target, kind)) = image_access(call)
        {
            let bytes = match call.arguments.last() {
                Some(&Argument::Value(colour)) if kind == AccessKind::Write => {
                    module.size_of(module.type_of(colour))
                }
                _ => PIXEL_BYTES,
            };
            found.push(SharedAccess {
                target,
                kind,
                is_asynchronous: false,
                ranges: Vec::from_iter(Some(0..bytes.min(PIXEL_BYTES))),
            });
        }
        found
    }

    /// For a load or a `vload` function whose elements have `size` bytes in memory, returns the bytes there that the kernel uses.
    fn used_bytes_of_load(
        &self,
        module: &Module,
        statement: &Statement,
        size: u64,
    ) -> Option<Vec<Range<u64>>> {
        let result = statement.declared_variable()?;
        let loaded_size = match &statement.kind {
            StatementKind::Load { .. } => return Some(self.used_bytes.of_variable(module, result)),
            // The lanes of `vload_half` are wider than the elements that they come from.
            StatementKind::Builtin(call) if call.name.starts_with("vload") => {
                module.variables[result].ty.numeric()?.lane().size()
            }
            _ => return None,
        };
        let in_memory =
            |it: Range<u64>| it.start / loaded_size * size..it.end.div_ceil(loaded_size) * size;
        let used = self.used_bytes.of_variable(module, result);
        Some(used.into_iter().map(in_memory).collect())
    }
}

/// Adds the ranges of the bytes that are no padding, for a value of the type `ty` that starts at `start`.
fn add_bytes_with_values(module: &Module, ty: Type, start: u64, ranges: &mut Vec<Range<u64>>) {
    match ty {
        _ if !module.has_padding(ty) => ranges.push(start..start + module.size_of(ty)),
        Type::Numeric(it) => ranges.push(start..start + it.lane().size() * u64::from(it.lanes)),
        Type::Record(id) => {
            for field in &module.records[id].fields {
                add_bytes_with_values(module, field.ty, start + field.offset, ranges);
            }
        }
        Type::Array(id) => {
            let array = &module.arrays[id];
            for index in 0..array.length {
                let start = start + index * module.size_of(array.element);
                add_bytes_with_values(module, array.element, start, ranges);
            }
        }
        Type::Void | Type::Pointer(_) | Type::Image(..) | Type::Sampler | Type::Opaque(..) => {}
    }
}

/// Sorts ranges, and joins those that touch.
fn merged(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|it| !it.is_empty());
    ranges.sort_by_key(|it| it.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}

fn intersection(first: &[Range<u64>], second: &[Range<u64>]) -> Vec<Range<u64>> {
    let common = |a: &Range<u64>, b: &Range<u64>| a.start.max(b.start)..a.end.min(b.end);
    let pairs = first
        .iter()
        .flat_map(|a| second.iter().map(move |b| common(a, b)));
    pairs.filter(|it| !it.is_empty()).collect()
}

fn limited(ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    match &ranges[..] {
        [first, .., last] if ranges.len() > MAX_RANGES => {
            Vec::from_iter(Some(first.start..last.end))
        }
        _ => ranges,
    }
}

/// Where an access is, as `ulong`s. The fields mean what those of [`WatchedAccess`] do.
struct Position {
    origin: ExpressionId,
    index: ExpressionId,
    unit: u64,
    length: ExpressionId,
    pixel: Option<(usize, ExpressionId)>,
}

pub(super) fn run(module: &mut Module, watch: &Watch<'_>) {
    let image_origins = pass_origins_of_images(module);
    let mut sides_by_check = FxHashMap::<CheckId, (ExpressionId, Vec<ExpressionId>)>::default();
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Check(check) = &statement.kind
                && let Condition::HasPixel {
                    coordinates, sides, ..
                } = &check.condition
            {
                sides_by_check.insert(check.id, (*coordinates, sides.clone()));
            }
            for access in watch.accesses_of(builder.module, &statement) {
                let mut objects = watch
                    .points_to
                    .of_expression(builder.module, access.target)
                    .objects;
                let cells = builder.module.instrumented().map(|it| &it.cells);
                objects.retain(|id| {
                    cells
                        .and_then(|it| it.get(id)?.position(access.kind))
                        .is_some()
                });
                if objects.is_empty() {
                    continue;
                }
                let pixel = statement
                    .guards()
                    .iter()
                    .find_map(|it| sides_by_check.get(it));
                let position = match (builder.type_of(access.target).pointer(), pixel) {
                    (Some(ty), _) => position_of_pointer(builder, access.target, ty.unit.size()),
                    (None, Some((coordinates, sides))) => {
                        let image = builder.module.root_variable(access.target);
                        let Some(&origin) = image.and_then(|it| image_origins.get(&it)) else {
                            continue;
                        };
                        position_of_pixel(builder, origin, *coordinates, sides)
                    }
                    // Only an image that is never written can be read through a sampler.
                    (None, None) => continue,
                };
                let value = written_value(builder, &mut statement);
                for &object in &objects {
                    for bytes in &access.ranges {
                        builder.check(Condition::Unraced(Box::new(WatchedAccess {
                            object,
                            kind: access.kind,
                            is_asynchronous: access.is_asynchronous,
                            origin: position.origin,
                            index: position.index,
                            unit: position.unit,
                            length: position.length,
                            bytes: bytes.clone(),
                            value,
                            pixel: position.pixel,
                        })));
                    }
                }
            }
            builder.block.push(statement);
        });
    }
}

/// Computes the value that a store or a write to an image has, ahead of that statement, and returns it.
fn written_value(builder: &mut Builder<'_>, statement: &mut Statement) -> Option<ExpressionId> {
    let value = match &mut statement.kind {
        StatementKind::Store { value, .. } => value,
        StatementKind::Builtin(call) if call.kind == BuiltinKind::ImageWrite => {
            match call.arguments.last_mut()? {
                Argument::Value(colour) => colour,
                Argument::Pointer(_) => return None,
            }
        }
        _ => return None,
    };
    if builder.module.root_variable(*value).is_none() {
        *value = builder.copy(*value);
    }
    Some(*value)
}

fn position_of_pointer(builder: &mut Builder<'_>, pointer: ExpressionId, unit: u64) -> Position {
    Position {
        origin: builder.part(PointerPart::Origin, pointer),
        index: builder.part(PointerPart::Index, pointer),
        unit,
        length: builder.part(PointerPart::Length, pointer),
        pixel: None,
    }
}

/// Coordinates outside the image give the position of another pixel or of none, but then the launch has a fault anyway.
fn position_of_pixel(
    builder: &mut Builder<'_>,
    origin: ExpressionId,
    coordinates: ExpressionId,
    sides: &[ExpressionId],
) -> Position {
    let mut index = builder.ulong(0);
    let mut packed = builder.ulong(0);
    let mut length = builder.ulong(PIXEL_BYTES);
    for (axis, &side) in sides.iter().enumerate().rev() {
        let side = builder.convert(side, Numeric::ULONG);
        let coordinate = builder.lane(coordinates, axis as u8);
        let coordinate = builder.convert(coordinate, Numeric::ULONG);
        let rows = builder.binary(Binary::Multiply, index, side);
        index = builder.binary(Binary::Add, rows, coordinate);
        let higher = builder.with_constant(
            Binary::ShiftLeft,
            packed,
            coordinate_bits(sides.len()).into(),
        );
        packed = builder.binary(Binary::BitOr, higher, coordinate);
        length = builder.binary(Binary::Multiply, length, side);
    }
    let shown = builder.with_constant(Binary::Multiply, packed, PIXEL_BYTES.into());
    Position {
        origin,
        index,
        unit: PIXEL_BYTES,
        length,
        pixel: Some((sides.len(), shown)),
    }
}

/// Gives each helper function one more parameter for each of its images, which holds the number of the image's object.
/// Returns that number for each parameter that is an image.
fn pass_origins_of_images(module: &mut Module) -> FxHashMap<VariableId, ExpressionId> {
    let mut origins = FxHashMap::default();
    let Some((kernel, inputs)) = module
        .checked_kernel()
        .map(|it| (it.function, it.inputs.clone()))
    else {
        return origins;
    };
    for id in module.functions.ids() {
        for (position, parameter) in module.functions[id]
            .parameters
            .clone()
            .into_iter()
            .enumerate()
        {
            if !matches!(module.variables[parameter].ty, Type::Image(..)) {
                continue;
            }
            let mut builder = module.builder();
            let origin = match inputs.get(position) {
                Some(Input::Image(object)) if id == kernel => {
                    builder.ulong(object.index() as u64 + 1)
                }
                _ => {
                    let added = builder.temporary(Numeric::ULONG.into());
                    builder.module.functions[id].parameters.push(added);
                    builder.variable(added)
                }
            };
            origins.insert(parameter, origin);
        }
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Call { arguments, .. } = &mut statement.kind {
                let origin_of =
                    |&argument: &ExpressionId| match builder.module.expressions[argument].kind {
                        ExpressionKind::Variable(variable) => origins.get(&variable).copied(),
                        _ => None,
                    };
                let added = Vec::from_iter(arguments.iter().filter_map(origin_of));
                arguments.extend(added);
            }
            builder.block.push(statement);
        });
    }
    origins
}
