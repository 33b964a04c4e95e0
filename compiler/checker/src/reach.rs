//! The functions that a kernel reaches, and what follows from its calls.

use crate::refusal::{Result, refuse};
use clbind_model::{Space, Type};
use clbind_syntax::tree::{
    Callee, Expression, ExpressionId, ExpressionKind, Function, FunctionId, StatementKind, Tree,
};
use clbind_syntax::{Effect, Unary};
use std::collections::{HashMap, HashSet};

const MAX_CALL_DEPTH: usize = 32;
const MAX_PRIVATE_BYTES: u64 = 256 << 10;
/// Binary operators in a row. The walks here do not loop over them.
const MAX_CHAIN: u32 = 4096;

pub struct Reach {
    pub kernel: FunctionId,
    /// Each after those that it calls.
    pub functions: Vec<FunctionId>,
    pub private_bytes: u64,
    /// `None` while a function's calls are being followed.
    summaries: HashMap<FunctionId, Option<Summary>>,
}

#[derive(Clone, Copy, Default)]
struct Summary {
    synchronizes: bool,
    private_bytes: u64,
    depth: usize,
}

impl Reach {
    /// What `roots` reach. They are the kernel itself, or the device functions.
    pub fn of(tree: &Tree, kernel: FunctionId, roots: &[FunctionId]) -> Result<Self> {
        let mut reach = Self {
            kernel,
            functions: Vec::new(),
            private_bytes: 0,
            summaries: HashMap::new(),
        };
        for &root in roots {
            reach.private_bytes = reach
                .visit(tree, root, 0)?
                .private_bytes
                .max(reach.private_bytes);
        }
        if reach.private_bytes > MAX_PRIVATE_BYTES {
            let message = format!(
                "a work-item needs {} bytes of private memory, but the limit is {MAX_PRIVATE_BYTES}",
                reach.private_bytes
            );
            return refuse(
                tree.function(kernel).span,
                message,
                "pass the large arrays as buffers",
            );
        }
        Ok(reach)
    }

    /// Whether all work-items of a work-group must make this call together.
    pub fn synchronizes(&self, callee: &Callee) -> bool {
        match callee {
            Callee::Function(id) => {
                matches!(self.summaries.get(id), Some(Some(it)) if it.synchronizes)
            }
            Callee::Builtin(it, _) => matches!(
                it.effect,
                Effect::Barrier | Effect::Collective | Effect::Wait
            ),
        }
    }

    fn visit(&mut self, tree: &Tree, id: FunctionId, depth: usize) -> Result<Summary> {
        let function = tree.function(id);
        let (name, span) = (&function.name, function.span);
        match self.summaries.insert(id, None) {
            Some(None) => return refuse(span, format!("`{name}` calls itself"), "use a loop"),
            Some(Some(known)) if depth + known.depth <= MAX_CALL_DEPTH => {
                self.summaries.insert(id, Some(known));
                return Ok(known);
            }
            None if function.body.is_none() => {
                return refuse(
                    span,
                    format!("`{name}` has no body"),
                    "define it in the source",
                );
            }
            None if depth <= MAX_CALL_DEPTH => {}
            _ => {
                return refuse(
                    span,
                    format!("calls are nested past the limit of {MAX_CALL_DEPTH}"),
                    "join some of the functions",
                );
            }
        }
        check_statements(tree, id)?;
        let (mut summary, mut deepest, mut chains) = (Summary::default(), 0, HashMap::new());
        for (expression, number) in tree
            .expressions_of(function)
            .iter()
            .zip(function.expressions.clone())
        {
            check_widening(tree, expression)?;
            match &expression.kind {
                ExpressionKind::Call(callee, _) => {
                    if let Callee::Function(callee) = callee {
                        let called = self.visit(tree, *callee, depth + 1)?;
                        summary.depth = summary.depth.max(called.depth + 1);
                        // Across a barrier, a CPU's driver keeps the variables of each call apart.
                        match called.synchronizes {
                            true => {
                                summary.private_bytes =
                                    summary.private_bytes.saturating_add(called.private_bytes)
                            }
                            false => deepest = called.private_bytes.max(deepest),
                        }
                    }
                    summary.synchronizes |= self.synchronizes(callee);
                }
                kind => {
                    let mut length = 0;
                    kind.for_each_operand(&mut |operand| {
                        length = chains.get(&operand).copied().unwrap_or(0).max(length)
                    });
                    if length >= MAX_CHAIN {
                        return refuse(
                            expression.span,
                            format!("this expression passes the limit of {MAX_CHAIN} operators"),
                            "split it",
                        );
                    }
                    chains.insert(number, length + 1);
                }
            }
        }
        // The printed program passes a struct's value through a few temporaries.
        let temporaries = largest_record_value(tree, function).saturating_mul(4);
        let variables = function.variables.clone().map(|id| &tree.variable(id).ty);
        let private = variables.filter(|ty| ty.qualifiers.space == Some(Space::Private));
        let sizes = private.filter_map(|ty| Some(tree.size_and_align(ty)?.0));
        summary.private_bytes = sizes
            .chain([deepest, temporaries])
            .fold(summary.private_bytes, u64::saturating_add);
        self.summaries.insert(id, Some(summary));
        self.functions.push(id);
        Ok(summary)
    }
}

