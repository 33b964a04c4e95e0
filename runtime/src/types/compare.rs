//! The comparison of a Rust type with the device's, which runs while Rust compiles.

use super::message::Message;
use super::{Field, Form, Record, Shape};

/// Where a Rust type meets the device's.
pub struct Site {
    /// The message's start: ``kernel `k`: `x` is `global int *` on the device``.
    pub device: &'static str,
    /// The Rust type as the user wrote it.
    pub host: &'static str,
    /// Whether the types are those of a pointer's elements.
    pub is_pointer: bool,
    /// What to add to the mend of a field if the device's type holds generics, which the shapes no longer show.
    pub generics: &'static str,
}

/// Fails the compilation unless `host` is what `device` describes.
#[track_caller]
pub const fn check_type(site: &Site, host: &Shape, device: &Shape) {
    let mut message = Message::new();
    message.text(site.device);
    if !has_same_outline(host, device) {
        if site.is_pointer {
            message.text(", with ").number(device.size);
            message.text("-byte elements");
        } else {
            message.text(", of ").bytes(device.size);
        }
        let verb = if site.is_pointer { " holds " } else { " is " };
        message.text(", but ").code(site.host).text(verb);
        message.host_type(host).text(", of ").bytes(host.size);
        mend(message.text(". "), host, device);
        panic!("{}", message.as_str());
    }
    message.text(", but ").code(site.host).text(" differs ");
    if differs(site, &mut message, Message::new(), host, device) {
        panic!("{}", message.as_str());
    }
}

/// Whether two types are equal, if all structs are taken to be.
const fn has_same_outline(host: &Shape, device: &Shape) -> bool {
    match (host.plain_form(), device.plain_form()) {
        (_, Form::Void) => true,
        (Form::Scalar(a), Form::Scalar(b)) => a as u8 == b as u8,
        (Form::Vector(a, m), Form::Vector(b, n)) => a as u8 == b as u8 && m == n,
        (Form::Array(a, m), Form::Array(b, n)) => m == n && has_same_outline(a, b),
        (Form::Record(a), Form::Record(b)) => a.is_union == b.is_union,
        _ => false,
    }
}

const fn mend(message: &mut Message, host: &Shape, device: &Shape) {
    message.text("Use ");
    if let Form::Record(_) = device.plain_form() {
        message.text("a struct with the fields of ");
    }
    message.host_type(device).text(" in Rust, or ");
    message.device_type(host).text(" in the kernel.");
}

/// Describes the first difference inside two types of one outline, which `path` leads to.
const fn differs(
    site: &Site,
    message: &mut Message,
    mut path: Message,
    host: &Shape,
    device: &Shape,
) -> bool {
    let (ours, theirs) = match (host.plain_form(), device.plain_form()) {
        (Form::Record(ours), Form::Record(theirs)) => (ours, theirs),
        (Form::Array(ours, _), Form::Array(theirs, _)) => {
            if !path.as_str().is_empty() {
                path.text("[0]");
            }
            return differs(site, message, path, ours, theirs);
        }
        _ => return false,
    };
    if path.as_str().is_empty() {
        path.text(theirs.name);
    }
    if fields_differ(site, message, &path, &ours, &theirs) {
        return true;
    }
    if host.size != device.size {
        at(message, &path, "").text("it has ").bytes(device.size);
        message.text(" on the device, but ").number(host.size);
        message.text(" in Rust. Pad, pack and align both sides alike.");
    } else if host.align != device.align {
        at(message, &path, "").text("it is aligned to ");
        message.bytes(device.align).text(" on the device, but to ");
        message.number(host.align).text(" in Rust. ");
        message.text("Give both sides the same `packed` and `align` attributes.");
    }
    host.size != device.size || host.align != device.align
}

const fn fields_differ(
    site: &Site,
    message: &mut Message,
    path: &Message,
    host: &Record,
    device: &Record,
) -> bool {
    let (mut i, mut j) = (0, 0);
    loop {
        match (
            next(host, device, true, &mut i),
            next(device, host, false, &mut j),
        ) {
            (None, None) => return false,
            (Some(ours), Some(theirs)) if same(ours.name, theirs.name) => {
                if field_differs(site, message, path, ours, theirs) {
                    return true;
                }
            }
            (ours, theirs) => {
                unmatched(message, path, (ours, host), (theirs, device));
                return true;
            }
        }
    }
}

