//! Reading and writing places: plain and compound assignments, `++` and `--`.

use super::Lowerer;
use super::place::{Location, Memory, Place, common_alignment};
use super::types::numeric;
use crate::ir::{
    self, Access, CheckId, Condition, ExpressionId, ExpressionKind, Numeric, StatementKind,
};
use crate::refusal::{Result, refuse, refuse_unknown};
use clbind_model::{Span, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree;

/// The most elements of an array that are assigned one by one.
const MAX_ASSIGNED_ELEMENTS: u64 = 4096;

impl Lowerer<'_> {
    /// Adds the check that an access stays inside its object, and is aligned if it must be.
    pub(super) fn check_access(&mut self, access: &Access) -> CheckId {
        self.ir.check(Condition::Inside {
            pointer: access.pointer,
            bytes: self.ir.module.size_of(access.ty) * access.count,
            align: access.align,
            needs_alignment: !access.may_be_misaligned,
            writes: access.writes,
        })
    }

    /// Describes an access to a place in memory, and returns it with the checks that guard it.
    fn guarded_access(
        &mut self,
        place: &mut Place,
        writes: bool,
    ) -> Option<(Access, Vec<CheckId>)> {
        let Location::Memory(memory) = &mut place.location else {
            return None;
        };
        let access = Access {
            pointer: memory.pointer,
            ty: place.ty,
            count: 1,
            align: memory.align,
            may_be_misaligned: true,
            writes,
            is_volatile: place.is_volatile,
            may_alias: false,
            is_asynchronous: false,
        };
        self.ir.span = place.span;
        let bounds_check = *memory
            .bounds_check
            .get_or_insert_with(|| self.check_access(&access));
        let guards = memory.lane_check.into_iter().chain([bounds_check]);
        Some((access, guards.collect()))
    }

    pub(super) fn read(&mut self, place: &mut Place) -> Result<ExpressionId> {
        let mut must_copy = false;
        let whole = match place.location {
            Location::Named {
                expression,
                variable,
                ..
            } => {
                must_copy = place.is_volatile || variable.is_some_and(|id| self.may_change(id));
                expression
            }
            Location::Memory(_) => self.load(place)?,
        };
        let mut value = match &place.lanes {
            Some(lanes) => self.lanes_of(whole, lanes),
            None => whole,
        };
        if must_copy {
            value = self.ir.copy(value);
        }
        if place.is_bool {
            // Any byte may be stored where a `bool` is.
            let is_true = self.as_boolean(value);
            value = self.ir.convert(is_true, Numeric::BYTE);
        }
        if let Some(kind) = place.stored_pointer {
            value = self.unpack(value, kind);
            // The lookup will stand between this read and a write of the same place, so they cannot share a check.
            if let Location::Memory(memory) = &mut place.location {
                memory.bounds_check = None;
            }
        }
        Ok(value)
    }

    /// Assigns to a variable or a part of one, which may be an array.
    pub(super) fn assign_whole(
        &mut self,
        target: ExpressionId,
        value: ExpressionId,
        span: Span,
    ) -> Result<()> {
        let module = &self.ir.module;
        let ty = module.type_of(target);
        let element_bytes = module.size_of(module.innermost_element(ty));
        if module.size_of(ty) > MAX_ASSIGNED_ELEMENTS * element_bytes {
            let message = format!(
                "this array would have to be copied, but has more than {MAX_ASSIGNED_ELEMENTS} elements"
            );
            return refuse(span, message, "declare it at the start of its function");
        }
        self.ir.assign_each_element(target, value);
        Ok(())
    }

    /// Reads the whole of a place that is in memory.
    pub(super) fn load(&mut self, place: &mut Place) -> Result<ExpressionId> {
        // GNU C allows `*p` for a pointer to `void`, and reads nothing.
        if place.ty == ir::Type::Void {
            return Ok(self.no_value());
        }
        let Some((access, guards)) = self.guarded_access(place, false) else {
            return refuse_unknown(place.span);
        };
        let result = self.ir.temporary(place.ty);
        self.ir.push(StatementKind::Load {
            result,
            access,
            guards,
        });
        Ok(self.ir.variable(result))
    }

    /// Chooses lanes of a vector. One that does not exist is zero.
    fn lanes_of(&mut self, vector: ExpressionId, lanes: &[u8]) -> ExpressionId {
        let ty = self.ir.numeric_type(vector);
        if lanes.iter().all(|&lane| lane < ty.lanes) {
            return self.ir.swizzle(vector, lanes);
        }
        let vector = self.ir.reusable(vector);
        let part = |&lane: &u8| match lane < ty.lanes {
            true => self.ir.lane(vector, lane),
            false => self.ir.number(0, ty.lane()),
        };
        match Vec::from_iter(lanes.iter().map(part))[..] {
            [only] => only,
            ref parts => {
                let kind = ExpressionKind::Vector(parts.into());
                self.ir.expression(kind, ty.with_lanes(lanes.len() as u8))
            }
        }
    }

    /// Writes a value of the place's type. `span` is that of the assignment.
    pub(super) fn write(&mut self, mut place: Place, mut value: ExpressionId, span: Span) {
        if let Some(kind) = place.stored_pointer {
            value = self.pack(value, kind);
        }
        if let Some(lanes) = place.lanes.take() {
            return self.write_lanes(place, &lanes, value, span);
        }
        if let Location::Named { expression, .. } = place.location {
            self.ir.span = span;
            self.ir.assign(expression, value);
        } else if let Some((access, guards)) = self.guarded_access(&mut place, true) {
            self.ir.span = span;
            self.ir.push(StatementKind::Store {
                access,
                value,
                guards,
            });
        }
    }

    /// Writes some lanes of a vector, and does not touch the others.
    fn write_lanes(&mut self, mut vector: Place, lanes: &[u8], value: ExpressionId, span: Span) {
        let ty = vector.ty.numeric().unwrap_or(Numeric::INT);
        self.ir.span = span;
        if let Location::Named { expression, .. } = vector.location
            && lanes.iter().all(|&lane| lane < ty.lanes)
        {
            let target = self.ir.swizzle(expression, lanes);
            return self.ir.assign(target, value);
        }
        // The lanes are written one by one, and the first write could change what the others need.
        let mut value = value;
        if lanes.len() > 1 {
            value = self.ir.copy(value);
            if let Location::Memory(memory) = &mut vector.location {
                memory.pointer = self.ir.copy(memory.pointer);
            }
        }
        for (position, &lane) in lanes.iter().enumerate().filter(|(_, it)| **it < ty.lanes) {
            let offset = u64::from(lane) * ty.lane().size();
            let location = match &vector.location {
                Location::Named { expression, .. } => Location::Named {
                    expression: self.ir.lane(*expression, lane),
                    variable: None,
                    offset,
                },
                Location::Memory(memory) => Location::Memory(Memory::at(
                    self.ir.offset_by(memory.pointer, offset),
                    common_alignment(offset, memory.align),
                )),
            };
            let place = Place {
                location,
                ty: ty.lane().into(),
                lanes: None,
                ..vector
            };
            let part = self.ir.lane(value, position as u8);
            self.write(place, part, span);
        }
    }

    /// Lowers an assignment of any kind to `target`. Its value is meaningless unless `is_used` is set.
    pub(super) fn assignment(
        &mut self,
        id: tree::ExpressionId,
        target: tree::ExpressionId,
        is_used: bool,
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        let span = tree[id].span;
        let (operator, right, is_postfix) = match tree[id].kind {
            tree::ExpressionKind::Assign(None, _, value) => {
                return self.plain_assignment(target, value, is_used, span);
            }
            tree::ExpressionKind::Assign(operator, _, right) => (operator, Some(right), false),
            tree::ExpressionKind::Unary(operator, _) => {
                (operator.step(), None, operator.is_postfix())
            }
            _ => (None, None, false),
        };
        let Some(operator) = operator else {
            return refuse_unknown(span);
        };

        // clang evaluates the right side first, and then finds and reads the target.
        let right = right.map(|right| self.value(right)).transpose()?;
        let mut place = self.place(target)?;
        let mut old = self.read(&mut place)?;
        self.ir.span = span;
        if is_used && is_postfix {
            old = self.ir.copy(old);
        }
        let mut new = self.updated(id, &tree[target].ty, old, operator, right)?;
        if is_used && !is_postfix {
            new = self.ir.copy(new);
        }
        self.write(place, new, span);
        Ok(if is_postfix { old } else { new })
    }

    fn plain_assignment(
        &mut self,
        target: tree::ExpressionId,
        source: tree::ExpressionId,
        is_used: bool,
        span: Span,
    ) -> Result<ExpressionId> {
        let place;
        let mut value;
        // clang evaluates the value first, unless it is a struct or a union.
        if let Type::Record(_) = self.tree[source].ty.bare {
            place = self.place(target)?;
            value = self.value(source)?;
        } else {
            value = self.value(source)?;
            place = self.place(target)?;
        }
        if is_used {
            value = self.ir.copy(value);
        }
        self.write(place, value, span);
        Ok(value)
    }

    /// The value that a compound assignment stores in a target of the type `ty`. With no right
    /// operand, as for `++`, that operand is 1.
    fn updated(
        &mut self,
        id: tree::ExpressionId,
        ty: &Type,
        old: ExpressionId,
        operator: Binary,
        right: Option<ExpressionId>,
    ) -> Result<ExpressionId> {
        if let Type::Pointer(element) = ty {
            let count = right.unwrap_or_else(|| self.ir.number(1, Numeric::INT));
            return self.step(old, element, operator, count);
        }
        let Some(own) = numeric(self.tree, ty) else {
            return refuse_unknown(self.ir.span);
        };
        let is_promoted = !own.is_vector() && !own.is_float() && own.size() < 4;
        let computed = match right {
            // The parser has already converted the right operand to the type in which the operator computes.
            Some(right) if !operator.shifts() => self.ir.numeric_type(right),
            _ if is_promoted => Numeric::INT,
            _ => own,
        };
        let left = self.ir.convert(old, computed);
        let right = right.unwrap_or_else(|| self.ir.number(1, computed));
        let result = self.arithmetic(id, operator, left, right);
        self.convert_to_number(result, ty, own)
    }
}
