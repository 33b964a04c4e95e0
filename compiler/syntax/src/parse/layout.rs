//! Where fields lie, as clang puts them for a 64-bit device.

use crate::error::{ErrorKind, Result};
use crate::lex::Token;
use crate::tree::Extent;
use clbind_model::{Layout, Placer};

pub struct Member {
    pub extent: Extent,
    pub aligned: Option<u64>,
    pub is_packed: bool,
    pub has_typedef_alignment: bool,
}

/// What is said of the whole struct or union.
#[derive(Clone, Copy)]
pub struct Rules {
    pub is_union: bool,
    pub is_packed: bool,
    /// From `#pragma pack`.
    pub pack: Option<u64>,
    pub aligned: Option<u64>,
}

pub fn lay_out(members: &[Member], rules: Rules, at: Token) -> Result<(Layout, Extent)> {
    let mut placer = Placer::new(rules.is_union, rules.aligned.unwrap_or(1));
    let (mut whole, mut offsets) = (Extent::of_bytes(1), Vec::with_capacity(members.len()));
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
    (whole.size, whole.align) = (placer.size(), placer.align);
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

fn open_layout(members: &[Member], rules: Rules, at: Token) -> Result<Layout> {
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
