//! The checked program. It has no macros and no conditionals, and each name has a prefix.
//!
//! The source's functions get one more parameter, `state`, in which a work-item keeps its first
//! fault. A new kernel calls the old one, and then records that fault.

mod arithmetic;
mod assignment;
mod builtin;
mod constant;
mod division;
mod expression;
mod function;
mod image;
mod joins;
mod kernel;
mod place;
mod pointer;
mod sequence;
mod statement;
mod types;
mod unchecked;

pub use joins::{Cuts, Joins};

use crate::claims::Check;
use crate::loops::Loops;
use crate::order::with_side_effects;
use crate::origins::{Origins, Set};
use crate::proof::Plan;
use crate::reach::Reach;
use crate::refusal::Result;
use clbind_model::Span;
use clbind_model::checks::{Access, Origin, Site, Variant};
use clbind_syntax::tree::{ExpressionId, Item, Tree, VariableId};
use clbind_syntax::{Conversions, TypePrinter};
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A program with one kernel.
///
/// That takes its own arguments, and then a `uint` for each sampler's flags and each
/// `image1d_buffer_t`'s width. If it has sites, it then takes each pointer's length in bytes as a
/// `ulong`, a buffer of fault records, and the index of its own. [`Variant::Functions`] takes only the
/// last two of these.
pub struct Printed {
    pub text: String,
    pub name: String,
    /// A record's site is an index here, plus one.
    pub sites: Vec<Site>,
    /// How many sites the full variant has.
    pub accesses: usize,
    pub origins: Vec<Origin>,
    /// Whether it counts on `restrict`, so that what it writes must be no other argument.
    pub has_restrict: bool,
}

struct Printer<'a> {
    tree: &'a Tree,
    origins: &'a Origins<'a>,
    loops: &'a Loops,
    joins: &'a Joins,
    /// `None` unless it is the lean variant.
    plan: Option<&'a Plan>,
    sites: Vec<Site>,
    accesses: usize,
    objects: Vec<Origin>,
    object_numbers: HashMap<VariableId, usize>,
    /// The types of pointers, the functions that check, and the constants, each after what it uses.
    helpers: String,
    /// The helpers' names, by their text.
    helper_names: HashMap<String, String>,
    names: HashMap<VariableId, String>,
    taken: HashSet<String>,
    records: BTreeSet<usize>,
    conversions: Conversions,
    /// The `local` variables, which the new kernel declares.
    locals: Vec<VariableId>,
    retyped: Set,
    showing_padding: Set,
    with_side_effects: FxHashSet<ExpressionId>,
    body: function::Body,
}

pub fn program(
    tree: &Tree,
    reach: &Reach,
    origins: &Origins<'_>,
    loops: &Loops,
    joins: &Joins,
    variant: Variant,
    plan: Option<&Plan>,
) -> Result<Printed> {
    let (retyped, showing_padding) = types::retyped(tree, reach, origins);
    let mut printer = Printer {
        tree,
        origins,
        loops,
        joins,
        plan,
        sites: Vec::new(),
        accesses: 0,
        objects: vec![Origin {
            name: String::new(),
            element_bytes: 1,
            has_rows: false,
        }],
        object_numbers: HashMap::new(),
        helpers: String::new(),
        helper_names: HashMap::new(),
        names: HashMap::new(),
        taken: HashSet::new(),
        records: BTreeSet::new(),
        conversions: Conversions::default(),
        locals: Vec::new(),
        retyped,
        showing_padding,
        with_side_effects: with_side_effects(tree, reach),
        body: function::Body::default(),
    };
    let (mut text, mut contraction, mut contractions) = (String::new(), None, HashMap::new());
    for item in &tree.items {
        match item {
            Item::Pragma(pragma) if pragma.ends_with(": enable") => {
                text += &format!("#pragma {pragma}\n")
            }
            Item::Pragma(pragma) if pragma.contains("FP_CONTRACT") => contraction = Some(&**pragma),
            Item::Function(id) => drop(contractions.insert(*id, contraction)),
            _ => {}
        }
    }
    let mut functions = String::new();
    for &id in &reach.functions {
        if contraction.is_some() {
            let pragma = contractions
                .get(&id)
                .copied()
                .flatten()
                .unwrap_or("OPENCL FP_CONTRACT ON");
            functions += &format!("\n#pragma {pragma}");
        }
        functions += &printer.function(id)?;
    }
    let (name, kernel, has_restrict) = match variant {
        Variant::Functions => printer.unchecked_kernel(reach.kernel)?,
        _ => printer.kernel(reach.kernel)?,
    };
    let types = printer.type_printer();
    text += &types.definitions(&|index| printer.records.contains(&index))?;
    if let (Variant::Functions, Some(&own)) = (variant, tree.library_ends.last()) {
        text += &TypePrinter {
            is_plain: false,
            ..types
        }
        .definitions(&|index| index >= own)?;
    }
    let locals = printer
        .locals
        .iter()
        .map(|id| format!("    local uchar *{};\n", printer.names[id]));
    text += joins.declaration;
    // PoCL can take a plain variable for uniform, and keep only one work-item's.
    let volatile = if joins.cut.is_empty() {
        ""
    } else {
        "volatile "
    };
    text += &STATE
        .replace("@\n", &locals.collect::<String>())
        .replace('#', volatile);
    text.extend([printer.conversions.text, printer.helpers, functions, kernel]);
    Ok(Printed {
        text: clbind_syntax::without_trigraphs(&text),
        name,
        sites: printer.sites,
        accesses: printer.accesses,
        has_restrict,
        origins: printer.objects,
    })
}

