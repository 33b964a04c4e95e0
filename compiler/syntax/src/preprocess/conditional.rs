//! Choosing among the groups of `#if`, `#elif` and `#else`.

use super::Preprocessor;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, DirectiveKind, Token};

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub opened_at: Token,
    was_taken: bool,
    has_else: bool,
    /// Why another group might be the one that the device takes.
    dependence: DependenceId,
    outer_dependence: DependenceId,
    /// Whether a condition so far tests a macro of the device.
    is_devices: bool,
    is_in_devices_group: bool,
}

impl Preprocessor<'_, '_> {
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
                is_devices: false,
                is_in_devices_group: self.is_devices_group,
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
        self.is_devices_group = current.is_in_devices_group;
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
        let asks_device = !current.was_taken
            && !current.has_else
            && self.depends_on_device(kind, operands, false);
        self.asks_device = asks_device;
        let (mut is_taken, dependence) = match current.was_taken {
            true => (false, current.dependence),
            false => self.condition(kind, hash, operands)?,
        };
        if asks_device && dependence == 0 {
            is_taken = self.avoiding_errors(is_taken);
        }
        if !current.was_taken
            && !current.has_else
            && (dependence != 0 || asks_device && self.depends_on_device(kind, operands, true))
        {
            is_taken ^= self.is_condition_flipped(operands);
        }
        current.is_devices |= asks_device;
        self.is_devices_group |= current.is_devices;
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

    fn skip_group(&mut self, hash: Token, dependence: DependenceId) -> Result<()> {
        let frame = &mut self.frame;
        let lexed = &frame.file.lexed;
        let (first_token, first_directive) = (frame.next, frame.directive);
        let end = lexed
            .group_end(first_directive)
            .unwrap_or(lexed.directives.len());
        frame.aim_at(end);
        frame.next = frame.stop;
        let tokens = first_token..frame.stop;
        self.spend(end - first_directive, hash)?;
        if self.is_devices_group {
            self.skim_devices_group(first_directive..end);
        }
        match dependence {
            0 => Ok(()),
            _ => self.skim_group(tokens, first_directive..end, dependence, hash),
        }
    }
}
