//! The functions of work-groups and sub-groups, other than barriers and copies.
//!
//! All work-items must make such a call, so a failed check cannot skip it. The call then names a work-item that exists.

use super::Call;
use crate::ir::{BuiltinKind, Condition, ExpressionId, ExpressionKind, Numeric};
use crate::lower::Lowerer;
use crate::lower::place::{Location, Memory, Place};
use crate::refusal::{Result, refuse_unknown};
use clbind_syntax::Binary;

impl Lowerer<'_> {
    pub(super) fn collective(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let mut values = self.values(call.arguments)?;
        self.ir.span = self.tree[call.id].span;
        if let Some((vendor, form)) = call.name.split_once("sub_group_shuffle") {
            return self.shuffle(&format!("{vendor}sub_group_shuffle"), form, &values);
        }
        if call.name.ends_with("broadcast") {
            for (dimension, id) in (0..).zip(&mut values[1..]) {
                let count = if call.name.starts_with("sub_group") {
                    self.sub_group_number("get_sub_group_size")
                } else {
                    let name = "get_local_size";
                    self.ir
                        .work_item_function(name, Some(dimension), false, Numeric::ULONG)
                };
                *id = self.checked_work_item(*id, count);
            }
        }
        self.unguarded_statement(call, BuiltinKind::Collective, values)
    }

    fn sub_group_number(&mut self, function: &str) -> ExpressionId {
        let differs = function != "get_max_sub_group_size";
        self.ir
            .work_item_function(function, None, differs, Numeric::UINT)
    }

    /// Adds the check that `id` is less than `count`. Returns the id, or 0 where it is not.
    fn checked_work_item(&mut self, id: ExpressionId, count: ExpressionId) -> ExpressionId {
        let id = self.ir.reusable(id);
        let [wide, count] = [id, count].map(|it| self.ir.convert(it, Numeric::ULONG));
        self.ir.check(Condition::HasWorkItem { id: wide, count });
        let exists = self.ir.binary(Binary::Less, wide, count);
        let first = self.ir.zero(self.ir.type_of(id));
        self.ir.select(exists, id, first)
    }

    /// Lowers a shuffle of any `form` to the plain one, which is called `name`. Kernels shift values past the ends of a
    /// sub-group on purpose, and drop them, so such a shift gives the work-item's own value and is no fault.
    fn shuffle(&mut self, name: &str, form: &str, values: &[ExpressionId]) -> Result<ExpressionId> {
        let own = self.sub_group_number("get_sub_group_local_id");
        let size = self.sub_group_number("get_sub_group_size");
        let Some((&number, values)) = values.split_last() else {
            return refuse_unknown(self.ir.span);
        };
        // The sum of two `uint`s cannot wrap as a `long`.
        let mut source_at = |operator: Binary| {
            let [own, distance] = [own, number].map(|it| self.ir.convert(it, Numeric::LONG));
            let source = self.ir.binary(operator, own, distance);
            self.ir.copy(source)
        };
        let source = match form {
            "_up" => source_at(Binary::Subtract),
            "_down" => source_at(Binary::Add),
            _ => {
                let id = match form {
                    "_xor" => self.ir.binary(Binary::BitXor, own, number),
                    _ => number,
                };
                let id = self.checked_work_item(id, size);
                return Ok(self.plain_shuffle(name, values[0], id));
            }
        };
        let &[first, second] = values else {
            return Ok(self.shift(name, values[0], source));
        };

        // Intel's forms lay the values of two arguments end to end. Shifting up starts from the second.
        let width = self.sub_group_number("get_max_sub_group_size");
        let width = self.ir.convert(width, Numeric::LONG);
        let in_first = match form {
            "_up" => self.ir.binary(Binary::Add, source, width),
            _ => source,
        };
        let in_second = self.ir.binary(Binary::Subtract, in_first, width);
        let from_first = self.shift(name, first, in_first);
        let from_second = self.shift(name, second, in_second);
        let is_in_first = self.ir.binary(Binary::Less, in_first, width);
        Ok(self.ir.select(is_in_first, from_first, from_second))
    }

    /// Returns the `value` of the work-item whose id is the `long` `source`, or the work-item's own if there is none.
    fn shift(&mut self, name: &str, value: ExpressionId, source: ExpressionId) -> ExpressionId {
        let own = self.sub_group_number("get_sub_group_local_id");
        let size = self.sub_group_number("get_sub_group_size");
        let [unsigned, size] = [source, size].map(|it| self.ir.convert(it, Numeric::ULONG));
        let exists = self.ir.binary(Binary::Less, unsigned, size);
        let source = self.ir.convert(source, Numeric::UINT);
        let id = self.ir.select(exists, source, own);
        self.plain_shuffle(name, value, id)
    }

    fn plain_shuffle(&mut self, name: &str, value: ExpressionId, id: ExpressionId) -> ExpressionId {
        let ty = self.ir.type_of(value);
        self.ir
            .synchronize(name, BuiltinKind::Collective, &[value, id], ty)
    }

    /// Lowers one of Intel's block reads to a checked load for each lane.
    pub(super) fn block_read(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let start = self.value(call.arguments[0])?;
        let Some(ty) = self.type_of(call.id)?.numeric() else {
            return refuse_unknown(self.tree[call.id].span);
        };
        let start = self.at(call.id).copy(start);
        let mut lanes = Vec::new();
        for lane in 0..ty.lanes {
            let mut place = self.place_in_block(start, ty, lane);
            lanes.push(self.read(&mut place)?);
        }
        Ok(match lanes[..] {
            [only] => only,
            _ => self.ir.expression(ExpressionKind::Vector(lanes.into()), ty),
        })
    }

    /// Lowers one of Intel's block writes to a checked store for each lane.
    pub(super) fn block_write(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let values = self.values(call.arguments)?;
        let [start, value] = [0, 1].map(|position| self.at(call.id).copy(values[position]));
        let ty = self.ir.numeric_type(value);
        for lane in 0..ty.lanes {
            let place = self.place_in_block(start, ty, lane);
            let part = self.ir.lane(value, lane);
            self.write(place, part, self.tree[call.id].span);
        }
        Ok(self.no_value())
    }

    /// The place of one lane of a work-item's value in a block, which has a row of the whole sub-group for each lane.
    fn place_in_block(&mut self, start: ExpressionId, ty: Numeric, lane: u8) -> Place {
        let width = self.sub_group_number("get_max_sub_group_size");
        let row = self.ir.with_constant(Binary::Multiply, width, lane.into());
        let own = self.sub_group_number("get_sub_group_local_id");
        let index = self.ir.binary(Binary::Add, row, own);
        let size = ty.lane().size();
        let pointer = self.ir.offset(start, index, size, false);
        let location = Location::Memory(Memory::at(pointer, size));
        Place::plain(location, ty.lane().into(), self.ir.span)
    }
}
