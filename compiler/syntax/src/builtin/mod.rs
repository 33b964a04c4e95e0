//! This module describes the built-in functions and constants of OpenCL C, and the names that a
//! device may add.

mod constants;
mod names;

pub use constants::{constant, enum_constant_names};
pub use names::{fixed_width, is_known_extension, may_be_declared_by_device, opencl_spelling};

use crate::Standard;
use crate::keyword::builtin_type;
use clbind_model::{Scalar, Type};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// What a built-in function does besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The function only computes its result.
    Pure,
    /// The function is a `convert_T`, which converts a value to another type.
    Convert,
    /// The function is an `as_T`, which reinterprets a value's bits.
    Reinterpret,
    /// The function reads or writes one value through each of its pointers, as its signature in
    /// `table.txt` says.
    Output,
    /// The function reads as many scalars as its result has lanes, at an offset that counts in
    /// steps of that many.
    Load,
    /// The function writes as many scalars as its value has lanes, at an offset that counts in
    /// steps of that many.
    Store,
    Prefetch,
    /// The whole work-group copies from its second argument to its first.
    AsyncCopy,
    /// The function waits for asynchronous copies to finish.
    Wait,
    /// The function reads and may write what its pointers point to.
    Atomic,
    GlobalId,
    /// The function tells a work-item its place in its work-group.
    WorkItem,
    /// The function describes the work-group or the grid, and has the same result in all work-items
    /// of a work-group.
    WorkGroup,
    Fence,
    Barrier,
    /// All work-items of a work-group or a sub-group must call the function together.
    Collective,
    /// Each work-item of a sub-group reads one scalar for each lane of its result, next to those of its neighbours.
    BlockRead,
    /// Each work-item of a sub-group writes the lanes of a value, next to those of its neighbours.
    BlockWrite,
    ImageRead,
    ImageWrite,
    Print,
}

/// A family of overloads of built-in functions, which is one row of `table.txt`.
pub struct Builtin {
    pub effect: Effect,
    pub(crate) is_new_in_2_0: bool,
    /// Whether only some devices have the family, whatever their version of OpenCL C.
    pub(crate) is_extension: bool,
    /// The scalar types for which the family has overloads.
    pub(crate) scalars: Vec<Scalar>,
    /// The lane counts for which the family has overloads. A scalar has one lane.
    pub(crate) lanes: Vec<u8>,
    /// The family's signatures. Each lists the result's type and then the parameters', in the
    /// notation of `table.txt`.
    pub(crate) forms: Vec<Vec<&'static str>>,
}

impl Builtin {
    /// Whether the function may write through the pointer that is its argument at this position.
    pub fn writes_through(&self, position: usize) -> bool {
        // Each signature in `forms` lists the result's type first, so the parameters start at index
        // 1.
        let mut words = self.forms.iter().filter_map(|form| form.get(1 + position));
        words.any(|word| word.starts_with('&'))
    }
}

/// The parsed `table.txt`, with the index of the row for each function name.
struct Table {
    rows: Vec<Builtin>,
    by_name: FxHashMap<&'static str, usize>,
}

