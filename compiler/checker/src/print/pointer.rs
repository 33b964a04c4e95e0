//! Pointers that know their bounds, and the functions that check them.
//!
//! A pointer is its object's base and length, an offset, and the object's number. Arithmetic changes
//! only the offset, and an address is formed only after the check.

use super::{Printer, bare, site_argument};
use crate::claims::Check;
use crate::origins::Set;
use crate::refusal::{Result, refuse};
use clbind_model::checks::{Access, BUFFER_ALIGNMENT, FAR_OFFSET, Origin};
use clbind_model::{Qualified, Space, Span, Type};
use clbind_syntax::tree::{Constant, ExpressionId, VariableId};

/// How memory is accessed.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub space: Space,
    pub align: u64,
    pub is_volatile: bool,
    /// Bytes may have no value, of which a compiler could assume another at each use.
    pub may_be_unwritten: bool,
    /// It may be accessed as several types, of which a compiler would assume that they never meet.
    pub may_alias: bool,
}

pub(super) fn keyword(space: Space) -> String {
    if space == Space::Generic {
        String::new()
    } else {
        format!("{} ", space.name())
    }
}

impl Printer<'_> {
    pub(super) fn pointer_type(&mut self, space: Space) -> String {
        let text = format!(
            "typedef struct {{\n    {}uchar *base;\n    ulong length, offset;\n    uint origin;\n}} @;",
            keyword(space)
        );
        self.helper(&format!("{}_pointer", space.name()), text)
    }

    /// A pointer to the start of `length` bytes at `base`.
    pub(super) fn make_pointer(
        &mut self,
        space: Space,
        base: &str,
        length: &str,
        origin: usize,
    ) -> String {
        let (pointer, keyword) = (self.pointer_type(space), keyword(space));
        let text = format!(
            "static {pointer} @({keyword}uchar *base, ulong length, uint origin) {{\n    {pointer} p = {{base, length, 0, origin}};\n    return p;\n}}"
        );
        let make = self.helper(&format!("{}_object", space.name()), text);
        format!("{make}({base}, {length}, {origin})")
    }

    /// The number by which faults name a variable, or what a parameter points to.
    pub(super) fn origin(&mut self, id: VariableId) -> usize {
        let (variable, objects) = (self.tree.variable(id), &mut self.objects);
        *self.object_numbers.entry(id).or_insert_with(|| {
            let element = variable.ty.inner().unwrap_or(&variable.ty);
            let has_rows = matches!(
                (&variable.ty.bare, &element.bare),
                (Type::Array(..), Type::Array(..))
            );
            let innermost = has_rows.then(|| element.element().clone().into());
            let counted = self
                .tree
                .size_and_align(innermost.as_ref().unwrap_or(element));
            objects.push(Origin {
                name: variable.name.to_string(),
                element_bytes: counted.map_or(1, |it| it.0),
                has_rows,
            });
            objects.len() - 1
        })
    }

    /// A pointer that is a number of bytes further on.
    pub(super) fn moved(&mut self, space: Space, pointer: &str, bytes: &str) -> String {
        if bytes == "0" {
            return pointer.to_owned();
        }
        let ty = self.pointer_type(space);
        let text = format!(
            "static {ty} @({ty} p, ulong bytes) {{\n    p.offset += bytes;\n    return p;\n}}"
        );
        format!(
            "{}({}, {bytes})",
            self.helper(&format!("{}_moved", space.name()), text),
            bare(pointer)
        )
    }

    /// `count` elements in bytes. A count whose bytes would wrap leads far outside.
    pub(super) fn bytes(&mut self, count: &str, is_wide: bool, size: u64) -> String {
        if !is_wide || size <= 1 {
            return format!("(ulong){count} * {size}");
        }
        let text = format!(
            "static ulong @(ulong count, ulong size) {{\n    ulong most = {FAR_OFFSET:#x}UL / size;\n    return count + most <= 2 * most ? count * size : {FAR_OFFSET:#x}UL;\n}}"
        );
        format!("{}({}, {size})", self.helper("scaled", text), bare(count))
    }

    /// The bytes that an integer expression moves a pointer of this type by.
    pub(super) fn step(&mut self, to: &Qualified, index: ExpressionId) -> Result<String> {
        self.step_of(self.size_and_align(to, self.tree[index].span)?.0, index)
    }

    pub(super) fn step_of(&mut self, size: u64, index: ExpressionId) -> Result<String> {
        if let Some(Constant::Integer(count @ 0..0x8000_0000)) = self.tree[index].value {
            return Ok((count as u64)
                .saturating_mul(size)
                .min(FAR_OFFSET)
                .to_string());
        }
        let is_wide = size >= 1 << 30
            || self
                .tree
                .scalar(&self.tree[index].ty)
                .is_none_or(|scalar| scalar.size() == 8);
        let count = self.value(index)?;
        Ok(self.bytes(
            &count,
            is_wide && !self.is_left_out(Check::Bytes(index)),
            size,
        ))
    }

    /// A pointer as a number, for comparisons.
    pub(super) fn address(&mut self, space: Space, pointer: &str) -> String {
        let ty = self.pointer_type(space);
        // On a GPU, local and private memory start at the address 0, and their null is another.
        let start = match space {
            Space::Local | Space::Private => "(p.origin ? (size_t)p.base + 0x100000000UL : 0)",
            _ => "(ulong)(size_t)p.base",
        };
        let text = format!("static ulong @({ty} p) {{\n    return {start} + p.offset;\n}}");
        format!(
            "{}({})",
            self.helper(&format!("{}_address", space.name()), text),
            bare(pointer)
        )
    }

    pub(super) fn pointer_space(&self, ty: &Type) -> Option<Space> {
        match ty {
            Type::Pointer(to) => Some(self.tree.space(to.qualifiers)),
            _ => None,
        }
    }

    /// Converts a pointer to another address space.
    pub(super) fn respaced(&mut self, id: ExpressionId, from: Space, to: Space) -> Result<String> {
        let is_right = self
            .origins
            .pointed_to(id)
            .into_iter()
            .all(|object| self.origins.space(object) == Some(to));
        if from == Space::Constant || to != Space::Generic && (from != Space::Generic || !is_right)
        {
            return refuse(
                self.tree[id].span,
                format!("this pointer may not point to `{}` memory", to.name()),
                "keep its address space",
            );
        }
        let (old, new) = (self.pointer_type(from), self.pointer_type(to));
        let text = format!(
            "static {new} @({old} p) {{\n    {new} q = {{p.origin ? ({}uchar *)p.base : 0, p.length, p.offset, p.origin}};\n    return q;\n}}",
            keyword(to)
        );
        Ok(format!(
            "{}({})",
            self.helper(&format!("{}_as_{}", from.name(), to.name()), text),
            self.value(id)?
        ))
    }

    /// How the memory that a pointer leads to is accessed.
    pub(super) fn memory(&mut self, pointer: ExpressionId) -> Result<Memory> {
        let (ty, span) = (&self.tree[pointer].ty, self.tree[pointer].span);
        let Type::Pointer(to) = &ty.bare else {
            self.note_type(ty, span)?;
            return refuse(
                span,
                "a pointer that is made of an integer could point anywhere",
                "pass a buffer",
            );
        };
        let objects = self.origins.pointed_to(pointer);
        Ok(Memory {
            space: self.tree.space(to.qualifiers),
            align: self.size_and_align(to, span)?.1,
            is_volatile: to.qualifiers.is_volatile,
            may_be_unwritten: self.may_be_unwritten(&objects),
            may_alias: !objects.is_disjoint(&self.retyped),
        })
    }

    /// Whether a compiler could find that some bytes of these objects have no value.
    pub(super) fn may_be_unwritten(&self, objects: &Set) -> bool {
        let is_local = |&id: &VariableId| self.origins.space(id) == Some(Space::Local);
        objects
            .iter()
            .any(|id| is_local(id) || self.showing_padding.contains(id))
    }

    /// The condition, in a helper, under which `bytes` at the pointer `p` may be accessed.
    pub(super) fn is_inside(
        &mut self,
        space: Space,
        p: &str,
        bytes: u64,
        align: u64,
        site: &str,
    ) -> String {
        let (ty, expect) = (self.pointer_type(space), self.expect());
        // Buffers are aligned, and a private variable is declared with the alignment, since taking
        // its address would keep it out of registers.
        let address = match space {
            Space::Private | Space::Global if align <= BUFFER_ALIGNMENT => "p.offset",
            _ => "((size_t)p.base + p.offset)",
        };
        // With `?:` for `min`, LLVM makes an instruction that Oclgrind lacks.
        let text = format!(
            "static bool @(#, {ty} p, ulong bytes, ulong align, uint site) {{
    ulong end = p.length + 1 - min(bytes, p.length + 1);
    bool is_inside = (p.offset < end) & ({address} % align == 0);
    return {expect}(state, is_inside, site, p.origin, p.offset, p.length);
}}"
        );
        format!(
            "{}(state, {p}, {bytes}, {align}, {site})",
            self.helper(&format!("{}_check", space.name()), text)
        )
    }

    /// A name for a type through which this memory may be accessed.
    pub(super) fn aliasing(&mut self, name: String, memory: Memory) -> String {
        match memory.may_alias {
            true => self.helper(
                &format!("aliasing_{name}"),
                format!("typedef {name} __attribute__((may_alias)) @;"),
            ),
            false => name,
        }
    }

    /// A type's name for an access, with a lower alignment if it is in a packed struct.
    fn accessed_type(
        &mut self,
        ty: &Qualified,
        memory: Memory,
        span: Span,
    ) -> Result<(String, u64)> {
        let (name, (size, align)) = (
            self.type_name(ty, span)?,
            self.size_and_align(&ty.bare.clone().into(), span)?,
        );
        let name = self.aliasing(name, memory);
        if memory.align >= align {
            return Ok((name, size));
        }
        let text = format!(
            "typedef {name} __attribute__((aligned({}))) @;",
            memory.align
        );
        Ok((self.helper(&format!("unaligned_{name}"), text), size))
    }

    /// The start of the call of a helper that reads or writes a value, and the site that ends it.
    pub(super) fn accessor(
        &mut self,
        check: Check,
        ty: &Qualified,
        memory: Memory,
        writes: bool,
        span: Span,
    ) -> Result<(String, String)> {
        let (name, (accessed, bytes)) = (
            self.type_name(ty, span)?,
            self.accessed_type(ty, memory, span)?,
        );
        let (pointer, site) = (
            self.pointer_type(memory.space),
            self.site(check, span, Access::Memory { writes, bytes }),
        );
        let is_volatile = memory.is_volatile || memory.may_be_unwritten && !writes;
        let (volatile, space) = (
            if is_volatile { "volatile " } else { "" },
            keyword(memory.space),
        );
        let mut place = format!("*({volatile}{space}{accessed} *)(p.base + p.offset)");
        let mut ahead = "";
        if is_volatile && memory.space == Space::Private {
            // PoCL 7.1's compiler crashes if it can tell that the bytes were never written.
            (ahead, place) = (
                "    volatile ulong at = p.offset;\n",
                place.replace("p.offset", "at"),
            );
        }
        let test = site.map(|_| self.is_inside(memory.space, "p", bytes, memory.align, "site"));
        let (verb, parameters, body) = match (test, writes) {
            (None, false) => ("read", format!("{pointer} p"), format!("return {place};")),
            (None, true) => (
                "write",
                format!("{pointer} p, {name} value"),
                format!("{place} = value;\n    return value;"),
            ),
            (Some(test), false) => (
                "load",
                format!("#, {pointer} p, uint site"),
                format!(
                    "{name} value = {};\n    if ({test}) value = {place};\n    return value;",
                    self.zero(ty)
                ),
            ),
            (Some(test), true) => (
                "store",
                format!("#, {pointer} p, {name} value, uint site"),
                format!("if ({test}) {place} = value;\n    return value;"),
            ),
        };
        let text = format!("static {name} @({parameters}) {{\n{ahead}    {body}\n}}");
        let helper = self.helper(&format!("{verb}_{}_{name}", memory.space.name()), text);
        Ok((
            helper + if site.is_some() { "(state, " } else { "(" },
            site_argument(site) + ")",
        ))
    }
}
