//! Pointers as terms.

use super::values::Value;
use super::{Executor, ONE, Outcome, Precaution, Term, TermId, Topic, ZERO};
use crate::ir::{Access, CheckId, ExpressionId, Memory, ObjectId, ObjectKind, Offset};
use clbind_model::checks::{FAR_OFFSET, Known};
use clbind_model::{Scalar, Space};

/// How many terms a pointer has.
pub(super) const PARTS: usize = 4;

/// The terms of a pointer. All are zero for the null pointer.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// The address of the object.
    pub base: TermId,
    /// The size of the object in bytes.
    pub length: TermId,
    /// A number that the base is a multiple of.
    pub align: TermId,
    /// The index as a `long`. It counts bytes or elements, as the pointer's type says.
    pub index: TermId,
}

impl Pointer {
    pub(super) fn into_value(self) -> Value {
        vec![self.base, self.length, self.align, self.index]
    }
}

impl Executor<'_> {
    pub(super) fn pointer(&mut self, id: ExpressionId) -> Outcome<Pointer> {
        let [base, length, align, index] = self.value(id)?.try_into().ok()?;
        Some(Pointer {
            base,
            length,
            align,
            index,
        })
    }

    /// The terms of an access's pointer, as one of its `guards` has found them.
    pub(super) fn checked_pointer(&self, access: &Access, guards: &[CheckId]) -> Option<Pointer> {
        let mut checked = guards.iter().filter_map(|it| self.checked_pointers.get(it));
        let &(_, pointer) = checked.find(|(id, _)| *id == access.pointer)?;
        Some(pointer)
    }

    /// How many bytes the pointer `id`, whose terms are `pointer`, is past the start of its object.
    pub(super) fn byte_offset(&mut self, id: ExpressionId, pointer: Pointer) -> Outcome<TermId> {
        let unit = self.module.type_of(id).pointer()?.unit.size();
        let unit = self.terms.constant(unit.into());
        Some(self.make(Term::Multiply(pointer.index, unit)))
    }

    fn address_of(&mut self, object: ObjectId) -> TermId {
        let unknown = || self.terms.unique(Term::Data(Scalar::Long));
        let address = *self.addresses.entry(object).or_insert_with(unknown);
        self.memory.objects.insert(address, object);
        address
    }

    /// The pointer that a launch passes for a buffer or for local memory.
    pub(super) fn pointer_argument(&mut self, memory: Memory) -> Pointer {
        let mut pointer = self.start_of(memory.object);
        pointer.align = self.terms.constant(memory.align.into());
        if self.module.objects[memory.object].space == Space::Global {
            // Empty memory is passed as null.
            let has_bytes = self.make(Term::Less(ZERO, pointer.length));
            pointer.base = self.make(Term::Multiply(has_bytes, pointer.base));
        }
        pointer
    }

    /// A pointer to the start of an object.
    pub(super) fn start_of(&mut self, object: ObjectId) -> Pointer {
        let module = self.module;
        let mut align = ONE;
        let length = match module.objects[object].kind {
            ObjectKind::Argument(position) => self.known(Known::Length(position), Scalar::Long),
            ObjectKind::Variable(id) => {
                let variable = &module.variables[id];
                align = self.terms.constant(variable.align.into());
                self.terms.constant(module.size_of(variable.ty).into())
            }
            // A driver may count a literal's bytes in its own way.
            ObjectKind::String => self.terms.unique(Term::Data(Scalar::Long)),
        };
        Pointer {
            base: self.address_of(object),
            length,
            align,
            index: ZERO,
        }
    }

    /// Converts the pointer `id` to an address space, in which its object may have another address.
    pub(super) fn in_space(&mut self, id: ExpressionId, space: Space) -> Outcome<Pointer> {
        let mut pointer = self.pointer(id)?;
        if pointer.base != ZERO {
            let unknown = || self.terms.unique(Term::Data(Scalar::Long));
            let entry = self.converted_bases.entry((pointer.base, space.name()));
            let object = self.memory.objects.get(&pointer.base).copied();
            pointer.base = *entry.or_insert_with(unknown);
            self.memory
                .objects
                .extend(object.map(|it| (pointer.base, it)));
        }
        Some(pointer)
    }

    /// Executes the expression `id`, which moves a pointer.
    pub(super) fn offset(&mut self, id: ExpressionId, offset: Offset) -> Outcome<Pointer> {
        let mut pointer = self.pointer(offset.pointer)?;
        let count = *self.value(offset.count)?.first()?;
        let mut step = self.terms.wrap(Scalar::Long, count);
        if offset.stride != 1 {
            if !offset.is_exact {
                let most = i128::from(FAR_OFFSET / offset.stride);
                let goal = self.within(step, -most, most);
                let span = self.module.expressions[id].span;
                self.claim(Precaution::Wrapping(id), Topic::Overflow, span, goal);
            }
            step = self.make(Term::Scaled(step, offset.stride));
        }
        let index = self.make(match offset.is_backward {
            true => Term::Subtract(pointer.index, step),
            false => Term::Add(pointer.index, step),
        });
        pointer.index = self.terms.wrap(Scalar::Long, index);
        Some(pointer)
    }

    /// How many bytes the first pointer is past the second.
    pub(super) fn difference(
        &mut self,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Outcome<TermId> {
        let first = self.pointer(left)?;
        let second = self.pointer(right)?;
        let first_offset = self.byte_offset(left, first)?;
        let second_offset = self.byte_offset(right, second)?;
        let bases = self.make(Term::Subtract(first.base, second.base));
        let offsets = self.make(Term::Subtract(first_offset, second_offset));
        let sum = self.make(Term::Add(bases, offsets));
        Some(self.terms.wrap(Scalar::Long, sum))
    }
}
