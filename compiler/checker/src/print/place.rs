//! Lvalues: where they are, and how they are read and assigned to.

use super::pointer::{Memory, keyword};
use super::sequence::sequence;
use super::types::{number_name, refuse_stored_pointer};
use super::{Printer, bare};
use crate::claims::Check;
use crate::order::is_written_before;
use crate::origins::Set;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::checks::{Access, FAR_OFFSET, Origin};
use clbind_model::{Length, Qualified, Scalar, Space, Span, Type};
use clbind_syntax::Unary;
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind, Storage, VariableId};

pub(super) struct Place {
    at: At,
    /// Of the whole vector, if lanes are chosen.
    ty: Qualified,
    lanes: Option<Vec<u8>>,
    /// The whole lvalue.
    id: ExpressionId,
    span: Span,
}

enum At {
    /// It needs no check: a variable or a value, or a field of one, at this offset.
    Named(String, Option<VariableId>, u64),
    Pointer(String, Memory),
}

impl Printer<'_> {
    pub(super) fn place(&mut self, id: ExpressionId) -> Result<Place> {
        self.find_place(id).map(|place| Place { id, ..place })
    }

    fn find_place(&mut self, id: ExpressionId) -> Result<Place> {
        let tree = self.tree;
        let (ty, span) = (&tree[id].ty, tree[id].span);
        self.note_type(ty, span)?;
        if let Some(element) = self.fixed_element(id) {
            return self.whole(element, id, span);
        }
        let at = match tree[id].kind {
            ExpressionKind::Variable(id) => self.variable_place(id, span)?,
            ExpressionKind::Unary(Unary::Dereference, pointer) => {
                let memory = self.memory(pointer)?;
                At::Pointer(self.value(pointer)?, memory)
            }
            ExpressionKind::Index(vector, lane)
                if matches!(tree[vector].ty.bare, Type::Vector(..)) =>
            {
                return self.lane(id, vector, lane);
            }
            ExpressionKind::Index(pointer, index) => {
                let memory = self.memory(pointer)?;
                let steps = match is_written_before(tree, index, pointer) {
                    true => self.evaluate_before(index, pointer)?,
                    false => Vec::new(),
                };
                let start = self.value(pointer)?;
                let step = self.step(ty, index)?;
                let moved = self.moved(memory.space, &start, &step);
                At::Pointer(sequence(steps, moved), memory)
            }
            ExpressionKind::Member(record, field) => {
                let offset = tree.offset(&tree[record].ty, field).unwrap_or(0);
                let name = self.type_printer().field(&tree[record].ty, field);
                let whole = self.place(record)?;
                let at = self.part(
                    whole.at,
                    &format!(".{name}"),
                    offset,
                    ty.qualifiers.is_volatile,
                );
                return self.whole(at, id, whole.span);
            }
            ExpressionKind::Swizzle(vector, ref lanes) => {
                return self.place(vector).map(|whole| self.choose(whole, lanes));
            }
            _ => At::Named(self.value(id)?, None, 0),
        };
        self.whole(at, id, span)
    }

    /// `array[2][1]`, where that is inside a private array of numbers. Unrolled code has thousands
    /// of these, and LLVM's time grows with the square of a function's pointers.
    fn fixed_element(&mut self, id: ExpressionId) -> Option<At> {
        let tree = self.tree;
        let ExpressionKind::Index(pointer, index) = tree[id].kind else {
            return None;
        };
        let (ExpressionKind::Convert(array), Some(Constant::Integer(index))) =
            (&tree[pointer].kind, tree[index].value)
        else {
            return None;
        };
        let Type::Array(element, Length::Fixed(length)) = &tree[*array].ty.bare else {
            return None;
        };
        // A vector of three has padding, which a store through a pointer leaves alone.
        let is_number = matches!(
            element.element(),
            Type::Scalar(_) | Type::Vector(_, 2 | 4..)
        );
        let index = u64::try_from(index)
            .ok()
            .filter(|index| is_number && index < length)?;
        let whole = match tree[*array].kind {
            ExpressionKind::Variable(id) => {
                let variable = tree.variable(id);
                let is_own = variable.storage == Storage::Automatic
                    && variable.ty.qualifiers.space == Some(Space::Private);
                is_own.then(|| At::Named(self.variable_name(id), Some(id), 0))?
            }
            _ => self.fixed_element(*array)?,
        };
        let (size, _) = tree.size_and_align(element)?;
        Some(self.part(whole, &format!("[{index}]"), index * size, false))
    }

    fn whole(&self, mut at: At, id: ExpressionId, span: Span) -> Result<Place> {
        let expression = &self.tree[id];
        if matches!(expression.ty.element(), Type::Pointer(_))
            && !matches!(
                (&expression.kind, &at),
                (ExpressionKind::Variable(_), At::Named(..))
            )
        {
            return refuse_stored_pointer(expression.span);
        }
        if let At::Pointer(_, memory) = &mut at {
            memory.align = self.tree.alignment(id);
        }
        Ok(Place {
            at,
            id,
            ty: Qualified::clone(&expression.ty),
            lanes: None,
            span,
        })
    }

    fn part(&mut self, whole: At, suffix: &str, offset: u64, is_volatile: bool) -> At {
        match whole {
            At::Named(text, root, start) => At::Named(text + suffix, root, start + offset),
            At::Pointer(pointer, memory) => {
                let align = 1 << (offset | memory.align).trailing_zeros();
                let memory = Memory {
                    align,
                    is_volatile: memory.is_volatile || is_volatile,
                    ..memory
                };
                At::Pointer(
                    self.moved(memory.space, &pointer, &offset.to_string()),
                    memory,
                )
            }
        }
    }

    fn choose(&self, mut place: Place, lanes: &[u8]) -> Place {
        // A lane that does not exist stays one that does not.
        let outer = |&lane: &u8| {
            place.lanes.as_ref().map_or(lane, |outer| {
                outer.get(usize::from(lane)).copied().unwrap_or(u8::MAX)
            })
        };
        place.lanes = Some(lanes.iter().map(outer).collect());
        place
    }

    fn variable_place(&mut self, id: VariableId, span: Span) -> Result<At> {
        let variable = self.tree.variable(id);
        let is_own = matches!(variable.storage, Storage::Parameter | Storage::Automatic);
        Ok(match variable.ty.qualifiers.space {
            Some(Space::Private) if is_own => At::Named(self.variable_name(id), Some(id), 0),
            Some(Space::Local) if is_own => {
                if !self.names.contains_key(&id) {
                    self.locals.push(id);
                }
                let (base, (size, align)) = (
                    format!("state->{}", self.variable_name(id)),
                    self.size_and_align(&variable.ty, span)?,
                );
                let (space, origin) = (Space::Local, self.origin(id));
                let memory = Memory {
                    space,
                    align,
                    is_volatile: variable.ty.qualifiers.is_volatile,
                    may_be_unwritten: self.may_be_unwritten(&Set::from([id])),
                    may_alias: self.retyped.contains(&id),
                };
                At::Pointer(
                    self.make_pointer(space, &base, &size.to_string(), origin),
                    memory,
                )
            }
            _ => At::Named(self.program_constant(id, span)?, Some(id), 0),
        })
    }

    /// A pointer to an lvalue, or to an array's first element.
    pub(super) fn pointer_to(&mut self, id: ExpressionId) -> Result<String> {
        if let (ExpressionKind::Literal(text), Type::Array(..)) =
            (&self.tree[id].kind, &self.tree[id].ty.bare)
        {
            self.objects.push(Origin {
                name: text.to_string(),
                element_bytes: 1,
                has_rows: false,
            });
            return Ok(self.make_pointer(
                Space::Constant,
                &format!("(constant uchar *){text}"),
                &format!("sizeof({text})"),
                self.objects.len() - 1,
            ));
        }
        let place = self.place(id)?;
        if let Type::Pointer(_) = place.ty.bare {
            return refuse_stored_pointer(place.span);
        }
        self.in_memory(place).map(|(pointer, _)| pointer)
    }

    fn in_memory(&mut self, place: Place) -> Result<(String, Memory)> {
        let (id, offset) = match place.at {
            At::Pointer(pointer, memory) => return Ok((pointer, memory)),
            At::Named(_, Some(id), offset) => (id, offset),
            At::Named(..) => {
                return refuse(
                    place.span,
                    "this points into a value that may not last",
                    "put the value in a variable first",
                );
            }
        };
        let ty = &self.tree.variable(id).ty;
        let (space, size) = (
            self.tree.space(ty.qualifiers),
            self.size_and_align(ty, place.span)?.0,
        );
        let (base, origin) = (
            format!("({}uchar *)&{}", keyword(space), self.variable_name(id)),
            self.origin(id),
        );
        let start = self.make_pointer(space, &base, &size.to_string(), origin);
        let memory = Memory {
            space,
            align: 1,
            is_volatile: false,
            may_be_unwritten: false,
            may_alias: self.retyped.contains(&id),
        };
        Ok((self.moved(space, &start, &offset.to_string()), memory))
    }

    /// `vector[lane]`.
    fn lane(
        &mut self,
        id: ExpressionId,
        vector: ExpressionId,
        lane: ExpressionId,
    ) -> Result<Place> {
        let (ty, span) = (&self.tree[vector].ty, self.tree[id].span);
        let ((scalar, count), whole) = (
            self.tree.number(ty).unwrap_or((Scalar::Int, 1)),
            self.place(vector)?,
        );
        if let Some(Constant::Integer(lane)) = self.tree[lane].value
            && !self.tree.chooses_lane_late(id)
        {
            return Ok(self.choose(whole, &[lane as u8]));
        }
        if whole.lanes.is_some() {
            return refuse(
                span,
                "this indexes chosen lanes",
                "put them in a variable first",
            );
        }
        let (pointer, memory) = self.in_memory(whole)?;
        let (index, size) = (self.value(lane)?, scalar.size() as u64);
        let offset = match self.site(Check::Lane(id), span, Access::Lane) {
            None => self.bytes(&index, false, size),
            Some(site) => {
                let text = format!(
                    "static ulong @(#, long lane, ulong count, ulong size, uint site) {{
    return {}(state, (ulong)lane < count, site, 0, lane, count) ? (ulong)lane * size : {FAR_OFFSET:#x}UL;
}}",
                    self.expect()
                );
                format!(
                    "{}(state, {}, {count}, {size}, {site})",
                    self.helper("lane_offset", text),
                    bare(&index)
                )
            }
        };
        let at = At::Pointer(self.moved(memory.space, &pointer, &offset), memory);
        self.whole(at, id, span)
    }

    /// Makes a place fit to be used twice. Gives what must be evaluated first.
    pub(super) fn settle(&mut self, place: &mut Place) -> Option<String> {
        let At::Pointer(pointer, memory) = &mut place.at else {
            return None;
        };
        let ty = self.pointer_type(memory.space);
        let name = self.temporary(&ty);
        Some(format!(
            "{name} = {}",
            bare(&std::mem::replace(pointer, name.clone()))
        ))
    }

    pub(super) fn read(&mut self, place: &Place) -> Result<String> {
        let whole = match &place.at {
            At::Named(text, ..) => text.clone(),
            At::Pointer(pointer, memory) => {
                let (start, end) = self.accessor(
                    Check::Access(place.id),
                    &place.ty,
                    *memory,
                    false,
                    place.span,
                )?;
                format!("{start}{}{end}", bare(pointer))
            }
        };
        let (Some(lanes), &Type::Vector(scalar, count)) = (&place.lanes, &place.ty.bare) else {
            // Any byte may be stored where a `bool` is.
            return Ok(if place.ty.is_bool() {
                format!("((uchar)({whole} != 0))")
            } else {
                whole
            });
        };
        if lanes.iter().all(|&lane| lane < count) {
            return Ok(whole + &self.type_printer().swizzle(&place.ty, lanes));
        }
        // The fourth lane of three has no value, so it is given zero.
        let name = self.temporary(&number_name(scalar, count));
        let part = |&lane: &u8| {
            if lane < count {
                format!("{name}.s{lane:x}")
            } else {
                format!("({})0", scalar.name())
            }
        };
        let parts = Vec::from_iter(lanes.iter().map(part)).join(", ");
        Ok(format!(
            "({name} = {whole}, ({})({parts}))",
            number_name(scalar, lanes.len() as u8)
        ))
    }

    /// Assigns a value of the place's type, and gives it.
    pub(super) fn write(&mut self, mut place: Place, value: &str) -> Result<String> {
        let (Some(lanes), &Type::Vector(scalar, count)) = (place.lanes.clone(), &place.ty.bare)
        else {
            return match &place.at {
                At::Named(text, ..) => Ok(format!("({text} = {})", bare(value))),
                At::Pointer(pointer, memory) => {
                    let (start, end) = self.accessor(
                        Check::Access(place.id),
                        &place.ty,
                        *memory,
                        true,
                        place.span,
                    )?;
                    Ok(format!("{start}{}, {}{end}", bare(pointer), bare(value)))
                }
            };
        };
        if let (At::Named(text, ..), true) = (&place.at, lanes.iter().all(|&lane| lane < count)) {
            return Ok(format!(
                "({text}{} = {})",
                self.type_printer().swizzle(&place.ty, &lanes),
                bare(value)
            ));
        }
        // A lane at a time, so that the others are not touched.
        let name = self.temporary(&number_name(scalar, lanes.len() as u8));
        let mut steps = Vec::from_iter(
            [format!("{name} = {}", bare(value))]
                .into_iter()
                .chain(self.settle(&mut place)),
        );
        for (index, &lane) in lanes.iter().enumerate().filter(|it| *it.1 < count) {
            let part = if lanes.len() == 1 {
                name.clone()
            } else {
                format!("{name}.s{index:x}")
            };
            let at = match &place.at {
                At::Named(text, root, offset) => At::Named(text.clone(), *root, *offset),
                At::Pointer(pointer, memory) => At::Pointer(pointer.clone(), *memory),
            };
            let size = scalar.size() as u64;
            let at = self.part(at, &format!(".s{lane:x}"), u64::from(lane) * size, false);
            steps.push(self.write(
                Place {
                    at,
                    ty: Type::Scalar(scalar).into(),
                    lanes: None,
                    id: place.id,
                    span: place.span,
                },
                &part,
            )?);
        }
        Ok(format!("({}, {name})", steps.join(", ")))
    }
}
