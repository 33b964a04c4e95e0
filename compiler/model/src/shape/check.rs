//! The error for a Rust type that is not the device's.

use super::compare::{Comparison, Difference, Matching, counterpart};
use super::message::Message;
use super::{Field, Form, Record, Shape};

/// Where a Rust type meets the device's.
pub struct Site<'a> {
    /// The message's start: ``kernel `k`: `x` is `global int *` on the device``.
    pub device: &'a str,
    /// `kernel` or `function`.
    pub noun: &'a str,
    /// The Rust type as the user wrote it.
    pub host: &'a str,
    /// Whether the types are those of a pointer's elements.
    pub is_pointer: bool,
    /// What to add to the fix of a field if the device's type holds generics, which the shapes no
    /// longer show.
    pub generics: &'a str,
}

/// # Errors
/// Unless `host` is what `device` describes.
#[allow(clippy::result_large_err, reason = "a constant cannot allocate")]
pub const fn compare_types(site: &Site, host: &Shape, device: &Shape) -> Result<(), Message> {
    if host.layout.0 == device.layout.0 {
        return Ok(());
    }
    let mut message = Message::new();
    message.text(site.device);
    let mut comparison = Comparison::new(Matching::ByName);
    if !comparison.has_same_outline(host, device) {
        if site.is_pointer {
            message.text(", with ").number(device.size);
            message.text("-byte elements");
        } else {
            message.text(", of ").bytes(device.size);
        }
        let verb = if site.is_pointer { " holds " } else { " is " };
        message.text(", but ").code(site.host).text(verb);
        message.host_type(host).text(", of ").bytes(host.size);
        fix(site, message.text(". "), host, device);
        return Err(message);
    }
    if let Some(difference) = comparison.difference(host, device) {
        message.text(", but ").code(site.host).text(" differs at `");
        describe(
            site,
            &mut message,
            &mut comparison,
            difference,
            host,
            device,
        );
        return Err(message);
    }
    Ok(())
}

const fn fix(site: &Site, message: &mut Message, host: &Shape, device: &Shape) {
    message.text("Use ");
    if let Form::Record(_) = device.plain_form() {
        message.text("a struct with the fields of ");
    }
    message.host_type(device).text(" in Rust, or ");
    message
        .device_type(host)
        .text(" in the ")
        .text(site.noun)
        .text(".");
}

/// Writes the path to a difference, and what it is.
const fn describe<'a>(
    site: &Site,
    message: &mut Message,
    comparison: &mut Comparison,
    mut difference: Difference<'a>,
    mut host: &'a Shape<'a>,
    mut device: &'a Shape<'a>,
) {
    if let Form::Record(record) = device.element().plain_form() {
        message.text(record.name);
    }
    while let Difference::Inside(ours, theirs) = difference {
        (host, device) = (ours.shape, theirs.shape);
        message.text(".").text(theirs.name);
        let mut array = device;
        while let Form::Array(element, _) = array.plain_form() {
            message.text("[0]");
            array = element;
        }
        let Some(inner) = comparison.difference(host, device) else {
            return;
        };
        difference = inner;
    }
    let (host, device) = (host.element(), device.element());
    match difference {
        Difference::Inside(..) => {}
        Difference::Outline(ours, theirs) => {
            let (host, device) = (ours.shape, theirs.shape);
            at(message, theirs).text("it is ").device_type(device);
            message.text(" (").bytes(device.size);
            message.text(") on the device, but ").host_type(host);
            message.text(" (").bytes(host.size).text(") in Rust. ");
            fix(site, message, host, device);
            message.text(site.generics);
        }
        Difference::Offset(ours, theirs) => {
            offsets(message, ours, theirs).text("Pad, pack and align both sides alike.");
        }
        Difference::Name(ours, theirs) => {
            if let (Form::Record(host), Form::Record(device)) =
                (host.plain_form(), device.plain_form())
            {
                unmatched(message, (ours, &host), (theirs, &device));
            }
        }
        Difference::Size => {
            message.text("`: it has ").bytes(device.size);
            message.text(" on the device, but ").number(host.size);
            message.text(" in Rust. Pad, pack and align both sides alike.");
        }
        Difference::Alignment => {
            message.text("`: it is aligned to ").bytes(device.align);
            message.text(" on the device, but to ").number(host.align);
            message.text(" in Rust. Give both sides the same `packed` and `align` attributes.");
        }
    }
}

const fn unmatched(
    message: &mut Message,
    (ours, host): (Option<&Field>, &Record),
    (theirs, device): (Option<&Field>, &Record),
) {
    let only_ours = match ours {
        Some(field) if counterpart(device, field, 0).is_none() => ours,
        _ => None,
    };
    let namesake = match theirs {
        Some(field) => counterpart(host, field, 0),
        None => None,
    };
    match (only_ours, theirs, namesake) {
        (Some(ours), Some(theirs), None) => {
            at(message, theirs).text("Rust has ").code(ours.name);
            message.text(" in its place. Rename one, or add `#[clbind(rename = \"");
            message.text(theirs.name).text("\")]` to the Rust field.");
        }
        (Some(ours), _, _) => {
            at(message, ours).text("the device has no such field. ");
            message.text("Remove it, or if it is padding, start its name with `_`.");
        }
        (None, Some(theirs), None) => {
            at(message, theirs).text("the device has this ");
            message.device_type(theirs.shape).text(" at offset ");
            message.number(theirs.offset).text(", but Rust has none. ");
            message.text("Add it as ").host_type(theirs.shape).text(".");
        }
        (None, Some(theirs), Some(ours)) => {
            offsets(message, ours, theirs).text("Put the fields in the same order.");
        }
        (None, None, _) => {
            message.text("`: Rust has more fields. Declare the same on both sides.");
        }
    }
}

/// Ends the path with a field.
const fn at<'m>(message: &'m mut Message, field: &Field) -> &'m mut Message {
    message.text(".").text(field.name).text("`: ")
}

const fn offsets<'m>(message: &'m mut Message, ours: &Field, theirs: &Field) -> &'m mut Message {
    at(message, theirs)
        .text("it is at offset ")
        .number(theirs.offset);
    message
        .text(" on the device, but at ")
        .number(ours.offset)
        .text(" in Rust. ")
}
