//! Writes random kernels in as many of OpenCL C's forms as the checker accepts.
//!
//! Each work-item has its own share of the memory, so no kernel races. A kernel ends by mixing all
//! its variables into `x`, so that a wrong value anywhere shows.

mod cooperation;
mod declaration;
mod expression;
mod number;
mod pointer;
mod statement;
mod storage;

use crate::dialect::Dialect;
use fastrand::Rng;
use number::Number;

/// A work-item's share of `x`.
pub const INTS_PER_ITEM: usize = 16;
/// A work-item's share of `bytes`.
pub const BYTES_PER_ITEM: usize = 128;
/// A work-item's share of `tile`.
pub const TILE_PER_ITEM: usize = 4;

/// What every kernel's source starts with. A plain kernel must not divide by zero even in a lane that
/// it drops, since an optimiser may assume that it never does. Nor may it copy a field that has no value,
/// since that crashes the compiler of PoCL 7.1.
const PRELUDE: &str = "#ifdef PLAIN
#define DIVISOR(T, d) max(d, (T)(1))
#define UNSET = { 0 }
#else
#define DIVISOR(T, d) d
#define UNSET
#endif
typedef enum { LOW, MIDDLE = 2, HIGH } Level;
typedef struct { short tag; int pair[2]; } Item;
constant int TABLE[5] = { 3, -1, 4, 1 << 30, 0 };
uint next(uint *state) { *state = *state * 1664525u + 1013904223u; return *state >> 20; }
global int *advance(global int *p, long by) { return p + by; }
void put(int *to, int at, int value) { to[at] = value; }
int *least(int *from, int *end) {
    int *found = from;
    for (int *p = from; p != end; p++) if (*p < *found) found = p;
    return found;
}
";

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    /// The kernel breaks no rule of OpenCL C, whatever its scalars are.
    Valid,
    /// The kernel is full of chances to stray, to overflow and to divide by zero.
    Hostile,
}

/// A variable, or a field of one, that holds a number.
#[derive(Clone)]
struct Variable {
    path: String,
    ty: Number,
    /// A `bool` or an enum is read as a number, but cannot hold every value of one.
    is_assignable: bool,
}

/// Memory that a kernel indexes.
#[derive(Clone)]
struct Array {
    /// An expression that points to the first element.
    start: String,
    element: Number,
    len: usize,
    /// Whether an index past the end leaves the whole object, so that Oclgrind reports it.
    is_whole_object: bool,
}

pub struct Generator {
    rng: Rng,
    intent: Intent,
    dialect: Dialect,
    /// The types and the helpers that stand before the kernel.
    definitions: String,
    /// A number for the next name that must be unique.
    names: usize,
    variables: Vec<Variable>,
    arrays: Vec<Array>,
    /// The helpers that take and return one number.
    helpers: Vec<(String, Number)>,
    /// The counters that the present full expression has not changed. It may name each only once.
    unused_counters: Vec<&'static str>,
}

impl Generator {
    pub fn new(seed: u64, intent: Intent, dialect: Dialect) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            intent,
            dialect,
            definitions: [cooperation::DEFINITIONS, storage::DEFINITIONS].concat(),
            names: 0,
            variables: Vec::new(),
            arrays: Vec::new(),
            helpers: Vec::new(),
            unused_counters: Vec::new(),
        }
    }

    pub fn source(&mut self) -> String {
        let declarations = self.declarations();
        // A hostile kernel is short, since its first fault hides whatever follows.
        let count = match self.intent {
            Intent::Valid => self.rng.usize(3..9),
            Intent::Hostile => self.rng.usize(1..5),
        };
        let meeting = self.rng.usize(..3 * count);
        let statements: String = (0..count)
            .map(|position| match position == meeting {
                true => self.meeting(),
                false => self.statement(2),
            })
            .collect();
        format!(
            "{PRELUDE}{}
kernel void k(global int *x, global uchar *bytes, local int *tile, int a, int b, long c) {{
x += {INTS_PER_ITEM} * get_global_id(0);
bytes += {BYTES_PER_ITEM} * get_global_id(0);
tile += {TILE_PER_ITEM} * get_local_id(0);
for (int t = 0; t < {TILE_PER_ITEM}; t++) tile[t] = t;
uint state = a + get_global_id(0), n0 = 0, n1 = 1;
int own[4] = {{ 1, a, 2, b }};
global int *p = x, *q = x + 4;
{declarations}
{statements}
{}}}
",
            self.definitions,
            self.checksum()
        )
    }

    /// The values of `a`, `b` and `c` for a few launches, from mild to extreme.
    pub fn hostile_scalars(&mut self) -> [[i64; 3]; 4] {
        const VALUES: [i64; 11] = [
            0,
            1,
            2,
            -1,
            5,
            19,
            65536,
            0x7fff_ffff,
            -0x8000_0000,
            1 << 62,
            i64::MIN,
        ];
        [3, 6, 6, VALUES.len()].map(|count| [(); 3].map(|()| VALUES[self.rng.usize(..count)]))
    }

    /// The statements that mix every variable and array into the first element of `x`.
    fn checksum(&self) -> String {
        let mut text = String::from("uint sum = state + n0 + 3 * n1;\n");
        for variable in &self.variables {
            text += &format!(
                "sum = sum * 31 + {};\n",
                variable.ty.bits_of(&variable.path)
            );
        }
        for array in &self.arrays {
            let bits = array.element.bits_of(&format!("{}[t]", array.start));
            text += &format!(
                "for (int t = 0; t < {}; t++) sum = sum * 31 + {bits};\n",
                array.len
            );
        }
        text + "x[0] = as_int(sum);\n"
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// Whether to leave out, this time, what would keep an operation valid.
    fn is_reckless(&mut self) -> bool {
        self.intent == Intent::Hostile && self.one_in(2)
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }
}
