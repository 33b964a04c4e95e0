//! Moves invariant loads out of an innermost loop that has checks, so that the range of its indices is known ahead of it.

use super::loop_values::{Change, Hoister, LoopValues, may_write};
use crate::ir::{Access, Builder, Loop, Module, Statement, StatementKind, contains, walk};

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            let mut is_check = |it: &Statement| matches!(it.kind, StatementKind::Check(_));
            if let StatementKind::Loop(repeated) = &mut statement.kind
                && repeated.is_innermost()
                && contains(&repeated.body, &mut is_check)
            {
                let may_write = may_write(builder.module, &repeated.body);
                hoist_operands_of_test(builder, repeated, may_write);
                if !may_write {
                    hoist_first_loads(builder, repeated);
                }
            }
            builder.block.push(statement);
        });
    }
}

/// Moves the statements before a loop's test out of the loop, if all of them do the same in each iteration.
fn hoist_operands_of_test(builder: &mut Builder<'_>, repeated: &mut Loop, may_write: bool) {
    let module = &*builder.module;
    let is_test = |it: &Statement| it.condition_to_go_on(module, repeated.label).is_some();
    let count = repeated.body.iter().position(is_test).unwrap_or(0);
    let (operands, rest) = repeated.body.split_at(count);
    let values = LoopValues::of(module, rest, None);
    let is_invariant = |statement: &Statement| {
        let is_steady = match statement.kind {
            StatementKind::Declare { .. } | StatementKind::Check(_) => true,
            StatementKind::Load { access, .. } => !access.is_volatile && !may_write,
            _ => false,
        };
        let is_changed = |id| values.is_assigned(id) || module.variables[id].object.is_some();
        let mut expressions = statement.expressions().into_iter();
        is_steady
            && expressions.all(|id| values.change(module, id) == Change::Invariant)
            && !statement.declared_variable().is_some_and(is_changed)
    };
    if operands.iter().all(is_invariant) {
        builder.block.extend(repeated.body.drain(..count));
    }
}

/// Moves the invariant loads of integers with which each iteration starts out of a loop that writes no memory. They then run
/// only if the loop's test holds at first.
fn hoist_first_loads(builder: &mut Builder<'_>, repeated: &mut Loop) -> Option<()> {
    let values = LoopValues::of(builder.module, &repeated.body, None);
    let mut own_checks = Vec::new();
    walk(&repeated.body, &mut |statement| {
        if let StatementKind::Check(check) = &statement.kind {
            own_checks.push(check.id);
        }
    });
    let [test, iteration, ..] = &mut repeated.body[..] else {
        return None;
    };
    let starts = test.condition_to_go_on(builder.module, repeated.label)?;
    let has_other_arms = test.blocks().iter().map(|it| it.len()).sum::<usize>() > 1;
    let (StatementKind::Block { body, .. }, false) = (&mut iteration.kind, has_other_arms) else {
        return None;
    };
    // A compiler could round a float in the test differently in another place.
    let mut is_repeatable = true;
    let module = &*builder.module;
    module.walk_expression(starts, &mut |id| is_repeatable &= module.is_repeatable(id));
    let is_straight = |it: &&mut Statement| {
        is_repeatable
            && (it.declared_variable().is_some() || matches!(it.kind, StatementKind::Check(_)))
    };
    for statement in body.iter_mut().take_while(is_straight) {
        let StatementKind::Load {
            result,
            access,
            ref guards,
        } = statement.kind
        else {
            continue;
        };
        if access.is_volatile
            || access.ty.numeric().is_none_or(|it| it.is_float())
            || guards.iter().any(|id| own_checks.contains(id))
            || values.change(builder.module, access.pointer) != Change::Invariant
        {
            continue;
        }
        builder.span = statement.span;
        let zero = builder.zero(access.ty);
        let value = builder.copy(zero);
        builder.when(starts, |builder| {
            let pointer = Hoister::new(&values).value(builder, access.pointer);
            let loaded = builder.temporary(access.ty);
            builder.push(StatementKind::Load {
                result: loaded,
                access: Access { pointer, ..access },
                guards: guards.clone(),
            });
            let loaded = builder.variable(loaded);
            builder.assign(value, loaded);
        });
        statement.kind = StatementKind::Declare {
            variable: result,
            value,
        };
    }
    Some(())
}
