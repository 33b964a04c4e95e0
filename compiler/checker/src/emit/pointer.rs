//! Emits pointers, each of which has four parts: its object's base address, length and number, and an index. A variable
//! holds them as a struct, but an expression is emitted part by part.

use super::Emitter;
use super::types::space_keyword;
use crate::ir::{
    Access, ExpressionId, ExpressionKind, Numeric, ObjectId, ObjectKind, Pointer, Storage,
};
use clbind_model::Space;
use clbind_syntax::without_trigraphs;

/// The texts of a pointer's parts. Each but the index is fit to be an operand.
pub(super) struct Parts {
    pub ty: Pointer,
    pub base: String,
    pub length: String,
    /// The pointer's index, as the text of a sum of `ulong`s. It is `None` at the start of an object.
    index: Option<String>,
    /// The number by which a fault names the pointer's object. It is 0 for the null pointer.
    pub origin: String,
}

impl Parts {
    /// The parts of a pointer to the start of an object, whose address `start` has any pointer type.
    pub(super) fn at_start(ty: Pointer, start: &str, length: String, object: ObjectId) -> Self {
        Self {
            ty,
            base: format!("(({}){start})", raw_pointer_type(ty)),
            length,
            index: None,
            origin: (object.index() + 1).to_string(),
        }
    }

    pub(super) fn index(&self) -> &str {
        self.index.as_deref().unwrap_or("0UL")
    }

    /// How many bytes the pointer is past its base, fit to be an operand of `+` or `%`.
    pub(super) fn byte_offset(&self) -> String {
        format!("({}) * {}", self.index(), self.ty.unit.size())
    }

    /// The condition that the pointer's address is a multiple of `align`.
    pub(super) fn is_aligned(&self, align: u64) -> String {
        let is_base_aligned = self.ty.has_base_aligned_to(align);
        let offset = self.byte_offset();
        if align == 1 || is_base_aligned && self.ty.unit.size() >= align {
            "true".to_owned()
        } else if is_base_aligned {
            format!("{offset} % {align} == 0")
        } else {
            format!("((size_t){} + {offset}) % {align} == 0", self.base)
        }
    }

    /// The initializer of the pointer's struct.
    pub(super) fn initializer(&self) -> String {
        format!(
            "{{{}, {}, {}, {}}}",
            self.base,
            self.length,
            self.index(),
            self.origin
        )
    }

    /// The pointer as a `ulong`, which is 0 only for the null pointer.
    pub(super) fn address(&self) -> String {
        let Self { base, origin, .. } = self;
        let start = match self.ty.space {
            // On a GPU, a local or private object can be at the address 0, and null has another value. Adding 2^32
            // keeps a valid pointer from being 0.
            Space::Local | Space::Private => {
                format!("({origin} ? (size_t){base} + 0x100000000UL : 0)")
            }
            Space::Global | Space::Constant | Space::Generic => format!("(ulong)(size_t){base}"),
        };
        format!("({start} + {})", self.byte_offset())
    }

    /// A raw pointer to the place, as a pointer to the type with this name.
    pub(super) fn raw(&self, pointee: &str) -> String {
        let space = space_keyword(self.ty.space);
        format!("({space}{pointee} *)({} + ({}))", self.base, self.index())
    }
}

fn raw_pointer_type(ty: Pointer) -> String {
    format!("{}{} *", space_keyword(ty.space), ty.unit)
}

impl Emitter<'_> {
    pub(super) fn parts(&mut self, id: ExpressionId) -> Parts {
        let expression = &self.module.expressions[id];
        let ty = expression.ty.pointer().unwrap_or(Pointer {
            space: Space::Private,
            unit: Numeric::BYTE,
        });
        match expression.kind {
            ExpressionKind::Variable(variable) => {
                let name = self.variable_place(variable);
                Parts {
                    ty,
                    base: format!("{name}.base"),
                    length: format!("{name}.length"),
                    index: Some(format!("{name}.index")),
                    origin: format!("{name}.origin"),
                }
            }
            ExpressionKind::AddressOf(object) => self.start_of(object, ty),
            ExpressionKind::Offset(offset) => {
                let mut parts = self.parts(offset.pointer);
                let count = self.converted(offset.count, Numeric::ULONG);
                let step = match offset.stride {
                    1 => count,
                    stride if offset.is_exact => format!("{count} * {stride}"),
                    stride => format!("{}({count}, {stride})", self.helpers.scale()),
                };
                parts.index = Some(match (&parts.index, offset.is_backward) {
                    (None, false) => step,
                    (_, false) => format!("{} + {step}", parts.index()),
                    (_, true) => format!("{} - {step}", parts.index()),
                });
                parts
            }
            ExpressionKind::Retype(pointer) => self.parts(pointer),
            ExpressionKind::ChangeSpace(pointer) => {
                let parts = self.parts(pointer);
                let raw = raw_pointer_type(ty);
                let base = format!("({} ? ({raw}){} : ({raw})0)", parts.origin, parts.base);
                Parts { ty, base, ..parts }
            }
            // The validator allows only the null pointer besides these.
            _ => Parts {
                ty,
                base: format!("(({})0)", raw_pointer_type(ty)),
                length: "0UL".to_owned(),
                index: None,
                origin: "0".to_owned(),
            },
        }
    }

    fn start_of(&mut self, id: ObjectId, ty: Pointer) -> Parts {
        let object = &self.module.objects[id];
        let ObjectKind::Variable(variable_id) = object.kind else {
            let literal = without_trigraphs(&object.name);
            return Parts::at_start(ty, &literal, format!("sizeof({literal})"), id);
        };
        let variable = &self.module.variables[variable_id];
        let name = self.variable_place(variable_id);
        let start = match variable.storage {
            Storage::Local => format!("state->{name}"),
            Storage::Private
            | Storage::PerWorkItem
            | Storage::Interleaved
            | Storage::Static { .. } => format!("&{name}"),
        };
        Parts::at_start(
            ty,
            &start,
            format!("{}UL", self.module.size_of(variable.ty)),
            id,
        )
    }

    /// Returns the expression that `use_of` makes of an access's lvalue. If the address may be misaligned, that is tested, and
    /// another lvalue serves for that case.
    pub(super) fn access(&mut self, access: &Access, use_of: &dyn Fn(String) -> String) -> String {
        let aligned = use_of(self.lvalue(access));
        if !self.module.may_be_misaligned(access) {
            return aligned;
        }
        let parts = self.parts(access.pointer);
        // LLVM would merge the two loads into the slower one, unless just that is `volatile`.
        let misaligned = use_of(self.lvalue(&Access {
            align: 1,
            is_volatile: access.is_volatile || parts.ty.space != Space::Private,
            ..*access
        }));
        let test = parts.is_aligned(access.align);
        format!("({test} ? ({aligned}) : ({misaligned}))")
    }

    /// The lvalue that a load reads or a store writes.
    fn lvalue(&mut self, access: &Access) -> String {
        let parts = self.parts(access.pointer);
        if let Some(element) = self.interleaved_access(access.pointer, parts.index()) {
            return element;
        }
        let is_plain =
            !access.is_volatile && !access.may_alias && access.align >= parts.ty.unit.size();
        if is_plain && access.ty == parts.ty.unit.into() {
            return format!("{}[{}]", parts.base, parts.index());
        }
        let volatile = if access.is_volatile { "volatile " } else { "" };
        format!(
            "*{}",
            parts.raw(&format!("{volatile}{}", self.accessed_type(access)))
        )
    }
}
