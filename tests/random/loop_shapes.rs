//! Makes the kernels of the judge `loops`. Their counts and indices come from memory, so that their checks stay in the lean
//! variant. Every loop is short, whatever a load gives.

use fastrand::Rng;

const PRELUDE: &str = "\
typedef struct { int key; short low; uchar tag[2]; int next; } Item;
constant int table[24] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4};
int get(global const int *from, int i) { return from[i]; }
";

const PARAMETERS: &str = "global int *x, global uchar *bytes, global Item *items, global int4 *quads, global const int *p, int n";

const VARIABLES: &str = "\
int sum = 0, fuel = 0, slot = 0, at = p[16], factor = p[8], shift = p[9], origin = p[11];
int own[24] = {1, 2, 3};
global int *moved = x + p[10], *walker = x;
constant int *row = table + p[0];
";

/// The contents of the argument `p`.
#[derive(Debug)]
pub struct Parameters(pub Vec<i32>);

impl Parameters {
    pub fn random(rng: &mut Rng) -> Self {
        const FACTORS: [i32; 12] = [1, 1, 1, 1, 2, 2, 3, 0, -1, 1 << 30, i32::MIN, i32::MAX];
        const ORIGINS: [i32; 6] = [0, -4, i32::MAX - 8, i32::MAX - 4, i32::MIN, i32::MIN + 2];
        let mut p = Vec::new();
        // These are the starts, the limits and the steps of loops.
        p.extend([rng.i32(0..3), rng.i32(-1..5)]);
        p.extend([(); 4].map(|()| rng.i32(0..10)));
        p.extend([rng.i32(1..3), rng.i32(1..5)]);
        // These are `factor`, `shift`, the offset of `moved`, and `origin`.
        p.push(FACTORS[rng.usize(..FACTORS.len())]);
        p.extend([rng.i32(-1..9), rng.i32(-2..14)]);
        p.push(ORIGINS[rng.usize(..ORIGINS.len())]);
        p.resize_with(32, || index(rng));
        Self(p)
    }
}

/// Returns an index for memory to hold, which is seldom outside an array.
pub fn index(rng: &mut Rng) -> i32 {
    match rng.u8(..100) {
        0 => [-1, -7, i32::MAX, i32::MIN + 1, 1 << 30][rng.usize(..5)],
        1..4 => rng.i32(10..48),
        _ => rng.i32(0..10),
    }
}

pub fn source(rng: &mut Rng) -> String {
    let mut generator = Generator {
        rng,
        counters: Vec::new(),
        names: 0,
        may_call: false,
    };
    let mut text = PRELUDE.to_owned();
    if generator.one_in(4) {
        let body = generator.body("return sum;");
        text += &format!("int helper({PARAMETERS}) {{\n{body}return sum + own[slot];\n}}\n");
        generator.may_call = true;
    }
    let body = generator.body("{ out[0] = sum; return; }");
    text + &format!(
        "kernel void k(global int *out, {PARAMETERS}) {{\n{body}out[slot] = sum + at + own[2];\n}}\n"
    )
}

struct Generator<'a> {
    rng: &'a mut Rng,
    /// For each loop around the present statement, a small number that follows its counter.
    counters: Vec<String>,
    /// How many names have been made.
    names: usize,
    may_call: bool,
}

