//! Runs a kernel's tree, to find out whether it is valid, how much memory it needs, and whether it races.
//!
//! The generator uses this to choose among its attempts. No verdict of clbind is compared with it.
//! Since no index and no condition depends on written memory, the work-items can run one after the other.

use super::conflicts::{Effect, Party, Touch, Verdict, verdict};
use super::expression::{
    self, Expression, INT, LONG, Operation, Query, SCALAR_TYPES, SIZE_T, VARIABLES, Value,
};
use super::kernel::{Fence, Kernel, Kind, Statement};
use super::memory::{Action, Base, CELL, OBJECTS, Object, Place, Space, X};
use std::ops::Range;

/// No object is larger than this.
const MAX_BYTES: i128 = 4096;
/// A work-item that runs more statements than this is taken not to end.
const MAX_STEPS: usize = 600;
/// An object may not be accessed more often than this, which keeps the search for conflicts short.
const MAX_TOUCHES: usize = 1500;

/// What a valid launch does.
pub struct Behaviour {
    pub verdict: Verdict,
    /// How many bytes each object needs.
    pub extents: [usize; OBJECTS.len()],
    /// Whether some work-item returns while others of its work-group go on to a barrier.
    pub leaves_barriers: bool,
}

/// Returns `None` if the launch is undefined for another reason than a race, or is too large.
pub fn simulate(kernel: &Kernel) -> Option<Behaviour> {
    let mut touches = [const { Vec::new() }; OBJECTS.len()];
    let mut leaves_barriers = false;
    for group in 0..kernel.shape.group_count() {
        let mut first_intervals = None;
        for item in 0..kernel.shape.group_size() {
            let mut work_item = WorkItem {
                kernel,
                touches: &mut touches,
                group,
                item,
                variables: [INT.wrap(0); VARIABLES.len()],
                pointers: [(X, 0); 2],
                intervals: [0; 2],
                steps: 0,
            };
            for (position, &scalar) in kernel.scalars.iter().enumerate() {
                work_item.variables[position] = SCALAR_TYPES[position].wrap(scalar.into());
            }
            work_item.run(&kernel.body)?;
            leaves_barriers |=
                *first_intervals.get_or_insert(work_item.intervals) != work_item.intervals;
        }
    }
    if leaves_barriers
        && kernel
            .body
            .contains(|kind| matches!(kind, Kind::Copy { .. }))
    {
        return None;
    }
    let extents = touches
        .each_ref()
        .map(|it| it.iter().map(|touch| touch.bytes.end).max().unwrap_or(0));
    let verdicts = OBJECTS.map(|object| verdict(object.space, &mut touches[object.number]));
    Some(Behaviour {
        verdict: verdicts.into_iter().max()?,
        extents,
        leaves_barriers,
    })
}

/// How a statement ends.
#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

struct WorkItem<'a> {
    kernel: &'a Kernel,
    touches: &'a mut [Vec<Touch>; OBJECTS.len()],
    group: usize,
    /// The work-item's number in its work-group.
    item: usize,
    variables: [Value; VARIABLES.len()],
    /// The object of each pointer, with its offset in words.
    pointers: [(Object, i128); 2],
    /// For each space, how many barriers with its fence have been passed.
    intervals: [usize; 2],
    steps: usize,
}

