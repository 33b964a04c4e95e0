//! This module chooses among the groups of `#if`, `#elif` and `#else`.

use super::Preprocessor;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, DirectiveKind, Token};

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub opened_at: Token,
    /// Whether one of the conditional's groups has been taken.
    was_taken: bool,
    has_else: bool,
    /// The id of the place where a generic influences which branch is taken, or 0 if none does. A
    /// generic is a macro that gets its value only when the program is built.
    dependence: DependenceId,
    /// The id of the place where a generic decides whether the lines around this conditional are
    /// read, or 0 if none does. A generic is a macro that gets its value only when the program is
    /// built.
    outer_dependence: DependenceId,
    /// Whether one of the conditional's conditions so far tests a macro of the device.
    tests_device: bool,
    /// Whether the device's macros decide if the group around the conditional is read.
    is_outer_device_dependent: bool,
}

impl Preprocessor<'_, '_> {
    /// Executes a conditional directive, from `#if` to `#endif`, and skips the group under it
    /// unless that is taken.
    pub(super) fn branch(
        &mut self,
        kind: DirectiveKind,
        hash: Token,
        operands: &[Token],
    ) -> Result<()> {
        let current = match kind.opens() {
            true => Some(Conditional {
                opened_at: hash,
                was_taken: false,
                has_else: false,
                dependence: 0,
                outer_dependence: self.dependence,
                tests_device: false,
                is_outer_device_dependent: self.is_device_dependent_group,
            }),
            false => self.frame.conditionals.pop(),
        };
        let Some(mut current) = current else {
            return fail(
                hash,
                "this directive has no `#if` in its file",
                "remove it, or add the `#if`",
            );
        };
        self.dependence = current.outer_dependence;
        self.is_device_dependent_group = current.is_outer_device_dependent;
        if kind == DirectiveKind::Endif {
            return Ok(());
        }
        if current.has_else {
            return fail(
                hash,
                "this branch comes after `#else`",
                "move it up, or add a missing `#endif`",
            );
        }
        current.has_else = kind == DirectiveKind::Else;
        let condition_tests_device = !current.was_taken
            && !current.has_else
            && self.depends_on_device(kind, operands, false);
        self.condition_tests_device = condition_tests_device;
        let (mut is_taken, dependence) = match current.was_taken {
            true => (false, current.dependence),
            false => self.condition(kind, hash, operands)?,
        };
        if condition_tests_device && dependence == 0 {
            is_taken = self.choose_avoiding_error_directives(is_taken);
        }
        if !current.was_taken
            && !current.has_else
            && (dependence != 0
                || condition_tests_device && self.depends_on_device(kind, operands, true))
        {
            is_taken ^= self.is_condition_flipped(operands);
        }
        current.tests_device |= condition_tests_device;
        self.is_device_dependent_group |= current.tests_device;
        current.was_taken |= is_taken;
        current.dependence = current.dependence.max(dependence);
        if is_taken {
            self.dependence = self.dependence.max(current.dependence);
        }
        self.frame.conditionals.push(current);
        if is_taken {
            Ok(())
        } else {
            self.skip_group(hash, dependence)
        }
    }

    /// Skips the group under the directive at `hash`, and notes which macros and declarations that
    /// group would change if it were taken on another device, or with another value of a generic.
    fn skip_group(&mut self, hash: Token, dependence: DependenceId) -> Result<()> {
        let frame = &mut self.frame;
        let lexed = &frame.file.lexed;
        let first_token = frame.next;
        let first_directive = frame.directive;
        let end = lexed
            .group_end(first_directive)
            .unwrap_or(lexed.directives.len());
        frame.set_next_directive(end);
        frame.next = frame.stop;
        let tokens = first_token..frame.stop;
        self.count_steps(end - first_directive, hash)?;
        if self.is_device_dependent_group {
            self.note_skipped_device_group(first_directive..end);
        }
        match dependence {
            0 => Ok(()),
            _ => self.mark_skipped_group(tokens, first_directive..end, dependence, hash),
        }
    }
}
