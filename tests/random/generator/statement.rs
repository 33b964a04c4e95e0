//! Statements.

use super::{Generator, Number, Variable};

impl Generator {
    pub(super) fn statement(&mut self, depth: u32) -> String {
        self.start_full_expression();
        let size = self.rng.u32(..3);
        let inner = depth.saturating_sub(1);
        let text = match self.rng.u8(..if depth == 0 { 17 } else { 24 }) {
            0..4 => {
                let (place, ty) = self.element(size);
                self.assignment(&place, ty, size)
            }
            4..7 => {
                let variable = self.assignable_variable();
                self.assignment(&variable.path, variable.ty, size)
            }
            7 => self.literal_assignment(size),
            8 => format!("{} = {};", self.pick(&["p", "q"]), self.global_pointer(2)),
            9 => {
                let array = self.generic_array();
                let at = self.index(3, size);
                format!(
                    "put({array} + 1, {at}, {});",
                    self.number(Number::INT, size)
                )
            }
            10 => self.builtin_store(size),
            11 => self
                .pick(&["copy = s;", "s = copy;", "s = pass(a > b ? copy : s);"])
                .into(),
            12 => self.many_calls(),
            13 => self.contraction(),
            14 | 15 => self.storage_statement(size),
            16 => self.extension_statement(size),
            17 | 18 => {
                let test = self.comparison(Number::INT, size);
                let then = self.statement(inner);
                format!(
                    "if {test} {{\n{then}}} else {{\n{}}}",
                    self.statement(inner)
                )
            }
            19 => {
                let bound = self.number(Number::INT, size);
                let pragma = self.pick(&["", "\n#pragma unroll 2\n"]);
                let conditions = [
                    format!("n < 4 && n < {bound}"),
                    format!("n < ({bound} & 3)"),
                ];
                let condition = self.pick(&conditions);
                format!(
                    "{pragma}for (int n = 0; {condition}; n++) {{\n{}}}",
                    self.statement(inner)
                )
            }
            20 => self.pointer_loop(inner),
            21 | 22 => self.jump(inner),
            _ => {
                let test = self.number(Number::UINT, size);
                let first = self.statement(inner);
                // The top bit keeps LLVM from narrowing the test to two bits, which Oclgrind runs wrongly.
                format!(
                    "switch ({test} & 0x80000003) {{\ncase 0: {first}case 2: {}break;\ndefault: n1++;\n}}",
                    self.statement(inner)
                )
            }
        };
        text + "\n"
    }

    /// Two statements with a `goto` that leads forward, backward, out of a loop, or into an arm or a `case`.
    fn jump(&mut self, depth: u32) -> String {
        let label = self.fresh_name("label");
        let test = self.comparison(Number::INT, 1);
        let [first, second] = [(); 2].map(|()| self.statement(depth));
        match self.rng.u8(..6) {
            0 => format!(
                "{{ if {test} goto {label};\nint late[2] = {{ a, 2 }};\n{first}n1 += late[b & 1];\n{label}: {second}}}"
            ),
            1 => format!(
                "{{ int left = 3;\n{label}: {first}if (--left > 0 && {test}) goto {label};\n{second}}}"
            ),
            2 => format!(
                "{{ for (int n = 0; n < 3; n++) {{\n{first}if {test} goto {label};\n}}\n{second}{label}:; }}"
            ),
            3 => format!(
                "{{ if {test} goto {label};\nif (b & 1) {{\nn1++; {label}: {first}}} else {{\n{second}}} }}"
            ),
            4 => format!(
                "if {test} {{\n{first}if (a & 2) goto {label};\n}} else {{\nn1++; {label}: {second}}}"
            ),
            _ => format!(
                "switch (a & 0x80000003) {{\ncase 0: if {test} goto {label}; break;\ncase 1: {first}{label}: default: {second}}}"
            ),
        }
    }