const STATE: &str = "
typedef struct {
    #uint site, origin;
    #ulong offset, length;
@
} clbind_state;
";

impl Printer<'_> {
    fn is_left_out(&self, check: Check) -> bool {
        self.plan.is_some_and(|plan| plan.left_out.contains(&check))
    }

    /// The number of a new site, unless its check is left out.
    fn site(&mut self, check: Check, span: Span, access: Access) -> Option<usize> {
        self.accesses += 1;
        let reason = self.plan.and_then(|plan| plan.reasons.get(&check)).copied();
        let reason =
            reason.unwrap_or("the kernel is too large to follow, or jumps out of an expression");
        (!self.is_left_out(check)).then(|| {
            self.sites.push(Site {
                span,
                access,
                reason,
            });
            self.sites.len()
        })
    }

    /// The helper that notes a work-item's first fault unless `is_right`, and gives that back.
    /// A branch costs a GPU no more than selects do, and a CPU half as much.
    fn expect(&mut self) -> String {
        let text =
            "static bool @(#, bool is_right, uint site, uint origin, ulong offset, ulong length) {
    if (!is_right && state->site == 0) {
        state->site = site;
        state->origin = origin;
        state->offset = offset;
        state->length = length;
    }
    return is_right;
}";
        self.helper("expect", text.into())
    }

    /// A name that nothing else has. All wishes have a prefix or are clbind's own.
    fn fresh(&mut self, wish: &str) -> String {
        let wish = wish.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = match self.taken.contains(&wish) {
            true => format!("{wish}_{}", self.taken.len()),
            false => wish,
        };
        if self.taken.insert(name.clone()) {
            name
        } else {
            self.fresh(&name)
        }
    }

    /// The name of the helper with this text, in which `@` stands for it. `#` stands for `state`.
    fn helper(&mut self, wish: &str, text: String) -> String {
        if let Some(name) = self.helper_names.get(&text) {
            return name.clone();
        }
        let name = self.fresh(wish);
        self.helpers.extend([
            "\n",
            &text
                .replace('@', &name)
                .replace('#', "private clbind_state *state"),
            "\n",
        ]);
        self.helper_names.insert(text, name.clone());
        name
    }

    fn variable_name(&mut self, id: VariableId) -> String {
        if !self.names.contains_key(&id) {
            let name = self.fresh(&format!("v_{}", self.tree.variable(id).name));
            self.names.insert(id, name);
        }
        self.names[&id].clone()
    }
}

/// What follows the other arguments of a helper that checks at a site.
fn site_argument(site: Option<usize>) -> String {
    site.map_or(String::new(), |site| format!(", {site}"))
}

/// An operand without the parentheses around it, for where no operator is beside it.
fn bare(text: &str) -> &str {
    let Some(inner) = text
        .strip_prefix('(')
        .filter(|inner| !inner.starts_with('{'))
    else {
        return text;
    };
    let mut depth = 0;
    for (index, byte) in inner.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 0 => {
                return if index + 1 == inner.len() {
                    &inner[..index]
                } else {
                    text
                };
            }
            b')' => depth -= 1,
            b',' if depth == 0 => break,
            b'"' => break,
            _ => {}
        }
    }
    text
}
