//! Writes random kernels whose control flow is what a CPU's driver finds hard: barriers under conditions and in helpers,
//! jumps that all or only some work-items take, and guards whose bounds may be extreme.
//!
//! Each kernel is valid for any scalars and any grid. Work-item `id` owns one column of the first two rows of `x`
//! and one pair of neighbours in the other two, and local memory is only
//! exchanged between barriers, so nothing races.
//!
//! A *divergent* kernel is the exception. It has barriers that only some work-items may reach, but exchanges nothing. Its plain
//! form has no barriers, and gives the results that are due unless the launch has a fault.

mod expressions;

use fastrand::Rng;

/// The rows of `x`, each of which has an element for each work-item.
pub const ROWS: usize = 4;
/// The most work-items in a work-group.
pub const MAX_GROUP_SIZE: usize = 32;
/// The length of `bytes`, which the kernels only read.
pub const BYTES: usize = 512;

const PRELUDE: &str = "#define G(d) (get_global_id(d) - get_global_offset(d))
#define L ((uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)))
#define SIZE ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#if defined(PLAIN) && defined(DIVERGENT)
#define BARRIER
#else
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
uint sum(global const uchar *from, int n) { uint s = 0; for (int j = 0; j < n; j++) s += from[j]; return s; }
uint search(uint n) { uint j = 0; for (; j < 4; j++) if (j >= n) return j; return j; }
";

/// The variables that each function starts with. `u0` and `u1` stay uniform.
const VARIABLES: &str = "uint v0 = id, v1 = 7, u0 = a, u1 = 1, own[4] = { 1, id };
int i;
i = get_global_id(0);
global int *p = x + id;
";

/// What a jump can leave.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Function,
    /// All work-items run this loop together, so it may have barriers.
    SharedLoop,
    OwnLoop,
    Iteration,
    Switch,
    /// The arm of an `if`, which no jump leaves by itself.
    Arm,
}

struct Frame {
    target: Target,
    /// Whether only some work-items may be here, until the end of the target.
    has_diverged: bool,
}

