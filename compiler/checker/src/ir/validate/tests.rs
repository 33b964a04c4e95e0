//! The validator must reject a module that breaks one rule, and accept the same module otherwise.

use super::validate;
use crate::ir::{
    Access, Builder, Condition, ExpressionId, Function, Module, Numeric, StatementKind, Type,
};
use clbind_model::{Space, Span};
use clbind_syntax::Binary;

/// Validates a function whose body `build` adds. That gets the function's one parameter, a pointer.
fn outcome_of(build: impl FnOnce(&mut Builder<'_>, ExpressionId)) -> Result<(), String> {
    let mut module = Module::default();
    let mut builder = module.builder();
    let parameter = builder.temporary(Type::byte_pointer(Space::Global));
    let pointer = builder.variable(parameter);
    build(&mut builder, pointer);
    let body = builder.block;
    module.functions.add(Function {
        name: "tested".into(),
        span: Span::default(),
        parameters: vec![parameter],
        result: Type::Void,
        body,
        contraction: None,
        is_stand_in: false,
    });
    validate(&module)
}

#[track_caller]
fn assert_breaks(rule: &str, outcome: Result<(), String>) {
    let message = outcome.unwrap_err();
    assert!(message.contains(rule), "{message}");
}

/// Adds a check of `bytes` at `checked`, then what `between` adds, and then a store of an `int` at `stored`.
fn store(
    builder: &mut Builder<'_>,
    [checked, stored]: [ExpressionId; 2],
    bytes: u64,
    between: impl FnOnce(&mut Builder<'_>),
) {
    let guard = builder.check(Condition::Inside {
        needs_alignment: true,
        pointer: checked,
        bytes,
        align: 4,
        writes: true,
    });
    between(builder);
    let access = Access {
        may_be_misaligned: false,
        pointer: stored,
        ty: Numeric::INT.into(),
        count: 1,
        align: 4,
        writes: true,
        is_volatile: false,
        may_alias: false,
        is_asynchronous: false,
    };
    let value = builder.number(1, Numeric::INT);
    builder.push(StatementKind::Store {
        access,
        value,
        guards: vec![guard],
    });
}

#[test]
fn an_access_needs_a_check_of_its_own_pointer_and_size() {
    assert_eq!(
        outcome_of(|builder, p| store(builder, [p, p], 4, |_| {})),
        Ok(())
    );
    assert_breaks(
        "has no check",
        outcome_of(|builder, p| store(builder, [p, p], 2, |_| {})),
    );
    let moved = outcome_of(|builder, p| {
        let next = builder.offset_by(p, 4);
        store(builder, [p, next], 4, |_| {});
    });
    assert_breaks("has no check", moved);
}

#[test]
fn no_variable_may_change_between_a_check_and_its_access() {
    let outcome = outcome_of(|builder, p| {
        let next = builder.offset_by(p, 4);
        store(builder, [p, p], 4, |builder| builder.assign(p, next));
    });
    assert_breaks("just before its statement", outcome);
}

#[test]
fn a_variable_ends_with_its_block() {
    let outcome = outcome_of(|builder, p| {
        let inner = builder.copy(p);
        let body = std::mem::take(&mut builder.block);
        let label = builder.module.labels.new_id();
        builder.labelled_block(label, body);
        builder.assign(p, inner);
    });
    assert_breaks("outside its scope", outcome);
}

#[test]
fn an_exit_must_be_inside_its_label() {
    let outcome = outcome_of(|builder, _| {
        let label = builder.module.labels.new_id();
        builder.labelled_block(label, Vec::new());
        builder.push(StatementKind::Exit(label));
    });
    assert_breaks("outside its label", outcome);
}

#[test]
fn the_operands_of_an_operator_have_one_type() {
    let sum_with = |ty| {
        outcome_of(|builder, _| {
            let left = builder.number(1, Numeric::INT);
            let right = builder.number(1, ty);
            let sum = builder.binary(Binary::Add, left, right);
            builder.copy(sum);
        })
    };
    assert_eq!(sum_with(Numeric::INT), Ok(()));
    assert_breaks("does not fit its type", sum_with(Numeric::LONG));
}
