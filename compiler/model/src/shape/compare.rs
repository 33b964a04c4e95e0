//! The comparison of a Rust type with the device's, which can run while Rust compiles.

use super::{Field, Form, Record, Shape};

/// The first way in which two structs differ. Of two fields, the first is Rust's.
pub(super) enum Difference<'a> {
    /// The fields' types differ even if all structs are taken to be equal.
    Outline(&'a Field<'a>, &'a Field<'a>),
    /// It lies in the structs that the fields hold.
    Inside(&'a Field<'a>, &'a Field<'a>),
    Offset(&'a Field<'a>, &'a Field<'a>),
    /// The fields at one position have different names, or one has no counterpart.
    Name(Option<&'a Field<'a>>, Option<&'a Field<'a>>),
    Size,
    Alignment,
}

/// Whether two types are equal, if all structs are taken to be.
pub(super) const fn has_same_outline<'a>(mut host: &Shape<'a>, mut device: &Shape<'a>) -> bool {
    loop {
        return match (host.plain_form(), device.plain_form()) {
            (_, Form::Void) => true,
            (Form::Scalar(a), Form::Scalar(b)) => a as u8 == b as u8,
            (Form::Vector(a, m), Form::Vector(b, n)) => a as u8 == b as u8 && m == n,
            (Form::Array(a, m), Form::Array(b, n)) if m == n => {
                (host, device) = (a, b);
                continue;
            }
            (Form::Record(a), Form::Record(b)) => a.is_union == b.is_union,
            _ => false,
        };
    }
}

/// The pairs of structs that were found to agree, though their padding is declared differently.
pub(super) struct Agreed([u128; Self::SLOTS]);

impl Agreed {
    const SLOTS: usize = 4096;

    pub(super) const fn new() -> Self {
        Self([0; Self::SLOTS])
    }

    /// The first difference between the structs inside two types of one outline. It takes one
    /// frame for each level of structs, as a constant may have few.
    pub(super) const fn difference<'a>(
        &mut self,
        host: &Shape<'a>,
        device: &Shape<'a>,
    ) -> Option<Difference<'a>> {
        let (host, device) = (host.element(), device.element());
        let (Form::Record(ours), Form::Record(theirs)) = (host.plain_form(), device.plain_form())
        else {
            return None;
        };
        let pair = host.layout.with(0).with(device.layout.0).0;
        let slot = pair as usize % Self::SLOTS;
        if host.layout.0 == device.layout.0 || self.0[slot] == pair {
            return None;
        }
        let (mut i, mut j) = (0, 0);
        loop {
            let (a, b) = match (
                next(&ours, &theirs, true, &mut i),
                next(&theirs, &ours, false, &mut j),
            ) {
                (None, None) => break,
                (Some(a), Some(b)) if a.key.0 == b.key.0 => (a, b),
                (a, b) => return Some(Difference::Name(a, b)),
            };
            if !has_same_outline(a.shape, b.shape) {
                return Some(Difference::Outline(a, b));
            } else if self.difference(a.shape, b.shape).is_some() {
                return Some(Difference::Inside(a, b));
            } else if a.offset != b.offset {
                return Some(Difference::Offset(a, b));
            }
        }
        if host.size != device.size {
            return Some(Difference::Size);
        } else if host.align != device.align {
            return Some(Difference::Alignment);
        }
        self.0[slot] = pair;
        None
    }
}

/// The next field from `index` on that is not padding.
const fn next<'a>(
    record: &Record<'a>,
    other: &Record,
    is_host: bool,
    index: &mut usize,
) -> Option<&'a Field<'a>> {
    while *index < record.fields.len() {
        let field = &record.fields[*index];
        *index += 1;
        if !is_padding(field, other, *index - 1, is_host) {
            return Some(field);
        }
    }
    None
}

/// The field of `record` that has the name of `field`. The search starts at the index `near`.
pub(super) const fn counterpart<'a>(
    record: &Record<'a>,
    field: &Field,
    near: usize,
) -> Option<&'a Field<'a>> {
    let (fields, mut step) = (record.fields, 0);
    let count = fields.len();
    while step < count {
        let other = &fields[(near + step) % count];
        if other.key.0 == field.key.0 {
            return Some(other);
        }
        step += 1;
    }
    None
}

/// Padding is known by its name. Where both sides have the name, as with a convolution's
/// `padding`, it takes more than that. So it does for a `_scale` that a kernel may read.
const fn is_padding(field: &Field, other: &Record, index: usize, is_host: bool) -> bool {
    let says_padding = says_padding(field.name);
    if !says_padding && !field.is_hidden() {
        return false;
    }
    field.is_always_padding()
        || match counterpart(other, field, index) {
            None => says_padding || is_host || field.is_array(),
            Some(other) => says_padding && other.is_array(),
        }
}

impl Field<'_> {
    /// Whether it is padding whatever the other side has.
    pub const fn is_always_padding(&self) -> bool {
        is_padding_on_both_sides(self.name, self.is_array())
    }

    const fn is_hidden(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', ..])
    }

    const fn is_array(&self) -> bool {
        matches!(self.shape.plain_form(), Form::Array(..))
    }
}

/// Whether a field of this name may be missing from a struct that is otherwise the same.
pub fn may_be_padding(name: &str) -> bool {
    name.starts_with('_') || says_padding(name)
}

/// Whether a field is padding even if the other struct has one of its name.
pub const fn is_padding_on_both_sides(name: &str, is_array: bool) -> bool {
    says_padding(name) && (matches!(name.as_bytes(), [b'_', ..]) || is_array)
}

/// Whether a name is a word for padding, with at most underscores and digits around it.
const fn says_padding(name: &str) -> bool {
    let mut word = name.as_bytes();
    while let [b'_', rest @ ..] | [rest @ .., b'_' | b'0'..=b'9'] = word {
        word = rest;
    }
    matches!(
        word,
        b"pad" | b"padding" | b"reserved" | b"unused" | b"dummy" | b"filler"
    )
}
