//! Making, converting, moving and comparing pointers. Here a pointer's index always counts bytes. A later pass may make
//! it count elements.

use super::Lowerer;
use super::types::pointee;
use crate::ir::{self, ExpressionId, ExpressionKind, Numeric, Object, ObjectKind};
use crate::refusal::{Result, refuse, refuse_change_of_space};
use clbind_model::{Qualified, Space, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree::{self, Constant};

impl Lowerer<'_> {
    /// Lowers a pointer to an lvalue, or to an array's first element.
    pub(super) fn address(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let expression = &self.tree[id];
        if let (tree::ExpressionKind::Literal(text), Type::Array(..)) =
            (&expression.kind, &expression.ty.bare)
        {
            return Ok(self.address_of_string(text));
        }
        let outer = self.latest_addressed.replace(id);
        let place = self.place(id)?;
        self.latest_addressed = outer;
        let pointer = self.pointer_to(place)?;
        // A pointer to a field may be moved on into the fields after it, which have other types.
        Ok(match expression.kind {
            tree::ExpressionKind::Member(..) => self.retype(pointer),
            _ => pointer,
        })
    }

    fn address_of_string(&mut self, spelling: &str) -> ExpressionId {
        let object = self.ir.module.objects.add(Object {
            kind: ObjectKind::String,
            name: spelling.into(),
            space: Space::Constant,
            element_bytes: 1,
            element: None,
            has_rows: false,
        });
        let ty = ir::Type::byte_pointer(Space::Constant);
        self.ir.expression(ExpressionKind::AddressOf(object), ty)
    }

    pub(super) fn retype(&mut self, pointer: ExpressionId) -> ExpressionId {
        let ty = self.ir.type_of(pointer);
        self.ir.expression(ExpressionKind::Retype(pointer), ty)
    }

    /// Lowers the conversion `id` of `operand` to a pointer to `to`.
    pub(super) fn conversion_to_pointer(
        &mut self,
        id: tree::ExpressionId,
        operand: tree::ExpressionId,
        to: &Qualified,
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        let span = tree[operand].span;
        let ty = self.type_of(id)?;
        if tree[operand].value == Some(Constant::Integer(0)) {
            return Ok(self.ir.zero(ty));
        }
        let Some(from) = pointee(tree, operand) else {
            self.type_of(operand)?;
            return refuse(
                span,
                "a pointer that is made of an integer could point anywhere",
                "keep the pointer, and add an index to it",
            );
        };
        let mut pointer = self.value(operand)?;
        self.ir.span = span;
        match (self.space_of(from), self.space_of(to)) {
            (old, new) if old == new => {}
            (Space::Constant, new) => return refuse_change_of_space(span, new),
            // Whether a generic pointer is in the new space is for the points-to analysis to say.
            (Space::Generic, _) | (_, Space::Generic) => {
                pointer = self.ir.expression(ExpressionKind::ChangeSpace(pointer), ty);
            }
            (_, new) => return refuse_change_of_space(span, new),
        }
        if from.bare != to.bare {
            pointer = self.retype(pointer);
        }
        Ok(pointer)
    }

    /// Adds a count of elements of the type `element` to a pointer, or subtracts it.
    pub(super) fn step(
        &mut self,
        pointer: ExpressionId,
        element: &Qualified,
        operator: Binary,
        count: ExpressionId,
    ) -> Result<ExpressionId> {
        let (size, _) = self.size_and_align(element, self.ir.span)?;
        // A check and its access must see one value, which a second computation from floats might not give.
        let mut count = self.ir.reusable(count);
        // An address wraps as `size_t` does, so a great count is a step back. For 64 bits the IR's index does that itself.
        if self.tree.has_narrow_addresses && self.ir.numeric_type(count) == Numeric::UINT {
            count = self.ir.convert(count, Numeric::INT);
        }
        let is_backward = operator == Binary::Subtract;
        Ok(self.ir.offset(pointer, count, size, is_backward))
    }

    /// Subtracts or compares two pointers to `element`.
    pub(super) fn pointer_comparison(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
        element: &Qualified,
    ) -> Result<ExpressionId> {
        let difference = ExpressionKind::Difference(left, right);
        let bytes = self.ir.expression(difference, Numeric::LONG);
        if operator == Binary::Subtract {
            let (size, _) = self.size_and_align(element, self.ir.span)?;
            let count = self
                .ir
                .with_constant(Binary::Divide, bytes, size.max(1).into());
            return Ok(match self.tree.has_narrow_addresses {
                true => self.ir.convert(count, Numeric::INT),
                false => count,
            });
        }
        // The sign of the difference is right even for a pointer just before an object at the address 0.
        Ok(self.ir.with_constant(operator, bytes, 0))
    }
}
