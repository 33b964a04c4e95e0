//! The check of a value's or an element's type, where its spelling already shows a mismatch.

use super::host_type::{Host, classify};
use crate::errors::counted;
use crate::read::Reading;
use crate::spelling::{self, innermost, scalar_of, size_and_align};
use clbind_syntax::{Type, Unit};

/// The end of a message that starts "`x` is `int` on the device", if the types surely differ.
pub fn mismatch(
    reading: &Reading,
    unit: &Unit,
    (device, is_pointer): (&Type, bool),
    host: &syn::Type,
) -> Option<String> {
    let (written, wanted) = (spelling::rust(host), spelling::host(unit, device));
    let known = match classify(reading, host) {
        Host::Known(known) => known,
        Host::Unknown => return None,
        _ => {
            return Some(format!(
                ", but `{written}` cannot cross to it. Use `{wanted}` here."
            ));
        }
    };
    if may_match(unit, device, &known) {
        return None;
    }
    let size = |ty| size_and_align(unit, ty).map(|(size, _)| size);
    let theirs = match size(device) {
        Some(size) if is_pointer => format!(", with {size}-byte elements"),
        Some(size) => format!(", of {}", counted(size, "byte")),
        None => String::new(),
    };
    let ours = match size(&known) {
        Some(ours) if Some(ours) == size(device) => "another type of that size".to_owned(),
        Some(ours) if !theirs.is_empty() => counted(ours, "byte"),
        Some(_) => format!("not every `{wanted}`"),
        None => "a generic that may be another type".to_owned(),
    };
    let mend = match innermost(device) {
        Type::Record(_) => format!("a struct with the fields of `{wanted}`"),
        _ => format!("`{wanted}`"),
    };
    Some(format!(
        "{theirs}, but `{written}` is {ours}. Use {mend} here, or `{}` in the kernel.",
        spelling::device(unit, &known)
    ))
}

fn may_match(unit: &Unit, device: &Type, host: &Type) -> bool {
    match (device, host) {
        (Type::Void | Type::Host(_), _) => true,
        // A struct of the user's may be called `Float3`, and a generic may be a struct.
        (Type::Record(_), Type::Vector(..) | Type::Generic(_)) => true,
        (Type::Array(theirs, m), Type::Array(ours, n)) => m == n && may_match(unit, theirs, ours),
        (_, Type::Scalar(scalar)) => scalar_of(unit, device) == Some(*scalar),
        _ => device == host,
    }
}
