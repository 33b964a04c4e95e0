//! Grows a kernel that has no race, one idiom at a time.
//!
//! The idioms are only likely to be right, since their indices and types are random. One is kept if the model finds the
//! kernel valid and clean with it.
//!
//! Each kernel starts with the variables `id` and `total`, which number and count the work-items. If it has a local size,
//! `l` and `size` do that in the work-group, and `g` numbers the work-group.

use super::conflicts::Verdict;
use super::expression::{
    INT, LONG, SCALAR_TYPES, SHORT, SIZE_T, Type, UCHAR, UINT, VARIABLES, Variable,
};
use super::kernel::{Fence, Kernel, Kind, MAX_ITEMS, Shape, Statement};
use super::memory::{Action, Base, CELL, MEMBERS, OBJECTS, Part, Place, ROW, Space, VIEWS};
use super::model::simulate;
use fastrand::Rng;

const LOCAL_SIZES: [[usize; 3]; 16] = [
    [1, 1, 1],
    [2, 1, 1],
    [3, 1, 1],
    [4, 1, 1],
    [7, 1, 1],
    [8, 1, 1],
    [8, 1, 1],
    [12, 1, 1],
    [16, 1, 1],
    [32, 1, 1],
    [1, 4, 1],
    [4, 2, 1],
    [3, 3, 1],
    [4, 4, 1],
    [2, 2, 2],
    [3, 1, 2],
];

const ATOMICS: [&str; 6] = ["inc", "add", "max", "or", "xchg", "cmpxchg"];

/// The state from which the idioms draw their choices.
pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub shape: Shape,
    /// The values of the scalar parameters that are in use.
    scalars: Vec<i64>,
}

/// Returns a kernel that the model finds valid and clean.
pub fn clean_kernel(rng: &mut Rng) -> Kernel {
    let shape = random_shape(rng);
    let mut data = Vec::from_iter(0..shape.items() as i32);
    rng.shuffle(&mut data);
    data.resize_with(2 * MAX_ITEMS, || rng.i32(0..8));
    let mut generator = Generator {
        rng,
        shape,
        scalars: Vec::new(),
    };
    let mut kernel = Kernel {
        body: Statement::block(generator.ids()),
        shape,
        scalars: generator.scalars.clone(),
        data,
    };
    let mut missing = generator.pick([1, 1, 1, 2, 2, 3]);
    while missing > 0 {
        let mut longer = kernel.clone();
        generator.scalars.clone_from(&kernel.scalars);
        longer.body.body.push(generator.idiom());
        longer.scalars.clone_from(&generator.scalars);
        let behaviour = simulate(&longer);
        if behaviour.is_some_and(|it| {
            it.verdict == Verdict::Clean && it.extents.iter().any(|bytes| *bytes > 0)
        }) {
            kernel = longer;
            missing -= 1;
        }
    }
    kernel
}

fn random_shape(rng: &mut Rng) -> Shape {
    let local = LOCAL_SIZES[rng.usize(..LOCAL_SIZES.len())];
    let least = local.iter().rposition(|size| *size > 1).unwrap_or(0) + 1;
    let dimensions = (least + usize::from(rng.u8(..8) == 0)).min(3);
    let has_offset = rng.u8(..4) == 0;
    let mut shape = Shape {
        dimensions,
        local,
        groups: [1; 3],
        offset: [0; 3],
        has_local_size: rng.u8(..5) > 0,
    };
    for dimension in 0..dimensions {
        shape.groups[dimension] = rng.usize(1..=5 - dimensions);
        shape.offset[dimension] = if has_offset { rng.usize(..6) } else { 0 };
    }
    match (2..=MAX_ITEMS).contains(&shape.items()) {
        true => shape,
        false => random_shape(rng),
    }
}