pub struct Generator {
    rng: Rng,
    /// Whether the kernel may observe its work-groups. If not, it is launched in one dimension with no local size.
    has_groups: bool,
    is_divergent: bool,
    /// Whether some uniform values are written so that only a launch's numbers, or a vote, can show them to be uniform.
    hides_uniformity: bool,
    helpers: String,
    names: usize,
    /// What encloses the present statement, from the outermost on.
    frames: Vec<Frame>,
    /// The counters of the enclosing loops whose counts are uniform.
    counters: Vec<String>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            has_groups: !seed.is_multiple_of(4),
            is_divergent: seed % 4 == 1,
            hides_uniformity: seed % 4 == 2,
            helpers: String::new(),
            names: 0,
            frames: Vec::new(),
            counters: Vec::new(),
        }
    }

    pub fn has_groups(&self) -> bool {
        self.has_groups
    }

    pub fn is_divergent(&self) -> bool {
        self.is_divergent
    }

    /// The kernel's parameter `c` has the number of work-items in its lower half.
    pub fn source(&mut self) -> String {
        let guard = match self.rng.u8(..3) {
            0 if !self.has_groups => format!("if ({}) return;\n", self.guard()),
            _ => String::new(),
        };
        let body = self.function_body(3);
        let (tile, id) = if self.has_groups {
            (
                format!(
                    "local int *tile, int a, int b, long c) {{\nlocal uint fixed[{MAX_GROUP_SIZE}];"
                ),
                "(G(2) * get_global_size(1) + G(1)) * get_global_size(0) + G(0)",
            )
        } else {
            (
                "\n#ifdef PLAIN\nlocal int *tile,\n#endif\nint a, int b, long c) {".to_owned(),
                "get_global_id(0)",
            )
        };
        let kind = if self.is_divergent {
            "#define DIVERGENT\n"
        } else {
            ""
        };
        format!(
            "{kind}{PRELUDE}{}kernel void k(global int *x, global uchar *bytes, {tile}
int id = {id}, n = (int)c;
{VARIABLES}{guard}{body}x[id] ^= v0 + 3 * v1 + 5 * u0 + 7 * u1 + own[0] + own[1] + own[2] + own[3];
}}
",
            self.helpers
        )
    }

    fn function_body(&mut self, depth: u32) -> String {
        self.inside(Target::Function, false, |this| this.block(depth))
    }

    fn inside(
        &mut self,
        target: Target,
        has_diverged: bool,
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.frames.push(Frame {
            target,
            has_diverged,
        });
        let text = write(self);
        self.frames.pop();
        text
    }

    /// Whether all work-items of a work-group reach the present statement together.
    fn is_uniform(&self) -> bool {
        self.frames.iter().all(|frame| !frame.has_diverged)
    }

    fn may_have_barrier(&self) -> bool {
        self.has_groups && self.is_uniform()
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.rng.usize(1..3 + depth as usize / 2) + usize::from(depth == 3);
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 12 } else { 25 }) {
            0..3 if self.is_divergent => "BARRIER;".into(),
            0 if self.may_have_barrier() => "BARRIER;".into(),
            1 | 2 if self.may_have_barrier() => self.exchange(),
            3 if self.is_uniform() => {
                format!("{} = {};", self.pick(&["u0", "u1"]), self.uniform_value())
            }
            4..7 => self.jump(),
            7 => format!(
                "own[{} & 3] += {};",
                self.pick(&["v0", "u0", "2"]),
                self.value()
            ),
            8 => self
                .pick(&["i = get_global_id(0) + 1;", "p = x + n + id;", "i++;"])
                .into(),
            9 => format!("{} ^= {};", self.element(), self.value()),
            10 if self.may_have_barrier() => {
                let [first, second] = self.pick(&[["0", "1"], ["1", "0"]]);
                let pair = "x[2 * n + 2 * id";
                format!(
                    "BARRIER; v1 += {pair} + {first}]; {pair} + (a & 1)] = v0; v0 += {pair} + {second}]; BARRIER;"
                )
            }
            0..12 => format!("{} = v0 * 3 + {};", self.pick(&["v0", "v1"]), self.value()),
            12..16 => self.if_statement(depth - 1),
            16..19 => self.loop_statement(depth - 1),
            19 => self.product(),
            20 => self.switch(depth - 1),
            21 => self.skipped_block(depth - 1),
            _ => self.call(depth - 1),
        }
    }

    /// Passes a value to another work-item through local memory.
    fn exchange(&mut self) -> String {
        let tile = self.pick(&["tile", "fixed"]);
        let value = self.value();
        let distance = self.uniform_value();
        format!(
            "{tile}[L] = {value}; BARRIER; v1 += {tile}[(L + ({distance} & 7)) % SIZE]; BARRIER;"
        )
    }

    /// A `return`, a `break` or a `continue` under a test, if one can stand here.
    fn jump(&mut self) -> String {
        let (keyword, targets): (_, &[Target]) = match self.rng.u8(..3) {
            0 => ("return RESULT", &[Target::Function]),
            1 => ("continue", &[Target::Iteration]),
            _ => (
                "break",
                &[Target::SharedLoop, Target::OwnLoop, Target::Switch],
            ),
        };
        let function = self
            .frames
            .iter()
            .rposition(|it| it.target == Target::Function)
            .unwrap();
        let position = self
            .frames
            .iter()
            .rposition(|it| targets.contains(&it.target));
        let Some(position) = position.filter(|&it| it >= function) else {
            return "v1++;".into();
        };
        let may_diverge = self.is_divergent
            || self.frames[position..]
                .iter()
                .all(|it| it.target != Target::SharedLoop);
        let is_varying = may_diverge && self.rng.bool();
        let is_divergent = is_varying || self.frames[position..].iter().any(|it| it.has_diverged);
        if is_divergent && !may_diverge {
            return "v0++;".into();
        }
        self.frames[position].has_diverged |= is_divergent;
        let test = if is_varying {
            self.varying_test()
        } else {
            self.uniform_test()
        };
        let before = self.pick(&["", "*p ^= v0; "]);
        let result = if function == 0 { "" } else { "v0 + 1" };
        format!(
            "if {test} {{ {before}{}; }}",
            keyword.replace("RESULT", result)
        )
    }

    /// A block that a `goto` may skip.
    fn skipped_block(&mut self, depth: u32) -> String {
        let label = self.fresh_name("skip");
        let is_varying = self.rng.bool();
        let test = if is_varying {
            self.varying_test()
        } else {
            self.uniform_test()
        };
        let body = self.inside(Target::Arm, is_varying, |this| this.block(depth));
        format!("if {test} goto {label};\n{{\n{body}}}\n{label}:;")
    }

    fn if_statement(&mut self, depth: u32) -> String {
        let mut is_varying = false;
        let mut text = String::new();
        for position in 0..self.rng.usize(1..4) {
            text += if position > 0 { " else " } else { "" };
            if position == 0 || self.rng.bool() {
                let varies = self.rng.u8(..3) == 0;
                is_varying |= varies;
                text += &format!(
                    "if {} ",
                    if varies {
                        self.varying_test()
                    } else {
                        self.uniform_test()
                    }
                );
            } else {
                return text
                    + &self.inside(Target::Arm, is_varying, |this| {
                        format!("{{\n{}}}", this.block(depth))
                    });
            }
            text += &self.inside(Target::Arm, is_varying, |this| {
                format!("{{\n{}}}", this.block(depth))
            });
        }
        text
    }

    fn loop_statement(&mut self, depth: u32) -> String {
        let counter = self.fresh_name("t");
        let is_shared = self.is_uniform() && self.rng.u8(..3) > 0;
        let is_even = is_shared || self.rng.bool();
        let count = match is_even {
            true => self.pick(&["(a & 3)", "(b & 3)", "2", "(bytes[b & 63] & 3)"]),
            false => self.pick(&["id % 3", "(bytes[id] & 3)"]),
        };
        let (head, tail) = match self.rng.u8(..6) {
            0 => (
                format!("for (int {counter} = {count}; {counter} > 0; {counter} >>= 1) {{"),
                String::new(),
            ),
            1 => (
                format!(
                    "int {counter} = 9; v1++;\nfor ({counter} = 0; {counter} < {count}; {counter}++) {{"
                ),
                format!(" v1 += {counter};"),
            ),
            2 => (
                format!(
                    "int {counter} = 0, also_{counter} = 1;\nwhile ({counter} < {count}) {{ {counter}++; also_{counter} += 2;"
                ),
                format!(" v1 += {counter} * also_{counter};"),
            ),
            _ => (
                format!("for (int {counter} = 0; {counter} < {count}; {counter}++) {{"),
                String::new(),
            ),
        };
        self.counters.extend(is_shared.then_some(counter));
        let target = if is_shared {
            Target::SharedLoop
        } else {
            Target::OwnLoop
        };
        let body = self.inside(target, !is_shared, |this| {
            this.inside(Target::Iteration, false, |this| this.block(depth))
        });
        if is_shared {
            self.counters.pop();
        }
        format!("{head}\n{body}}}{tail}")
    }

    /// A uniform loop over neighbouring elements, like that of a matrix product.
    fn product(&mut self) -> String {
        let counter = self.fresh_name("t");
        let body = match self.rng.u8(..3) {
            0 => format!("for (int w = 0; w < 4; w++) own[w] += bytes[{counter} * 8 + w] * v0;"),
            1 => format!("if (i < b) v1 = v1 * 3 + bytes[{counter} + get_global_id(0)];"),
            _ => format!("v0 = v0 * 5 + bytes[{counter} * 16 + get_global_id(0)];"),
        };
        format!("for (int {counter} = 0; {counter} < (a & 7); {counter}++) {{ {body} }}")
    }

    fn switch(&mut self, depth: u32) -> String {
        let is_varying = self.rng.u8(..3) == 0;
        let value = if is_varying {
            "v0".into()
        } else {
            self.uniform_value()
        };
        let cases = self.inside(Target::Switch, is_varying, |this| {
            let labels = this.pick(&[
                ["case 0", "case 2"],
                ["case 1", "default"],
                ["default", "case 3"],
            ]);
            let end = this.pick(&["", "break;\n"]);
            let end = if this.frames.last().unwrap().has_diverged == is_varying {
                end
            } else {
                ""
            };
            format!(
                "{}: {{\n{}}}\n{end}{}: {{\n{}}}\n",
                labels[0],
                this.block(depth),
                labels[1],
                this.block(depth)
            )
        });
        // The top bit keeps LLVM from narrowing the test to two bits, which Oclgrind runs wrongly.
        format!("switch ({value} & 0x80000003) {{\n{cases}}}")
    }

    /// Calls a new helper once or twice, perhaps in an operand that is not always evaluated.
    fn call(&mut self, depth: u32) -> String {
        let name = self.fresh_name("f");
        let is_varying = self.rng.u8(..4) == 0;
        let test = if is_varying {
            self.varying_test()
        } else {
            self.uniform_test()
        };
        let outer_counters = std::mem::take(&mut self.counters);
        let body = self.inside(Target::Arm, is_varying, |this| this.function_body(depth));
        self.counters = outer_counters;
        let (parameters, arguments) = match self.has_groups {
            true => ("local int *tile, local uint *fixed, ", "tile, fixed, "),
            false => ("", ""),
        };
        self.helpers += &format!(
            "uint {name}(global int *x, global uchar *bytes, {parameters}int a, int b, long c, int id, uint *out) {{
int n = (int)c;
{VARIABLES}{body}*out += v1 + own[1];
return v0 + u0;
}}
"
        );
        let call = format!("{name}(x, bytes, {arguments}a, b, c, id, &own[3])");
        match self.rng.u8(..4) {
            0 => format!("v1 += {test} && {call} & 1;"),
            1 => format!("v0 ^= {test} ? {call} : 5;"),
            2 => format!("v0 += {call}; v1 ^= {call};"),
            _ => format!("v1 = {call};"),
        }
    }
}
