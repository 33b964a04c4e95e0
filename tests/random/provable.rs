//! Writes a kernel whose indices follow from its scalars and its grid, in all the ways that the
//! prover knows.

use fastrand::Rng;

const FIELDS: [&str; 7] = [
    "s.sizes[1]",
    "few[2]",
    "s.first",
    "s.second",
    "s.pair.x",
    "s.pair.y",
    "s.inner.last",
];

pub struct Generator(pub Rng);

impl Generator {
    pub fn source(&mut self) -> String {
        let body: String = (0..self.0.usize(1..4)).map(|_| self.statement(2)).collect();
        let mut fields = [
            "int first;",
            "short second;",
            "int2 pair;",
            "global float *unused;",
            "float scale;",
            "char row[3];",
            "int sizes[3];",
            "struct { local int *unused; uchar last; } inner;",
        ];
        self.0.shuffle(&mut fields);
        let fields = fields.join(" ");
        format!(
            "typedef struct {{ {fields} }} Shape;
            int inside(int at, int end) {{ if (at < 0) return 0; return at < end ? at : end - 1; }}
            void put(global int *to, int at, int end) {{ if (at >= end) return; to[at] = end; }}
            int size(const Shape *shape, int at) {{ return shape->sizes[at] + shape->second; }}
            kernel void k(global int *x, global uchar *bytes, local int *tile, int a, int b, long c) {{
                int i = get_global_id(0), y = get_global_id(1), l = get_local_id(0);
                int n = 0, j = 1, own[6] = {{ 0 }};
                uint u = get_global_id(0);
                global int *p = x;
                Shape s;
                s.first = a; s.second = 1; s.pair = (int2)(b, 2); s.inner.last = 0;
                const Shape fixed = {{ .sizes = {{ a, 2, b }}, .second = 1 }};
                int few[3] = {{ 0, a, l }}, written[4] = {{ 1 }};
                {body}
            }}\n"
        )
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.0.usize(..options.len())]
    }

    /// A number that no statement makes large, so that loops are short.
    fn small(&mut self) -> &'static str {
        self.pick(&[
            "a",
            "a",
            "b",
            "i",
            "l",
            "y",
            "2",
            "5",
            "(a - i)",
            "(b + l)",
            "(int)get_local_size(0)",
        ])
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            let grid = self.pick(&[
                "get_group_id(0)",
                "get_num_groups(0)",
                "get_global_size(0)",
                "get_global_offset(0)",
            ]);
            let small = self.small();
            let field = self.pick(&FIELDS);
            return self
                .pick(&[
                    small, small, small, "i", "n", "n", "j", "j", "u", "c", "1", "3", grid, field,
                ])
                .into();
        };
        let (left, right) = (self.number(depth), self.number(depth));
        match self.0.u8(..19) {
            0..5 => format!(
                "({left} {} {right})",
                self.pick(&["+", "+", "+", "-", "*", "&", "|", "^"])
            ),
            5 => format!(
                "({left} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["2", "3", "-3", "a", "4u"])
            ),
            6 => format!(
                "({left} {} {})",
                self.pick(&["<<", ">>"]),
                self.pick(&["1", "2", "b", "y", "33"])
            ),
            7 => format!(
                "({}){left}",
                self.pick(&["char", "uchar", "ushort", "uint", "int", "ulong"])
            ),
            8 => format!("({} ? {left} : {right})", self.condition(depth)),
            9 => {
                let ty = self.pick(&["int", "uint"]);
                format!(
                    "{}(({ty}){left}, ({ty}){right})",
                    self.pick(&["min", "max"])
                )
            }
            10 => format!(
                "clamp((int)({left} - {}), 0, (int){right})",
                self.pick(&["2", "x[0]"])
            ),
            11 => format!("mad24((int){left}, {}, (int){right})", self.small()),
            12 => format!("inside({left}, {right})"),
            13 => format!(
                "((int2)({left}, {right}) + (int2)(1, b)).{}",
                self.pick(&["x", "y", "yx.x"])
            ),
            14 => format!(
                "({} & {})",
                self.pick(&["x[1]", "~j", "-i", "abs(b - i)"]),
                self.pick(&["7", "12", "a"])
            ),
            15 => format!(
                "size(&fixed, {})",
                self.pick(&["0", "2", "y", "n", "l % 3"])
            ),
            16 => format!("few[{}]", self.pick(&["1", "n", "y", "j", "l % 3"])),
            17 => format!("written[{}]", self.pick(&["0", "1", "n & 3", "l % 4"])),
            _ => left,
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.0.u8(..if depth == 0 { 3 } else { 6 }) {
            0..3 => format!(
                "({} {} {})",
                self.number(depth),
                self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]),
                self.number(0)
            ),
            3 => format!("!{}", self.condition(inner)),
            _ => format!(
                "({} {} {})",
                self.condition(inner),
                self.pick(&["&&", "||", "&"]),
                self.condition(inner)
            ),
        }
    }

    fn access(&mut self) -> String {
        let depth = self.0.u32(..3);
        let at = self.number(depth);
        match self.0.u8(..12) {
            0 => format!("tile[{at}] = 1;"),
            1 => format!("bytes[{at}] = 1;"),
            2 => format!("own[{at}]++;"),
            3 => format!("put(p, {at}, {});", self.number(0)),
            4 => format!("vstore3((int3)(1), {at}, p);"),
            5 => format!("*(global short *)(bytes + {at}) = 1;"),
            6 => format!("j = {at}; if (j >= 0 && j < a) x[j] = 1;"),
            7..9 => format!("p[{at}] = 1;"),
            _ => format!("x[{at}] = 1;"),
        }
    }

    /// An integer to assign to.
    fn target(&mut self) -> &'static str {
        let field = self.pick(&FIELDS);
        self.pick(&[
            "j",
            "u",
            "j",
            "u",
            field,
            field,
            "written[n & 3]",
            "written[1]",
            "(int){ j }",
            "(int2){ j++, 0 }.x",
        ])
    }

    /// A loop's head. Its counter is `n`.
    fn head(&mut self) -> String {
        let (from, to) = (self.pick(&["0", "0", "1", "l", "i"]), self.small());
        match self.0.u8(..7) {
            0..3 => format!(
                "for (int n = {from}; n {} {to}; n += {})",
                self.pick(&["<", "<="]),
                self.pick(&["1", "1", "3", "get_local_size(0)"])
            ),
            3 => format!(
                "for (int n = {to}; n {} {from}; n--)",
                self.pick(&[">", ">="])
            ),
            4 => format!(
                "for (int n = {to}; n > 0; n {})",
                self.pick(&[">>= 1", "/= 2", "/= 3"])
            ),
            5 => format!("for (int n = 1; n < {to}; n *= 2)"),
            _ => format!(
                "for (int n = 0; n != 4; n++, {})",
                self.pick(&["p++", "j += 2", "u--", "j += n"])
            ),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let text = match self.0.u8(..if depth == 0 { 6 } else { 18 }) {
            0..4 => self.access(),
            4 => format!(
                "{} {} {}; {}",
                self.target(),
                self.pick(&["=", "+=", "-="]),
                self.number(1),
                self.access()
            ),
            5 => format!("p += {}; {}", self.number(0), self.access()),
            6 => format!(
                "if ({}) return; {}",
                self.condition(1),
                self.statement(inner)
            ),
            7..9 => format!("if ({}) {{ {} }}", self.condition(1), self.statement(inner)),
            9 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(1),
                self.statement(inner),
                self.statement(inner)
            ),
            10 => format!(
                "switch ({}) {{ case 1: j += 2; case 2: {} break; default: j = n; }} {}",
                self.number(0),
                self.statement(inner),
                self.access()
            ),
            11 => format!(
                "{{ int n = 0; do {{ {} }} while (++n < {}); j = n; }} {}",
                self.statement(inner),
                self.small(),
                self.access()
            ),
            12 => format!(
                "{} {{ if ({}) {{ {}; }} {} }} {}",
                self.head(),
                self.condition(0),
                self.pick(&["break", "continue", "j = n; break", "j++"]),
                self.statement(inner),
                self.access()
            ),
            13 => format!(
                "for (int *g = own + {}; g < own + {}; g++) {{ int n = g - own; {} }}",
                self.pick(&["0", "1", "l"]),
                self.small(),
                self.statement(inner)
            ),
            14 => {
                let label = format!("skip{}", self.0.u64(..));
                format!(
                    "if ({}) goto {label}; {} {label}: {}",
                    self.condition(1),
                    self.statement(inner),
                    self.access()
                )
            }
            _ => format!("{} {{ {} }}", self.head(), self.statement(inner)),
        };
        text + "\n"
    }
}