impl WorkItem<'_> {
    fn query(&self, query: Query, dimension: usize) -> usize {
        let shape = &self.kernel.shape;
        let coordinate = |number: usize, sizes: [usize; 3]| {
            number / sizes[..dimension].iter().product::<usize>() % sizes[dimension]
        };
        match query {
            Query::GlobalId => {
                let first = coordinate(self.group, shape.groups) * shape.local[dimension];
                shape.offset[dimension] + first + coordinate(self.item, shape.local)
            }
            Query::LocalId => coordinate(self.item, shape.local),
            Query::GroupId => coordinate(self.group, shape.groups),
            Query::GlobalSize => shape.global()[dimension],
            Query::LocalSize => shape.local[dimension],
            Query::Groups => shape.groups[dimension],
            Query::Offset => shape.offset[dimension],
        }
    }

    /// Evaluates all operands, even those that C would skip, so each of them must be defined.
    fn evaluate(&self, expression: &Expression) -> Option<Value> {
        let operand = |position: usize| self.evaluate(&expression.operands[position]);
        Some(match expression.operation {
            Operation::Constant(number) if i32::try_from(number).is_ok() => INT.wrap(number.into()),
            Operation::Constant(number) => LONG.wrap(number.into()),
            Operation::Variable(variable) => self.variables[variable.0],
            Operation::Query(query, dimension) => SIZE_T.wrap(self.query(query, dimension) as i128),
            Operation::Data => {
                let index = usize::try_from(operand(0)?.number).ok()?;
                INT.wrap((*self.kernel.data.get(index)?).into())
            }
            Operation::Cast(ty) | Operation::Helper(ty) => ty.wrap(operand(0)?.number),
            Operation::Binary(operator) => expression::apply(operator, operand(0)?, operand(1)?)?,
            Operation::Builtin(function) => expression::call(function, operand(0)?, operand(1)?)?,
            Operation::Select => {
                let arms = [operand(1)?, operand(2)?];
                let chosen = arms[usize::from(operand(0)?.number == 0)];
                arms[0].ty.common(arms[1].ty).wrap(chosen.number)
            }
        })
    }

    fn operand(&self, statement: &Statement, position: usize) -> Option<i128> {
        Some(self.evaluate(&statement.operands[position])?.number)
    }

    fn run_all(&mut self, statements: &[Statement]) -> Option<Flow> {
        for statement in statements {
            match self.run(statement)? {
                Flow::Next => {}
                jump => return Some(jump),
            }
        }
        Some(Flow::Next)
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps <= MAX_STEPS).then_some(())
    }

    fn run(&mut self, statement: &Statement) -> Option<Flow> {
        self.step()?;
        let body = &statement.body;
        match statement.kind {
            Kind::Declare(ty, variable) => {
                self.variables[variable.0] = ty.wrap(self.operand(statement, 0)?)
            }
            Kind::Assign(variable) => {
                let ty = self.variables[variable.0].ty;
                self.variables[variable.0] = ty.wrap(self.operand(statement, 0)?);
            }
            Kind::Point(pointer, objects) => {
                let arm = usize::from(self.operand(statement, 0)? == 0);
                self.point(pointer, objects[arm], self.operand(statement, 1 + arm)?)?;
            }
            Kind::Advance(pointer) => {
                let (object, offset) = self.pointers[pointer];
                self.point(pointer, object, offset + self.operand(statement, 0)?)?;
            }
            Kind::SwapPointers(_) => self.pointers.swap(0, 1),
            Kind::Access(place, action) => self.access(statement, place, action)?,
            Kind::Barrier(fence) => self.pass(fence),
            Kind::Copy { to, from } => {
                self.copy(statement, [to, from])?;
                self.run_all(body)?;
                self.pass(Fence::Both);
            }
            Kind::If => {
                if let Some(arm) = body.get(usize::from(self.operand(statement, 0)? == 0)) {
                    return self.run(arm);
                }
            }
            Kind::Switch => {
                let case = usize::try_from(self.operand(statement, 0)?).unwrap_or(body.len());
                if case < body.len() {
                    return self.run_all(&body[case..body.len().min((case | 1) + 1)]);
                }
            }
            Kind::For(..) | Kind::While | Kind::DoWhile => return self.repeat(statement),
            Kind::Break => return Some(Flow::Break),
            Kind::Continue => return Some(Flow::Continue),
            Kind::Return => return Some(Flow::Return),
            Kind::Block => return self.run_all(body),
            Kind::Helper => {
                let variables = self.variables;
                let pointers = self.pointers;
                self.run_all(body)?;
                self.variables = variables;
                self.pointers = pointers;
            }
        }
        Some(Flow::Next)
    }

    fn repeat(&mut self, statement: &Statement) -> Option<Flow> {
        let mut condition = 0;
        if let Kind::For(ty, counter) = statement.kind {
            self.variables[counter.0] = ty.wrap(self.operand(statement, 0)?);
            condition = 1;
        }
        let mut skips_test = matches!(statement.kind, Kind::DoWhile);
        while std::mem::take(&mut skips_test) || self.operand(statement, condition)? != 0 {
            self.step()?;
            match self.run_all(&statement.body)? {
                Flow::Break => break,
                Flow::Return => return Some(Flow::Return),
                Flow::Next | Flow::Continue => {}
            }
            if let Kind::For(ty, counter) = statement.kind {
                self.variables[counter.0] = ty.wrap(self.operand(statement, 2)?);
            }
        }
        Some(Flow::Next)
    }

    fn point(&mut self, pointer: usize, object: Object, offset: i128) -> Option<()> {
        self.pointers[pointer] = (object, offset);
        (0..MAX_BYTES).contains(&offset).then_some(())
    }

    fn pass(&mut self, fence: Fence) {
        for space in [Space::Global, Space::Local] {
            self.intervals[space as usize] +=
                usize::from(fence == Fence::Both || fence == Fence::Only(space));
        }
    }

    fn access(&mut self, statement: &Statement, place: Place, action: Action) -> Option<()> {
        let second = self.operand(statement, 1)?;
        let bytes = place.bytes(self.operand(statement, 0)?, second)?;
        let (object, offset) = match place.base {
            Base::Object(object) => (object, 0),
            Base::Pointer(pointer, _) => self.pointers[pointer],
        };
        let number = self.group * self.kernel.shape.group_size() + self.item;
        let effect = match action {
            Action::Read => Effect::Read,
            Action::Write => Effect::Write(128 + number),
            Action::WriteValue => {
                Effect::Write(usize::try_from(second).ok().filter(|it| *it < 128)?)
            }
            Action::Update => Effect::Update,
            Action::Atomic("cmpxchg") => Effect::Exchange,
            Action::Atomic(_) => Effect::Atomic,
            Action::VolatileRead => Effect::VolatileRead,
        };
        let bytes = bytes.start + 4 * offset..bytes.end + 4 * offset;
        self.touch(object, bytes, Party::Item(self.item), effect)
    }

    /// Records a copy's accesses, once for each work-group.
    fn copy(&mut self, statement: &Statement, objects: [Object; 2]) -> Option<()> {
        if self.item > 0 {
            return Some(());
        }
        let count = Some(self.operand(statement, 2)?).filter(|it| *it > 0)?;
        let global_stride = match statement.operands.len() {
            4 => Some(self.operand(statement, 3)?).filter(|it| *it > 0)?,
            _ => 1,
        };
        for (side, effect) in [Effect::Copied, Effect::Read].into_iter().enumerate() {
            let offset = self.operand(statement, side)?;
            let stride = match objects[side].space {
                Space::Global => global_stride,
                Space::Local => 1,
            };
            for position in 0..count {
                let start = 4 * (offset + position * stride);
                self.touch(objects[side], start..start + 4, Party::Copy, effect)?;
            }
        }
        Some(())
    }

    fn touch(
        &mut self,
        object: Object,
        bytes: Range<i128>,
        party: Party,
        effect: Effect,
    ) -> Option<()> {
        let limit = if object.number == CELL.number {
            4
        } else {
            MAX_BYTES
        };
        let touches = &mut self.touches[object.number];
        (bytes.start >= 0 && bytes.end <= limit && touches.len() < MAX_TOUCHES).then(|| {
            touches.push(Touch {
                bytes: bytes.start as usize..bytes.end as usize,
                group: self.group,
                party,
                interval: self.intervals[object.space as usize],
                effect,
            });
        })
    }
}
