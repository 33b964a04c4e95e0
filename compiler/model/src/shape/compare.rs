//! The comparison of a Rust type with the device's, which can run while Rust compiles.

use super::{Field, Form, Record, Shape};

/// The first way in which two structs differ. Where a variant has two fields, the first is Rust's.
pub(super) enum Difference<'a> {
    /// The types of two fields differ, even without a look inside the structs in them.
    Outline(&'a Field<'a>, &'a Field<'a>),
    /// The structs that two fields hold differ.
    Inside(&'a Field<'a>, &'a Field<'a>),
    /// Two fields have different offsets.
    Offset(&'a Field<'a>, &'a Field<'a>),
    /// The fields at one position have different names, or one has no counterpart.
    Name(Option<&'a Field<'a>>, Option<&'a Field<'a>>),
    Size,
    Alignment,
}

/// How the fields of two structs are paired, and what must agree.
#[derive(Clone, Copy)]
pub(super) enum Matching {
    /// Fields are paired by name, padding is skipped, and alignments must agree.
    ByName,
    /// Fields are paired by position, and neither names nor alignments are compared. For an enum, a
    /// pointer, a type such as `size_t`, and a struct or array that Rust declares, only the size is
    /// compared.
    ByPosition,
}

/// Returns whether two shapes of one type, from parsing the same source twice, have the same numeric types at the same
/// offsets.
pub fn has_same_bytes(expected: &Shape, found: &Shape) -> bool {
    let mut comparison = Comparison::new(Matching::ByPosition);
    comparison.has_same_outline(expected, found) && comparison.difference(expected, found).is_none()
}

/// A comparison of two types, which walks each pair of structs in them once.
pub(super) struct Comparison {
    matching: Matching,
    /// A hash table of the pairs of structs that have been found to agree, so that no pair is compared twice.
    agreed: [u128; Self::SLOTS],
}

impl Comparison {
    /// The number of entries in the table of structs that agree.
    const SLOTS: usize = 4096;

    pub(super) const fn new(matching: Matching) -> Self {
        Self {
            matching,
            agreed: [0; Self::SLOTS],
        }
    }

    const fn is_by_name(&self) -> bool {
        matches!(self.matching, Matching::ByName)
    }

    /// Returns whether this comparison looks at nothing but the size of `shape`.
    const fn only_size_counts(&self, shape: &Shape) -> bool {
        !self.is_by_name()
            && match shape.form {
                Form::Host(inner) => !matches!(inner.form, Form::Scalar(_) | Form::Vector(..)),
                form => matches!(form, Form::Spelled(..) | Form::Opaque(_)),
            }
    }

