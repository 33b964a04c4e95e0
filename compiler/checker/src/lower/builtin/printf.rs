//! `printf`, which is allowed if each conversion of its format has an argument of its size.

use super::Call;
use crate::ir::{BuiltinKind, ExpressionId, Numeric};
use crate::lower::Lowerer;
use crate::lower::types::numeric;
use crate::refusal::{Result, refuse};
use clbind_syntax::tree::{self, ExpressionKind, Tree};

impl Lowerer<'_> {
    pub(super) fn printf(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let tree = self.tree;
        if !fits_format(tree, call.arguments) {
            return refuse(
                tree[call.id].span,
                "the arguments of this `printf` do not plainly fit its format",
                "give it a literal format, and numbers or literals of the types that it names",
            );
        }
        let mut values = Vec::new();
        for &argument in call.arguments {
            // A string is passed as the literal that it is, and not as a pointer with bounds.
            let id = string_literal(tree, argument).map_or(argument, |(literal, _)| literal);
            values.push(self.value(id)?);
        }
        self.unguarded_statement(call, BuiltinKind::Print, values)
    }
}

/// The literal that an argument decays from, and its spelling, if it is a string.
fn string_literal(tree: &Tree, id: tree::ExpressionId) -> Option<(tree::ExpressionId, &str)> {
    let ExpressionKind::Convert(array) = tree[id].kind else {
        return None;
    };
    match &tree[array].kind {
        ExpressionKind::Literal(text) if text.ends_with('"') => Some((array, text)),
        _ => None,
    }
}

fn fits_format(tree: &Tree, arguments: &[tree::ExpressionId]) -> bool {
    let Some((_, format)) = arguments.first().and_then(|&id| string_literal(tree, id)) else {
        return false;
    };
    // An escape that gives a character by its number could be a `%`.
    let mut escapes = format.split('\\').skip(1);
    if escapes.any(|rest| rest.starts_with(['x', 'u', 'U', '0', '4'])) {
        return false;
    }
    let joined = format.replace("\" \"", "").replace("%%", "");
    let conversions = Vec::from_iter(joined.split('%').skip(1));
    let fits = |(conversion, &argument): (&&str, &tree::ExpressionId)| {
        let is_flag_or_width = |c: char| c.is_ascii_digit() || "-+ #.".contains(c);
        let specifier = conversion.trim_start_matches(is_flag_or_width);
        match numeric(tree, &tree[argument].ty) {
            Some(ty) => takes_number(specifier, ty),
            None => specifier.starts_with('s') && string_literal(tree, argument).is_some(),
        }
    };
    conversions.len() + 1 == arguments.len() && conversions.iter().zip(&arguments[1..]).all(fits)
}

/// Whether the text after a conversion's flags and width asks for a number of this type.
fn takes_number(specifier: &str, ty: Numeric) -> bool {
    // A scalar that is narrower than `int` has been promoted, and `l` means nothing for a scalar float.
    let lengths: &[&str] = match (ty.is_vector(), ty.is_float(), ty.scalar.size()) {
        (false, true, _) => &["", "l"],
        (false, false, ..8) => &["", "h", "hh"],
        (_, _, 8) => &["l"],
        (_, _, 1) => &["hh"],
        (_, _, 2) => &["h"],
        _ => &["hl"],
    };
    let lanes = match ty.lanes {
        1 => String::new(),
        lanes => format!("v{lanes}"),
    };
    let letters = if ty.is_float() { "fFeEgGaA" } else { "diouxXc" };
    lengths.iter().any(|length| {
        let rest = specifier.strip_prefix(&format!("{lanes}{length}"));
        rest.is_some_and(|rest| rest.starts_with(|c| letters.contains(c)))
    })
}
