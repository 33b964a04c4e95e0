//! Parts of objects: elements, fields and lanes.

use super::{Checker, Class, plain};
use crate::operator::Unary;
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Qualifiers, Span, Type, nearest};
use std::sync::Arc;

/// A part of an object has the object's qualifiers.
fn part_of(part: &Arc<Qualified>, whole: Qualifiers) -> Arc<Qualified> {
    let mut part = Qualified::clone(part);
    part.qualifiers.add(Qualifiers {
        is_restrict: false,
        ..whole
    });
    Arc::new(part)
}

impl Checker {
    /// The type of what a pointer points to, with its address space.
    pub(super) fn pointee(&self, pointer: &Arc<Qualified>) -> Arc<Qualified> {
        match &pointer.bare {
            Type::Pointer(to) => to.clone(),
            _ => pointer.clone(),
        }
    }

    pub fn index(&mut self, base: ExpressionId, index: ExpressionId, span: Span) -> ExpressionId {
        let (mut base, mut index) = (self.operand(base), self.operand(index));
        if let (Class::Number(_, 1), Class::Pointer) = (self.class_of(base), self.class_of(index)) {
            (base, index) = (index, base);
        }
        self.require_complete_elements(base, span);
        self.probe_opaque_operand("\"text\"[_]", index);
        let whole = self.tree[base].ty.clone();
        let ty = match (self.class(&whole.bare), self.class_of(index)) {
            (Class::Unknown, _) | (Class::Number(_, 1), Class::Unknown) => {
                self.unclear(span, &[base, index])
            }
            (Class::Number(_, 1) | Class::Record | Class::Void | Class::Other, _) => {
                let message = format!("{} is no pointer, array or vector", self.name_of(base));
                self.refuse(span, message, "remove the index")
            }
            (_, Class::Number(by, lanes)) if by.is_float() || lanes > 1 => self.no_index(index),
            (_, Class::Pointer | Class::Record | Class::Void) => self.no_index(index),
            (Class::Number(scalar, _), _) => part_of(&self.number(scalar, 1), whole.qualifiers),
            (Class::Pointer, _) => self.pointee(&whole),
        };
        self.add(ExpressionKind::Index(base, index), ty, span)
    }

    fn no_index(&mut self, index: ExpressionId) -> Arc<Qualified> {
        let message = format!(
            "an index must be an integer, but this is {}",
            self.name_of(index)
        );
        self.refuse(self.tree[index].span, message, "cast it to `int`")
    }

    /// `base.name` or `base->name`. The operator is at `sign`, and the name at `span`.
    pub fn member(
        &mut self,
        mut base: ExpressionId,
        is_arrow: bool,
        name: &str,
        (sign, span): (Span, Span),
    ) -> ExpressionId {
        let is_pointer = matches!(self.tree[base].ty.bare, Type::Pointer(_) | Type::Array(..));
        let whole = self.tree[base].ty.clone();
        self.require_complete(whole.inner().unwrap_or(&whole), span);
        let ty = if self.class_of(base) == Class::Unknown {
            self.unclear(span, &[base])
        } else if is_arrow != is_pointer {
            let (what, help) = if is_arrow {
                ("no", "write `.`")
            } else {
                ("a", "write `->`, or add an index")
            };
            self.refuse(
                sign,
                format!("{} is {what} pointer", self.name_of(base)),
                help,
            )
        } else {
            if is_arrow {
                base = self.unary(Unary::Dereference, base, sign);
            }
            match self.class_of(base) {
                Class::Record => return self.field(base, name, span),
                Class::Number(_, 2..) => return self.swizzle(base, name, span),
                Class::Unknown => self.unclear(span, &[base]),
                // Some compilers make it a struct.
                _ if self.tree[base].ty.bare == Type::Opaque("ndrange_t") => {
                    self.unclear(span, &[base])
                }
                _ => {
                    let message = format!(
                        "{} has no fields or lanes, so it has no `{name}`",
                        self.name_of(base)
                    );
                    self.refuse(span, message, "remove the name, or change the type")
                }
            }
        };
        self.add(ExpressionKind::Convert(base), ty, span)
    }

