//! Initializers in braces: which part of an object each value goes to.

use super::{Checker, Class, plain};
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Length, Qualified, Scalar, Span, Type};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The state inside one pair of braces.
pub struct Initializer {
    ty: Arc<Qualified>,
    span: Span,
    /// The indices that lead to the part that is next.
    path: Vec<u64>,
    parts: BTreeMap<u64, Part>,
    /// For a scalar or a vector, the values so far.
    values: Vec<ExpressionId>,
    is_clear: bool,
}

enum Part {
    Value(ExpressionId),
    List(BTreeMap<u64, Part>),
}

fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Record(_))
}

impl Initializer {
    pub fn new(ty: Arc<Qualified>, span: Span) -> Self {
        Self {
            ty,
            span,
            path: vec![0],
            parts: BTreeMap::new(),
            values: Vec::new(),
            is_clear: true,
        }
    }

    /// Starts a list of designators.
    pub fn restart(&mut self) {
        self.path.clear();
    }

    /// `[index]`, unless that is no known constant.
    pub fn designate_element(&mut self, index: Option<u64>) {
        self.is_clear &= index.is_some();
        self.path.push(index.unwrap_or(0));
    }
}

impl Checker {
    fn part(&self, ty: &Qualified, index: u64) -> Option<Arc<Qualified>> {
        match &ty.bare {
            Type::Array(_, Length::Fixed(length)) if index >= *length => None,
            Type::Array(element, _) => Some(element.clone()),
            _ => Some(self.tree.members(ty)?.fields.get(index as usize)?.1.clone()),
        }
    }

    fn type_at(&self, ty: &Arc<Qualified>, path: &[u64]) -> Option<Arc<Qualified>> {
        path.iter()
            .try_fold(ty.clone(), |ty, &index| self.part(&ty, index))
    }

    /// Reports a designator `[index]` that names no element.
    pub fn check_designated_index(&mut self, list: &Initializer, index: i128, span: Span) {
        let Some(ty) = self.type_at(&list.ty, &list.path).filter(|_| list.is_clear) else {
            return;
        };
        let is_element = match &ty.bare {
            Type::Array(_, Length::Fixed(length)) => (0..i128::from(*length)).contains(&index),
            Type::Array(..) => index >= 0,
            _ => self.class(&ty) == Class::Unknown,
        };
        if !is_element {
            let message = format!("`{}` has no element {index}", self.name(&ty));
            self.reject(span, message, "fix the index, or remove it");
        }
    }

    /// `.name`.
    pub fn designate_field(&mut self, list: &mut Initializer, name: &str, span: Span) {
        if let Some(ty) = self.type_at(&list.ty, &list.path).filter(|_| list.is_clear)
            && !matches!(self.class(&ty), Class::Record | Class::Unknown)
        {
            let message = format!("`{}` has no field `{name}`", self.name(&ty));
            self.reject(span, message, "remove the name");
        }
        while let Some(ty) = self
            .type_at(&list.ty, &list.path)
            .filter(|ty| self.class(ty) == Class::Record)
        {
            let members = self.tree.members(&ty);
            let Some((members, &index)) = members.and_then(|m| Some((m, m.by_name.get(name)?)))
            else {
                self.no_field(&ty, name, span);
                break;
            };
            list.path.push(index as u64);
            if members.fields[index].0.is_some() {
                return;
            }
        }
        list.designate_element(None);
    }

    /// The type that inner braces would initialize now.
    pub fn next_type(&self, list: &Initializer) -> Arc<Qualified> {
        let next = self.type_at(&list.ty, &list.path).filter(|_| list.is_clear);
        next.unwrap_or_else(|| self.unclear(list.span, &[]))
    }

    /// Whether a value initializes an aggregate whole, and not just its first part.
    fn fills(&self, value: ExpressionId, ty: &Type) -> bool {
        let own = &self.tree[value];
        match (ty, &own.kind) {
            (_, ExpressionKind::List(_)) => true,
            (Type::Array(element, _), ExpressionKind::Literal(text)) => {
                text.ends_with('"')
                    && matches!(
                        self.tree.scalar(element),
                        Some(Scalar::Char | Scalar::Uchar)
                    )
            }
            _ => {
                matches!(ty, Type::Record(_)) && own.ty.bare == *ty
                    || self.tree.are_counterparts(&own.ty, ty)
            }
        }
    }

