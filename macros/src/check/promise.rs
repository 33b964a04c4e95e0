//! The checks of a `safe fn`. The author of such a function promises that its attributes keep the kernel inside its
//! memory, so the function is refused if the attributes leave something unconstrained.

use super::formula::{Meaning, Sort};
use super::rules::Rules;
use super::signature::Matched;
use crate::errors::Errors;
use crate::parse::Declared;
use clbind_model::Passing;
use clbind_model::formula::Quantity;

/// Reports a `safe fn` that has no grid, takes an image, or has a length or an integer macro that no
/// attribute constrains.
pub fn check(function: &Declared, matched: &[Matched<'_>], rules: &Rules<'_>, errors: &mut Errors) {
    if !function.has_grid {
        let message = "a `safe fn` needs `#[grid(...)]`, or a caller could launch more work-items than \
            there is memory for. Add one, such as `#[grid(x.len())]`, or write `unsafe fn`.";
        errors.on(&function.name, message);
    }
    for Matched { declared, kind, .. } in matched {
        if let Some(Passing::Image(..)) = kind {
            let message = "a `safe fn` takes no image, since no attribute can state its size or \
                format. Write `unsafe fn`, and check those in a wrapper.";
            errors.on(&declared.ty, message);
        }
    }
    if !rules.is_resolved {
        return;
    }
    let is_free = |quantity| !rules.mentioned.contains(&quantity);
    let unbounded_number = |name| {
        format!(
            "`{name}` can change what the kernel touches, so a `safe fn` must name it in an \
             attribute. Add one, such as `#[requires({name} >= 1 && {name} <= 256)]`, or write \
             `unsafe fn`."
        )
    };
    for (argument, meaning) in rules.arguments.iter().zip(&rules.meanings) {
        let name = &argument.name;
        match *meaning {
            _ if argument.length.is_some() || argument.value.is_some() => {}
            Meaning::Memory(i) if is_free(Quantity::Length(i)) => {
                let usual = match matched
                    .get(i)
                    .and_then(|m| m.kind.as_ref())
                    .is_none_or(Passing::is_memory)
                {
                    true => "`#[len(...)]` to it (`#[len(1)]` for one value)",
                    false => {
                        "`#[len(...)]` to it (or `#[value(grid.local(0))]` for one element a work-item)"
                    }
                };
                let message = format!(
                    "nothing states how long `{name}` must be, so safe code could pass too little. \
                     Add {usual}, use `{name}.len()` in an \
                     attribute, or write `unsafe fn`."
                );
                errors.on(name, message);
            }
            Meaning::Number(quantity, Sort::Integer)
                if argument.define.is_some() && is_free(quantity) =>
            {
                errors.on(name, unbounded_number(name));
            }
            _ => {}
        }
    }
    for &(name, meaning) in &rules.generics {
        if matches!(meaning, Meaning::Number(quantity, Sort::Integer) if is_free(quantity)) {
            errors.on(name, unbounded_number(name));
        }
    }
}
