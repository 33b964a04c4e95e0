//! Writes idioms with no barrier in which many work-items aim at one element.

use super::generator::Generator;
use super::independent::Team;
use super::kernel::{Kind, Statement};
use super::memory::Action;

impl Generator<'_> {
    /// Atomics meet in a few bins, beside elements that are accessed plainly.
    pub fn histogram(&mut self, team: Team) -> Vec<Statement> {
        let atomic = self.atomic();
        let place = self.place(team.space, atomic);
        let bins = self.pick([1, 2, 4]);
        let bin = self.shared(team.member, bins);
        let other = self.shared(team.member, bins);
        let beside = format!("{} + {}", team.member, self.number(bins));
        let second = match self.rng.u8(..4) {
            0 => self.access(place, Action::VolatileRead, &other),
            1 => self.write(place, &beside),
            2 => self.read(place, &beside),
            _ => {
                let atomic = self.atomic();
                self.access(place, atomic, &other)
            }
        };
        vec![self.access(place, atomic, &bin), second]
    }

    /// Many work-items write the same value to one element.
    pub fn one_value(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::WriteValue);
        let store = |index: &str, value: &str| {
            Statement::new(
                Kind::Access(place, Action::WriteValue),
                &[index, value],
                Vec::new(),
            )
        };
        let member = team.member;
        let value = self.between(1, 5);
        let bin = self.shared(member, 2);
        let condition = self.wild_condition(&[member]);
        match self.rng.u8(..6) {
            0 => vec![store(
                &format!("{member} / {value}"),
                &format!("{member} / {value}"),
            )],
            1 => {
                let arms = [0, 1].map(|_| Statement::block(vec![store(&bin, &value)]));
                vec![Statement::new(Kind::If, &[&condition], arms.into())]
            }
            2 => vec![self.count(
                "i",
                [&format!("{member} & 1"), "i < 3", "i + 1"],
                vec![store("i", "i")],
            )],
            3 if self.shape.has_local_size => vec![store("g", &format!("g + {value}"))],
            4 => vec![store(
                &bin,
                &format!("data({value}) + {member} / {}", self.number(team.size)),
            )],
            _ => vec![Statement::when(&condition, vec![store(&bin, &value)])],
        }
    }

    /// One work-item of the team, or one of each work-group, writes a result.
    pub fn single_writer(&mut self, team: Team) -> Vec<Statement> {
        let place = self.place(team.space, Action::Write);
        if self.shape.has_local_size && self.rng.bool() {
            let mut condition = self.singles_out("l", self.shape.group_size());
            if self.rng.bool() {
                let tests = (0..self.shape.dimensions).map(|it| format!("get_local_id({it}) == 0"));
                condition = Vec::from_iter(tests).join(" && ");
            }
            let index = self.distinct("g", self.shape.group_count());
            return vec![Statement::when(&condition, vec![self.write(place, &index)])];
        }
        let condition = self.singles_out(team.member, team.size);
        let index = self.between(0, 2);
        let write = self.write(place, &index);
        self.guarded(&condition, vec![write], Kind::Return)
    }
}
