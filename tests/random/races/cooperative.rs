//! Writes idioms in which the work-items of a work-group exchange values between barriers.
//!
//! A condition or a loop around a barrier uses neither `id` nor `l`, so the barrier is uniform.

use super::generator::Generator;
use super::kernel::{Kind, Statement};
use super::memory::{Action, Base, CELL, Part, Place, ROW_LENGTH, ROWS, Space};

/// The memory of one work-group, which is a local array or its share of a buffer.
struct Share {
    place: Place,
    space: Space,
    /// The text that goes before an index to make it one of the share.
    prefix: String,
}

impl Share {
    fn at(&self, index: &str) -> String {
        format!("{}({index})", self.prefix)
    }
}

impl Generator<'_> {
    pub fn cooperative_idiom(&mut self) -> Vec<Statement> {
        let idiom = self.pick([
            Self::exchange,
            Self::halving_reduction,
            Self::doubling_reduction,
            Self::scan,
            Self::double_buffer,
            Self::swapped_pointers,
            Self::tiles,
            Self::sorting_network,
            Self::transpose,
            Self::broadcast,
            Self::group_histogram,
            Self::copy_in,
            Self::copy_out,
            Self::wild_loop,
        ]);
        idiom(self)
    }

    /// Returns memory with this many elements for each work-item of the work-group.
    fn share(&mut self, per_item: usize, action: Action) -> Share {
        let space = self.pick([Space::Local, Space::Local, Space::Global]);
        let prefix = match (space, per_item) {
            (Space::Local, _) => String::new(),
            _ if self.shape.group_count() == 1 && self.rng.bool() => String::new(),
            (_, 1) if self.one_in(3) => "id - l + ".to_owned(),
            _ if self.rng.bool() => {
                format!("g * {} + ", self.number(per_item * self.shape.group_size()))
            }
            (_, 1) => "g * size + ".to_owned(),
            _ => format!("g * size * {per_item} + "),
        };
        Share {
            place: self.place(space, action),
            space,
            prefix,
        }
    }

    fn load(&mut self, share: &Share, index: &str) -> Statement {
        self.read(share.place, &share.at(index))
    }

    fn store(&mut self, share: &Share, index: &str) -> Statement {
        self.write(share.place, &share.at(index))
    }

    /// Returns an index that is likely to be another work-item's `l`.
    pub fn neighbour(&mut self) -> String {
        self.permuted("l", self.shape.group_size())
    }

    /// Each work-item reads what another has written. Some work-items may have returned before.
    fn exchange(&mut self) -> Vec<Statement> {
        let share = self.share(1, Action::Write);
        let size = self.shape.group_size();
        let active = if self.one_in(4) {
            self.rng.usize(size.div_ceil(2)..=size)
        } else {
            size
        };
        let other = self.permuted("l", active);
        let mut body = vec![
            self.store(&share, "l"),
            self.barrier(share.space),
            self.load(&share, &other),
        ];
        if self.rng.bool() {
            body.extend([self.barrier(share.space), self.store(&share, "l")]);
        }
        if active < size {
            let condition = format!("l >= {}", self.number(active));
            body.insert(
                0,
                Statement::when(&condition, vec![Statement::bare(Kind::Return)]),
            );
        }
        body
    }

    /// Returns the start of a reduction, its loop with a barrier at the head or the tail, and a read of its result.
    fn reduction(&mut self, share: &Share, head: [&str; 3], step: Statement) -> Vec<Statement> {
        let [inner, outer] = [(); 2].map(|()| self.barrier(share.space));
        let mut body = vec![self.store(share, "l")];
        match self.rng.bool() {
            true => body.extend([outer, self.count("s", head, vec![step, inner])]),
            false => body.extend([self.count("s", head, vec![inner, step]), outer]),
        }
        let result = self.load(share, "0");
        body.push(match self.rng.bool() {
            true => Statement::when("l == 0", vec![result]),
            false => result,
        });
        body
    }

    fn halving_reduction(&mut self) -> Vec<Statement> {
        let share = self.share(1, Action::Write);
        let step = vec![self.load(&share, "l + s"), self.store(&share, "l")];
        if self.one_in(4) {
            let step = Statement::when("l < s && l + s < size", step);
            let first = self.number(self.shape.group_size().next_power_of_two() / 2);
            return self.reduction(&share, [&first, "s >= 1", "s / 2"], step);
        }
        let next = self.pick(["s >> 1", "s / 2"]);
        self.reduction(
            &share,
            ["size / 2", "s > 0", next],
            Statement::when("l < s", step),
        )
    }

    fn doubling_reduction(&mut self) -> Vec<Statement> {
        let share = self.share(1, Action::Write);
        let [condition, index] = self.pick([
            ["l % (2 * s) == 0 && l + s < size", "l"],
            ["(l & (2 * s - 1)) == 0 && l + s < size", "l"],
            ["2 * s * l + s < size", "2 * s * l"],
        ]);
        let step = vec![
            self.load(&share, &format!("{index} + s")),
            self.store(&share, index),
        ];
        let next = self.pick(["s << 1", "s * 2", "s + s"]);
        self.reduction(
            &share,
            ["1", "s < size", next],
            Statement::when(condition, step),
        )
    }

    /// A scan has one barrier in the middle of its loop, and one at the head or the tail.
    fn scan(&mut self) -> Vec<Statement> {
        let share = self.share(1, Action::Write);
        let step = Statement::block(vec![
            Statement::when("l >= s", vec![self.load(&share, "l - s")]),
            self.barrier(share.space),
            self.store(&share, "l"),
        ]);
        self.reduction(&share, ["1", "s < size", "s * 2"], step)
    }

    /// Each iteration reads one half of the memory and writes the other, so that one barrier is enough.
    fn double_buffer(&mut self) -> Vec<Statement> {
        let share = self.share(2, Action::Write);
        let other = self.neighbour();
        let [half, opposite] = self.pick([
            ["(k & 1)", "((k + 1) & 1)"],
            ["k % 2", "(1 - k % 2)"],
            ["j", "(1 - j)"],
        ]);
        let flip = self.pick(["1 - j", "j ^ 1"]);
        let mut body = vec![
            self.load(&share, &format!("{half} * size + {other}")),
            self.store(&share, &format!("{opposite} * size + l")),
            Statement::assign("j", flip),
        ];
        body.insert(self.pick([0, 2]), self.barrier(share.space));
        let condition = format!("k < {}", self.between(2, 4));
        vec![
            Statement::declare(self.integer_type(), "j", "0"),
            self.count("k", ["0", &condition, "k + 1"], body),
        ]
    }

    /// Two pointers change places after each iteration. They lead into two objects, or into the halves of one.
    fn swapped_pointers(&mut self) -> Vec<Statement> {
        let space = self.pick([Space::Local, Space::Local, Space::Global]);
        let [one, mut other] = self.team(space).arrays();
        let first = if space == Space::Local {
            "0"
        } else {
            "2 * g * size"
        };
        let mut second = first.to_owned();
        if self.rng.bool() {
            other = one;
            second += " + size";
        }
        let [from, to] = [0, 1].map(|pointer| Place::plain(Base::Pointer(pointer, space)));
        let neighbour = self.neighbour();
        let body = vec![
            self.read(from, &neighbour),
            self.write(to, "l"),
            self.barrier(space),
            Statement::bare(Kind::SwapPointers(space)),
        ];
        let condition = format!("k < {}", self.between(2, 3));
        vec![
            Statement::new(
                Kind::Point(0, [one, other]),
                &["1", first, first],
                Vec::new(),
            ),
            Statement::new(
                Kind::Point(1, [other, one]),
                &["1", &second, &second],
                Vec::new(),
            ),
            self.count("k", ["0", &condition, "k + 1"], body),
        ]
    }

    /// A loop fills a tile and reads it, as a product of matrices does. A uniform jump may skip its last barrier.
    fn tiles(&mut self) -> Vec<Statement> {
        let share = self.share(2, Action::Write);
        let rounds = self.rounds();
        let mut fill = self.store(&share, "l");
        if self.rng.bool() {
            let store = self.store(&share, "i");
            fill = self.count("i", ["l", "i < size + 2", "i + size"], vec![store]);
        }
        let index = self.pick(["j", "l + j"]);
        let load = self.load(&share, index);
        let mut body = vec![
            fill,
            self.barrier(share.space),
            self.count("j", ["0", "j < 3", "j + 1"], vec![load]),
        ];
        let barrier = self.barrier(share.space);
        let jump = self.pick([Kind::Break, Kind::Continue]);
        match self.rng.u8(..5) {
            0 => body.insert(0, barrier),
            1 => body.insert(0, Statement::when("k > 0", vec![barrier])),
            2 => body.extend(self.guarded(&format!("k + 1 < {rounds}"), vec![barrier], jump)),
            _ => body.push(barrier),
        }
        vec![self.count("k", ["0", &format!("k < {rounds}"), "k + 1"], body)]
    }

    /// Nested loops compare pairs of elements, as a bitonic sort does.
    fn sorting_network(&mut self) -> Vec<Statement> {
        let share = self.share(2, Action::Write);
        let [condition, low, high] = self.pick([
            ["(l ^ j) > l", "l", "l ^ j"],
            ["(l & j) == 0", "l", "l | j"],
            [
                "l < size / 2",
                "2 * l - (l & (j - 1))",
                "2 * l - (l & (j - 1)) + j",
            ],
            [
                "l < size / 2",
                "l / j * 2 * j + l % j",
                "l / j * 2 * j + l % j + j",
            ],
        ]);
        let mut body = vec![Statement::when(
            condition,
            vec![self.store(&share, low), self.store(&share, high)],
        )];
        body.insert(self.rng.usize(..2), self.barrier(share.space));
        let inner = self.count("j", ["k >> 1", "j > 0", "j >> 1"], body);
        vec![self.count("k", ["2", "k <= min(size, 8)", "k << 1"], vec![inner])]
    }

    /// An array of rows is written by rows and read by columns.
    fn transpose(&mut self) -> Vec<Statement> {
        let place = Place {
            part: Part::Inner,
            ..Place::plain(Base::Object(ROWS))
        };
        let [row, column] = match self.shape.dimensions == 2 && self.shape.local[0] <= ROW_LENGTH {
            true => ["get_local_id(1)", "get_local_id(0)"],
            false => ["l / 4", "l % 4"],
        };
        vec![
            Statement::new(
                Kind::Access(place, Action::Write),
                &[row, column],
                Vec::new(),
            ),
            self.barrier(Space::Local),
            Statement::new(
                Kind::Access(place, Action::Read),
                &[column, &format!("{row} % 4")],
                Vec::new(),
            ),
        ]
    }

    /// Returns one word that the whole work-group uses.
    fn word(&mut self) -> Share {
        let atomic = self.atomic();
        let share = self.share(1, atomic);
        match share.space == Space::Local && self.rng.bool() {
            true => Share {
                place: Place::plain(Base::Object(CELL)),
                ..share
            },
            false => share,
        }
    }

    /// One work-item after another writes a word that all read.
    fn broadcast(&mut self) -> Vec<Statement> {
        let share = self.word();
        let body = vec![
            Statement::when("l == k", vec![self.store(&share, "0")]),
            self.barrier(share.space),
            self.load(&share, "0"),
            self.barrier(share.space),
        ];
        let condition = format!("k < {}", self.between(1, 3));
        vec![self.count("k", ["0", &condition, "k + 1"], body)]
    }

    /// A counter is cleared, changed by atomics and read, with barriers between.
    fn group_histogram(&mut self) -> Vec<Statement> {
        let share = self.word();
        let atomic = self.atomic();
        let first = self.singles_out("l", self.shape.group_size());
        let clear = match self.one_in(3) && share.place.allows(Action::WriteValue) {
            true => Statement::new(
                Kind::Access(share.place, Action::WriteValue),
                &[&share.at("0"), "0"],
                Vec::new(),
            ),
            false => Statement::when(&first, vec![self.store(&share, "0")]),
        };
        vec![
            clear,
            self.barrier(share.space),
            self.access(share.place, atomic, &share.at("0")),
            self.barrier(share.space),
            Statement::when(&first, vec![self.load(&share, "0")]),
        ]
    }

    /// Nested loops have accesses with any indices, with barriers in any places. Most attempts race and are dropped.
    fn wild_loop(&mut self) -> Vec<Statement> {
        let share = self.share(4, Action::Write);
        let mut body = Vec::new();
        for (counter, variables) in [("j", ["l", "l", "j", "k"]), ("k", ["l", "l", "l", "k"])] {
            let depth = self.rng.usize(..3);
            let index = self.wild_index(&variables, depth);
            let mut access = match counter {
                "j" => self.store(&share, &index),
                _ => self.load(&share, &index),
            };
            if self.one_in(3) {
                access = Statement::when(&self.wild_condition(&variables), vec![access]);
            }
            body.insert(self.rng.usize(..=body.len()), access);
            for _ in 0..self.rng.usize(1..3) {
                let mut barrier = self.barrier(share.space);
                if self.one_in(4) {
                    barrier = Statement::when(&self.wild_condition(&[counter, "k"]), vec![barrier]);
                }
                body.insert(self.rng.usize(..=body.len()), barrier);
            }
            let condition = format!("{counter} < {}", self.between(1, 3));
            let first = if counter == "j" {
                self.pick(["0", "k"])
            } else {
                "0"
            };
            body = vec![self.count(
                counter,
                [first, &condition, &format!("{counter} + 1")],
                body,
            )];
        }
        body
    }
}
