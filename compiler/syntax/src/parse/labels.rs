//! This module checks the labels of a function and of a `switch`, each of which may occur only
//! once.

use super::Parser;
use super::redeclaration::redeclaration_error;
use crate::constant::{Integer, Value};
use crate::lex::{Token, symbol};
use crate::tree::{Constant, ExpressionId};
use clbind_model::Span;
use std::collections::BTreeMap;

/// The labels that have been read so far in a `switch` statement.
pub(super) struct Switch {
    /// The type that the labels' values are converted to, if it is known.
    ty: Option<Integer>,
    /// For the first value of each `case`, its last value and its place.
    cases: BTreeMap<i128, (i128, Span)>,
    default: Option<Span>,
}

impl Parser<'_> {
    /// Starts to collect the labels of a `switch` on the expression `test`.
    pub(super) fn open_switch(&mut self, test: ExpressionId) {
        self.checker.require_integer(test, "what a `switch` tests");
        let tree = &self.checker.tree;
        let scalar = tree.scalar(&tree[test].ty).filter(|it| !it.is_float());
        self.body.switches.push(Switch {
            ty: scalar.map(Integer::of),
            cases: BTreeMap::new(),
            default: None,
        });
    }

    pub(super) fn add_default(&mut self, keyword: Token) {
        let switch = self.body.switches.last_mut();
        if let Some(first) = switch.and_then(|it| it.default.replace(keyword.into())) {
            let message = "this `switch` has `default` twice".to_owned();
            let error = redeclaration_error(keyword, message, "remove one of the two", Some(first));
            self.checker.report(error);
        }
    }

    /// Adds a `case` for the values from `first` to `last`.
    pub(super) fn add_case(&mut self, keyword: Token, first: ExpressionId, last: ExpressionId) {
        for id in [first, last] {
            self.checker.require_integer(id, "a `case`");
            self.checker.require_constant(id, "a `case`");
        }
        let Some(switch) = self.body.switches.last_mut() else {
            return;
        };
        let value_of = |id: ExpressionId| match (self.checker.tree[id].value?, switch.ty) {
            (Constant::Integer(number), Some(ty)) => Some(Value::new(number, ty).number),
            (Constant::Integer(number), None) => Some(number),
            (Constant::Float(_), _) => None,
        };
        let range = value_of(first).zip(value_of(last));
        let Some((low, high)) = range.filter(|(low, high)| low <= high) else {
            return;
        };
        match switch.cases.range(..=high).next_back() {
            Some((&start, &(end, place))) if end >= low => {
                let message = format!("this `switch` has `case {}` twice", low.max(start));
                let help = "remove one of the two, or change its value";
                self.checker
                    .report(redeclaration_error(keyword, message, help, Some(place)));
            }
            _ => drop(switch.cases.insert(low, (high, keyword.into()))),
        }
    }

    pub(super) fn add_label(&mut self, name: Token) {
        let first = self.body.labels.insert(name.symbol, name.into());
        if self.is_decided_later(name) {
            self.body.may_have_unseen_labels = true;
        } else if first.is_some() {
            let message = format!("the label `{}` is defined twice", self.text(name));
            let error = redeclaration_error(name, message, "rename one of the two", first);
            self.checker.report(error);
        }
    }

    /// Adds a probe if a `}` or a declaration follows a label, which only C23 allows. A probe is a
    /// snippet that the device's compiler must accept, or else the source has an error.
    pub(super) fn check_after_label(&mut self, label: Token) {
        let body = if self.next() == symbol::CLOSE_BRACE {
            "label:"
        } else if self.is_certainly_at_declaration() {
            "label: int value;"
        } else {
            return;
        };
        let message = "a statement must follow this label";
        self.checker
            .probe_body(body, label, message, "write `;` after the `:`");
    }
}
