//! Writes the values and the tests of a random kernel.

use super::{Generator, ROWS};

impl Generator {
    /// One of the work-item's own elements of `x`.
    pub(super) fn element(&mut self) -> String {
        match self.rng.usize(..=ROWS) {
            ROWS => "*p".into(),
            2 | 3 => format!("x[2 * n + 2 * id + {}]", self.pick(&["0", "1", "(a & 1)"])),
            row => format!("x[{row} * n + id]"),
        }
    }

    pub(super) fn uniform_value(&mut self) -> String {
        let mut options = Vec::from(
            [
                "u0",
                "u1",
                "(uint)a",
                "(uint)b",
                "(u0 + u1)",
                "(u1 * 3 + 1)",
                "bytes[u0 & 63]",
            ]
            .map(String::from),
        );
        options.extend(
            self.counters
                .iter()
                .map(|counter| format!("(uint){counter}")),
        );
        if self.has_groups {
            options.push("(uint)get_group_id(0)".into());
        }
        if self.hides_uniformity {
            let hidden = [
                "(uint)(G(0) / get_local_size(0))",
                "(uint)(G(0) >= (a & 3) * get_local_size(0))",
                "(uint)(L / SIZE + b)",
                "(uint)(bytes[id] / 256 + a)",
            ];
            options.extend(hidden.map(String::from));
        }
        self.pick(&options)
    }

    pub(super) fn value(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => self.uniform_value(),
            1 => format!("(uint){}", self.element()),
            2 => format!("(({}) && sum(bytes + id, a & 7) > v0 % 64)", self.test()),
            3 => format!("({} ? sum(bytes, b & 7) : v1)", self.test()),
            _ => self
                .pick(&["v0", "v1", "(uint)i", "own[v1 & 3]", "own[1]", "bytes[id]"])
                .into(),
        }
    }

    pub(super) fn uniform_test(&mut self) -> String {
        format!("({} >> {} & 1)", self.uniform_value(), self.rng.u8(..3))
    }

    /// A test of the work-item's id, whose bound may be far outside the grid.
    pub(super) fn guard(&mut self) -> String {
        let mut options = vec![
            "get_global_id(0) < a",
            "get_global_id(0) >= (ulong)c",
            "(int)(get_global_id(0) + (uint)a) < 0",
            "i >= b",
            "i < 1 || i - 1 >= b",
            "(uint)i + (uint)a < 5",
            "i == b",
            "2 * i > a && i <= b",
        ];
        if self.has_groups {
            options.extend([
                "get_local_id(0) < u0",
                // The other form would be refused if a barrier stood under it.
                if self.is_divergent {
                    "get_local_id(0) == (a & 1)"
                } else {
                    "get_local_id(0) == 0"
                },
                "get_local_id(1) >= u1",
            ]);
        }
        format!("({})", self.pick(&options))
    }

    pub(super) fn varying_test(&mut self) -> String {
        match self.rng.u8(..3) {
            0 => self
                .pick(&["(v0 & 1)", "(id % 3 == 1)", "(v1 & 2)", "(search(id) < 2)"])
                .into(),
            _ => self.guard(),
        }
    }

    pub(super) fn test(&mut self) -> String {
        if self.rng.bool() {
            self.uniform_test()
        } else {
            self.varying_test()
        }
    }
}
