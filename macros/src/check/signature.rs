//! The check of a declared function's parameters against its kernel's: their count and order.

use super::parameter::{Target, introduction, is_writable, usual_type};
use crate::errors::{Errors, counted};
use crate::names::{legal, plain};
use crate::parse::{Declared, DeclaredParameter, Options};
use crate::read::Reading;
use crate::spelling;
use clbind_syntax::{Kernel, Parameter, ParameterKind, Space, Unit};

/// A declared parameter that the kernel gets.
pub struct Matched<'a> {
    pub declared: &'a DeclaredParameter,
    /// `None` if an error has been given for it.
    pub kind: Option<&'a ParameterKind>,
    pub writes: bool,
}

pub fn check<'a>(
    options: &Options,
    reading: &Reading,
    unit: &Unit,
    kernel: &'a Kernel,
    function: &'a Declared,
    errors: &mut Errors,
) -> Vec<Matched<'a>> {
    let declared: Vec<_> = function.kernel_arguments().collect();
    let counts_agree = declared.len() == kernel.parameters.len();
    if !counts_agree {
        errors.at(function.parentheses, wrong_count(unit, kernel, &declared));
    }
    let mut matched = Vec::new();
    for (position, &declared) in declared.iter().enumerate() {
        let namesake = kernel.parameters.iter().position(|p| is_named(p, declared));
        let is_in_place = kernel
            .parameters
            .get(position)
            .is_some_and(|p| is_named(p, declared));
        if let Some(other) = namesake.filter(|_| counts_agree && !is_in_place) {
            errors.on(
                &declared.name,
                misplaced(unit, kernel, declared, position, other),
            );
        }
        // Where positions cannot be trusted, names still show the other mistakes.
        let index = namesake
            .filter(|_| !is_in_place)
            .or((counts_agree || is_in_place).then_some(position));
        let parameter = index.map(|index| &kernel.parameters[index]);
        let kind = parameter.and_then(|parameter| parameter.kind.as_ref().ok());
        let mut writes = false;
        if let (Some(parameter), Some(kind)) = (parameter, kind) {
            let is_read_only =
                declared.read_only.is_some() || options.is_read_only(kernel, parameter);
            writes = is_writable(kind) && !(is_read_only && is_memory(kind));
            let target = Target {
                reading,
                unit,
                kernel,
                parameter,
                kind,
                writes,
            };
            target.check(&declared.ty, errors);
        }
        matched.push(Matched {
            declared,
            kind,
            writes,
        });
    }
    matched
}

/// Whether it is a `global` or `constant` pointer.
pub fn is_memory(kind: &ParameterKind) -> bool {
    matches!(kind, ParameterKind::Pointer(pointer) if pointer.space != Space::Local)
}

impl Options {
    /// Whether `read_only(...)` names this parameter.
    pub(super) fn is_read_only(&self, kernel: &Kernel, parameter: &Parameter) -> bool {
        self.read_only.iter().any(|(owner, name)| {
            owner
                .as_ref()
                .is_none_or(|owner| plain(owner) == kernel.name)
                && plain(name) == parameter.name
        })
    }
}

fn is_named(parameter: &Parameter, declared: &DeclaredParameter) -> bool {
    legal(&parameter.name) == plain(&declared.name)
}

fn wrong_count(unit: &Unit, kernel: &Kernel, declared: &[&DeclaredParameter]) -> String {
    let parameters = &kernel.parameters;
    let start = format!(
        "kernel `{}` takes {}, but this function declares {}",
        kernel.name,
        counted(parameters.len() as u64, "parameter"),
        declared.len()
    );
    let surplus = declared.len().saturating_sub(parameters.len());
    let mend = if surplus > 0 {
        let unknown = declared
            .iter()
            .filter(|d| !parameters.iter().any(|p| is_named(p, d)));
        let names: Vec<_> = unknown.map(|d| format!("`{}`", d.name)).collect();
        let is_ours = |d: &&DeclaredParameter| d.name == "queue" || d.name == "grid";
        match (names.len() == surplus, declared.iter().take(2).any(is_ours)) {
            (true, false) => format!("Remove {}.", names.join(" and ")),
            (_, true) => "Declare the kernel's only: the queue and the grid are added.".to_owned(),
            (false, false) => "Declare one for each of the kernel's, in order.".to_owned(),
        }
    } else {
        let mut missing: Vec<_> = parameters.iter().collect();
        missing.retain(|p| !declared.iter().any(|d| is_named(p, d)));
        let missing = missing.split_off(
            missing
                .len()
                .saturating_sub(parameters.len() - declared.len()),
        );
        let spell = |parameter: &&Parameter| match &parameter.kind {
            Ok(kind) => format!(
                "`{}: {}`",
                parameter.name,
                usual_type(unit, kind, is_writable(kind))
            ),
            Err(_) => format!("`{}`", parameter.name),
        };
        let missing: Vec<_> = missing.iter().map(spell).collect();
        format!("Add {}.", missing.join(" and "))
    };
    format!("{start}. {mend} The kernel is `{}`.", kernel.signature)
}

fn misplaced(
    unit: &Unit,
    kernel: &Kernel,
    declared: &DeclaredParameter,
    position: usize,
    namesake: usize,
) -> String {
    let order: Vec<_> = kernel.parameters.iter().map(|p| &*p.name).collect();
    format!(
        "{}, as parameter {}, but `{}: {}` stands there, which is the kernel's parameter {}. \
         Parameters match by position: order them as `{}`.",
        introduction(unit, kernel, &kernel.parameters[position]),
        position + 1,
        declared.name,
        spelling::rust(&declared.ty),
        namesake + 1,
        order.join(", ")
    )
}