impl Generator<'_> {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Returns a function's statements. `leave` is a statement that returns from it.
    fn body(&mut self, leave: &str) -> String {
        let mut text = VARIABLES.to_owned();
        if self.one_in(4) {
            text += &self.effect();
        }
        for _ in 0..self.rng.u8(1..3) {
            text += &self.repetition(leave);
        }
        if self.may_call {
            text += "sum += helper(x, bytes, items, quads, p, n);\n";
        }
        text + "done:;\n"
    }

    fn counter(&mut self) -> String {
        match &self.counters[..] {
            [] => "shift".to_owned(),
            [.., outer, _] if self.rng.u8(..4) == 0 => outer.clone(),
            [.., inner] => inner.clone(),
        }
    }

    fn index(&mut self) -> String {
        let i = self.counter();
        let j = self.counter();
        let small = self.rng.u8(..4);
        match self.rng.u8(..30) {
            0..6 => i,
            6 | 7 => format!("{i} + {small}"),
            8 | 9 => format!("{i} + shift"),
            10 | 11 => format!("{i} * factor + shift"),
            12 => format!("9 - {i}"),
            13 => format!("({i} << {}) + {j}", small / 2),
            14 => format!("{i} * p[8] + p[12]"),
            15 => format!("{i} * {j} / 4"),
            16..20 => format!("p[16 + {i}]"),
            20 => format!("x[{i}]"),
            21 => format!("bytes[{i}]"),
            22 => format!("items[{i}].key"),
            23 => self.pick(&["shift", "at", "p[13]", "sum & 15"]).to_owned(),
            24 => format!("-{i} + n * 3"),
            25 => format!("{i} * {j}"),
            26 => format!("p[16 + {i}] - {small}"),
            _ => {
                let casts = self.pick(&[
                    "(uint)",
                    "(long)",
                    "(ulong)",
                    "(size_t)(uint)",
                    "(char)",
                    "(int)(long)",
                    "(int)(float)",
                    "(ulong)(double)",
                    "(long)(double)(ulong)",
                ]);
                format!("{casts}({})", self.index())
            }
        }
    }

    /// Returns an integer in memory, which may be assigned to.
    fn place(&mut self) -> String {
        let index = self.index();
        match self.rng.u8(..22) {
            0..5 => format!("x[{index}]"),
            5..8 => format!("moved[{index}]"),
            8 => format!("bytes[{index}]"),
            9..12 => {
                let field = self.pick(&["key", "low", "tag[1]", "next"]);
                format!("items[{index}].{field}")
            }
            12 | 13 => format!("quads[{index}].{}", self.pick(&["x", "y", "w"])),
            14 | 15 => format!("own[{index}]"),
            16 => format!("(x + ({index}))[{}]", self.pick(&["1", "shift", "at"])),
            17 => format!("(x - shift)[{index} + 8]"),
            18 => format!("*(moved + 9 - ({index}))"),
            19 => format!("((global short *)x)[{index}]"),
            20 => format!("((global Item *)(x + 1))[({index}) / 2].low"),
            _ => format!("items[shift].tag[{index}]"),
        }
    }

    fn value(&mut self) -> String {
        match self.rng.u8(..24) {
            0 | 1 => format!("{}[{}]", self.pick(&["table", "row"]), self.index()),
            2 => format!("get(moved, {})", self.index()),
            3 => format!("vload2({}, x).y", self.index()),
            4 => format!("((global const int *)(bytes + 1))[({}) / 2]", self.index()),
            5 => format!("60 / ({} + 1)", self.index()),
            6 | 7 => format!("vload2(0, &items[{}].next).y", self.index()),
            _ => self.place(),
        }
    }

    /// Returns statements that access memory. What they store is small, since it may become the limit of a loop.
    fn effect(&mut self) -> String {
        let name = self.name("v");
        let index = self.index();
        match self.rng.u8(..24) {
            0..6 => format!("sum = sum * 3 + {};\n", self.value()),
            6 | 7 => format!("sum += {} - {};\n", self.value(), self.value()),
            8 | 9 => format!("{} = {} & 7;\n", self.place(), self.value()),
            10 => format!("{} ^= sum & 7;\n", self.place()),
            11 => format!(
                "global Item *{name} = items + ({index});\nsum += {name}->key;\n{}sum ^= {name}->low;\n",
                self.pick(&["", "at = sum & 7;\n", &format!("{name}++;\n")])
            ),
            12 => format!("int {name} = {index};\nsum += quads[{name}].x * quads[{name}].z;\n"),
            13 => format!(
                "global int *{name} = moved + at;\nat = {index};\nsum += *{name} + moved[at];\n"
            ),
            14 => format!("sum += x[at];\nat = {index};\nsum += x[at];\n"),
            15 => format!(
                "sum += *walker;\nwalker += {};\n",
                self.pick(&["1", "factor"])
            ),
            16 | 19 | 20 => format!("slot = 1000;\nsum += {};\nslot = 0;\n", self.value()),
            17 => format!("Item {name} = items[{index}];\nsum += {name}.low;\n"),
            18 => format!("quads[{index}].yz = quads[{}].xw;\n", self.index()),
            21 | 22 => "bytes[1] = (bytes[1] + 3) & 7;\n".to_owned(),
            _ => format!("sum += atomic_xor(&x[{index}], 1);\n"),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..4) {
            0 => format!("{} > 6", self.value()),
            1 => "(sum & 3) == 1".to_owned(),
            _ => format!("{} {} p[14]", self.counter(), self.pick(&["==", "<", ">"])),
        }
    }

    fn statement(&mut self, leave: &str) -> String {
        match self.rng.u8(..16) {
            0 | 1 if self.counters.len() < 3 => self.repetition(leave),
            2 => {
                let jump = self.pick(&["break;", "continue;", "goto done;", leave]);
                format!("if ({}) {jump}\n", self.condition())
            }
            3 => format!("if ({}) {{\n{}}}\n", self.condition(), self.effect()),
            4 => {
                let arms = [self.effect(), self.effect()].join("} else {\n");
                format!("if ({}) {{\n{arms}}}\n", self.condition())
            }
            _ => self.effect(),
        }
    }

    fn repetition(&mut self, leave: &str) -> String {
        let i = self.name("i");
        let ty = match self.rng.u8(..10) {
            0..6 => "int",
            6..9 => "uint",
            _ => self.pick(&["long", "size_t", "short"]),
        };
        let mut start = self.pick(&["0", "p[0]", "p[0]", "p[1]"]).to_owned();
        let limits = [
            "p[2]",
            "p[3]",
            "p[4]",
            "p[5]",
            "n",
            "8",
            "bytes[1]",
            "bytes[shift]",
        ];
        let mut limit = self.pick(&limits).to_owned();
        let step = self.pick(&["1", "1", "1", "2", "p[6]", "p[7]"]);
        let mut counter = i.clone();
        let is_far = self.one_in(6);
        if is_far {
            start = format!("origin + {start}");
            limit = format!("origin + {limit}");
            counter = format!("({i} - origin)");
        }
        // Variables let a loop that writes memory have an invariant limit and step.
        let mut text = format!("{{\n{ty} {i}_end = {limit}, {i}_step = {step};\n");
        if self.rng.bool() {
            limit = format!("{i}_end");
        }
        let step = match step.starts_with('p') && !self.one_in(4) {
            true => format!("{i}_step"),
            false => step.to_owned(),
        };
        let or_equal = self.pick(&["", "", "="]);
        let shape = self.rng.u8(..12);
        let (head, tail) = match shape {
            0..6 => (
                format!("for ({ty} {i} = {start}; {i} <{or_equal} {limit}; {i} += {step})"),
                String::new(),
            ),
            6..9 => (
                format!("for ({ty} {i} = {limit}; {i} >{or_equal} {start}; {i} -= {step})"),
                String::new(),
            ),
            9 => (
                format!("{ty} {i} = {start};\nwhile (({i} += {step}) <{or_equal} {limit})"),
                String::new(),
            ),
            10 => (
                format!("{ty} {i} = {start};\ndo"),
                format!(" while (({i} += {step}) < {limit});"),
            ),
            _ => (
                format!("for (int {i} = p[17]; {i} != -1; {i} = items[{i}].next)"),
                String::new(),
            ),
        };
        text += &format!("{head} {{\n");
        let may_wrap = is_far || matches!(ty, "uint" | "size_t") && (6..9).contains(&shape);
        if may_wrap || shape == 11 {
            text += "if (++fuel > 12) break;\n";
        }
        self.counters.push(counter);
        for _ in 0..self.rng.u8(1..4) {
            text += &self.statement(leave);
        }
        self.counters.pop();
        text + &format!("}}{tail}\n}}\n")
    }
}