    /// Returns whether two types are equal, without looking inside the structs in them.
    pub(super) const fn has_same_outline<'a>(
        &self,
        mut host: &Shape<'a>,
        mut device: &Shape<'a>,
    ) -> bool {
        loop {
            if self.only_size_counts(host) || self.only_size_counts(device) {
                return host.size == device.size;
            }
            return match (host.plain_form(), device.plain_form()) {
                (_, Form::Void) => true,
                (Form::Scalar(a), Form::Scalar(b)) => a as u8 == b as u8,
                (Form::Vector(a, m), Form::Vector(b, n)) => a as u8 == b as u8 && m == n,
                (Form::Array(a, m), Form::Array(b, n)) if m == n => {
                    host = a;
                    device = b;
                    continue;
                }
                (Form::Record(a), Form::Record(_)) if a.stands_for_any => host.size == device.size,
                (Form::Record(a), Form::Record(b)) => {
                    a.is_union == b.is_union || !self.is_by_name()
                }
                _ => false,
            };
        }
    }

    /// Returns the next field of `record` to compare, from `index` on, and moves `index` past it.
    const fn next_field<'a>(
        &self,
        record: &Record<'a>,
        other: &Record,
        is_host: bool,
        index: &mut usize,
    ) -> Option<&'a Field<'a>> {
        while *index < record.fields.len() {
            let field = &record.fields[*index];
            *index += 1;
            if !self.is_by_name() || !is_padding(field, other, *index - 1, is_host) {
                return Some(field);
            }
        }
        None
    }

    /// Returns the first difference between the structs inside two types that pass
    /// [`Self::has_same_outline`]. It uses one stack frame for each level of structs, since rustc allows a
    /// constant few frames.
    pub(super) const fn difference<'a>(
        &mut self,
        host: &Shape<'a>,
        device: &Shape<'a>,
    ) -> Option<Difference<'a>> {
        let mut innermost = host;
        while let Form::Array(element, _) = innermost.form {
            innermost = element;
        }
        if self.only_size_counts(innermost) {
            return None;
        }
        let host = host.element();
        let device = device.element();
        let Form::Record(ours) = host.plain_form() else {
            return None;
        };
        let Form::Record(theirs) = device.plain_form() else {
            return None;
        };
        if ours.stands_for_any {
            return None;
        }
        let pair = host.layout.with(0).with(device.layout.0).0;
        let slot = pair as usize % Self::SLOTS;
        if (self.is_by_name() && host.layout.0 == device.layout.0) || self.agreed[slot] == pair {
            return None;
        }
        let mut i = 0;
        let mut j = 0;
        loop {
            let (a, b) = match (
                self.next_field(&ours, &theirs, true, &mut i),
                self.next_field(&theirs, &ours, false, &mut j),
            ) {
                (None, None) => break,
                (Some(a), Some(b)) if a.key.0 == b.key.0 || !self.is_by_name() => (a, b),
                (a, b) => return Some(Difference::Name(a, b)),
            };
            if !self.has_same_outline(a.shape, b.shape) {
                return Some(Difference::Outline(a, b));
            } else if self.difference(a.shape, b.shape).is_some() {
                return Some(Difference::Inside(a, b));
            } else if a.offset != b.offset {
                return Some(Difference::Offset(a, b));
            }
        }
        if host.size != device.size {
            return Some(Difference::Size);
        } else if self.is_by_name() && host.align != device.align {
            return Some(Difference::Alignment);
        }
        self.agreed[slot] = pair;
        None
    }
}

/// Returns the field of `record` that has the same name as `field`. The search starts at the index `near`.
pub(super) const fn counterpart<'a>(
    record: &Record<'a>,
    field: &Field,
    near: usize,
) -> Option<&'a Field<'a>> {
    let fields = record.fields;
    let mut step = 0;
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

/// Returns whether `field`, which is at `index` in its struct, is padding when compared with `other`.
///
/// Padding is recognised by its name. The name is not enough if both structs have it, as with a
/// convolution's `padding`. Nor is it enough for a device's scalar such as `_scale`, which a kernel may
/// read.
const fn is_padding(field: &Field, other: &Record, index: usize, is_host: bool) -> bool {
    let has_padding_name = has_padding_name(field.name);
    if !has_padding_name && !field.starts_with_underscore() {
        return false;
    }
    field.is_always_padding()
        || match counterpart(other, field, index) {
            None => has_padding_name || is_host || field.is_array(),
            Some(other) => has_padding_name && other.is_array(),
        }
}

impl Field<'_> {
    /// Returns whether this field is padding, whichever struct it is compared with.
    pub const fn is_always_padding(&self) -> bool {
        is_padding_on_both_sides(self.name, self.is_array())
    }

    const fn starts_with_underscore(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', ..])
    }

    const fn is_array(&self) -> bool {
        matches!(self.shape.plain_form(), Form::Array(..))
    }
}

/// Returns whether a field of this name may be missing from a struct that is otherwise the same.
pub fn may_be_padding(name: &str) -> bool {
    name.starts_with('_') || has_padding_name(name)
}

/// Returns whether a field with this name is padding even if the other struct has a field of the same name.
pub const fn is_padding_on_both_sides(name: &str, is_array: bool) -> bool {
    has_padding_name(name) && (matches!(name.as_bytes(), [b'_', ..]) || is_array)
}

/// Returns whether a name is a word for padding, with at most underscores and digits around it.
const fn has_padding_name(name: &str) -> bool {
    let mut word = name.as_bytes();
    while let [b'_', rest @ ..] | [rest @ .., b'_' | b'0'..=b'9'] = word {
        word = rest;
    }
    matches!(
        word,
        b"pad" | b"padding" | b"reserved" | b"unused" | b"dummy" | b"filler"
    )
}
