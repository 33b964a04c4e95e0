//! How to make Rust lay a struct or union out as the device does.

use super::types::number;
use clbind_model::{Layout, Record};
use clbind_syntax::Unit;
use proc_macro2::TokenStream;
use quote::quote;

/// The `repr` attribute of a generated struct or union, and the padding that its fields need.
pub(super) struct Repr {
    /// The argument of `packed`, if the type needs it.
    pack: Option<u64>,
    /// The argument of `align`, if the type needs it.
    align: Option<u64>,
    pub fields: Vec<Placement>,
    /// The index and the offset of each field that follows a gap.
    pub after_gaps: Vec<(usize, u64)>,
}

/// What Rust needs in order to put one field at the device's offset.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    /// The bytes of explicit padding ahead of the field.
    pub padding: u64,
    /// If Rust cannot put the field's type at the device's offset, the field becomes an array of this many bytes.
    pub as_bytes: Option<u64>,
}

impl Repr {
    pub(super) fn new(unit: &Unit, record: &Record) -> Self {
        let (align, offsets) = match &record.layout {
            Layout::Fixed { align, offsets, .. } => (*align, offsets),
            Layout::Open { pack, min_align } => {
                return Self {
                    pack: *pack,
                    align: *min_align,
                    fields: vec![Placement::default(); record.fields.len()],
                    after_gaps: Vec::new(),
                };
            }
        };
        let natural = record.fields.iter();
        let natural = natural.map(|f| unit.types.size_and_align(&f.ty).unwrap_or((0, 1)));
        let natural: Vec<_> = natural.zip(offsets.iter().copied()).collect();
        let widest = natural
            .iter()
            .map(|((_, align), _)| *align)
            .max()
            .unwrap_or(1);
        let fits_packed = natural
            .iter()
            .all(|((_, field_align), offset)| offset % align.min(*field_align) == 0);
        let pack = (widest > align && fits_packed).then_some(align);

        let mut fields = Vec::new();
        let mut end = 0u64;
        let mut reached_align = 1;
        let mut after_gaps = Vec::new();
        for ((size, field_align), offset) in natural {
            after_gaps.extend((offset > end).then_some((fields.len(), offset)));
            let field_align = field_align.min(pack.unwrap_or(field_align));
            // Rust has no struct that is both packed and aligned, and no packed single field.
            let is_misplaced = field_align > align || offset % field_align != 0;
            let field_align = if is_misplaced { 1 } else { field_align };
            let is_further = !record.is_union && offset > end.next_multiple_of(field_align);
            fields.push(Placement {
                padding: if is_further { offset - end } else { 0 },
                as_bytes: is_misplaced.then_some(size),
            });
            end = offset + size;
            reached_align = reached_align.max(field_align);
        }
        let align = (reached_align < align).then_some(align);
        Self {
            pack,
            align,
            fields,
            after_gaps,
        }
    }

    pub(super) fn is_packed(&self) -> bool {
        self.pack.is_some()
    }

    /// Returns the `#[repr(...)]` attribute.
    pub(super) fn repr(&self) -> TokenStream {
        let pack = self.pack.map(number).into_iter();
        let align = self.align.map(number).into_iter();
        quote!(#[repr(C #(, packed(#pack))* #(, align(#align))*)])
    }
}
