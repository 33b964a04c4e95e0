//! Writes random indices and conditions.

use super::generator::Generator;

impl Generator<'_> {
    /// Returns an index that is likely to differ for each `value` below `count`.
    pub fn distinct(&mut self, value: &str, count: usize) -> String {
        let small = self.between(2, 4);
        let shift = self.rng.usize(1..4);
        let power = count.next_power_of_two();
        let index = match self.rng.u8(..28) {
            0 | 1 => format!("{value} * {small} + {}", self.between(0, 2)),
            2 => format!("{value} + {small}"),
            3 | 4 => self.permuted(value, count),
            5 => format!("{value} ^ {}", self.between(1, 7)),
            6 => format!(
                "{value} / {small} + {value} % {small} * {}",
                self.number(count.div_ceil(2))
            ),
            7 => format!(
                "({value} >> 1) + ({value} & 1) * {}",
                self.number(count.div_ceil(2))
            ),
            8 => format!("{value} + ({value} >> {shift})"),
            9 => format!("{value} << {shift} | 1"),
            10 => format!(
                "({value} * {}) & {}",
                self.pick([3, 5, 7]),
                self.number(power - 1)
            ),
            11 => format!("2 * {value} - ({value} & {})", (1 << shift) - 1),
            12 => format!("{value} < {small} ? {value} : {value} + 1"),
            13 => format!("min({value}, {})", self.number(count - 1)),
            14 => format!("max({value}, 1) - ({value} == 0)"),
            15 => format!(
                "uchar({value} * {} + {})",
                self.number((256 / count).max(1)),
                self.between(0, 255)
            ),
            16 => format!("char({value} + {}) + 128", self.between(120, 127)),
            17 => format!(
                "ushort({value} * {}) / {}",
                self.number(65536 / power),
                65536 / power
            ),
            18 => format!("uint({value}) << {0} >> {0}", 32 - power.max(2).ilog2()),
            19 => format!("uint(uint({value}) + 4294967295) + {small}"),
            20 => format!("data({value})"),
            21 => format!("helper({})", self.distinct(value, count)),
            22 => format!("mul24({value}, {small})"),
            23 => format!("(int({value}) - {small}) % {0} + {0}", self.number(count)),
            _ => return value.to_owned(),
        };
        format!("({index})")
    }

    /// Returns an index that is likely to permute the values below `count`.
    pub fn permuted(&mut self, value: &str, count: usize) -> String {
        let all = self.number(count);
        let step = self.between(1, 3);
        match self.rng.u8(..6) {
            0 | 1 => format!("({all} - 1 - {value})"),
            2 | 3 => format!("(({value} + {step}) % {all})"),
            4 => format!("({value} == 0 ? {all} - 1 : {value} - 1)"),
            _ => format!("({value} ^ {step})"),
        }
    }

    /// Returns an index below `count` that many values of `value` share.
    pub fn shared(&mut self, value: &str, count: usize) -> String {
        let all = self.number(count);
        match self.rng.u8(..5) {
            0 => format!("({value} % {all})"),
            1 => format!("(data({value}) % {all})"),
            2 => format!("min({value} >> 1, {all} - 1)"),
            3 => format!("({value} & ({all} - 1))"),
            _ => format!("({all} - 1)"),
        }
    }

    /// Returns a condition that holds for just one `value` below `count`.
    pub fn singles_out(&mut self, value: &str, count: usize) -> String {
        let all = self.number(count);
        match self.rng.u8(..8) {
            0 => format!("{value} == {all} - 1"),
            1 => format!("{value} < 1"),
            2 => format!("{value} % {all} == 0"),
            3 => format!("{value} + 1 >= {all}"),
            4 => format!("{value} > 0 && {value} < 2"),
            _ => format!("{value} == 0"),
        }
    }

    /// Returns any expression of these variables.
    pub fn wild_index(&mut self, variables: &[&str], depth: usize) -> String {
        if depth == 0 {
            return variables[self.rng.usize(..variables.len())].to_owned();
        }
        let left = self.wild_index(variables, depth - 1);
        let small = self.between(1, 8);
        match self.rng.u8(..12) {
            0..3 => format!(
                "({left} * {small} + {})",
                self.wild_index(variables, depth - 1)
            ),
            3..7 => format!(
                "({left} {} {small})",
                self.pick(["+", "*", "/", "%", "&", "^", "|", "-"])
            ),
            7 => format!(
                "({left} {} {})",
                self.pick(["<<", ">>"]),
                self.between(1, 2)
            ),
            8 => format!("{}({left}, {small})", self.pick(["min", "max"])),
            9 => format!(
                "({} ? {left} : {})",
                self.wild_condition(variables),
                self.wild_index(variables, 0)
            ),
            10 => format!(
                "({left} {} {})",
                self.pick(["+", "^", "*"]),
                self.wild_index(variables, 0)
            ),
            _ => self.distinct(&left, self.shape.items()),
        }
    }

    /// Returns any condition on these variables.
    pub fn wild_condition(&mut self, variables: &[&str]) -> String {
        let depth = self.rng.usize(..2);
        let left = self.wild_index(variables, depth);
        let right = match self.one_in(4) {
            true => self.wild_index(variables, 0),
            false => self.between(0, 4),
        };
        let comparison = format!(
            "{left} {} {right}",
            self.pick(["<", "<=", ">", ">=", "==", "==", "!="])
        );
        match self.one_in(5) {
            true => format!(
                "({comparison} {} {})",
                self.pick(["&&", "||"]),
                self.wild_condition(variables)
            ),
            false => comparison,
        }
    }
}
