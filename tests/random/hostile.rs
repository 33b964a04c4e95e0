//! Writes a kernel that is full of chances to stray.

use fastrand::Rng;

pub struct Generator(pub Rng);

impl Generator {
    pub fn source(&mut self) -> String {
        let body: String = (0..self.0.usize(1..5)).map(|_| self.statement(2)).collect();
        format!(
            "typedef struct {{ short tag; int pair[2]; }} Item;
            constant int TABLE[5] = {{ 3, -1, 4, 1 << 30, 0 }};
            global int *advance(global int *p, long by) {{ return p + by; }}
            void put(int *to, int at, int value) {{ to[at] = value; }}
            kernel void k(global int *x, global uchar *bytes, local int *tile, int a, int b, long c) {{
                int own[4] = {{ 1, a, 2, b }}, i = get_global_id(0), j = 1;
                global int *p = x, *q = (global int *)bytes;
                for (int t = 0; t < 4; t++) tile[t] = t;
                {body}
                x[0] += own[0] + own[3] + j + tile[1];
            }}"
        )
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.0.usize(..options.len())]
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self
                .pick(&["a", "b", "c", "i", "j", "0", "1", "2", "3"])
                .into();
        };
        let (left, right) = (self.number(depth), self.number(depth));
        match self.0.u8(..12) {
            0..4 => format!(
                "({left} {} {right})",
                self.pick(&["+", "-", "*", "&", "^", "<<", ">>", "<"])
            ),
            4 => format!("({left} {} ({right} + a))", self.pick(&["/", "%"])),
            5 => format!(
                "({}){left}",
                self.pick(&["char", "ushort", "uint", "int", "ulong"])
            ),
            6 => format!("({left} ? {right} : j)"),
            7 => format!("TABLE[{left}]"),
            8 => format!("vload2({left}, {}).y", self.pointer(depth)),
            9 => self.place(depth),
            _ => left,
        }
    }

    fn pointer(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["p", "q", "x"]).into();
        };
        let (base, by) = (self.pointer(depth), self.number(depth));
        match self.0.u8(..6) {
            0 => format!("({base} {} {by})", self.pick(&["+", "-"])),
            1 => format!("advance({base}, {by})"),
            2 => format!("({by} ? {base} : q)"),
            3 => format!("((global int *)((global char *){base} + 2 * {by}))"),
            4 => format!("(&{base}[{by}])"),
            _ => base,
        }
    }

    fn place(&mut self, depth: u32) -> String {
        let (base, at) = (self.pointer(depth), self.number(depth));
        match self.0.u8(..8) {
            0 => format!("own[{at}]"),
            1 => format!("tile[{at}]"),
            2 => format!(
                "((global {} *){base})[{at}]",
                self.pick(&["uchar", "short", "long"])
            ),
            3 => format!("((global Item *){base})[{at}].pair[j]"),
            4 => format!("(*{base})"),
            _ => format!("{base}[{at}]"),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let (size, inner) = (self.0.u32(..3), depth.saturating_sub(1));
        let value = self.number(size);
        match self.0.u8(..if depth == 0 { 8 } else { 10 }) {
            0..3 => format!(
                "{} {} {value};\n",
                self.place(size),
                self.pick(&["=", "+=", "^="])
            ),
            3 => format!("{} = {};\n", self.pick(&["p", "q"]), self.pointer(2)),
            4 => format!("j = {value}; p++;\n"),
            5 => format!("put(own + 1, {value}, j);\n"),
            6 => format!("atomic_add({}, {value});\n", self.pointer(size)),
            7 => format!("vstore3((int3)(j), {value}, {});\n", self.pointer(size)),
            8 => format!(
                "if ({value}) {{ {} }} else {{ {} }}\n",
                self.statement(inner),
                self.statement(inner)
            ),
            _ => format!(
                "for (int n = 0; n < 4 && n < {value}; n++, i++) {{ {} }}\n",
                self.statement(inner)
            ),
        }
    }
}
