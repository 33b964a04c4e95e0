//! How to make Rust lay a record out as the device does.

use super::types::number;
use clbind_model::{Layout, Record};
use clbind_syntax::Unit;
use proc_macro2::TokenStream;
use quote::quote;

/// A `repr`, and what each field needs besides.
pub(super) struct Repr {
    pack: Option<u64>,
    align: Option<u64>,
    pub fields: Vec<Placement>,
    /// The index and the offset of each field that a gap comes before.
    pub after_gaps: Vec<(usize, u64)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    /// Bytes of explicit padding ahead of it.
    pub padding: u64,
    /// Its size, if Rust cannot put its type there, and it must be bytes.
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
            .all(|((_, own), offset)| offset % align.min(*own) == 0);
        let pack = (widest > align && fits_packed).then_some(align);

        let (mut fields, mut end, mut reached) = (Vec::new(), 0u64, 1);
        let mut after_gaps = Vec::new();
        for ((size, own), offset) in natural {
            after_gaps.extend((offset > end).then_some((fields.len(), offset)));
            let own = own.min(pack.unwrap_or(own));
            // Rust has no struct that is both packed and aligned, and no packed single field.
            let is_misplaced = own > align || offset % own != 0;
            let own = if is_misplaced { 1 } else { own };
            let is_further = !record.is_union && offset > end.next_multiple_of(own);
            fields.push(Placement {
                padding: if is_further { offset - end } else { 0 },
                as_bytes: is_misplaced.then_some(size),
            });
            (end, reached) = (offset + size, reached.max(own));
        }
        let align = (reached < align).then_some(align);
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

    pub(super) fn repr(&self) -> TokenStream {
        let pack = self.pack.map(number).into_iter();
        let align = self.align.map(number).into_iter();
        quote!(#[repr(C #(, packed(#pack))* #(, align(#align))*)])
    }
}
