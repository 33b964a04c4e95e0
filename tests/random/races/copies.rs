//! Writes idioms with `async_work_group_copy`.

use super::generator::Generator;
use super::kernel::{Kind, Statement};
use super::memory::{Action, Base, Place, Space, T, TILE, X, Y};

impl Generator<'_> {
    /// A copy fills local memory, while the work-items use the elements behind those that it touches.
    pub fn copy_in(&mut self) -> Vec<Statement> {
        let to = self.pick([TILE, T]);
        let from = self.pick([X, Y]);
        let [local, global] = [to, from].map(|object| Place::plain(Base::Object(object)));
        let meanwhile = match self.rng.u8(..3) {
            0 => vec![self.access(local, Action::Update, "size + l")],
            1 => vec![self.write(global, "2 * total + id")],
            _ => Vec::new(),
        };
        let strides = usize::from(self.one_in(3));
        let operands = &["0", "g * size", "size", "2"][..3 + strides];
        let neighbour = self.neighbour();
        let mut body = vec![
            Statement::new(Kind::Copy { to, from }, operands, meanwhile),
            self.read(local, &neighbour),
        ];
        if self.one_in(3) {
            body.push(self.write(global, "g * size + l"));
        } else if self.rng.bool() {
            body.push(self.barrier(Space::Local));
            body = vec![self.count("k", ["0", "k < 2", "k + 1"], body)];
        }
        body
    }

    /// The work-items fill local memory, and a copy takes it to the work-group's share of a buffer.
    pub fn copy_out(&mut self) -> Vec<Statement> {
        let from = self.pick([TILE, T]);
        let to = self.pick([X, Y]);
        let [local, global] = [from, to].map(|object| Place::plain(Base::Object(object)));
        let groups = self.number(self.shape.group_count());
        let operands = match self.one_in(3) {
            true => vec!["g", "0", "size", &groups],
            false => vec!["g * size", "0", "size"],
        };
        let mut body = vec![
            self.access(local, Action::Write, "l"),
            self.barrier(Space::Local),
            Statement::new(Kind::Copy { to, from }, &operands, Vec::new()),
        ];
        if self.rng.bool() {
            let index = format!("g * size + {}", self.neighbour());
            body.push(self.read(global, &index));
        }
        body
    }
}