const ROUNDINGS: [&str; 4] = ["_rte", "_rtz", "_rtp", "_rtn"];

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    use Effect::*;
    let effects = [
        Pure, Output, Load, Store, Prefetch, AsyncCopy, Wait, Atomic, GlobalId, WorkItem,
        WorkGroup, Fence, Barrier, Collective, BlockRead, BlockWrite, ImageRead, ImageWrite, Print,
    ];
    let text = include_str!("table.txt").replace("\n  ", " ").leak();
    let row = |effect, is_new_in_2_0| Builtin {
        effect,
        is_new_in_2_0,
        is_extension: false,
        scalars: Vec::new(),
        lanes: Vec::new(),
        forms: Vec::new(),
    };
    let mut table = Table {
        rows: vec![row(Convert, false), row(Reinterpret, false)],
        by_name: FxHashMap::default(),
    };
    let mut effect = Pure;
    let mut is_new = false;
    let mut is_extension = false;
    for line in text.lines().filter(|line| !line.starts_with(';')) {
        if let Some(section) = line.strip_prefix('[') {
            let name = section.split([' ', ']']).next();
            effect = effects
                .into_iter()
                .find(|e| name == Some(&format!("{e:?}")))
                .unwrap_or(Pure);
            is_new = section.contains("2.0");
            is_extension = section.contains("extension");
        }
        let [names, family, forms] = line.split(": ").collect::<Vec<_>>()[..] else {
            continue;
        };
        let (scalars, lanes) = family.split_once(' ').unwrap_or_default();
        let has = |scalar: &Scalar| match scalars {
            "float" => scalar.is_float(),
            "integer" => !scalar.is_float(),
            _ => scalars == "number" || scalars.split(',').any(|name| name == scalar.name()),
        };
        let lanes = match lanes {
            "any" => vec![1, 2, 3, 4, 8, 16],
            "vector" => Scalar::WIDTHS.into(),
            _ => lanes.split(',').flat_map(str::parse).collect(),
        };
        let words = |form: &'static str| {
            form.split(['(', ',', ')'])
                .filter(|w| !w.is_empty())
                .collect()
        };
        table
            .by_name
            .extend(names.split(' ').map(|name| (name, table.rows.len())));
        table.rows.push(Builtin {
            scalars: Scalar::ALL.into_iter().filter(has).collect(),
            lanes,
            forms: forms.split(' ').map(words).collect(),
            is_extension,
            ..row(effect, is_new)
        });
    }
    table
});

/// The information that the end of a built-in function's name carries.
#[derive(Clone)]
pub enum Suffix {
    None,
    /// The lane count in a name such as `vload4`.
    Lanes(u8),
    /// The result type in a name such as `convert_int4` or `as_float`.
    Target(Type),
}

/// Returns the family of overloads that the built-in function `name` belongs to, and the lane count
/// or result type that the name ends in, if any.
pub fn find(name: &str) -> Option<(&'static Builtin, Suffix)> {
    let table = &*TABLE;
    let row = |name: &str| Some(&table.rows[*table.by_name.get(name)?]);
    if let Some(row) = row(name) {
        return Some((row, Suffix::None));
    }
    let unrounded = ROUNDINGS.iter().find_map(|mode| name.strip_suffix(mode));
    let target = |name| match builtin_type(name, Standard::Cl12)? {
        Type::Spelled("bool", _) => None,
        ty @ (Type::Scalar(_) | Type::Vector(..) | Type::Spelled(..)) => Some(Suffix::Target(ty)),
        _ => None,
    };
    if let Some(rest) = unrounded.unwrap_or(name).strip_prefix("convert_") {
        return Some((
            &table.rows[0],
            target(rest.strip_suffix("_sat").unwrap_or(rest))?,
        ));
    }
    if let Some(rest) = name.strip_prefix("as_") {
        return Some((&table.rows[1], target(rest)?));
    }
    let sized = unrounded.unwrap_or(name);
    let stem = sized.trim_end_matches(|c: char| c.is_ascii_digit());
    let lanes = if stem == sized {
        1
    } else {
        sized[stem.len()..].parse().ok().filter(|&n| n > 1)?
    };
    let plain = row(&format!("{stem}#")).filter(|_| unrounded.is_none());
    let row = plain.or_else(|| row(&format!("{stem}#%")))?;
    row.lanes
        .contains(&lanes)
        .then_some((row, Suffix::Lanes(lanes)))
}

/// Returns the sorted names of the built-in functions, as candidates for a "did you mean".
pub fn function_names() -> Vec<String> {
    let types = Scalar::ALL.into_iter().flat_map(|scalar| {
        ["", "2", "3", "4", "8", "16"].map(|lanes| format!("{}{lanes}", scalar.name()))
    });
    let mut names =
        Vec::from_iter(types.flat_map(|ty| [format!("convert_{ty}"), format!("as_{ty}")]));
    for name in TABLE.by_name.keys() {
        let sizes = ["4", "2", "3", "8", "16", ""]
            .iter()
            .take(if name.contains('#') { 6 } else { 1 });
        names.extend(sizes.map(|lanes| name.replace('#', lanes).replace('%', "")));
    }
    names.retain(|name| find(name).is_some());
    names.sort();
    names
}
