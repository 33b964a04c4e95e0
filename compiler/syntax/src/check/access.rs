//! This module types the expressions that access a part of an object: an element, a field or lanes.

use super::{Checker, Class, plain_type};
use crate::operator::Unary;
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Qualifiers, Span, Type, nearest};
use std::sync::Arc;

/// Returns the type `part` with the qualifiers of the object that holds it, except for `restrict`.
fn part_of(part: &Arc<Qualified>, whole: Qualifiers) -> Arc<Qualified> {
    let mut part = Qualified::clone(part);
    part.qualifiers.add(Qualifiers {
        is_restrict: false,
        ..whole
    });
    Arc::new(part)
}

impl Checker {
    /// Returns the type that `pointer` points to, with its address space. Any other type is
    /// returned as it is.
    pub(super) fn pointee(&self, pointer: &Arc<Qualified>) -> Arc<Qualified> {
        match &pointer.bare {
            Type::Pointer(to) => to.clone(),
            _ => pointer.clone(),
        }
    }

    /// Adds the expression `base[index]`.
    pub fn index(&mut self, base: ExpressionId, index: ExpressionId, span: Span) -> ExpressionId {
        let mut base = self.operand(base);
        let mut index = self.operand(index);
        if let Class::Number(_, 1) = self.class_of(base)
            && let Class::Pointer = self.class_of(index)
        {
            std::mem::swap(&mut base, &mut index);
        }
        self.require_complete_elements(base, span);
        self.probe_opaque_operand("\"text\"[_]", index);
        let whole = self.tree[base].ty.clone();
        let ty = match (self.class(&whole.bare), self.class_of(index)) {
            (Class::Unknown, _) | (Class::Number(_, 1), Class::Unknown) => {
                self.undetermined_type(span, &[base, index])
            }
            (Class::Number(_, 1) | Class::Record | Class::Void | Class::Other, _) => {
                let message = format!(
                    "{} is no pointer, array or vector",
                    self.quoted_type_name(base)
                );
                self.report_as_type(span, message, "remove the index")
            }
            (_, Class::Number(by, lanes)) if by.is_float() || lanes > 1 => {
                self.report_invalid_index(index)
            }
            (_, Class::Pointer | Class::Record | Class::Void) => self.report_invalid_index(index),
            (Class::Number(scalar, _), _) => {
                part_of(&self.number_type(scalar, 1), whole.qualifiers)
            }
            (Class::Pointer, _) => self.pointee(&whole),
        };
        self.add(ExpressionKind::Index(base, index), ty, span)
    }

    /// Reports an index that is not an integer, and returns the error as a type.
    fn report_invalid_index(&mut self, index: ExpressionId) -> Arc<Qualified> {
        let message = format!(
            "an index must be an integer, but this is {}",
            self.quoted_type_name(index)
        );
        self.report_as_type(self.tree[index].span, message, "cast it to `int`")
    }

    /// Adds the expression `base.name` or `base->name`. The operator is at `sign`, and the name at
    /// `span`.
    pub fn member(
        &mut self,
        mut base: ExpressionId,
        is_arrow: bool,
        name: &str,
        sign: Span,
        span: Span,
    ) -> ExpressionId {
        let is_pointer = matches!(self.tree[base].ty.bare, Type::Pointer(_) | Type::Array(..));
        let whole = self.tree[base].ty.clone();
        self.require_complete(whole.inner().unwrap_or(&whole), span);
        let ty = if self.class_of(base) == Class::Unknown {
            self.undetermined_type(span, &[base])
        } else if is_arrow != is_pointer {
            let (what, help) = if is_arrow {
                ("no", "write `.`")
            } else {
                ("a", "write `->`, or add an index")
            };
            self.report_as_type(
                sign,
                format!("{} is {what} pointer", self.quoted_type_name(base)),
                help,
            )
        } else {
            if is_arrow {
                base = self.unary(Unary::Dereference, base, sign);
            }
            match self.class_of(base) {
                Class::Record => return self.field(base, name, span),
                Class::Number(_, 2..) => return self.swizzle(base, name, span),
                Class::Unknown => self.undetermined_type(span, &[base]),
                // Some compilers define `ndrange_t` as a struct.
                _ if self.tree[base].ty.bare == Type::Opaque("ndrange_t") => {
                    self.undetermined_type(span, &[base])
                }
                _ => {
                    let message = format!(
                        "{} has no fields or lanes, so it has no `{name}`",
                        self.quoted_type_name(base)
                    );
                    self.report_as_type(span, message, "remove the name, or change the type")
                }
            }
        };
        self.add(ExpressionKind::Convert(base), ty, span)
    }

    /// Adds an access to the field `name` of `base`, through any anonymous members that hold it.
    fn field(&mut self, mut base: ExpressionId, name: &str, span: Span) -> ExpressionId {
        while let Some(members) = self.tree.members(&self.tree[base].ty) {
            let Some(&index) = members.by_name.get(name) else {
                break;
            };
            let (field_name, ty) = &members.fields[index];
            let is_named = field_name.is_some();
            let ty = part_of(ty, self.tree[base].ty.qualifiers);
            base = self.add(ExpressionKind::Member(base, index), ty, span);
            if is_named {
                return base;
            }
        }
        let ty = self.report_missing_field(&self.tree[base].ty.clone(), name, span);
        self.add(ExpressionKind::Convert(base), ty, span)
    }

    /// Reports that `record` has no field `name`, and returns the error as a type.
    pub(super) fn report_missing_field(
        &mut self,
        record: &Type,
        name: &str,
        span: Span,
    ) -> Arc<Qualified> {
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
        self.report_as_type(
            span,
            format!("`{}` has no field `{name}`", self.type_name(record)),
            &help,
        )
    }

    /// Adds the selection of the lanes `name`, such as `xy` or `hi`, from the vector `base`.
    fn swizzle(&mut self, base: ExpressionId, name: &str, span: Span) -> ExpressionId {
        let whole = self.tree[base].ty.clone();
        let Type::Vector(scalar, count) = whole.bare else {
            return base;
        };
        let stored_lanes = count.next_power_of_two();
        let half = count.next_power_of_two() / 2;
        let letters = |letters: &str| {
            name.chars()
                .map(|c| Some(letters.find(c)? as u8))
                .collect::<Option<Vec<_>>>()
        };
        let lanes = match name {
            "lo" => Some((0..half).collect()),
            "hi" => Some((half..stored_lanes).collect()),
            "even" => Some((0..stored_lanes).step_by(2).collect()),
            "odd" => Some((1..stored_lanes).step_by(2).collect()),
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
            self.report_as_type(
                span,
                format!("`{}` has no lanes `{name}`", self.type_name(&whole)),
                &help,
            )
        } else {
            part_of(
                &self.number_type(scalar, lanes.len() as u8),
                whole.qualifiers,
            )
        };
        self.add(ExpressionKind::Swizzle(base, lanes.into()), ty, span)
    }

    /// Adds a statement expression, whose value is that of `last`.
    pub fn block(
        &mut self,
        statements: Vec<crate::tree::Statement>,
        last: Option<ExpressionId>,
        span: Span,
    ) -> ExpressionId {
        let last = last.map(|id| self.operand(id));
        let ty = last.map_or_else(
            || plain_type(Type::Void),
            |id| self.unqualified(&self.tree[id].ty),
        );
        self.add(ExpressionKind::Block(statements.into(), last), ty, span)
    }
}
