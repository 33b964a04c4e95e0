//! Numbers the checks, so that a fault's record can say which one failed, and from where its function was called.
//!
//! A check's number is called its site, and sites count from 1. A function that has checks and is called gets one more
//! parameter, which it adds to its sites: the number of the call, from 1, times the count of sites. That costs nothing
//! once the call is inlined.

use crate::analysis::PointsTo;
use crate::ir::{
    Condition, FunctionId, Group, Module, Numeric, StatementKind, Type, VariableId, walk,
};
use crate::prove::Reasons;
use crate::symbolic::Precaution;
use clbind_model::Span;
use clbind_model::checks::{Operation, Site};
use clbind_syntax::Binary;
use rustc_hash::{FxHashMap, FxHashSet};

/// The reason that the user is given for a check that was kept because symbolic execution gave up, so that nothing
/// could be proved about it.
const NOT_FOLLOWED: &str = "the kernel is too large to follow";

#[derive(Default)]
pub struct Sites {
    pub sites: Vec<Site>,
    /// The places of the numbered calls.
    pub calls: Vec<Span>,
}

pub fn run(module: &mut Module, points_to: &PointsTo, reasons: &Reasons) -> Sites {
    let site_count = module.count_checks();
    module.site_count = site_count;
    let call_parameters = add_call_parameters(module, site_count);
    let mut found = Sites::default();
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            match &mut statement.kind {
                StatementKind::Check(check) => {
                    let reason = reasons.get(&match check.condition {
                        Condition::InStep { .. } => Precaution::Vote,
                        _ => Precaution::Check(check.id),
                    });
                    found.sites.push(Site {
                        span: statement.span,
                        operation: operation(builder.module, points_to, &check.condition),
                        reason: reason.copied().unwrap_or(NOT_FOLLOWED).into(),
                    });
                    let mut site = builder.number(found.sites.len() as i128, Numeric::UINT);
                    if let Some(&parameter) = call_parameters.get(&id) {
                        let call = builder.variable(parameter);
                        site = builder.binary(Binary::Add, call, site);
                    }
                    check.site = Some(site);
                }
                StatementKind::Call {
                    function,
                    arguments,
                    ..
                } if call_parameters.contains_key(function) => {
                    found.calls.push(statement.span);
                    let number = found.calls.len() * site_count;
                    arguments.push(builder.number(number as i128, Numeric::UINT));
                }
                _ => {}
            }
            builder.block.push(statement);
        });
    }
    found
}

/// Gives each called function that has checks a parameter that identifies the call, and returns those parameters. No
/// function gets one if the combined numbers of calls and checks would not fit a `uint`.
fn add_call_parameters(
    module: &mut Module,
    site_count: usize,
) -> FxHashMap<FunctionId, VariableId> {
    let mut has_checks = FxHashSet::default();
    let mut callees = Vec::new();
    for (id, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| match statement.kind {
            StatementKind::Check(_) => drop(has_checks.insert(id)),
            StatementKind::Call { function, .. } => callees.push(function),
            _ => {}
        });
    }
    callees.retain(|callee| has_checks.contains(callee));
    let greatest_number = (callees.len() as u64 + 1).saturating_mul(site_count as u64);
    let mut parameters = FxHashMap::default();
    if greatest_number <= u32::MAX.into() {
        for callee in callees {
            parameters.entry(callee).or_insert_with(|| {
                let parameter = module.builder().temporary(Numeric::UINT.into());
                module.functions[callee].parameters.push(parameter);
                parameter
            });
        }
    }
    parameters
}

/// What a fault's message needs to know of a check.
fn operation(module: &Module, points_to: &PointsTo, condition: &Condition) -> Operation {
    match *condition {
        Condition::Inside {
            pointer,
            bytes,
            writes,
            ..
        } => Operation::Memory {
            writes,
            bytes,
            unit_bytes: module
                .type_of(pointer)
                .pointer()
                .map_or(1, |it| it.unit.size()),
        },
        // A later pass makes the checks that record nothing.
        Condition::HasLane { .. } | Condition::Holds(_) => Operation::Lane,
        Condition::HasWorkItem { .. } => Operation::WorkItem,
        Condition::InStep { ref name, .. } if name.contains("copy") => Operation::Copy,
        Condition::InStep { ref name, .. } => Operation::Barrier {
            name: name.to_string(),
            group: Group::of_function(name).noun().into(),
        },
        Condition::HasQuotient { .. } => Operation::Division,
        Condition::Expected { ref operation, .. } => operation.clone(),
        Condition::Unraced(ref access) => Operation::Watched {
            kind: access.kind,
            is_asynchronous: access.is_asynchronous,
            axes: access.pixel.map_or(0, |(axes, _)| axes),
        },
        Condition::HasPixel { image, writes, .. } => Operation::Pixel {
            writes,
            image: points_to.of_expression(module, image).names(module),
            axes: match module.type_of(image) {
                Type::Image(kind, _) => kind.axes().len(),
                _ => 0,
            },
        },
    }
}