impl Generator<'_> {
    pub fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices.into_iter().nth(self.rng.usize(..N)).unwrap()
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    /// Returns a literal or a scalar parameter with this value.
    pub fn number(&mut self, value: usize) -> String {
        if !self.one_in(3) {
            return value.to_string();
        }
        if !self.scalars.contains(&(value as i64)) && self.scalars.len() < SCALAR_TYPES.len() {
            self.scalars.push(value as i64);
        }
        let position = self.scalars.iter().position(|it| *it == value as i64);
        position.map_or(value.to_string(), |it| VARIABLES[it].to_owned())
    }

    /// Returns a literal or a scalar parameter with a value from `least` to `most`.
    pub fn between(&mut self, least: usize, most: usize) -> String {
        let value = self.rng.usize(least..=most.max(least));
        self.number(value)
    }

    pub fn integer_type(&mut self) -> Type {
        self.pick([
            INT, INT, INT, UINT, UINT, UINT, SIZE_T, SIZE_T, LONG, SHORT, UCHAR,
        ])
    }

    /// Returns a call of the function that gives a size, or else a number that equals it.
    pub fn size(&mut self, function: &str, sizes: [usize; 3], dimension: usize) -> String {
        match self.one_in(3) {
            true => self.number(sizes[dimension]),
            false => format!("{function}({dimension})"),
        }
    }

    /// Returns the global id in one dimension, which mostly counts from 0.
    pub fn coordinate(&mut self, dimension: usize) -> String {
        if self.shape.has_local_size && self.one_in(5) {
            format!(
                "(get_group_id({dimension}) * get_local_size({dimension}) + get_local_id({dimension}))"
            )
        } else if self.shape.offset[dimension] == 0 || self.one_in(4) {
            format!("get_global_id({dimension})")
        } else {
            format!("(get_global_id({dimension}) - get_global_offset({dimension}))")
        }
    }

    /// Declares a variable that numbers the points of a box, and returns that with the text for their count.
    fn linear(
        &mut self,
        name: &str,
        coordinates: &[String],
        function: &str,
        sizes: [usize; 3],
    ) -> (Statement, String) {
        let mut order = Vec::from_iter((0..self.shape.dimensions).rev());
        if self.one_in(4) {
            self.rng.shuffle(&mut order);
        }
        let mut number = coordinates[order[0]].clone();
        let mut count = self.size(function, sizes, order[0]);
        for &dimension in &order[1..] {
            let size = self.size(function, sizes, dimension);
            number = format!("({number}) * {size} + {}", coordinates[dimension]);
            count = format!("{count} * {size}");
        }
        (
            Statement::declare(self.integer_type(), name, &number),
            count,
        )
    }

    /// Declares the variables that each kernel starts with.
    fn ids(&mut self) -> Vec<Statement> {
        let shape = self.shape;
        let coordinates = [0, 1, 2].map(|dimension| self.coordinate(dimension));
        let (id, total) = self.linear("id", &coordinates, "get_global_size", shape.global());
        let mut ids = vec![id, Statement::declare(self.integer_type(), "total", &total)];
        if shape.has_local_size {
            let calls =
                |function: &str| [0, 1, 2].map(|dimension| format!("{function}({dimension})"));
            let (item, size) =
                self.linear("l", &calls("get_local_id"), "get_local_size", shape.local);
            let (group, _) =
                self.linear("g", &calls("get_group_id"), "get_num_groups", shape.groups);
            ids.extend([
                item,
                group,
                Statement::declare(self.integer_type(), "size", &size),
            ]);
        }
        ids
    }

    /// Returns an idiom, which may be repeated, be under a uniform condition, or be in a helper.
    fn idiom(&mut self) -> Statement {
        let is_cooperative = self.shape.has_local_size && !self.one_in(3);
        let mut body = match is_cooperative {
            true => self.cooperative_idiom(),
            false => self.independent_idiom(),
        };
        if self.one_in(5) {
            if is_cooperative {
                let position = self.pick([0, body.len()]);
                body.insert(position, Statement::bare(Kind::Barrier(Fence::Both)));
            }
            let rounds = self.rounds();
            body = vec![self.count("r", ["0", &format!("r < {rounds}"), "r + 1"], body)];
        }
        if self.one_in(6) {
            body = vec![Statement::when(&self.uniform_condition(), body)];
        }
        let mut idiom = Statement::block(body);
        // A work-item that left a helper would pass its barriers by, and then reach others.
        let skips_barriers =
            idiom.synchronises() && idiom.contains(|kind| matches!(kind, Kind::Return));
        if !skips_barriers && self.one_in(5) {
            idiom.kind = Kind::Helper;
        }
        idiom
    }

    /// Returns a small count of iterations that is the same in a whole work-group.
    pub fn rounds(&mut self) -> String {
        match self.rng.u8(..6) {
            0 => "(data(0) % 3 + 1)".to_owned(),
            1 if self.shape.has_local_size => "(g % 3 + 1)".to_owned(),
            _ => self.between(2, 3),
        }
    }

    /// Returns a condition that is the same in a whole work-group.
    pub fn uniform_condition(&mut self) -> String {
        let bound = self.between(1, 3);
        match self.rng.u8(..if self.shape.has_local_size { 6 } else { 2 }) {
            0 => format!("total > {bound}"),
            1 => format!("data({bound}) > 0"),
            2 => format!("g < {bound}"),
            3 => "(g & 1) == 0".to_owned(),
            4 => "data(g) % 3 != 0".to_owned(),
            _ => format!("size >= {bound}"),
        }
    }

    /// Returns a loop. Its head has the counter's first value, the condition, and the counter's next value.
    pub fn count(&mut self, counter: &str, head: [&str; 3], body: Vec<Statement>) -> Statement {
        let ty = self.integer_type();
        let mut body = Statement::block(body);
        if body.contains(|kind| matches!(kind, Kind::Continue)) || !self.one_in(4) {
            return Statement::new(Kind::For(ty, Variable::named(counter)), &head, body.body);
        }
        let [first, condition, next] = head;
        body.body.push(Statement::assign(counter, next));
        let kind = self.pick([Kind::While, Kind::While, Kind::DoWhile]);
        Statement::block(vec![
            Statement::declare(ty, counter, first),
            Statement::new(kind, &[condition], body.body),
        ])
    }

    /// Returns a barrier that orders the memory of this space.
    pub fn barrier(&mut self, space: Space) -> Statement {
        let fence = self.pick([Fence::Only(space), Fence::Only(space), Fence::Both]);
        let barrier = Statement::bare(Kind::Barrier(fence));
        match self.rng.u8(..12) {
            0 => Statement::new(Kind::Helper, &[], vec![barrier]),
            1 => Statement::when(&self.uniform_condition(), vec![barrier]),
            2 => {
                let condition = format!("w < {}", self.between(1, 1));
                self.count("w", ["0", &condition, "w + 1"], vec![barrier])
            }
            3 => {
                let arms = vec![Statement::block(vec![barrier]); 2];
                Statement::new(Kind::If, &[&self.uniform_condition()], arms)
            }
            _ => barrier,
        }
    }

    pub fn atomic(&mut self) -> Action {
        Action::Atomic(self.pick(ATOMICS))
    }

    /// Returns a place in an array of this space that allows the action.
    pub fn place(&mut self, space: Space, action: Action) -> Place {
        loop {
            let object = self.pick(OBJECTS);
            let place = self.place_in(Base::Object(object));
            if object.space == space && object != CELL && place.allows(action) {
                return place;
            }
        }
    }

    /// Returns a place that starts from this base, and can be read and written.
    pub fn place_in(&mut self, base: Base) -> Place {
        loop {
            let view = if self.one_in(4) {
                self.pick(VIEWS)
            } else {
                base.element()
            };
            let part = match self.rng.u8(..10) {
                0..4 => Part::Member(self.pick(MEMBERS)),
                4 => Part::Inner,
                5 => Part::Packed(self.pick([2, 3, 4, 8])),
                _ => Part::Whole,
            };
            let place = Place { base, view, part };
            if place.allows(Action::Write) {
                return place;
            }
        }
    }

    /// Returns an access to the place with this index. Accesses with different indices do not overlap.
    pub fn access(&mut self, place: Place, action: Action, index: &str) -> Statement {
        let action = if place.allows(action) {
            action
        } else {
            Action::Write
        };
        let access = match place.part {
            Part::Inner => {
                let length = if place.view == ROW { 4 } else { 2 };
                let operands = [
                    format!("({index}) / {length}"),
                    format!("({index}) % {length}"),
                ];
                Statement::new(
                    Kind::Access(place, action),
                    &[&operands[0], &operands[1]],
                    Vec::new(),
                )
            }
            _ => Statement::new(Kind::Access(place, action), &[index, "0"], Vec::new()),
        };
        match self.one_in(12) {
            true => Statement::new(Kind::Helper, &[], vec![access]),
            false => access,
        }
    }

    pub fn read(&mut self, place: Place, index: &str) -> Statement {
        self.access(place, Action::Read, index)
    }

    /// Returns an access that writes, and may read too.
    pub fn write(&mut self, place: Place, index: &str) -> Statement {
        let action = self.pick([Action::Write, Action::Write, Action::Update]);
        self.access(place, action, index)
    }
}
