//! Lvalues, and where they are.

use super::Lowerer;
use super::order::is_written_before;
use super::stored_pointer::{PointerKind, refuse_shared_pointer};
use super::types::{is_array, is_volatile, numeric, pointee};
use crate::ir::{self, CheckId, Condition, ExpressionId, ExpressionKind, Storage};
use crate::refusal::{Result, refuse, refuse_unknown};
use clbind_model::{Length, Space, Span, Type};
use clbind_syntax::tree::{self, Constant};
use clbind_syntax::{Binary, Unary};

/// An lvalue, or a value of which a part is chosen.
pub(super) struct Place {
    pub location: Location,
    /// The type of the whole vector, if lanes are chosen, and `ulong` for a pointer that is stored.
    pub ty: ir::Type,
    /// Set if the place holds a pointer in the form that memory has for it.
    pub stored_pointer: Option<PointerKind>,
    pub is_bool: bool,
    pub is_volatile: bool,
    /// The chosen lanes. Some may not exist, since `.hi` names a fourth lane of three.
    pub lanes: Option<Vec<u8>>,
    /// Where a fault is reported.
    pub span: Span,
}

#[derive(Clone)]
pub(super) enum Location {
    /// A variable or a value, or a fixed part of one. It needs no check.
    Named {
        expression: ExpressionId,
        /// The source's variable, if this is part of one.
        variable: Option<tree::VariableId>,
        /// The part's offset in bytes.
        offset: u64,
    },
    Memory(Memory),
}

#[derive(Clone)]
pub(super) struct Memory {
    pub pointer: ExpressionId,
    pub align: u64,
    /// The check of a lane that is chosen at run time, if there is one.
    pub lane_check: Option<CheckId>,
    /// The check of the bounds, once a read has made it. A write of the same bytes shares it.
    pub bounds_check: Option<CheckId>,
}

impl Place {
    /// The place of a whole value that is no `bool`, no stored pointer and not `volatile`.
    pub(super) fn plain(location: Location, ty: ir::Type, span: Span) -> Self {
        Self {
            location,
            ty,
            stored_pointer: None,
            is_bool: false,
            is_volatile: false,
            lanes: None,
            span,
        }
    }
}

