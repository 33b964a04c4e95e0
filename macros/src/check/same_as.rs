//! Checks the attribute `#[same_as]`, with which a kernel gets the same memory for two parameters.

use super::signature::Matched;
use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::Declared;
use clbind_model::{Passing, Space, suggestion};

/// A kernel's argument that gets the memory of another.
pub struct SameAs {
    pub argument: usize,
    /// The index of the argument that callers pass.
    pub source: usize,
    /// Whether the kernel may write through `argument`.
    pub writes: bool,
}

/// Resolves each `#[same_as]` of a function whose kernel takes the arguments `matched`, and reports those that are misused.
pub fn check(function: &Declared, matched: &[Matched<'_>], errors: &mut Errors) -> Vec<SameAs> {
    let mut resolved = Vec::new();
    for parameter in &function.parameters {
        let Some(other) = &parameter.same_as else {
            continue;
        };
        let argument = matched
            .iter()
            .position(|it| it.declared.name == parameter.name);
        match resolve(function, matched, argument, &unraw(other)) {
            Ok(found) => resolved.extend(found),
            Err(message) => errors.on(other, message),
        }
    }
    resolved
}

/// Pairs the argument at this index with the one that is called `name`. The result is `None` if either has an error of its own.
fn resolve(
    function: &Declared,
    matched: &[Matched<'_>],
    argument: Option<usize>,
    name: &str,
) -> Result<Option<SameAs>, String> {
    if function.is_safe() {
        return Err("a `safe fn` promises nothing for memory that overlaps: declare this as a bare `fn`, which is checked, or as an `unsafe fn`".into());
    }
    let not_global = |name: &str| {
        format!(
            "`#[same_as]` is for `global` pointers, and `{name}` is none: let the caller pass both"
        )
    };
    let Some(argument) = argument else {
        return Err("`#[same_as]` is for `global` pointers, and the kernel does not get this parameter: remove it".into());
    };
    let names = Vec::from_iter(matched.iter().map(|it| unraw(&it.declared.name)));
    let Some(source) = names.iter().position(|it| it == name) else {
        let fix = suggestion(name, names.iter().map(String::as_str));
        return Err(format!("the kernel's parameters have no `{name}`. {fix}"));
    };
    for index in [argument, source] {
        match &matched[index].kind {
            None => return Ok(None),
            Some(Passing::Pointer(pointer)) if pointer.space == Space::Global => {}
            Some(_) => return Err(not_global(&names[index])),
        }
    }
    let writes = matched[argument].writes;
    if matched[source].declared.same_as.is_some() {
        Err(format!(
            "`{name}` has `#[same_as]` itself: name a parameter that callers pass"
        ))
    } else if writes && !matched[source].writes {
        let own = &names[argument];
        Err(format!(
            "`{own}` may be written, but `{name}` is only lent for reading: put `#[same_as({own})]` on `{name}` instead"
        ))
    } else {
        Ok(Some(SameAs {
            argument,
            source,
            writes,
        }))
    }
}
