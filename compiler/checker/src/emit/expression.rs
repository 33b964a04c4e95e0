//! Expressions. Each is emitted with exactly its type, and with nothing that C leaves undefined.

use super::Emitter;
use crate::ir::{ExpressionId, ExpressionKind, Numeric, PointerPart, PureCall, Type, Unary};
use clbind_model::{Number, Scalar};
use clbind_syntax::{Binary, without_trigraphs};

/// The flags of a barrier, from the lowest bit on.
const FENCES: [&str; 3] = [
    "CLK_LOCAL_MEM_FENCE",
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_IMAGE_MEM_FENCE",
];

/// The text of an expression.
struct Code {
    text: String,
    /// Whether the text needs no parentheses as an operand, as a name or a call needs none.
    is_primary: bool,
}

impl Code {
    fn primary(text: String) -> Self {
        let is_primary = true;
        Self { text, is_primary }
    }

    fn compound(text: String) -> Self {
        let is_primary = false;
        Self { text, is_primary }
    }

    fn into_operand(self) -> String {
        if self.is_primary {
            self.text
        } else {
            format!("({})", self.text)
        }
    }

    /// The same bits as another integer type of the same size.
    fn reinterpreted(self, ty: Numeric) -> Self {
        if ty.is_vector() {
            Self::primary(format!("as_{ty}({})", self.text))
        } else {
            Self::compound(format!("({ty}){}", self.into_operand()))
        }
    }
}

pub(super) fn integer(value: i128, ty: Numeric) -> String {
    let number = Number {
        scalar: ty.scalar,
        bits: value as u64,
    };
    // No suffix gives a literal a type that is narrower than `int`.
    if ty.size() < 4 {
        format!("(({ty}){number})")
    } else {
        number.to_string()
    }
}

