//! Lowers the typed syntax tree of `clbind_syntax` to the IR.
//!
//! This stage decides once what C means: the order of evaluation, the conversions and the built-in
//! functions. It puts a check before each operation that can fail, and refuses each construct of C
//! that has no safe meaning.

mod arithmetic;
mod assembly;
mod assignment;
mod branch;
mod builtin;
mod constant;
mod constant_lanes;
mod division;
mod entry;
mod expression;
mod function;
mod instruments;
mod jump;
mod order;
mod place;
mod pointer;
mod ptx;
mod purity;
mod reach;
mod statement;
mod stored_pointer;
mod types;

pub use stored_pointer::{PointerKind, PointerLoad, StoredPointers};

use crate::ir::{self, Block, Builder, ExpressionId, FunctionId, Module, Numeric, VariableId};
use crate::refusal::Result;
use clbind_model::Error;
use clbind_model::instruments::Instruments;
use clbind_syntax::Conversions;
use clbind_syntax::tree::{self, Tree};
use rustc_hash::FxHashMap;
use std::mem::replace;
use std::sync::Arc;

/// Which code of a source is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The kernel is checked, with all that it calls.
    Kernel,
    /// Only the device functions are checked, and the kernel stays as it was written.
    DeviceFunctions,
}

pub struct Lowered {
    pub module: Module,
    /// The loads of pointers that the stage `unpack` must complete, with the stores that they may see.
    pub stored_pointers: StoredPointers,
    /// The error for the first part of the source that the parser did not understand, if there is one. The module then
    /// has a placeholder for that part, so it may be analysed but must never be emitted. This lets the macro, which
    /// does not know the fields of Rust's structs, find unsafe code elsewhere.
    pub gap: Option<Arc<Error>>,
}

/// Lowers a kernel, which is to have these `instruments`.
///
/// # Errors
/// The first construct that cannot be made safe.
pub fn lower(
    tree: &Tree,
    kernel: tree::FunctionId,
    scope: Scope,
    instruments: Option<Instruments>,
) -> Result<Lowered> {
    let device_functions = reach::reached_from(tree, &tree.device_functions)?;
    purity::check(tree, &device_functions)?;
    let roots = match scope {
        Scope::Kernel => &[kernel],
        Scope::DeviceFunctions => &tree.device_functions[..],
    };
    let reached = reach::reached_from(tree, roots)?;

    let mut module = Module::default();
    let mut lowerer = Lowerer {
        tree,
        ir: module.builder(),
        functions: FxHashMap::default(),
        variables: FxHashMap::default(),
        companions: FxHashMap::default(),
        records: FxHashMap::default(),
        conversions: Conversions::default(),
        function: function::Context::default(),
        hazards: order::Hazards::default(),
        chosen_lanes: FxHashMap::default(),
        stored_pointers: StoredPointers::default(),
        open_constants: Vec::new(),
        gap: None,
        instruments,
        latest_addressed: None,
    };
    let outcome = lowerer
        .functions(&reached, roots)
        .and_then(|()| lowerer.entry(kernel, scope));
    let Lowerer {
        gap,
        stored_pointers,
        ..
    } = lowerer;
    match outcome {
        Ok(()) => Ok(Lowered {
            module,
            stored_pointers,
            gap,
        }),
        // If a part of the source was not understood, the placeholder for it may have caused this error, so the
        // parser's error is returned in its place.
        Err(refusal) => Err(gap.unwrap_or(refusal)),
    }
}

struct Lowerer<'a> {
    tree: &'a Tree,
    ir: Builder<'a>,
    functions: FxHashMap<tree::FunctionId, FunctionId>,
    variables: FxHashMap<tree::VariableId, VariableId>,
    /// For a parameter that is a sampler or an `image1d_buffer_t`, the extra parameter that holds its flags or its
    /// width.
    companions: FxHashMap<tree::VariableId, VariableId>,
    /// The structs and unions that have been lowered so far, by their indices among the tree's definitions.
    records: FxHashMap<usize, ir::RecordId>,
    conversions: Conversions,
    function: function::Context,
    hazards: order::Hazards,
    /// For a division that is yet to be lowered, the masks of the lanes in which its result is used.
    chosen_lanes: FxHashMap<tree::ExpressionId, Vec<ExpressionId>>,
    stored_pointers: StoredPointers,
    /// The initializers of the constants that are being lowered, one inside the other.
    open_constants: Vec<tree::ExpressionId>,
    gap: Option<Arc<Error>>,
    instruments: Option<Instruments>,
    /// The innermost of the lvalues whose addresses are being taken.
    latest_addressed: Option<tree::ExpressionId>,
}

impl<'a> Lowerer<'a> {
    /// Returns the statements that `lower` adds, and what it returns.
    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let outer = std::mem::take(&mut self.ir.block);
        let outcome = lower(self);
        let block = replace(&mut self.ir.block, outer);
        Ok((block, outcome?))
    }

    /// Returns the statements that `lower` adds.
    fn block(&mut self, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        self.in_block(lower).map(|(block, ())| block)
    }

    /// Returns the builder, after setting it to give new expressions and statements the span of the expression `id`.
    fn at(&mut self, id: tree::ExpressionId) -> &mut Builder<'a> {
        self.ir.span = self.tree[id].span;
        &mut self.ir
    }

    /// Notes that the module will be incomplete, for this reason unless there was an earlier one.
    fn note_gap(&mut self, error: Arc<Error>) {
        self.gap.get_or_insert(error);
    }

    /// Notes that the parser did not understand an expression, and returns an integer 0 to stand in for it.
    fn placeholder(&mut self, error: &Arc<Error>) -> ExpressionId {
        self.note_gap(error.clone());
        self.ir.number(0, Numeric::INT)
    }

    /// The value of an expression of the type `void`, which nothing uses.
    fn no_value(&mut self) -> ExpressionId {
        self.ir.zero(ir::Type::Void)
    }
}
