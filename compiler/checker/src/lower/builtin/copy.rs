//! `async_work_group_copy` and its strided form, as a loop of checked accesses.

use super::Call;
use crate::ir::{Access, Bound, ExpressionId, Numeric, StatementKind};
use crate::lower::Lowerer;
use crate::lower::types::pointee;
use crate::refusal::{Result, refuse_unknown};
use clbind_model::Space;
use clbind_syntax::Binary;

impl Lowerer<'_> {
    /// Lowers an asynchronous copy to a loop in which each work-item copies its share immediately: the elements from
    /// its position in the work-group on, in steps of the work-group's size.
    pub(super) fn copy_by_work_group(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let span = self.tree[call.id].span;
        let mut values = self.values(call.arguments)?;
        self.ir.span = span;
        for value in &mut values {
            *value = self.ir.reusable(*value);
        }
        let (target, source, count, stride, event) = match values[..] {
            [target, source, count, event] => (target, source, count, None, event),
            [target, source, count, stride, event] => (target, source, count, Some(stride), event),
            _ => return refuse_unknown(span),
        };
        let count = self.ir.convert(count, Numeric::ULONG);
        let stride = stride.map(|it| self.ir.convert(it, Numeric::ULONG));
        let Some(element) = pointee(self.tree, call.arguments[0]) else {
            return refuse_unknown(span);
        };
        self.ir.push(StatementKind::Converge(call.name.clone()));
        let (first, group_size) = self.linear_id_and_size();
        let index = self.ir.copy(first);
        let label = self.ir.module.labels.new_id();
        let body = self.block(|this| {
            let is_done = this.ir.binary(Binary::AtLeast, index, count);
            this.ir.exit_if(is_done, label);
            let pointer_at_index = |this: &mut Self, start: ExpressionId| {
                let space = this.ir.type_of(start).pointer().map(|it| it.space);
                // The stride applies to the side that is not local.
                let count = match stride.filter(|_| space != Some(Space::Local)) {
                    Some(stride) => this.ir.binary(Binary::Multiply, index, stride),
                    None => index,
                };
                this.step(start, element, Binary::Add, count)
            };

            let pointer = pointer_at_index(this, source)?;
            let access = Access {
                is_asynchronous: true,
                ..this.access_to(pointer, element, false)?
            };
            let result = this.ir.temporary(access.ty);
            let guards = vec![this.check_access(&access)];
            this.ir.push(StatementKind::Load {
                result,
                access,
                guards,
            });

            let pointer = pointer_at_index(this, target)?;
            let access = Access {
                is_asynchronous: true,
                ..this.access_to(pointer, element, true)?
            };
            let value = this.ir.variable(result);
            let guards = vec![this.check_access(&access)];
            this.ir.push(StatementKind::Store {
                access,
                value,
                guards,
            });

            let next = this.ir.binary(Binary::Add, index, group_size);
            this.ir.assign(index, next);
            Ok(())
        })?;
        self.ir.labelled_loop(label, body, Bound::None);
        Ok(event)
    }

    /// The work-item's position in its work-group, counted over all dimensions, and the work-group's size.
    fn linear_id_and_size(&mut self) -> (ExpressionId, ExpressionId) {
        let mut linear_id = self.ir.number(0, Numeric::ULONG);
        let mut size = self.ir.number(1, Numeric::ULONG);
        for dimension in 0..3 {
            let id =
                self.ir
                    .work_item_function("get_local_id", Some(dimension), true, Numeric::ULONG);
            let side = self.ir.work_item_function(
                "get_local_size",
                Some(dimension),
                false,
                Numeric::ULONG,
            );
            let part = self.ir.binary(Binary::Multiply, id, size);
            linear_id = self.ir.binary(Binary::Add, linear_id, part);
            size = self.ir.binary(Binary::Multiply, size, side);
        }
        (linear_id, self.ir.copy(size))
    }
}