    fn assignable_variable(&mut self) -> Variable {
        let mut candidates = self.variables.clone();
        candidates.retain(|variable| variable.is_assignable);
        self.pick(&candidates)
    }

    /// Assigns to a place or to some of its lanes, with any operator that its type allows.
    fn assignment(&mut self, place: &str, ty: Number, depth: u32) -> String {
        if ty.lanes > 2 && self.one_in(3) {
            let (lanes, count) = self.pick(&[("s1", 1), ("s20", 2)]);
            return self.assignment(&format!("{place}.{lanes}"), ty.with_lanes(count), depth);
        }
        let may_overflow = ty.is_float() || ty.wraps() || self.is_reckless();
        match self.rng.u8(..10) {
            0 | 1 if may_overflow => {
                let operator = self.pick(&["+=", "-=", "*="]);
                format!("{place} {operator} {};", self.number(ty, depth))
            }
            2 if may_overflow && !ty.is_float() => format!("{place}{};", self.pick(&["++", "--"])),
            3 if !ty.is_float() => {
                let operator = self.pick(&["/=", "%="]);
                format!("{place} {operator} {};", self.divisor(ty, depth))
            }
            4 | 5 if !ty.is_float() => {
                let operator = self.pick(&["^=", "|=", ">>="]);
                format!("{place} {operator} {};", self.number(ty, depth))
            }
            _ => format!("{place} = {};", self.number(ty, depth)),
        }
    }

    /// Assigns to a compound literal that was made of a variable, which must not change, and then uses that variable.
    fn literal_assignment(&mut self, depth: u32) -> String {
        let variable = self.assignable_variable();
        if variable.ty.lanes > 1 {
            return self.assignment(&variable.path, variable.ty, depth);
        }
        let literal = format!("({}){{ {} }}", variable.ty, variable.path);
        let assignment = self.assignment(&literal, variable.ty, depth);
        let index = self.converted(&variable.path, variable.ty, Number::UINT);
        let mask = if self.is_reckless() { "" } else { " & 15" };
        format!("{assignment} x[{index}{mask}] ^= 1;")
    }

    fn builtin_store(&mut self, depth: u32) -> String {
        let pointer = self.global_pointer(depth);
        if self.rng.bool() {
            return format!(
                "atomic_xor({pointer}, {});",
                self.number(Number::INT, depth)
            );
        }
        let value = self.number(Number::INT.with_lanes(2), depth);
        format!("vstore2({value}, {}, {pointer});", self.index(2, depth))
    }

    /// Calls one helper many times, since a driver may keep a copy of its variables for each call.
    fn many_calls(&mut self) -> String {
        let (name, ty) = self.pick(&self.helpers.clone());
        let calls = (0..self.rng.usize(3..9)).map(|_| {
            let call = format!("{name}({})", self.number(ty, 0));
            self.converted(&call, ty, Number::UINT)
        });
        format!("x[1] = {};", Vec::from_iter(calls).join(" ^ "))
    }

    /// Adds a product to a float, which a compiler contracts into one operation.
    fn contraction(&mut self) -> String {
        let mut candidates = self.variables.clone();
        candidates.retain(|variable| variable.ty.is_float());
        let Variable { path, ty, .. } = self.pick(&candidates);
        let first = self.number(ty, 1);
        format!(
            "{path} {} {first} * {};",
            self.pick(&["+=", "-="]),
            self.number(ty, 1)
        )
    }

    /// Walks over an array with a pointer that has no address space.
    fn pointer_loop(&mut self, depth: u32) -> String {
        let array = self.generic_array();
        let name = self.fresh_name("g");
        let count = if self.is_reckless() { "(a & 7)" } else { "4" };
        let comparison = self.pick(&["<", "!="]);
        format!(
            "for (int *{name} = {array}; {name} {comparison} {array} + {count}; {name}++) {{\n{}*{name} ^= p[{name} - {array}];\n}}",
            self.statement(depth)
        )
    }
}
