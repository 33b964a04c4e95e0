//! This module decides which part of an object each value of an initializer list goes to.

use super::{Checker, Class, plain_type};
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Length, Qualified, Scalar, Span, Type};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The state of an initializer list while the values inside one pair of braces are read.
pub struct Initializer {
    ty: Arc<Qualified>,
    span: Span,
    /// The indices of the elements and fields that lead from `ty` to the part that the next value
    /// initializes.
    path: Vec<u64>,
    /// The elements or fields that have values so far, by index.
    parts: BTreeMap<u64, Part>,
    /// The values so far, if the list initializes a scalar, a vector, or an array from a string.
    values: Vec<ExpressionId>,
    /// Whether the checker knows, for every value so far, which element or field that value
    /// initializes.
    is_understood: bool,
}

/// What initializes one element or field: a value, or the values of its own parts by index.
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
            is_understood: true,
        }
    }

    /// Clears the current position in the object, since designators such as `.x[2]` follow and will
    /// set a new one.
    pub fn restart(&mut self) {
        self.path.clear();
    }

    /// Applies the designator `[index]`. `None` stands for an index that is not a known constant.
    pub fn designate_element(&mut self, index: Option<u64>) {
        self.is_understood &= index.is_some();
        self.path.push(index.unwrap_or(0));
    }
}

impl Checker {
    /// Returns the type of the element or field of `ty` at `index`, if it has one.
    fn part(&self, ty: &Qualified, index: u64) -> Option<Arc<Qualified>> {
        match &ty.bare {
            Type::Array(_, Length::Fixed(length)) if index >= *length => None,
            Type::Array(element, _) => Some(element.clone()),
            _ => Some(self.tree.members(ty)?.fields.get(index as usize)?.1.clone()),
        }
    }

    /// Returns the type of the part of `ty` that a path of element and field indices leads to.
    fn type_at(&self, ty: &Arc<Qualified>, path: &[u64]) -> Option<Arc<Qualified>> {
        path.iter()
            .try_fold(ty.clone(), |ty, &index| self.part(&ty, index))
    }

    /// Reports a designator `[index]` that names no element.
    pub fn check_designated_index(&mut self, list: &Initializer, index: i128, span: Span) {
        let Some(ty) = self
            .type_at(&list.ty, &list.path)
            .filter(|_| list.is_understood)
        else {
            return;
        };
        let is_element = match &ty.bare {
            Type::Array(_, Length::Fixed(length)) => (0..i128::from(*length)).contains(&index),
            Type::Array(..) => index >= 0,
            _ => self.class(&ty) == Class::Unknown,
        };
        if !is_element {
            let message = format!("`{}` has no element {index}", self.type_name(&ty));
            self.reject(span, message, "fix the index, or remove it");
        }
    }

    /// Applies the designator `.name`, and reports an error if there is no such field.
    pub fn designate_field(&mut self, list: &mut Initializer, name: &str, span: Span) {
        if let Some(ty) = self
            .type_at(&list.ty, &list.path)
            .filter(|_| list.is_understood)
            && !matches!(self.class(&ty), Class::Record | Class::Unknown)
        {
            let message = format!("`{}` has no field `{name}`", self.type_name(&ty));
            self.reject(span, message, "remove the name");
        }
        while let Some(ty) = self
            .type_at(&list.ty, &list.path)
            .filter(|ty| self.class(ty) == Class::Record)
        {
            let members = self.tree.members(&ty);
            let Some((members, &index)) = members.and_then(|m| Some((m, m.by_name.get(name)?)))
            else {
                self.report_missing_field(&ty, name, span);
                break;
            };
            list.path.push(index as u64);
            if members.fields[index].0.is_some() {
                return;
            }
        }
        list.designate_element(None);
    }

    /// Returns the type of the part that a nested pair of braces would initialize next.
    pub fn next_type(&self, list: &Initializer) -> Arc<Qualified> {
        let next = self
            .type_at(&list.ty, &list.path)
            .filter(|_| list.is_understood);
        next.unwrap_or_else(|| self.undetermined_type(list.span, &[]))
    }

    /// Returns whether `value` initializes the whole aggregate `ty`, and not just its first part.
    fn initializes_whole(&self, value: ExpressionId, ty: &Type) -> bool {
        let expression = &self.tree[value];
        match (ty, &expression.kind) {
            (_, ExpressionKind::List(_)) => true,
            (Type::Array(element, _), ExpressionKind::Literal(text)) => {
                text.ends_with('"')
                    && matches!(
                        self.tree.scalar(element),
                        Some(Scalar::Char | Scalar::Uchar)
                    )
            }
            _ => {
                matches!(ty, Type::Record(_)) && expression.ty.bare == *ty
                    || self.tree.are_counterparts(&expression.ty, ty)
            }
        }
    }