impl Memory {
    pub(super) fn at(pointer: ExpressionId, align: u64) -> Self {
        Self {
            pointer,
            align,
            lane_check: None,
            bounds_check: None,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, id: tree::ExpressionId) -> Result<Place> {
        let tree = self.tree;
        let expression = &tree[id];
        let stored_pointer = self.stored_pointer_at(id);
        let ty = match stored_pointer {
            Some(_) => ir::Numeric::ULONG.into(),
            None => self.type_of(id)?,
        };
        let mut span = expression.span;
        let mut is_volatile = is_volatile(&expression.ty);
        let mut location = match expression.kind {
            _ if matches!(expression.ty.bare, Type::Error(_)) => self.value_location(id)?,
            tree::ExpressionKind::Variable(variable) => self.variable_location(variable, span)?,
            tree::ExpressionKind::Unary(Unary::Dereference, pointer) => {
                Location::Memory(Memory::at(self.value(pointer)?, 1))
            }
            tree::ExpressionKind::Index(vector, lane) if pointee(tree, vector).is_none() => {
                return self.lane_place(id, vector, lane);
            }
            tree::ExpressionKind::Index(pointer, index) => self.element(id, pointer, index, ty)?,
            tree::ExpressionKind::Member(record, position) => {
                let whole = self.place(record)?;
                span = whole.span;
                is_volatile |= whole.is_volatile;
                self.field(whole, position, ty)?
            }
            tree::ExpressionKind::Swizzle(vector, ref lanes) => {
                return self.place(vector).map(|whole| choose_lanes(whole, lanes));
            }
            _ => self.value_location(id)?,
        };

        if stored_pointer.is_some() && self.is_shared(&location) {
            return refuse_shared_pointer(expression.span);
        }
        if let Location::Memory(memory) = &mut location {
            memory.align = self.alignment(id)?;
        }
        Ok(Place {
            location,
            ty,
            stored_pointer,
            is_bool: expression.ty.is_bool(),
            is_volatile,
            lanes: None,
            span,
        })
    }

    /// Whether a location is known to be outside private memory.
    fn is_shared(&self, location: &Location) -> bool {
        let Location::Memory(memory) = location else {
            return false;
        };
        let pointer = self.ir.type_of(memory.pointer).pointer();
        pointer.is_some_and(|it| !matches!(it.space, Space::Private | Space::Generic))
    }

    fn value_location(&mut self, id: tree::ExpressionId) -> Result<Location> {
        Ok(Location::Named {
            expression: self.value(id)?,
            variable: None,
            offset: 0,
        })
    }

    fn variable_location(&mut self, id: tree::VariableId, span: Span) -> Result<Location> {
        let variable = self.variable(id, span)?;
        self.ir.span = span;
        Ok(match self.ir.module.variables[variable].storage {
            Storage::Local => Location::Memory(Memory::at(self.ir.address_of(variable), 1)),
            Storage::Private
            | Storage::PerWorkItem
            | Storage::Interleaved
            | Storage::Static { .. } => Location::Named {
                expression: self.ir.variable(variable),
                variable: Some(id),
                offset: 0,
            },
        })
    }

    /// The location of `pointer[index]`, whose type is `ty`.
    fn element(
        &mut self,
        id: tree::ExpressionId,
        pointer: tree::ExpressionId,
        index: tree::ExpressionId,
        ty: ir::Type,
    ) -> Result<Location> {
        let tree = self.tree;
        if let Some((array, index)) = self.fixed_element(id)
            && let Location::Named {
                expression,
                variable,
                offset,
            } = self.place(array)?.location
        {
            let element = ExpressionKind::Element(expression, index);
            return Ok(Location::Named {
                expression: self.ir.expression(element, ty),
                variable,
                offset: offset + index * self.ir.module.size_of(ty),
            });
        }
        let start;
        let count;
        if is_written_before(tree, index, pointer) {
            count = self.value(index)?;
            start = self.value(pointer)?;
        } else {
            start = self.value(pointer)?;
            count = self.value(index)?;
        }
        self.ir.span = tree[index].span;
        let count = self.check_inner_index(id, pointer, count);
        let moved = self.step(start, &tree[id].ty, Binary::Add, count)?;
        Ok(Location::Memory(Memory::at(moved, 1)))
    }

    /// The array and the index of an expression such as `array[2]` or `array[2][1]`, if the index is constant and in
    /// bounds, and the array is private and holds numbers. Such an element is accessed without a pointer, since
    /// unrolled code has thousands of them, and LLVM's time grows with the square of a function's pointers.
    fn fixed_element(&self, id: tree::ExpressionId) -> Option<(tree::ExpressionId, u64)> {
        let tree = self.tree;
        let tree::ExpressionKind::Index(pointer, index) = tree[id].kind else {
            return None;
        };
        let tree::ExpressionKind::Convert(array) = tree[pointer].kind else {
            return None;
        };
        let Type::Array(element, Length::Fixed(length)) = &tree[array].ty.bare else {
            return None;
        };
        let Constant::Integer(index) = tree[index].value? else {
            return None;
        };
        let index = u64::try_from(index).ok().filter(|index| index < length)?;
        // A vector of three has padding, which a store through a pointer leaves alone.
        let is_number = matches!(
            element.element(),
            Type::Scalar(_) | Type::Vector(_, 2 | 4..)
        );
        let is_private = match tree[array].kind {
            tree::ExpressionKind::Variable(id) => {
                let variable = tree.variable(id);
                variable.storage == tree::Storage::Automatic
                    && variable.ty.qualifiers.space == Some(Space::Private)
            }
            _ => self.fixed_element(array).is_some(),
        };
        (is_number && is_private).then_some((array, index))
    }

    /// The location of a record's field, whose type is `ty`.
    fn field(&mut self, whole: Place, position: usize, ty: ir::Type) -> Result<Location> {
        let ir::Type::Record(record) = whole.ty else {
            // The struct's layout is not known, and an `int` stands in for its type.
            return Ok(whole.location);
        };
        let record = &self.ir.module.records[record];
        let field_offset = record.fields[position].offset;
        let is_union = record.is_union;
        // A field of such a union may show bytes that have no value, which only an access to memory can read safely.
        let location = match whole.location {
            Location::Named { .. } if is_union && record.has_padding => {
                Location::Memory(Memory::at(self.pointer_to(whole)?, 1))
            }
            other => other,
        };
        Ok(match location {
            Location::Named {
                expression,
                variable,
                offset,
            } => Location::Named {
                expression: self
                    .ir
                    .expression(ExpressionKind::Field(expression, position), ty),
                variable,
                offset: offset + field_offset,
            },
            Location::Memory(mut memory) => {
                memory.pointer = self.ir.offset_by(memory.pointer, field_offset);
                if is_union {
                    memory.pointer = self.retype(memory.pointer);
                }
                Location::Memory(memory)
            }
        })
    }

    /// The place of `vector[lane]`.
    fn lane_place(
        &mut self,
        id: tree::ExpressionId,
        vector: tree::ExpressionId,
        lane: tree::ExpressionId,
    ) -> Result<Place> {
        let tree = self.tree;
        let span = tree[id].span;
        let Some(vector_type) = numeric(tree, &tree[vector].ty) else {
            return refuse_unknown(span);
        };
        let count = vector_type.lanes;
        let whole = self.place(vector)?;
        if let Some(Constant::Integer(lane)) = tree[lane].value
            && (0..count.into()).contains(&lane)
        {
            return Ok(choose_lanes(whole, &[lane as u8]));
        }
        if whole.lanes.is_some() {
            let help = "put them in a variable first";
            return refuse(span, "this indexes chosen lanes", help);
        }
        let is_volatile = whole.is_volatile;
        let start = self.pointer_to(whole)?;
        let lane = self.value(lane)?;
        let lane = self.at(id).reusable(lane);
        let pointer = self
            .ir
            .offset(start, lane, vector_type.lane().size(), false);
        let memory = Memory {
            lane_check: Some(self.ir.check(Condition::HasLane { lane, count })),
            ..Memory::at(pointer, self.alignment(id)?)
        };
        Ok(Place {
            is_volatile,
            ..Place::plain(Location::Memory(memory), vector_type.lane().into(), span)
        })
    }

    /// A pointer to a place.
    pub(super) fn pointer_to(&mut self, place: Place) -> Result<ExpressionId> {
        match place.location {
            _ if place.ty.pointer().is_some() => refuse_unknown(place.span),
            Location::Memory(memory) => Ok(memory.pointer),
            Location::Named {
                variable: Some(id),
                offset,
                ..
            } => {
                let variable = self.variable(id, place.span)?;
                let start = self.ir.address_of(variable);
                Ok(self.ir.offset_by(start, offset))
            }
            Location::Named { expression, .. } => {
                // The variable lasts for the whole call, so no pointer to it can dangle before the function returns.
                let variable = self.function_variable("temporary", self.ir.type_of(expression));
                let target = self.ir.variable(variable);
                self.assign_whole(target, expression, place.span)?;
                Ok(self.ir.address_of(variable))
            }
        }
    }

    /// The alignment that an lvalue must have, which is less than its type's in a packed struct.
    fn alignment(&mut self, id: tree::ExpressionId) -> Result<u64> {
        let tree = self.tree;
        let (size, own) = self.size_and_align(&tree[id].ty, tree[id].span)?;
        let (whole, offset) = match tree[id].kind {
            tree::ExpressionKind::Member(record, field) => {
                (record, tree.offset(&tree[record].ty, field).unwrap_or(0))
            }
            tree::ExpressionKind::Index(base, _) => match tree[base].kind {
                _ if pointee(tree, base).is_none() => (base, size),
                tree::ExpressionKind::Convert(array) if is_array(tree, array) => (array, size),
                _ => return Ok(own),
            },
            _ => return Ok(own),
        };
        Ok(own.min(common_alignment(offset, self.alignment(whole)?)))
    }
}

/// The alignment of a part at `offset` in a whole that has the alignment `align`.
pub(super) fn common_alignment(offset: u64, align: u64) -> u64 {
    1 << (offset | align).trailing_zeros()
}

fn choose_lanes(mut place: Place, lanes: &[u8]) -> Place {
    // If an index is past the lanes that an earlier swizzle chose, it becomes `u8::MAX`, which is a lane that no vector
    // has.
    let lane_of_whole = |&lane: &u8| match &place.lanes {
        Some(earlier) => earlier.get(usize::from(lane)).copied().unwrap_or(u8::MAX),
        None => lane,
    };
    place.lanes = Some(lanes.iter().map(lane_of_whole).collect());
    place
}