    fn field(&mut self, mut base: ExpressionId, name: &str, span: Span) -> ExpressionId {
        while let Some(members) = self.tree.members(&self.tree[base].ty) {
            let Some(&index) = members.by_name.get(name) else {
                break;
            };
            let (own_name, ty) = &members.fields[index];
            let (is_named, ty) = (
                own_name.is_some(),
                part_of(ty, self.tree[base].ty.qualifiers),
            );
            base = self.add(ExpressionKind::Member(base, index), ty, span);
            if is_named {
                return base;
            }
        }
        let ty = self.no_field(&self.tree[base].ty.clone(), name, span);
        self.add(ExpressionKind::Convert(base), ty, span)
    }

    pub(super) fn no_field(&mut self, record: &Type, name: &str, span: Span) -> Arc<Qualified> {
        let members = self
            .tree
            .members(record)
            .filter(|_| self.errors.len() < crate::limits::BODY_ERRORS);
        let mut names = Vec::from_iter(
            members
                .iter()
                .flat_map(|m| m.by_name.keys())
                .map(|name| &**name),
        );
        names.sort_unstable();
        let help = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("it has `{}`", names[..names.len().min(12)].join("`, `")),
        };
        self.refuse(
            span,
            format!("`{}` has no field `{name}`", self.name(record)),
            &help,
        )
    }

    fn swizzle(&mut self, base: ExpressionId, name: &str, span: Span) -> ExpressionId {
        let whole = self.tree[base].ty.clone();
        let Type::Vector(scalar, count) = whole.bare else {
            return base;
        };
        let (room, half) = (count.next_power_of_two(), count.next_power_of_two() / 2);
        let letters = |letters: &str| {
            name.chars()
                .map(|c| Some(letters.find(c)? as u8))
                .collect::<Option<Vec<_>>>()
        };
        let lanes = match name {
            "lo" => Some((0..half).collect()),
            "hi" => Some((half..room).collect()),
            "even" => Some((0..room).step_by(2).collect()),
            "odd" => Some((1..room).step_by(2).collect()),
            _ => match name.strip_prefix(['s', 'S']) {
                Some(digits) => digits
                    .chars()
                    .map(|c| Some(c.to_digit(16)? as u8))
                    .collect(),
                None => letters("xyzw").or_else(|| letters("rgba")),
            }
            .filter(|lanes: &Vec<u8>| lanes.iter().all(|&lane| lane < count)),
        };
        let lanes = lanes
            .filter(|lanes| matches!(lanes.len(), 1..=4 | 8 | 16))
            .unwrap_or_default();
        let ty = if lanes.is_empty() {
            let last = ["y", "z", "w"]
                .get(usize::from(count) - 2)
                .map(|last| format!("`x` to `{last}`, "));
            let help = format!(
                "choose from {}`s0` to `s{:x}`, `lo`, `hi`, `even` and `odd`",
                last.unwrap_or_default(),
                count - 1
            );
            self.refuse(
                span,
                format!("`{}` has no lanes `{name}`", self.name(&whole)),
                &help,
            )
        } else {
            part_of(&self.number(scalar, lanes.len() as u8), whole.qualifiers)
        };
        self.add(ExpressionKind::Swizzle(base, lanes.into()), ty, span)
    }

    /// A statement expression.
    pub fn block(
        &mut self,
        statements: Vec<crate::tree::Statement>,
        last: Option<ExpressionId>,
        span: Span,
    ) -> ExpressionId {
        let last = last.map(|id| self.operand(id));
        let ty = last.map_or_else(
            || plain(Type::Void),
            |id| self.unqualified(&self.tree[id].ty),
        );
        self.add(ExpressionKind::Block(statements.into(), last), ty, span)
    }
}