    /// Assigns `value` to the next part of the object, entering aggregates whose braces are left
    /// out, and moves on to the part after it.
    pub fn push_value(&mut self, list: &mut Initializer, mut value: ExpressionId) {
        let is_whole_string = list.path == [0]
            && !matches!(self.tree[value].kind, ExpressionKind::List(_))
            && matches!(list.ty.bare, Type::Array(..))
            && self.initializes_whole(value, &list.ty);
        if !is_aggregate(&list.ty) || is_whole_string {
            return list.values.push(value);
        }
        let mut next = self
            .type_at(&list.ty, &list.path)
            .filter(|_| list.is_understood);
        while let Some(ty) = next
            .as_ref()
            .filter(|ty| is_aggregate(ty) && !self.initializes_whole(value, ty))
        {
            list.path.push(0);
            next = self
                .part(ty, 0)
                .filter(|_| self.class_of(value) != Class::Unknown);
        }
        let Some(ty) = next else {
            list.is_understood = false;
            return;
        };
        let Some((last, outer)) = list.path.split_last() else {
            list.is_understood = false;
            return;
        };
        if !is_aggregate(&ty) || self.tree.are_counterparts(&self.tree[value].ty, &ty) {
            value = self.convert_as_if_assigned(value, &ty, self.tree[value].span);
        }
        let mut parts = &mut list.parts;
        for index in outer {
            match parts.entry(*index).or_insert(Part::List(BTreeMap::new())) {
                Part::List(inner) => parts = inner,
                Part::Value(_) => return list.is_understood = false,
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

    /// Returns the expression for a finished initializer list. If the list initializes an array
    /// that was declared without a length, as in `int a[] = {1, 2}`, the returned expression's type
    /// is an array whose length is worked out from the values.
    pub fn finish(&mut self, mut list: Initializer) -> ExpressionId {
        let span = list.span;
        match (&list.ty.bare, &list.values[..]) {
            (Type::Vector(..), [_, _, ..]) => {
                return self.vector(Qualified::clone(&list.ty), list.values, span);
            }
            (Type::Array(..), &[string]) => return string,
            (Type::Vector(..), &[only]) if self.class_of(only) != self.class(&list.ty) => {
                self.probe_vector(&list.ty, &[only], true, span);
                list.is_understood = false
            }
            (_, &[only]) => return self.convert_as_if_assigned(only, &list.ty, span),
            (ty, _) => list.is_understood &= is_aggregate(ty),
        }
        match list.is_understood {
            true => self.list(&list.ty, list.parts, span),
            false => self.add(
                ExpressionKind::Unknown,
                self.undetermined_type(span, &[]),
                span,
            ),
        }
    }

    /// Adds the [`ExpressionKind::List`] that initializes an object of type `ty` with `parts`.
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
                plain_type(Type::Array(element.clone(), Length::Fixed(length)))
            }
            // If a list initializes several fields of a union, the one that is written last wins.
            // `parts` is sorted by index and has lost that order, so the expression is treated as
            // not understood.
            _ if values.len() > 1 && self.tree.members(ty).is_some_and(|m| m.is_union) => {
                self.undetermined_type(span, &[])
            }
            _ => self.unqualified(ty),
        };
        self.add(ExpressionKind::List(values.into()), ty, span)
    }

    /// Converts an initializer without braces to the type `ty` of its variable.
    pub fn initial_value(
        &mut self,
        value: ExpressionId,
        ty: &Arc<Qualified>,
        span: Span,
    ) -> ExpressionId {
        match &ty.bare {
            Type::Array(..)
                if self.initializes_whole(value, ty) || self.class_of(value) == Class::Unknown =>
            {
                value
            }
            Type::Array(element, _) => {
                // GNU C lets a compound literal initialize an array, and a generic element type may
                // turn out to be `char`.
                let is_literal =
                    matches!(self.tree[value].kind, ExpressionKind::CompoundLiteral(_));
                if !is_literal && self.class(element) != Class::Unknown {
                    let message = format!(
                        "{} cannot initialize an array",
                        self.quoted_type_name(value)
                    );
                    self.reject(span, message, "list the elements in braces");
                }
                let ty = self.undetermined_type(span, &[value]);
                self.add(ExpressionKind::Convert(value), ty, span)
            }
            _ => self.convert_as_if_assigned(value, ty, span),
        }
    }
}
