//! Constructs shapes for the types of a source that is read at run time. A `Shape` describes a type's layout, in the
//! form that Rust types also have, so that the two can be compared.

use super::{Generic, KernelSignature, Parameter, Signatures};
use bumpalo::Bump;
use clbind_model::shape::{Field, Recipe, RecordSize, Shape};
use clbind_model::{Length, Placer, Type, Types};

/// The limit that clbind's parser puts on the size of a type. It is applied again here, once the generics are known.
const MAX_BYTES: usize = clbind_syntax::TYPE_BYTES as usize;

/// Converts the parsed types of a source into `Shape`s, the descriptions of layout that can be compared with those of
/// Rust types. The shapes are kept in an arena.
pub(crate) struct Mirror<'a> {
    arena: &'a Bump,
    types: &'a Types,
    /// The generics and the Rust types that the caller has chosen.
    chosen: &'a Signatures<'a>,
    /// The shape of each struct and union, or `None` where it is empty or too large.
    records: Vec<Option<&'a Shape<'a>>>,
}

impl<'a> Mirror<'a> {
    pub(crate) fn new(arena: &'a Bump, types: &'a Types, chosen: &'a Signatures<'a>) -> Self {
        let mut mirror = Self {
            arena,
            types,
            chosen,
            records: Vec::new(),
        };
        for index in 0..types.records.len() {
            mirror.records.push(mirror.record(index));
        }
        mirror
    }

    /// Returns a kernel's signature with a `Shape` for each type. The result is `None` if the kernel's declaration
    /// has an error or a parameter that Rust cannot pass, or if the generics make one of its types empty or too
    /// large.
    pub(crate) fn kernel(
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

    /// Returns the shape of a type, or `None` if the type is too large or holds an empty struct.
    pub(super) fn shape(&self, ty: &Type) -> Option<&'a Shape<'a>> {
        let shape = match self.types.recipe(ty) {
            Recipe::Void => Shape::void(),
            Recipe::Scalar(scalar) => Shape::scalar(scalar),
            Recipe::Vector(scalar, lanes) => Shape::vector(scalar, lanes),
            Recipe::Spelled(name, scalar) => Shape::spelled(self.arena.alloc_str(&name), scalar),
            Recipe::Opaque(scalar) => Shape::opaque(scalar),
            Recipe::Array(element, length) => {
                let element = self.shape(element)?;
                let length = self.length(length)?;
                if element.size.checked_mul(length)? > MAX_BYTES {
                    return None;
                }
                Shape::array(element, length)
            }
            Recipe::Record(index) => return *self.records.get(index)?,
            Recipe::Generic(name) => match self.generic(name)? {
                Generic::Type(shape) => Shape::host(shape),
                _ => return None,
            },
            Recipe::Host(name) => {
                let mut host_types = self.chosen.host_types.iter();
                Shape::host(host_types.find(|listed| listed.0 == name)?.1)
            }
        };
        Some(self.arena.alloc(shape))
    }

    /// Returns what the caller has chosen for the generic of this name.
    fn generic(&self, name: &str) -> Option<&'a Generic> {
        self.chosen
            .generics
            .iter()
            .find(|generic| generic.0 == name)
            .map(|generic| &generic.1)
    }

    /// Returns an array's number of elements, which is 0 for a flexible array.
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

    /// Constructs the shape of a struct or union. The shapes of the structs and unions inside it must already be in
    /// `self.records`.
    fn record(&self, index: usize) -> Option<&'a Shape<'a>> {
        let recipe = self.types.record_recipe(index);
        let mut fields = Vec::new();
        for field in &recipe.fields {
            let name = self.arena.alloc_str(&field.name);
            fields.push(Field {
                is_anonymous: field.is_anonymous,
                ..Field::new(name, field.offset as usize, self.shape(field.ty)?)
            });
        }
        let (size, align) = match recipe.size {
            RecordSize::Fixed { size, align } => (size, align),
            RecordSize::Computed { pack, min_align } => {
                let mut placer = Placer::new(recipe.is_union, min_align);
                for field in &mut fields {
                    field.offset = field.place(&mut placer, pack as usize);
                }
                (placer.size(), placer.align)
            }
        };
        let size = usize::try_from(size)
            .ok()
            .filter(|size| (1..=MAX_BYTES).contains(size))?;
        let shape = Shape::record(
            recipe.name,
            self.arena.alloc_str(&recipe.spelling),
            recipe.is_union,
            self.arena.alloc_slice_copy(&fields),
            size,
            align as usize,
        );
        let shape = recipe.number.map_or(shape, |number| shape.numbered(number));
        Some(self.arena.alloc(shape))
    }
}
