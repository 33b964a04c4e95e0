//! This module gives literals their types and values.

use super::{Checker, plain_type};
use crate::constant::{Integer, literal};
use crate::tree::{Constant, ExpressionId, ExpressionKind};
use clbind_model::{Length, Qualified, Qualifiers, Scalar, Space, Span, Type};
use std::sync::Arc;

impl Checker {
    /// Adds an expression whose value is given and not computed from operands.
    pub fn constant(
        &mut self,
        kind: ExpressionKind,
        ty: Arc<Qualified>,
        value: Option<Constant>,
        span: Span,
    ) -> ExpressionId {
        let id = self.add(kind, ty, span);
        self.tree.expressions[id as usize].value = value;
        id
    }

    /// Adds a built-in constant such as `M_PI`, or returns `None` if `name` is not one.
    pub fn named_constant(&mut self, name: &str, span: Span) -> Option<ExpressionId> {
        let (ty, value) = crate::builtin::constant(name)?;
        if self.single_precision_constants
            && name.starts_with("M_")
            && ty == Type::Scalar(Scalar::Double)
        {
            return self.named_constant(&format!("{name}_F"), span);
        }
        Some(self.constant(
            ExpressionKind::Literal(name.into()),
            plain_type(ty),
            value.map(Constant::Float),
            span,
        ))
    }

    /// Adds a number or a character literal.
    pub fn literal(&mut self, text: &str, span: Span) -> ExpressionId {
        if self.single_precision_constants
            && matches!(literal::float(text), Some((Scalar::Double, _)))
        {
            return self.literal(&format!("{text}f"), span);
        }
        let integer = match text.ends_with('\'') {
            true => literal::character(text, Integer::INT),
            false => literal::integer(text, Integer::INT),
        };
        let (ty, value) = match (integer, literal::float(text)) {
            (Some(value), _) => (
                self.integer_type(value.ty),
                Some(Constant::Integer(value.number)),
            ),
            (_, Some((scalar, value))) => {
                (self.number_type(scalar, 1), Some(Constant::Float(value)))
            }
            _ if !text.contains(['f', 'F', '8', '9'])
                || text.contains(['.', '\'', 'x', 'X']) && !text.ends_with("ff") =>
            {
                if text
                    .bytes()
                    .all(|it| it.is_ascii_alphanumeric() || b"._+-".contains(&it))
                {
                    let message = format!("`{text}` is no number");
                    let help = "fix its digits or its suffix";
                    self.probe_body(&format!("{text};"), span, &message, help);
                } else if text == "''" {
                    self.reject(span, "`''` has no character", "write one, or `0`");
                }
                (self.undetermined_type(span, &[]), None)
            }
            _ => {
                let digits = text.trim_end_matches(['f', 'F']);
                let help = match digits.bytes().all(|byte| byte.is_ascii_digit()) {
                    true if digits != text => format!("write `{digits}.0f`"),
                    true => "remove the leading zero, which makes it octal".to_owned(),
                    false => "fix its digits or its suffix".to_owned(),
                };
                (
                    self.report_as_type(span, format!("`{text}` is no number"), &help),
                    None,
                )
            }
        };
        self.constant(ExpressionKind::Literal(text.into()), ty, value, span)
    }

    /// Returns the OpenCL C type that has the width and signedness of `integer`.
    pub fn integer_type(&self, integer: Integer) -> Arc<Qualified> {
        match (integer.bits, integer.is_signed) {
            (128, true) => plain_type(Type::Spelled("long long", Scalar::Long)),
            (128, false) => plain_type(Type::Spelled("unsigned long long", Scalar::Ulong)),
            (bits, is_signed) => {
                self.number_type(super::conversion::integer(bits as usize / 8, is_signed), 1)
            }
        }
    }

    /// Adds one string for a sequence of adjacent string literals.
    pub fn string(&mut self, parts: &[&str], span: Span) -> ExpressionId {
        let lengths = parts.iter().map(|part| literal::string_length(part));
        let ty = match lengths.sum::<Option<u64>>() {
            Some(length) => {
                let qualifiers = Qualifiers {
                    space: Some(Space::Constant),
                    ..Qualifiers::NONE
                };
                let array = Type::Scalar(Scalar::Char).array(Length::Fixed(length + 1));
                Arc::new(Qualified {
                    qualifiers,
                    ..array.into()
                })
            }
            None => self.undetermined_type(span, &[]),
        };
        self.add(ExpressionKind::Literal(parts.join(" ").into()), ty, span)
    }
}
