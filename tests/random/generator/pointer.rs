//! Indices, pointers, and the lvalues that they lead to.

use super::{Generator, Intent, Number};

impl Generator {
    /// An index below `len`, unless the kernel is hostile.
    pub(super) fn index(&mut self, len: usize, depth: u32) -> String {
        if self.is_reckless() {
            let scalar = self.pick(&["int", "int", "int", "uint", "long", "char"]);
            self.number(Number::scalar(scalar), depth)
        } else {
            self.valid_index(len, depth)
        }
    }

    fn valid_index(&mut self, len: usize, depth: u32) -> String {
        match self.rng.u8(..5) {
            0 => self.rng.usize(..len).to_string(),
            1 => format!("clamp({}, 0, {})", self.number(Number::INT, depth), len - 1),
            _ => format!("({} % {len})", self.number(Number::UINT, depth)),
        }
    }

    /// A `global int *` that has four elements after it, unless the kernel is hostile.
    pub(super) fn global_pointer(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["p", "q", "x"]).into();
        };
        let is_hostile = self.intent == Intent::Hostile;
        let base = if is_hostile {
            self.global_pointer(depth)
        } else {
            "x".into()
        };
        let by = self.index(12, depth);
        match self.rng.u8(..8) {
            0 => format!("({base} + {by})"),
            1 => format!("({by} + {base})"),
            2 => format!("advance({base}, {by})"),
            3 => format!("({by} ? {base} : q)"),
            4 => format!("(&{base}[{by}])"),
            5 if is_hostile => format!("({base} - {by})"),
            6 if is_hostile => format!("((global int *)((global char *){base} + 2 * {by}))"),
            _ => format!("advance(x, {})", self.valid_index(12, depth)),
        }
    }

    /// An array of at least four `int`s that a pointer with no address space may point into.
    pub(super) fn generic_array(&mut self) -> &'static str {
        match self.dialect.has_generic_pointers {
            true => self.pick(&["own", "own", "x", "tile"]),
            false => "own",
        }
    }

    /// An element in memory, and its type.
    pub(super) fn element(&mut self, depth: u32) -> (String, Number) {
        let is_hostile = self.intent == Intent::Hostile;
        let text = match self.rng.u8(..12) {
            0 => format!("(*{})", self.global_pointer(depth)),
            1 => format!("{}[{}]", self.global_pointer(depth), self.index(4, depth)),
            2 => format!("{}[{}]", self.index(4, depth), self.global_pointer(depth)),
            3 => format!(
                "((int *){})[{}]",
                self.generic_array(),
                self.index(4, depth)
            ),
            4 if is_hostile => {
                let ty = Number::scalar(self.pick(&["uchar", "short", "long"]));
                let base = self.global_pointer(depth);
                return (
                    format!("((global {ty} *){base})[{}]", self.index(2, depth)),
                    ty,
                );
            }
            5 if is_hostile => {
                let base = self.global_pointer(depth);
                let item = self.index(1, depth);
                format!("((global Item *){base})[{item}].pair[{}]", self.index(2, 0))
            }
            _ => {
                let array = self.pick(&self.arrays.clone());
                let index = match array.is_whole_object {
                    true => self.index(array.len, depth),
                    false => self.valid_index(array.len, depth),
                };
                return (format!("{}[{index}]", array.start), array.element);
            }
        };
        (text, Number::INT)
    }

    /// An `int` that comes of comparing, subtracting or reading through pointers.
    pub(super) fn pointer_number(&mut self, depth: u32) -> String {
        let array = self.generic_array();
        let inside = format!("((int *){array} + {})", self.valid_index(4, depth));
        match self.rng.u8(..7) {
            0 => format!("((int)(least({array}, {array} + 4) - {array}))"),
            1 => format!("((int)({array} - {inside}))"),
            2 => format!("({inside} {} {array} + 2)", self.pick(&["<", "==", ">="])),
            3 => format!("({} {} 0)", inside, self.pick(&["==", "!="])),
            4 => format!("((int)({} - x))", self.global_pointer(depth)),
            5 => format!("TABLE[{}]", self.index(5, depth)),
            _ => format!(
                "vload2({}, {}).y",
                self.index(2, depth),
                self.global_pointer(depth)
            ),
        }
    }
}
