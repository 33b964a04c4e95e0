//! Built-in functions that take pointers. The table of built-in functions in `clbind_syntax` says what each one reads
//! or writes through each pointer, and the checks follow from that and not from the function's name.

use super::Call;
use crate::ir::{self, Access, Argument, BuiltinKind, ExpressionId, Numeric};
use crate::lower::Lowerer;
use crate::lower::types::{numeric, pointee};
use crate::refusal::Result;
use clbind_model::Qualified;
use clbind_syntax::Effect;

impl Lowerer<'_> {
    pub(super) fn call_with_pointers(
        &mut self,
        call: Call<'_>,
        kind: BuiltinKind,
    ) -> Result<ExpressionId> {
        let values = self.values(call.arguments)?;
        self.ir.span = self.tree[call.id].span;
        let mut arguments = Vec::new();
        for (position, (&id, value)) in call.arguments.iter().zip(values).enumerate() {
            arguments.push(match pointee(self.tree, id) {
                Some(element) => {
                    let writes = call.builtin.writes_through(position);
                    Argument::Pointer(Access {
                        may_be_misaligned: kind != BuiltinKind::Atomic,
                        ..self.access_to(value, element, writes)?
                    })
                }
                None => Argument::Value(value),
            });
        }
        self.apply_vector_offset(call, &mut arguments);

        let mut guards = Vec::new();
        for argument in &arguments {
            if let Argument::Pointer(access) = argument {
                guards.push(self.check_access(access));
            }
        }
        // `vloada_half` and `vstorea_half` become `vload_half` and `vstore_half`. They differ in how they scale the
        // offset, which has been added to the pointer already.
        let call = Call {
            name: &call.name.replace("a_half", "_half").into(),
            ..call
        };
        self.builtin_statement(call, kind, arguments, guards)
    }

    /// An access to one `element` at a pointer. Nothing is reached through a pointer to `void`.
    pub(super) fn access_to(
        &mut self,
        pointer: ExpressionId,
        element: &Qualified,
        writes: bool,
    ) -> Result<Access> {
        let (ty, count) = match self.ty(element, self.ir.span)? {
            ir::Type::Void => (Numeric::BYTE.into(), 0),
            ty => (ty, 1),
        };
        Ok(Access {
            pointer,
            ty,
            count,
            align: self.ir.module.align_of(ty),
            may_be_misaligned: true,
            writes,
            is_volatile: false,
            may_alias: false,
            is_asynchronous: false,
        })
    }

    /// For `vload` and `vstore`, moves the pointer by the offset, which becomes 0, and widens the access to all lanes.
    fn apply_vector_offset(&mut self, call: Call<'_>, arguments: &mut [Argument]) {
        let data = match call.builtin.effect {
            Effect::Load => call.id,
            Effect::Store => call.arguments[0],
            _ => return,
        };
        let [.., Argument::Value(offset), Argument::Pointer(access)] = arguments else {
            return;
        };
        let lanes = numeric(self.tree, &self.tree[data].ty).map_or(1, |ty| u64::from(ty.lanes));
        // The aligned forms step over four elements for a vector of three.
        let step = if call.name.contains("a_half") {
            lanes.next_power_of_two()
        } else {
            lanes
        };
        let count = self.ir.reusable(*offset);
        let stride = step * self.ir.module.size_of(access.ty);
        access.pointer = self.ir.offset(access.pointer, count, stride, false);
        access.count = lanes;
        *offset = self.ir.number(0, Numeric::ULONG);
    }
}
