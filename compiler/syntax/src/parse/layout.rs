//! This module lays out the fields of a struct or union as clang does for a 64-bit device.

use crate::error::{ErrorKind, Result};
use crate::lex::Token;
use crate::tree::Extent;
use clbind_model::{Layout, Placer};

/// The properties of a field that decide its offset.
pub struct Member {
    pub extent: Extent,
    /// The alignment that the field's own attribute asks for.
    pub aligned: Option<u64>,
    pub is_packed: bool,
    /// Whether a typedef has changed the alignment of the field's type or of its elements.
    pub has_typedef_alignment: bool,
}

/// The properties of a whole struct or union that affect its layout.
#[derive(Clone, Copy)]
pub struct LayoutRules {
    pub is_union: bool,
    pub is_packed: bool,
    /// The greatest alignment that `#pragma pack` allows a field.
    pub pack: Option<u64>,
    pub aligned: Option<u64>,
}

pub fn lay_out(members: &[Member], rules: LayoutRules, at: Token) -> Result<(Layout, Extent)> {
    let mut placer = Placer::new(rules.is_union, rules.aligned.unwrap_or(1));
    let mut whole = Extent::of_bytes(1);
    let mut offsets = Vec::with_capacity(members.len());
    for member in members {
        let extent = &member.extent;
        // `aligned` overrides `packed`, but not `#pragma pack`.
        let natural = if rules.is_packed || member.is_packed {
            1
        } else {
            extent.align
        };
        let align = natural
            .max(member.aligned.unwrap_or(1))
            .min(rules.pack.unwrap_or(u64::MAX));
        offsets.push(placer.place(extent.size, align));
        whole.open = whole.open.or_else(|| extent.open.clone());
        whole.depth = whole.depth.max(extent.depth + 1);
        whole.unportable = whole.unportable.or(extent.unportable);
        whole.holds_pointer |= extent.holds_pointer;
    }
    whole.size = placer.size();
    whole.align = placer.align;
    if whole.size == 0 {
        return Err(ErrorKind::Unsupported.at(
            at,
            "a struct or union in its type is empty",
            "give it a field",
        ));
    }
    let layout = match whole.open {
        None => Layout::Fixed {
            size: whole.size,
            align: whole.align,
            offsets,
        },
        Some(_) => open_layout(members, rules, at)?,
    };
    Ok((layout, whole.within_limits(at)?))
}

/// Returns the layout of a struct or union that holds a generic or a Rust type, whose offsets only
/// Rust can compute. Fails if Rust cannot express its attributes.
fn open_layout(members: &[Member], rules: LayoutRules, at: Token) -> Result<Layout> {
    let pack = if rules.is_packed { Some(1) } else { rules.pack };
    let is_special = |member: &Member| {
        member.aligned.is_some() || member.is_packed || member.has_typedef_alignment
    };
    if members.iter().any(is_special) || (pack.is_some() && rules.aligned.is_some()) {
        return Err(ErrorKind::Unsupported.at(
            at,
            "this type holds a generic or a Rust type, and Rust cannot repeat its attributes",
            "keep either `packed` or `aligned`, on the whole struct only, or fix the type \
             with `define(...)`",
        ));
    }
    Ok(Layout::Open {
        pack,
        min_align: rules.aligned,
    })
}
