//! Which bytes of each variable's value matter to the kernel.
//!
//! A load of a vector or a struct reads all of it, even if the kernel then uses one lane or one field. The other bytes cannot race.

use crate::ir::{ExpressionId, ExpressionKind, Module, StatementKind, Type, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Some bytes of a variable.
pub struct Part {
    pub variable: VariableId,
    /// The ranges of bytes in the order of the part's own, which for chosen lanes may be any.
    pub ranges: Vec<Range<u64>>,
}

/// The bytes that an expression names, if it is a variable or a fixed part of one.
pub fn part_named_by(module: &Module, id: ExpressionId) -> Option<Part> {
    let size = module.size_of(module.type_of(id));
    let within = |whole: ExpressionId, offset: u64| {
        let Part { variable, ranges } = part_named_by(module, whole)?;
        let start = ranges.first()?.start + offset;
        let ranges = Vec::from_iter(Some(start..start + size));
        Some(Part { variable, ranges })
    };
    match module.expressions[id].kind {
        ExpressionKind::Variable(variable) => Some(Part {
            variable,
            ranges: Vec::from_iter(Some(0..size)),
        }),
        ExpressionKind::Field(record, position) => match module.type_of(record) {
            Type::Record(ty) => within(record, module.records[ty].fields[position].offset),
            _ => None,
        },
        ExpressionKind::Element(array, index) => within(array, index * size),
        ExpressionKind::Swizzle(vector, ref lanes) => {
            let whole = part_named_by(module, vector)?;
            let lane_bytes = module.type_of(vector).numeric()?.lane().size();
            let range_of = |&lane: &u8| match &whole.ranges[..] {
                [all] => {
                    let start = all.start + u64::from(lane) * lane_bytes;
                    Some(start..start + lane_bytes)
                }
                chosen => chosen.get(usize::from(lane)).cloned(),
            };
            Some(Part {
                variable: whole.variable,
                ranges: lanes.iter().map(range_of).collect::<Option<_>>()?,
            })
        }
        _ => None,
    }
}

pub struct UsedBytes {
    /// The ranges of each variable that some statement reads, other than to pass each lane or field on to its place in another.
    read: FxHashMap<VariableId, Vec<Range<u64>>>,
    /// The variables that each one is passed on to in that way.
    copies: FxHashMap<VariableId, Vec<VariableId>>,
}

impl UsedBytes {
    pub fn of(module: &Module) -> Self {
        let mut used = Self {
            read: FxHashMap::default(),
            copies: FxHashMap::default(),
        };
        let as_variable = |id: ExpressionId| match module.expressions[id].kind {
            ExpressionKind::Variable(variable) => Some(variable),
            _ => None,
        };
        module.for_each_statement(&mut |statement| match statement.kind {
            StatementKind::Declare { variable, value } => used.add_flow(module, variable, value),
            StatementKind::Assign { target, value } => match as_variable(target) {
                Some(variable) => used.add_flow(module, variable, value),
                None => used.add_reads(module, value),
            },
            StatementKind::Call {
                function,
                ref arguments,
                ..
            } => {
                for (&parameter, &argument) in
                    module.functions[function].parameters.iter().zip(arguments)
                {
                    used.add_flow(module, parameter, argument);
                }
            }
            _ => statement
                .expressions()
                .into_iter()
                .for_each(|it| used.add_reads(module, it)),
        });
        used
    }

    /// Notes that `target` gets a value, each of whose bytes matters only if that byte of `target` does.
    fn add_flow(&mut self, module: &Module, target: VariableId, value: ExpressionId) {
        let ty = module.type_of(value);
        let is_vector = ty.numeric().is_some_and(|it| it != it.lane());
        match module.expressions[value].kind {
            ExpressionKind::Variable(source) => self.copies.entry(source).or_default().push(target),
            ref kind @ (ExpressionKind::Unary(..) | ExpressionKind::Binary { .. }) if is_vector => {
                kind.for_each_operand(&mut |operand| match module.type_of(operand) == ty {
                    true => self.add_flow(module, target, operand),
                    false => self.add_reads(module, operand),
                });
            }
            _ => self.add_reads(module, value),
        }
    }

    fn add_reads(&mut self, module: &Module, id: ExpressionId) {
        match part_named_by(module, id) {
            Some(part) => self
                .read
                .entry(part.variable)
                .or_default()
                .extend(part.ranges),
            None => {
                let kind = &module.expressions[id].kind;
                kind.for_each_operand(&mut |operand| self.add_reads(module, operand));
            }
        }
    }

    /// The ranges of a variable's bytes that may be read, from it or from a copy of it. They may overlap.
    pub fn of_variable(&self, module: &Module, id: VariableId) -> Vec<Range<u64>> {
        let mut ranges = Vec::new();
        let mut seen = FxHashSet::from_iter([id]);
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let variable = &module.variables[id];
            if variable.object.is_some() {
                ranges.push(0..module.size_of(variable.ty));
            }
            ranges.extend(self.read.get(&id).into_iter().flatten().cloned());
            let copies = self.copies.get(&id).into_iter().flatten();
            pending.extend(copies.filter(|&&copy| seen.insert(copy)));
        }
        ranges
    }
}
