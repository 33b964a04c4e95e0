//! Calls of built-in functions. What each one does comes from the table of built-in functions in `clbind_syntax`.

mod collective;
mod copy;
mod image;
mod memory;
mod printf;
mod pure;

use super::Lowerer;
use crate::ir::{
    Argument, BUFFER_FENCES, BuiltinCall, BuiltinKind, CheckId, ExpressionId, ExpressionKind,
    Numeric, StatementKind,
};
use crate::refusal::Result;
use clbind_syntax::tree::{self, Constant};
use clbind_syntax::{Builtin, Effect};
use std::sync::Arc;

/// The bits of a barrier's flags that have a meaning.
const FENCE_BITS: i128 = 0b111;

/// A call in the tree.
#[derive(Clone, Copy)]
struct Call<'a> {
    id: tree::ExpressionId,
    builtin: &'a Builtin,
    name: &'a Arc<str>,
    arguments: &'a [tree::ExpressionId],
}

impl Lowerer<'_> {
    pub(super) fn builtin(
        &mut self,
        id: tree::ExpressionId,
        builtin: &Builtin,
        name: &Arc<str>,
        arguments: &[tree::ExpressionId],
    ) -> Result<ExpressionId> {
        let call = Call {
            id,
            builtin,
            name,
            arguments,
        };
        match builtin.effect {
            Effect::Pure
            | Effect::Convert
            | Effect::Reinterpret
            | Effect::GlobalId
            | Effect::WorkItem
            | Effect::WorkGroup => self.pure_call(call),
            Effect::Load | Effect::Store | Effect::Output => {
                self.call_with_pointers(call, BuiltinKind::Memory)
            }
            Effect::Atomic => self.call_with_pointers(call, BuiltinKind::Atomic),
            Effect::ImageRead | Effect::ImageWrite => self.image_access(call),
            Effect::AsyncCopy => self.copy_by_work_group(call),
            Effect::Print => self.printf(call),
            Effect::Prefetch => self.values(arguments).map(|_| self.no_value()),
            Effect::Wait => self.wait_for_copies(call),
            Effect::Barrier => self.fence(call, BuiltinKind::Barrier),
            Effect::Fence => self.fence(call, BuiltinKind::Fence),
            Effect::Collective if &**name == "sub_group_barrier" => {
                self.fence(call, BuiltinKind::Collective)
            }
            Effect::Collective => self.collective(call),
            Effect::BlockRead => self.block_read(call),
            Effect::BlockWrite => self.block_write(call),
        }
    }

    /// Adds the statement for a call, and returns its value.
    fn builtin_statement(
        &mut self,
        call: Call<'_>,
        kind: BuiltinKind,
        arguments: Vec<Argument>,
        guards: Vec<CheckId>,
    ) -> Result<ExpressionId> {
        let ty = self.type_of(call.id)?;
        self.ir.span = self.tree[call.id].span;
        let (result, value) = self.result_of_call(ty);
        self.ir.push(StatementKind::Builtin(BuiltinCall {
            result,
            name: call.name.clone(),
            kind,
            arguments,
            guards,
        }));
        Ok(value)
    }

    /// Adds the statement for a call whose arguments are all values, and which needs no check.
    fn unguarded_statement(
        &mut self,
        call: Call<'_>,
        kind: BuiltinKind,
        values: Vec<ExpressionId>,
    ) -> Result<ExpressionId> {
        let arguments = values.into_iter().map(Argument::Value).collect();
        self.builtin_statement(call, kind, arguments, Vec::new())
    }

    fn fences(&mut self, flags: u8) -> ExpressionId {
        self.ir
            .expression(ExpressionKind::Fences(flags), Numeric::UINT)
    }

    /// Lowers a barrier or a fence, whose first argument is its flags.
    fn fence(&mut self, call: Call<'_>, kind: BuiltinKind) -> Result<ExpressionId> {
        let mut values = self.values(call.arguments)?;
        let flags = call.arguments.first().and_then(|&id| self.tree[id].value);
        if let Some(Constant::Integer(flags)) = flags {
            values[0] = self.fences((flags & FENCE_BITS) as u8);
        }
        self.unguarded_statement(call, kind, values)
    }

    /// Lowers `wait_group_events` to a barrier. That suffices, since an asynchronous copy is lowered so that each
    /// work-item copies its share immediately.
    fn wait_for_copies(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        self.values(call.arguments)?;
        let barrier = Call {
            name: &"barrier".into(),
            ..call
        };
        let flags = self.fences(BUFFER_FENCES);
        self.unguarded_statement(barrier, BuiltinKind::Barrier, vec![flags])
    }
}