/// The size of the largest struct or union that is used as a whole.
fn largest_record_value(tree: &Tree, function: &Function) -> u64 {
    let places = tree
        .expressions_of(function)
        .iter()
        .filter_map(|expression| match expression.kind {
            ExpressionKind::Member(of, _) | ExpressionKind::Unary(Unary::Address, of) => Some(of),
            _ => None,
        });
    let places = HashSet::<_>::from_iter(places);
    let is_place = |kind: &ExpressionKind| {
        use ExpressionKind::{Index, Member, Variable};
        matches!(
            kind,
            Variable(_) | Member(..) | Index(..) | ExpressionKind::Unary(Unary::Dereference, _)
        )
    };
    let is_value = |id: &ExpressionId| !places.contains(id) || !is_place(&tree[*id].kind);
    let types = function
        .expressions
        .clone()
        .filter(is_value)
        .map(|id| &tree[id].ty);
    let records = types
        .chain([&function.returns])
        .filter(|ty| matches!(ty.bare, Type::Record(_)));
    records
        .filter_map(|ty| Some(tree.size_and_align(ty)?.0))
        .max()
        .unwrap_or(0)
}

/// Compilers widen `true` to 1 in some places and to -1 in others.
fn check_widening(tree: &Tree, expression: &Expression) -> Result<()> {
    use ExpressionKind::{Assign, Cast, Convert};
    match (&expression.kind, &expression.ty.bare) {
        (&(Cast(from) | Convert(from) | Assign(_, _, from)), Type::Vector(..))
            if tree[from].ty.is_bool() =>
        {
            refuse(
                expression.span,
                "compilers disagree on the vector that a `bool` becomes",
                "cast it to `int` first",
            )
        }
        _ => Ok(()),
    }
}

/// The analyses know only structured control flow.
fn check_statements(tree: &Tree, id: FunctionId) -> Result<()> {
    let (mut outcome, mut plain_labels) = (Ok(()), Vec::new());
    tree.for_each_statement(tree.function(id), &mut |statement| {
        let span = statement.span;
        outcome = outcome.clone().and(match &statement.kind {
            StatementKind::Unknown(error) => Err(error.clone()),
            StatementKind::Assembly(_) => refuse(
                span,
                "inline assembly could do anything",
                "write it in OpenCL C",
            ),
            StatementKind::Goto(_) => refuse(
                span,
                "`goto` is not followed",
                "use `break`, `return` or a flag",
            ),
            StatementKind::Switch(_, body) => {
                plain_labels.push(body.as_ptr_range());
                Ok(())
            }
            StatementKind::Case(..) | StatementKind::Default
                if !plain_labels
                    .iter()
                    .any(|body| body.contains(&std::ptr::from_ref(statement))) =>
            {
                refuse(
                    span,
                    "this label jumps into an inner statement",
                    "put it directly in its `switch`",
                )
            }
            _ => Ok(()),
        });
    });
    outcome
}