    pub fn push_value(&mut self, list: &mut Initializer, mut value: ExpressionId) {
        let is_whole_string = list.path == [0]
            && !matches!(self.tree[value].kind, ExpressionKind::List(_))
            && matches!(list.ty.bare, Type::Array(..))
            && self.fills(value, &list.ty);
        if !is_aggregate(&list.ty) || is_whole_string {
            return list.values.push(value);
        }
        let mut next = self.type_at(&list.ty, &list.path).filter(|_| list.is_clear);
        while let Some(ty) = next
            .as_ref()
            .filter(|ty| is_aggregate(ty) && !self.fills(value, ty))
        {
            list.path.push(0);
            next = self
                .part(ty, 0)
                .filter(|_| self.class_of(value) != Class::Unknown);
        }
        let (Some(ty), Some((last, outer))) = (next, list.path.split_last()) else {
            list.is_clear = false;
            return;
        };
        if !is_aggregate(&ty) || self.tree.are_counterparts(&self.tree[value].ty, &ty) {
            value = self.assigned(value, &ty, self.tree[value].span);
        }
        let mut parts = &mut list.parts;
        for index in outer {
            match parts.entry(*index).or_insert(Part::List(BTreeMap::new())) {
                Part::List(inner) => parts = inner,
                Part::Value(_) => return list.is_clear = false,
            }
        }
        parts.insert(*last, Part::Value(value));
        while let Some(last) = list.path.pop() {
            let holder = self
                .type_at(&list.ty, &list.path)
                .unwrap_or_else(|| ty.clone());
            let is_union = self
                .tree
                .members(&holder)
                .is_some_and(|members| members.is_union);
            let next = if is_union {
                u64::MAX
            } else {
                last.saturating_add(1)
            };
            if list.path.is_empty() || self.part(&holder, next).is_some() {
                return list.path.push(next);
            }
        }
    }

    /// The value of the braces. An array of no stated length has got one.
    pub fn finish(&mut self, mut list: Initializer) -> ExpressionId {
        let span = list.span;
        match (&list.ty.bare, &list.values[..]) {
            (Type::Vector(..), [_, _, ..]) => {
                return self.vector(Qualified::clone(&list.ty), list.values, span);
            }
            (Type::Array(..), &[string]) => return string,
            (Type::Vector(..), &[only]) if self.class_of(only) != self.class(&list.ty) => {
                self.probe_vector(&list.ty, &[only], true, span);
                list.is_clear = false
            }
            (_, &[only]) => return self.assigned(only, &list.ty, span),
            (ty, _) => list.is_clear &= is_aggregate(ty),
        }
        match list.is_clear {
            true => self.list(&list.ty, list.parts, span),
            false => self.add(ExpressionKind::Unknown, self.unclear(span, &[]), span),
        }
    }

    fn list(
        &mut self,
        ty: &Arc<Qualified>,
        parts: BTreeMap<u64, Part>,
        span: Span,
    ) -> ExpressionId {
        let mut values = Vec::with_capacity(parts.len());
        for (index, part) in parts {
            match (part, self.part(ty, index)) {
                (Part::Value(value), _) => values.push((index, value)),
                (Part::List(parts), Some(ty)) => values.push((index, self.list(&ty, parts, span))),
                (Part::List(_), None) => {}
            }
        }
        let ty = match &ty.bare {
            Type::Array(element, Length::Unstated) => {
                let length = values.last().map_or(0, |last| last.0.saturating_add(1));
                plain(Type::Array(element.clone(), Length::Fixed(length)))
            }
            // Of a union's fields, the last that was named counts, which the order has lost.
            _ if values.len() > 1 && self.tree.members(ty).is_some_and(|m| m.is_union) => {
                self.unclear(span, &[])
            }
            _ => self.unqualified(ty),
        };
        self.add(ExpressionKind::List(values.into()), ty, span)
    }

    /// Converts an initializer that may have no braces.
    pub fn initial_value(
        &mut self,
        value: ExpressionId,
        ty: &Arc<Qualified>,
        span: Span,
    ) -> ExpressionId {
        match &ty.bare {
            Type::Array(..) if self.fills(value, ty) || self.class_of(value) == Class::Unknown => {
                value
            }
            Type::Array(element, _) => {
                // GNU C takes a compound literal, and a generic may be `char`.
                let is_literal =
                    matches!(self.tree[value].kind, ExpressionKind::CompoundLiteral(_));
                if !is_literal && self.class(element) != Class::Unknown {
                    let message = format!("{} cannot initialize an array", self.name_of(value));
                    self.reject(span, message, "list the elements in braces");
                }
                let ty = self.unclear(span, &[value]);
                self.add(ExpressionKind::Convert(value), ty, span)
            }
            _ => self.assigned(value, ty, span),
        }
    }
}
