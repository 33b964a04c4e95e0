//! Writes idioms that have no barrier, and so suit any local size.

use super::generator::Generator;
use super::kernel::{Kind, Statement};
use super::memory::{Action, Base, Object, Part, Place, Space, T, TILE, X, Y};

/// The work-items that share some memory, which are those of the launch or those of a work-group.
#[derive(Clone, Copy)]
pub struct Team {
    pub space: Space,
    /// The variable that numbers the work-items.
    pub member: &'static str,
    /// The variable that counts the work-items.
    pub count: &'static str,
    /// The value of the variable `count`.
    pub size: usize,
}

impl Team {
    /// Returns the two arrays of words that the team can use.
    pub fn arrays(self) -> [Object; 2] {
        match self.space {
            Space::Global => [X, Y],
            Space::Local => [TILE, T],
        }
    }
}

impl Generator<'_> {
    /// Returns the work-items that share the memory of a space.
    pub fn team(&self, space: Space) -> Team {
        match space {
            Space::Global => Team {
                space,
                member: "id",
                count: "total",
                size: self.shape.items(),
            },
            Space::Local => Team {
                space,
                member: "l",
                count: "size",
                size: self.shape.group_size(),
            },
        }
    }

    pub fn independent_idiom(&mut self) -> Vec<Statement> {
        let is_local = self.shape.has_local_size && self.one_in(4);
        let team = self.team(if is_local {
            Space::Local
        } else {
            Space::Global
        });
        let idiom = self.pick([
            Self::map,
            Self::map,
            Self::halves,
            Self::grid_stride,
            Self::chunks,
            Self::search,
            Self::scatter,
            Self::matrix,
            Self::mixed_widths,
            Self::histogram,
            Self::one_value,
            Self::single_writer,
            Self::chosen_pointer,
            Self::walking_pointer,
            Self::cases,
            Self::wild_accesses,
        ]);
        idiom(self, team)
    }

    /// Puts statements under a condition, in one of the ways to write that.
    pub fn guarded(
        &mut self,
        condition: &str,
        mut body: Vec<Statement>,
        jump: Kind,
    ) -> Vec<Statement> {
        if self.rng.bool() {
            return vec![Statement::when(condition, body)];
        }
        body.insert(
            0,
            Statement::when(&format!("({condition}) == 0"), vec![Statement::bare(jump)]),
        );
        body
    }

    /// Each work-item reads and writes an element of its own.
    fn map(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let active = self.rng.usize(team.size.div_ceil(2)..=team.size);
        let index = self.distinct(team.member, active);
        let mut body = vec![self.write(place, &index)];
        if self.rng.bool() {
            body.insert(self.rng.usize(..2), self.read(place, &index));
        }
        let condition = format!("{} < {}", team.member, self.number(active));
        match active == team.size {
            true => body,
            false => self.guarded(&condition, body, Kind::Return),
        }
    }

    /// The work-items write where `data` tells them to.
    fn scatter(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let index = self.distinct(&format!("data({})", team.member), self.shape.items());
        vec![self.write(place, &index)]
    }

    /// The work-items write one part of an array, and read the part beside it or between its elements.
    fn halves(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let Team { member, count, .. } = team;
        let other = self.permuted(member, team.size);
        let [written, read] = match self.rng.u8(..4) {
            0 => [format!("{member} + {count}"), other],
            1 => [
                member.to_owned(),
                format!("{other} + {}", self.number(team.size)),
            ],
            2 => [format!("2 * {member}"), format!("2 * {other} + 1")],
            _ => [format!("{member} + 3"), self.shared(member, 3)],
        };
        vec![self.read(place, &read), self.write(place, &written)]
    }

    /// The work-items write a matrix with a pitch, by their own coordinates or by a quotient and a remainder.
    fn matrix(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let mut width = self.shape.global()[0];
        let [column, row] = if self.shape.dimensions == 2 && team.space == Space::Global {
            [self.coordinate(0), self.coordinate(1)]
        } else {
            width = self.rng.usize(2..6);
            let width = self.number(width);
            ["%", "/"].map(|operator| format!("{} {operator} {width}", team.member))
        };
        let used = self.rng.usize(width.div_ceil(2)..=width);
        let index = match self.one_in(3) {
            true => format!("i * {} + j", self.number(team.size.div_ceil(width))),
            false => format!("j * {} + i", self.between(used, used + 1)),
        };
        let mut body = vec![
            Statement::declare(self.integer_type(), "i", &column),
            Statement::declare(self.integer_type(), "j", &row),
        ];
        let condition = format!("i < {}", self.number(used));
        let write = self.write(place, &index);
        body.extend(self.guarded(&condition, vec![write], Kind::Return));
        body
    }

    /// One object is accessed through two types, or through two parts of its elements.
    fn mixed_widths(&mut self, team: Team) -> Vec<Statement> {
        let first = self.place(team.space, Action::Write);
        let mut second = self.place_in(first.base);
        let member = team.member;
        if matches!(first.part, Part::Member(_)) {
            while second.view != first.view || second.part == Part::Whole {
                second = self.place_in(first.base);
            }
            let other = self.permuted(member, team.size);
            let action = self.pick([Action::Read, Action::Write]);
            return vec![
                self.write(first, member),
                self.access(second, action, &other),
            ];
        }
        let width =
            |place: Place| place.bytes(0, 0).map_or(1, |bytes| bytes.end - bytes.start) as usize;
        let ratio = width(first).div_ceil(width(second));
        let index = match self.rng.bool() {
            true => format!("{member} * {ratio} + {}", self.between(0, ratio - 1)),
            false => format!(
                "{member} + {}",
                self.number((team.size * width(first)).div_ceil(width(second)))
            ),
        };
        let action = self.pick([Action::Read, Action::Write]);
        vec![
            self.write(first, member),
            self.access(second, action, &index),
        ]
    }

    /// A pointer leads into one of two objects, and its index is distinct only among those who made the same choice.
    fn chosen_pointer(&mut self, team: Team) -> Vec<Statement> {
        let member = team.member;
        let half = self.number(team.size.div_ceil(2));
        let [condition, one, other] = match self.rng.u8(..3) {
            0 => [
                format!("{member} & 1"),
                format!("{member} / 2"),
                format!("{member} >> 1"),
            ],
            1 => [
                format!("{member} < {half}"),
                member.to_owned(),
                format!("{member} - {half}"),
            ],
            _ => [
                self.uniform_condition(),
                member.to_owned(),
                format!("{member} + 1"),
            ],
        };
        let place = self.place_in(Base::Pointer(0, team.space));
        let place = if place.bytes(0, 0).is_some_and(|it| it.end <= 4) {
            place
        } else {
            Place::plain(place.base)
        };
        let mut body = vec![
            Statement::new(
                Kind::Point(0, team.arrays()),
                &[&condition, &one, &other],
                Vec::new(),
            ),
            self.write(place, "0"),
        ];
        if self.rng.bool() {
            let named = Place::plain(Base::Object(self.pick(team.arrays())));
            body.push(self.read(named, &format!("{member} + {} + 1", team.count)));
        }
        body
    }

    /// The arms of a `switch` or an `if` give a work-item its element.
    fn cases(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let member = team.member;
        let row = format!("{member} / 3 * 4");
        if self.rng.bool() {
            let arms = ["3", "1", "2"].map(|column| {
                Statement::block(vec![self.write(place, &format!("{row} + {column}"))])
            });
            // The first case falls through to the second, so it must not be taken along with it.
            let selector = format!("{member} % 3 == 0 ? 3 : {member} % 3");
            let selector = self.pick([selector, format!("{member} % 3 * 2")]);
            return vec![Statement::new(Kind::Switch, &[&selector], arms.into())];
        }
        let condition = self.wild_condition(&[member]);
        vec![
            Statement::declare(self.integer_type(), "i", &format!("2 * {member}")),
            Statement::when(&condition, vec![Statement::assign("i", "i + 1")]),
            self.write(place, "i"),
        ]
    }

    /// A few accesses have any indices and conditions. Most such attempts race and are dropped.
    fn wild_accesses(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let variables = [team.member, team.member, "i"];
        let mut body = Vec::new();
        for action in [Action::Write, Action::Read]
            .into_iter()
            .take(self.rng.usize(1..3))
        {
            let depth = self.rng.usize(1..3);
            let index = self.wild_index(&variables, depth);
            let mut access = self.access(place, action, &index);
            if self.rng.bool() {
                access = Statement::when(&self.wild_condition(&variables), vec![access]);
            }
            body.push(access);
        }
        let condition = format!("i < {}", self.between(1, 3));
        vec![self.count("i", ["0", &condition, "i + 1"], body)]
    }
}
