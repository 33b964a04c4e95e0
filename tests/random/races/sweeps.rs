//! Writes idioms with no barrier in which each work-item loops over elements.

use super::generator::Generator;
use super::independent::Team;
use super::kernel::{Kind, Statement};
use super::memory::{Action, Base, Place};

impl Generator<'_> {
    /// The work-items take turns through an array, upwards or downwards.
    pub fn grid_stride(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let Team {
            member,
            count,
            size,
            ..
        } = team;
        let length = self.rng.usize(size + 1..=3 * size);
        let end = self.number(length);
        let index = self.distinct("i", length);
        let mut body = vec![self.write(place, &index)];
        if self.one_in(3) {
            let condition = self.wild_condition(&["i", member]);
            let jump = self.pick([Kind::Break, Kind::Continue]);
            body = self.guarded(&condition, body, jump);
        }
        match self.rng.u8(..4) {
            0 => {
                let mut body = self.guarded(&format!("i < {end}"), body, Kind::Break);
                body.insert(
                    0,
                    Statement::declare(
                        self.integer_type(),
                        "i",
                        &format!("k * {count} + {member}"),
                    ),
                );
                vec![self.count("k", ["0", "k < 3", "k + 1"], body)]
            }
            1 => vec![self.count(
                "i",
                [
                    &format!("{end} - 1 - {member}"),
                    "i >= 0",
                    &format!("i - {count}"),
                ],
                body,
            )],
            _ => vec![self.count(
                "i",
                [member, &format!("i < {end}"), &format!("i + {count}")],
                body,
            )],
        }
    }

    /// Each work-item goes through a run of neighbouring elements.
    pub fn chunks(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let member = team.member;
        let length = self.between(2, 4);
        let start = format!("{member} * {length}");
        let [first, condition, index] = match self.rng.u8(..5) {
            0 => [
                start.clone(),
                format!("i < {start} + {length}"),
                "i".to_owned(),
            ],
            1 => {
                let end = self.between(team.size, 3 * team.size);
                [
                    start.clone(),
                    format!("i < min({start} + {length}, {end})"),
                    "i".to_owned(),
                ]
            }
            2 => [
                "0".to_owned(),
                format!("i <= data({member}) % {length}"),
                format!("{start} + i"),
            ],
            3 => [
                "0".to_owned(),
                format!("i != {length}"),
                format!("{start} + {length} - 1 - i"),
            ],
            _ => [
                "0".to_owned(),
                format!("i < {length}"),
                format!("{start} + i"),
            ],
        };
        let mut body = vec![self.write(place, &index)];
        if self.one_in(3) {
            body.push(Statement::when(
                &format!("i > {first}"),
                vec![self.read(place, &format!("{index} - 1"))],
            ));
        }
        if self.one_in(4) {
            // The counter is used after the loop, where it is one past the last element.
            body.push(Statement::assign("i", "i + 1"));
            return vec![
                Statement::declare(self.integer_type(), "i", &first),
                Statement::new(Kind::While, &[&condition], body),
                self.write(place, &format!("{index} - 1")),
            ];
        }
        vec![self.count("i", [&first, &condition, "i + 1"], body)]
    }

    /// A pointer moves on in a loop.
    pub fn walking_pointer(&mut self, team: Team) -> Vec<Statement> {
        let steps = self.between(2, 3);
        let [start, stride] = match self.rng.bool() {
            true => [team.member.to_owned(), team.count.to_owned()],
            false => [format!("{} * {steps}", team.member), "1".to_owned()],
        };
        let body = vec![
            self.write(Place::plain(Base::Pointer(0, team.space)), "0"),
            Statement::new(Kind::Advance(0), &[&stride], Vec::new()),
        ];
        vec![
            Statement::new(
                Kind::Point(0, team.arrays()),
                &["1", &start, &start],
                Vec::new(),
            ),
            self.count("i", ["0", &format!("i < {steps}"), "i + 1"], body),
        ]
    }

    /// Each work-item goes through the elements of its neighbours too, and jumps keep it from writing those.
    pub fn search(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        let member = team.member;
        let width = self.between(2, 4);
        let write = self.write(place, &format!("{member} / {width} * {width} + i"));
        let mut body = match self.rng.bool() {
            true => self.guarded(
                &format!("i == {member} % {width}"),
                vec![write],
                Kind::Continue,
            ),
            false => {
                let found = vec![
                    write,
                    Statement::bare(self.pick([Kind::Break, Kind::Break, Kind::Return])),
                ];
                self.guarded(&format!("i >= {member} % {width}"), found, Kind::Continue)
            }
        };
        if self.one_in(3) {
            body = vec![Statement::when(&self.wild_condition(&["i", member]), body)];
        }
        vec![self.count("i", ["0", &format!("i < {width}"), "i + 1"], body)]
    }
}