const fn field_differs(
    site: &Site,
    message: &mut Message,
    path: &Message,
    ours: &Field,
    theirs: &Field,
) -> bool {
    let (host, device) = (ours.shape, theirs.shape);
    if !has_same_outline(host, device) {
        at(message, path, theirs.name).text("it is ");
        message.device_type(device).text(" (").bytes(device.size);
        message.text(") on the device, but ").host_type(host);
        message.text(" (").bytes(host.size).text(") in Rust. ");
        mend(message, host, device);
        message.text(site.generics);
        return true;
    }
    let mut inner = *path;
    inner.text(".").text(theirs.name);
    if differs(site, message, inner, host, device) {
        return true;
    }
    if ours.offset != theirs.offset {
        offsets(message, path, ours, theirs).text("Pad, pack and align both sides alike.");
    }
    ours.offset != theirs.offset
}

/// Describes two fields at one position that have different names, or one with no counterpart.
const fn unmatched(
    message: &mut Message,
    path: &Message,
    (ours, host): (Option<&Field>, &Record),
    (theirs, device): (Option<&Field>, &Record),
) {
    let only_ours = match ours {
        Some(field) if find(device, field.name).is_none() => ours,
        _ => None,
    };
    let counterpart = match theirs {
        Some(field) => find(host, field.name),
        None => None,
    };
    match (only_ours, theirs, counterpart) {
        (Some(ours), Some(theirs), None) => {
            at(message, path, theirs.name).text("Rust has ");
            message
                .code(ours.name)
                .text(" in its place. Rename one, or add ");
            message.text("`#[clbind(rename = \"").text(theirs.name);
            message.text("\")]` to the Rust field.");
        }
        (Some(ours), _, _) => {
            at(message, path, ours.name).text("the device has no such field. ");
            message.text("Remove it, or if it is padding, start its name with `_`.");
        }
        (None, Some(theirs), None) => {
            at(message, path, theirs.name).text("the device has this ");
            message.device_type(theirs.shape).text(" at offset ");
            message.number(theirs.offset).text(", but Rust has none. ");
            message.text("Add it as ").host_type(theirs.shape).text(".");
        }
        (None, Some(theirs), Some(ours)) => {
            offsets(message, path, ours, theirs).text("Put the fields in the same order.");
        }
        (None, None, _) => {
            at(message, path, "").text("Rust has more fields. Declare the same on both sides.");
        }
    }
}

const fn at<'m>(message: &'m mut Message, path: &Message, field: &str) -> &'m mut Message {
    let dot = if field.is_empty() { "" } else { "." };
    message.text("at `").text(path.as_str());
    message.text(dot).text(field).text("`: ")
}

const fn offsets<'m>(
    message: &'m mut Message,
    path: &Message,
    ours: &Field,
    theirs: &Field,
) -> &'m mut Message {
    at(message, path, theirs.name).text("it is at offset ");
    message
        .number(theirs.offset)
        .text(" on the device, but at ");
    message.number(ours.offset).text(" in Rust. ")
}

/// The next field from `index` on that is not padding.
const fn next(
    record: &Record,
    other: &Record,
    is_host: bool,
    index: &mut usize,
) -> Option<&'static Field> {
    while *index < record.fields.len() {
        let field = &record.fields[*index];
        *index += 1;
        if !is_padding(field, find(other, field.name), is_host) {
            return Some(field);
        }
    }
    None
}

const fn find(record: &Record, name: &str) -> Option<&'static Field> {
    let mut i = 0;
    while i < record.fields.len() {
        if same(record.fields[i].name, name) {
            return Some(&record.fields[i]);
        }
        i += 1;
    }
    None
}

/// Padding is known by its name. Where both sides have the name, as with a convolution's
/// `padding`, it takes more than that. So it does for a `_scale` that a kernel may read.
const fn is_padding(field: &Field, counterpart: Option<&Field>, is_host: bool) -> bool {
    const fn is_array(field: &Field) -> bool {
        matches!(field.shape.plain_form(), Form::Array(..))
    }
    let is_hidden = matches!(field.name.as_bytes(), [b'_', ..]);
    match counterpart {
        None => is_hidden && (is_host || is_array(field)) || says_padding(field.name),
        Some(other) => {
            (is_hidden || is_array(field) || is_array(other)) && says_padding(field.name)
        }
    }
}

/// Whether a name is a word for padding, with at most underscores and digits around it.
const fn says_padding(name: &str) -> bool {
    const WORDS: [&str; 6] = ["pad", "padding", "reserved", "unused", "dummy", "filler"];
    let mut word = name.as_bytes();
    while let [b'_', rest @ ..] | [rest @ .., b'_' | b'0'..=b'9'] = word {
        word = rest;
    }
    let mut i = 0;
    while i < WORDS.len() && !same_bytes(word, WORDS[i].as_bytes()) {
        i += 1;
    }
    i < WORDS.len()
}

const fn same(a: &str, b: &str) -> bool {
    same_bytes(a.as_bytes(), b.as_bytes())
}

const fn same_bytes(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
