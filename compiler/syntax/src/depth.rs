//! This module finds constructs that are too deep for a device's compiler, which uses recursion
//! where this crate uses loops.

use crate::error::{Error, ErrorKind};
use crate::limits;
use crate::parse::Declarations;
use crate::tree::StatementKind;
use std::sync::Arc;

/// Returns the error of the first type, statement or expression that is nested or chained past a
/// limit.
pub fn past_limit(declarations: &Declarations<'_>) -> Option<Arc<Error>> {
    let tree = &declarations.tree;
    let mut error = declarations.too_deep.clone();
    let too_long = |span, what: &str| {
        let message = format!("this passes the limit of {} {what}", limits::CHAIN);
        Some(ErrorKind::Fatal.at(span, message, "split it, or use a table and a loop"))
    };
    for function in &tree.functions {
        tree.for_each_statement(function, &mut |statement| match &statement.kind {
            _ if error.is_some() => {}
            StatementKind::Unknown(cause) if cause.kind == ErrorKind::Fatal => {
                error = Some(cause.clone())
            }
            StatementKind::If(arms, _) if arms.len() > limits::CHAIN => {
                error = too_long(statement.span, "`else if` in a row");
            }
            _ => {}
        });
    }
    let mut depths = Vec::<usize>::with_capacity(tree.expressions.len());
    error.or_else(|| {
        tree.expressions.iter().find_map(|expression| {
            let mut depth = 0;
            expression.kind.for_each_operand(&mut |operand| {
                depth = depth.max(depths.get(operand as usize).map_or(0, |below| below + 1));
            });
            depths.push(depth);
            (depth > limits::CHAIN).then(|| too_long(expression.span, "operators in a row"))?
        })
    })
}