impl Emitter<'_> {
    /// The text of an expression, for where no operator stands beside it.
    pub(super) fn expression(&mut self, id: ExpressionId) -> String {
        self.code(id).text
    }

    /// The text of an expression, fit to be the operand of any operator.
    pub(super) fn operand(&mut self, id: ExpressionId) -> String {
        self.code(id).into_operand()
    }

    pub(super) fn list(&mut self, ids: &[ExpressionId]) -> String {
        Vec::from_iter(ids.iter().map(|&id| self.expression(id))).join(", ")
    }

    pub(super) fn numeric_type(&self, id: ExpressionId) -> Numeric {
        self.module.type_of(id).numeric().unwrap_or(Numeric::INT)
    }

    /// An integer as the type `to`, fit to be an operand of a binary operator.
    pub(super) fn converted(&mut self, id: ExpressionId, to: Numeric) -> String {
        match self.module.integer_value(id) {
            Some(value @ 0..) => integer(value, to),
            _ if self.numeric_type(id) == to => self.operand(id),
            _ => format!("({to}){}", self.operand(id)),
        }
    }

    /// The text that follows `=` in a declaration.
    pub(super) fn initializer(&mut self, id: ExpressionId) -> String {
        let expression = &self.module.expressions[id];
        match (&expression.kind, expression.ty) {
            (ExpressionKind::Zero, Type::Array(_) | Type::Record(_)) => "{0}".to_owned(),
            (ExpressionKind::Zero, Type::Opaque(..)) => "0".to_owned(),
            (ExpressionKind::Aggregate(parts), ty) => self.aggregate(parts, ty),
            (ExpressionKind::Variable(_), _) => self.expression(id),
            (_, Type::Pointer(_)) => self.parts(id).initializer(),
            _ => self.expression(id),
        }
    }

    fn aggregate(&mut self, parts: &[(u64, ExpressionId)], ty: Type) -> String {
        let mut texts = Vec::new();
        let mut next = 0;
        // A struct's padding is printed as fields, which values without designators would fill.
        let is_padded = matches!(ty, Type::Record(id) if self.module.records[id].has_padding);
        for &(position, part) in parts {
            let designator = match ty {
                _ if position == next && !is_padded => String::new(),
                Type::Record(id) => {
                    format!(
                        ".{} = ",
                        self.module.records[id].fields[position as usize].name
                    )
                }
                _ => format!("[{position}] = "),
            };
            texts.push(designator + &self.initializer(part));
            next = position + 1;
        }
        format!("{{{}}}", texts.join(", "))
    }

    fn code(&mut self, id: ExpressionId) -> Code {
        let module = self.module;
        let ty = module.type_of(id);
        let numeric = self.numeric_type(id);
        match module.expressions[id].kind {
            ExpressionKind::Integer(value) => Code::primary(integer(value, numeric)),
            ExpressionKind::Literal(ref text) => Code::primary(without_trigraphs(text)),
            ExpressionKind::Zero if ty.numeric().is_some() => {
                Code::compound(format!("({numeric})(0)"))
            }
            ExpressionKind::Sampler(flags) => Code::primary(self.helpers.sampler(flags)),
            ExpressionKind::Fences(flags) => {
                let set = (0..FENCES.len()).filter(|bit| flags >> bit & 1 == 1);
                let names = Vec::from_iter(set.map(|bit| FENCES[bit]));
                Code::compound(if names.is_empty() {
                    "0".to_owned()
                } else {
                    names.join(" | ")
                })
            }
            ExpressionKind::Variable(variable) => Code::primary(self.variable_place(variable)),
            ExpressionKind::Field(record, position) => {
                let name = match module.type_of(record) {
                    Type::Record(id) => &*module.records[id].fields[position].name,
                    _ => "",
                };
                Code::primary(format!("{}.{name}", self.operand(record)))
            }
            ExpressionKind::Element(array, index) => {
                let element = self.interleaved_element(id);
                Code::primary(
                    element.unwrap_or_else(|| format!("{}[{index}]", self.operand(array))),
                )
            }
            ExpressionKind::Swizzle(vector, ref lanes) => {
                let digits = String::from_iter(lanes.iter().map(|lane| format!("{lane:x}")));
                Code::primary(format!("{}.s{digits}", self.operand(vector)))
            }
            ExpressionKind::Vector(ref parts) => {
                Code::compound(format!("({numeric})({})", self.list(parts)))
            }
            ExpressionKind::Unary(..) | ExpressionKind::Binary { .. } if self.wraps(id) => {
                self.as_unsigned(id).reinterpreted(numeric)
            }
            ExpressionKind::Unary(operator, operand) => {
                Code::compound(format!("{}{}", operator.sign(), self.operand(operand)))
            }
            ExpressionKind::Binary {
                operator,
                left,
                right,
                is_exact,
            } => {
                let divides = matches!(operator, Binary::Divide | Binary::Remainder);
                if divides && !is_exact && !numeric.is_float() {
                    let helper = self.helpers.divide(operator, numeric);
                    return Code::primary(format!("{helper}({})", self.list(&[left, right])));
                }
                let sign = operator.sign();
                Code::compound(format!(
                    "{} {sign} {}",
                    self.operand(left),
                    self.operand(right)
                ))
            }
            ExpressionKind::Select {
                test,
                then,
                otherwise,
            } => Code::compound(format!(
                "{} ? {} : {}",
                self.operand(test),
                self.operand(then),
                self.operand(otherwise)
            )),
            ExpressionKind::Convert(operand) => {
                let from = self.numeric_type(operand);
                if from.scalar == Scalar::Half && !numeric.is_float() {
                    // NVIDIA's compiler has `half`, but no conversion functions for it. A `float` holds each value.
                    let wider = format!("(float){}", self.operand(operand));
                    Code::primary(format!("convert_{numeric}_sat({wider})"))
                } else if from.is_float() && !numeric.is_float() {
                    Code::primary(format!(
                        "convert_{numeric}_sat({})",
                        self.expression(operand)
                    ))
                } else {
                    Code::compound(format!("({numeric}){}", self.operand(operand)))
                }
            }
            ExpressionKind::Call(ref call) => self.pure_call(call, ty),
            ExpressionKind::Difference(left, right) => {
                let first = self.parts(left).address();
                Code::compound(format!("(long)({first} - {})", self.parts(right).address()))
            }
            ExpressionKind::Address(pointer) => Code::primary(self.parts(pointer).address()),
            ExpressionKind::Part(PointerPart::Index, pointer) => {
                Code::compound(self.parts(pointer).index().to_owned())
            }
            ExpressionKind::Part(PointerPart::Length, pointer) => {
                Code::compound(format!("(ulong){}", self.parts(pointer).length))
            }
            ExpressionKind::Part(PointerPart::Origin, pointer) => {
                Code::compound(format!("(ulong){}", self.parts(pointer).origin))
            }
            ExpressionKind::Pack(pointer) => {
                let parts = self.parts(pointer);
                let pack = self.helpers.pack();
                Code::primary(format!("{pack}({}, {})", parts.origin, parts.byte_offset()))
            }
            ExpressionKind::Zero
            | ExpressionKind::Aggregate(_)
            | ExpressionKind::AddressOf(_)
            | ExpressionKind::Offset(_)
            | ExpressionKind::Retype(_)
            | ExpressionKind::ChangeSpace(_) => {
                Code::compound(format!("({}){}", self.type_name(ty), self.initializer(id)))
            }
        }
    }

    /// Whether an operator on signed integers may overflow, which C would leave undefined.
    fn wraps(&self, id: ExpressionId) -> bool {
        let may_overflow = match self.module.expressions[id].kind {
            ExpressionKind::Unary(operator, _) => operator == Unary::Negate,
            ExpressionKind::Binary {
                operator, is_exact, ..
            } => {
                !is_exact
                    && matches!(
                        operator,
                        Binary::Add | Binary::Subtract | Binary::Multiply | Binary::ShiftLeft
                    )
            }
            _ => false,
        };
        may_overflow && self.numeric_type(id).is_signed()
    }

    /// A signed integer as the unsigned type of its size, in which an operator that wraps is computed.
    fn as_unsigned(&mut self, id: ExpressionId) -> Code {
        let unsigned = self.numeric_type(id).unsigned();
        match self.module.expressions[id].kind {
            ExpressionKind::Integer(value @ 0..) => Code::primary(integer(value, unsigned)),
            ExpressionKind::Unary(_, operand) if self.wraps(id) => {
                Code::compound(format!("-{}", self.as_unsigned(operand).into_operand()))
            }
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } if self.wraps(id) => {
                let first = self.as_unsigned(left).into_operand();
                let second = if operator.shifts() {
                    self.operand(right)
                } else {
                    self.as_unsigned(right).into_operand()
                };
                Code::compound(format!("{first} {} {second}", operator.sign()))
            }
            _ => self.code(id).reinterpreted(unsigned),
        }
    }

    fn pure_call(&mut self, call: &PureCall, result: Type) -> Code {
        let arguments = self.list(&call.arguments);
        if let Some(text) = self.own_work_item_function(&call.name, &arguments) {
            return Code::primary(text);
        }
        let first = call
            .arguments
            .first()
            .and_then(|&id| self.module.type_of(id).numeric());
        let name = match (&*call.name, first) {
            (name @ ("abs" | "abs_diff"), Some(ty)) if ty.is_signed() => {
                self.helpers.for_integers(name, name, ty, &[])
            }
            (name, _) => name.to_owned(),
        };
        let text = format!("{name}({arguments})");
        // The function may return a `size_t`, which may have 32 bits.
        if result == Numeric::ULONG.into() {
            Code::compound(format!("(ulong){text}"))
        } else {
            Code::primary(text)
        }
    }
}
