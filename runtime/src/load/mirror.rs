//! A loaded source's types as shapes, which `#[kernel]` writes as constants for a compiled one.

use crate::build::{Generic, KernelSignature, Parameter, Signatures};
use bumpalo::Bump;
use clbind_model::shape::{Field, Shape};
use clbind_model::{Layout, Length, Placer, Record, Type, Types};

/// The reader's limit on a type, which it cannot apply to what generics decide.
const MAX_BYTES: usize = clbind_syntax::TYPE_BYTES as usize;

pub(super) struct Mirror<'a> {
    arena: &'a Bump,
    types: &'a Types,
    chosen: &'a Signatures<'a>,
    records: Vec<Option<&'a Shape<'a>>>,
}

impl<'a> Mirror<'a> {
    pub(super) fn new(arena: &'a Bump, types: &'a Types, chosen: &'a Signatures<'a>) -> Self {
        let mut mirror = Self {
            arena,
            types,
            chosen,
            records: Vec::new(),
        };
        for (index, record) in types.records.iter().enumerate() {
            mirror.records.push(mirror.record(index, record));
        }
        mirror
    }

    /// `None` if it cannot be bound, or the generics make one of its types empty or too large.
    pub(super) fn kernel(
        &self,
        kernel: &'a clbind_syntax::KernelDefinition,
    ) -> Option<KernelSignature<'a>> {
        let parameters = kernel.parameters.iter().map(|parameter| {
            let passing = parameter
                .passing
                .as_ref()
                .ok()?
                .try_map(|ty| self.shape(ty).filter(|shape| shape.size > 0))?;
            Some(Parameter {
                name: &parameter.name,
                passing,
            })
        });
        let parameters = parameters
            .collect::<Option<Vec<_>>>()
            .filter(|_| kernel.errors.is_empty())?;
        Some(KernelSignature {
            name: &kernel.name,
            parameters: self.arena.alloc_slice_fill_iter(parameters),
            ignores_groups: kernel.ignores_groups,
            has_barrier: kernel.has_barrier,
        })
    }

    fn generic(&self, name: &str) -> Option<&'a Generic> {
        self.chosen
            .generics
            .iter()
            .find(|generic| generic.0 == name)
            .map(|generic| &generic.1)
    }

    fn shape(&self, ty: &Type) -> Option<&'a Shape<'a>> {
        let scalar = self.types.scalar_of(ty);
        Some(
            self.arena.alloc(match *ty {
                Type::Scalar(scalar) => Shape::scalar(scalar),
                Type::Vector(scalar, lanes) => Shape::vector(scalar, lanes),
                Type::Spelled(spelling, scalar) => Shape::spelled(spelling, scalar),
                Type::Pointer(_) => Shape::opaque(scalar?),
                Type::Enum(index) => match self.types.enums[index].names.in_source("enum") {
                    Some(spelling) => Shape::spelled(self.arena.alloc_str(&spelling), scalar?),
                    None => Shape::opaque(scalar?),
                },
                Type::Array(ref element, ref length) => {
                    let (element, length) = (self.shape(element)?, self.length(length)?);
                    element
                        .size
                        .checked_mul(length)
                        .filter(|&size| size <= MAX_BYTES)?;
                    Shape::array(element, length)
                }
                Type::Record(index) => return *self.records.get(index)?,
                Type::Generic(ref name) => match self.generic(name)? {
                    Generic::Type(shape) => Shape::host(shape),
                    _ => return None,
                },
                Type::Host(ref name) => Shape::host(
                    self.chosen
                        .host_types
                        .iter()
                        .find(|listed| *listed.0 == **name)?
                        .1,
                ),
                _ => Shape::void(),
            }),
        )
    }

    fn length(&self, length: &Length) -> Option<usize> {
        match length {
            Length::Fixed(length) => usize::try_from(*length).ok(),
            Length::Generic(name) => match self.generic(name)? {
                Generic::Number(number) => usize::try_from(number.value()).ok(),
                _ => None,
            },
            Length::Unstated | Length::Error(_) => Some(0),
        }
    }

    fn record(&self, index: usize, record: &'a Record) -> Option<&'a Shape<'a>> {
        let mut fields = Vec::new();
        for (name, field) in record.field_names().iter().zip(&record.fields) {
            let mirrored = Field::new(self.arena.alloc_str(name), 0, self.shape(&field.ty)?);
            fields.push(if field.name.is_some() {
                mirrored
            } else {
                mirrored.anonymous()
            });
        }
        let (size, align) = match record.layout {
            Layout::Fixed {
                size,
                align,
                ref offsets,
            } => {
                for (field, &offset) in fields.iter_mut().zip(offsets) {
                    field.offset = offset as usize;
                }
                (size, align)
            }
            Layout::Open { pack, min_align } => {
                let mut placer = Placer::new(record.is_union, min_align.unwrap_or(1));
                for field in &mut fields {
                    field.offset =
                        field.place(&mut placer, pack.map_or(usize::MAX, |pack| pack as usize));
                }
                (placer.size(), placer.align)
            }
        };
        let size = usize::try_from(size)
            .ok()
            .filter(|size| (1..=MAX_BYTES).contains(size))?;
        let (title, spelling) = record.title_and_spelling();
        let names = (title, &*self.arena.alloc_str(&spelling));
        let shape = Shape::record(
            names,
            record.is_union,
            self.arena.alloc_slice_copy(&fields),
            size,
            align as usize,
        );
        Some(self.arena.alloc(if spelling.is_empty() {
            shape.numbered(index)
        } else {
            shape
        }))
    }
}
