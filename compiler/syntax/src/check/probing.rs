//! This module decides which expressions are left to a device's compiler, and writes the
//! [probes](crate::probe) for them. A probe is a snippet that the device's compiler must accept, or
//! else the source has an error.
//!
//! Compilers agree on scalars, and on operands of one type. For most other operands, the probe
//! applies the same operator to parameters of the same types.

use super::{Checker, Class};
use crate::builtin::{Builtin, Effect};
use crate::error::ErrorKind;
use crate::operator::{Binary, Unary};
use crate::tree::{Constant, ExpressionId, ExpressionKind, FunctionId};
use clbind_model::{Length, Qualified, Qualifiers, Scalar, Space, Span, Type, USE_VERSION_2};
use std::collections::BTreeSet;

/// The advice for an operator whose operands a compiler refuses.
const OTHER_TYPES: &str = "give it operands of other types, or convert them first";

/// The indices of the structs, unions and enums that a probe, which is a test snippet for the
/// device's compiler, names and so must define.
type Records = BTreeSet<usize>;

impl Checker {
    /// Records the declarations in `text` as a probe, which is a test snippet for the device's
    /// compiler. If that compiler refuses them, `message` and `help` are reported at `at`. Each `@`
    /// in `text` becomes a unique name.
    pub fn probe(&mut self, text: &str, at: impl Into<Span>, message: &str, help: &str) {
        let error = || ErrorKind::Invalid.at(at, message, help);
        self.probes.add(text, error);
    }

    /// Records a function with the statements in `body` as a probe, which is a test snippet for the
    /// device's compiler. If that compiler refuses them, `message` and `help` are reported at `at`.
    pub fn probe_body(&mut self, body: &str, at: impl Into<Span>, message: &str, help: &str) {
        let text = format!("static void @(void) {{ {body} }}");
        self.probe(&text, at, message, help);
    }

    /// Spells a type with its qualifiers, for use in a test snippet for the device's compiler.
    /// Returns `None` if the type is not known. The structs, unions and enums that the spelling
    /// names are added to `records`.
    pub fn spell(&self, ty: &Qualified, records: &mut Records) -> Option<String> {
        let mut text = match &ty.bare {
            Type::Pointer(to) => format!("{} *", self.spell(to, records)?),
            Type::Record(index) => {
                records.insert(*index);
                format!("struct @_{index}")
            }
            Type::Enum(index) => {
                self.tree.scalar(ty).filter(|scalar| scalar.size() == 4)?;
                records.insert(*index);
                format!("enum @_{index}")
            }
            Type::Array(element, Length::Fixed(length)) => {
                format!(
                    "__typeof__({}[{length}])",
                    self.spell_value(element, records)?
                )
            }
            Type::Scalar(_) | Type::Vector(..) | Type::Spelled(..) | Type::Opaque(_) => {
                self.type_name(ty)
            }
            Type::Image(_) | Type::Sampler | Type::Void => self.type_name(ty),
            _ => return None,
        };
        let qualifiers = ty.qualifiers;
        if let Type::Image(_) = &ty.bare
            && let Some(access) = qualifiers.access
        {
            text = format!("{} {text}", access.name());
        }
        let words = [
            qualifiers.is_const.then_some("const"),
            qualifiers.is_volatile.then_some("volatile"),
            qualifiers.space.map(Space::name),
        ];
        text.extend(words.into_iter().flatten().flat_map(|word| [" ", word]));
        Some(text)
    }

    /// Returns minimal definitions of the structs, unions and enums in `records`, so that a test
    /// snippet for the device's compiler can name them.
    fn definitions(&self, records: &Records) -> String {
        let definition = |&index: &usize| match self.tree.scalar(&Type::Enum(index)) {
            Some(Scalar::Int) => format!("enum @_{index} {{ @_{index}_value = -1 }}; "),
            Some(_) => format!("enum @_{index} {{ @_{index}_value }}; "),
            None => format!("struct @_{index} {{ int field; }}; "),
        };
        records.iter().map(definition).collect()
    }

    /// Spells the type of a value, for use in a test snippet for the device's compiler. The
    /// outermost qualifiers are dropped, except for an image's access. The structs, unions and
    /// enums that the spelling names are added to `records`.
    fn spell_value(&self, ty: &Qualified, records: &mut Records) -> Option<String> {
        let qualifiers = Qualifiers {
            access: ty.qualifiers.access,
            ..Qualifiers::NONE
        };
        let value = Qualified {
            qualifiers,
            ..ty.clone()
        };
        self.spell(&value, records)
    }

    /// Returns a literal to stand for an operand in a test snippet for the device's compiler, if
    /// the operand is a constant. Other operands become parameters of the snippet's function, but
    /// that would not do here, since a null pointer or a sampler must be a constant.
    fn spell_constant(&self, id: ExpressionId) -> Option<String> {
        let expression = &self.tree[id];
        match (&expression.ty.bare, expression.value, &expression.kind) {
            (Type::Void, ..) => Some("(void)0".into()),
            (Type::Opaque(_), _, ExpressionKind::Literal(name)) => Some(name.to_string()),
            (Type::Pointer(_), ..) if self.is_null(id) => Some("(void *)0".into()),
            (_, _, ExpressionKind::Variable(_)) => None,
            (Type::Scalar(Scalar::Float), Some(_), _) => Some("1.0f".into()),
            (Type::Scalar(Scalar::Double), Some(_), _) => Some("1.0".into()),
            (Type::Scalar(scalar), Some(Constant::Integer(number)), _) => {
                Some(format!("({}){}", scalar.name(), u8::from(number != 0)))
            }
            _ => None,
        }
    }

    /// Adds a probe for the statement that `statement` builds from the operands' spellings. In that
    /// statement, `$0`, `$1` and so on stand for the entries of `types`. Nothing is added if a type
    /// cannot be spelt. A probe is a snippet that the device's compiler must accept, or else the
    /// source has an error.
    fn probe_statement(
        &mut self,
        operands: &[ExpressionId],
        types: &[&Qualified],
        statement: &dyn Fn(&[String]) -> String,
        error: &dyn Fn(&Self) -> (Span, String, String),
    ) -> Option<()> {
        let mut records = Records::new();
        let mut parameters = Vec::new();
        let mut spellings = Vec::new();
        for (index, &id) in operands.iter().enumerate() {
            if let Some(constant) = self.spell_constant(id) {
                spellings.push(constant);
            } else {
                let ty = self.spell_value(&self.tree[id].ty, &mut records)?;
                parameters.push(format!("{ty} a{index}"));
                spellings.push(format!("a{index}"));
            }
        }
        let mut statement = statement(&spellings);
        for (index, ty) in types.iter().enumerate().rev() {
            let spelling = self.spell_value(ty, &mut records)?;
            statement = statement.replace(&format!("${index}"), &spelling);
        }
        if parameters.is_empty() {
            parameters.push("void".into());
        }
        let mut text = self.definitions(&records);
        text += &format!(
            "static void @({}) {{ {statement}; }}",
            parameters.join(", ")
        );
        let (span, message, help) = error(self);
        self.probe(&text, span, &message, &help);
        Some(())
    }

    /// Adds a probe for an operator, which `template` spells with a `_` for each operand. A probe
    /// is a snippet that the device's compiler must accept, or else the source has an error.
    fn probe_operator(&mut self, template: &str, operands: &[ExpressionId], span: Span) {
        let statement = |spellings: &[String]| {
            let parts = template.split('_').zip(spellings);
            let start = String::from_iter(parts.flat_map(|(part, operand)| [part, operand]));
            start + template.rsplit('_').next().unwrap_or_default()
        };
        let error = |checker: &Self| {
            let names = Vec::from_iter(operands.iter().map(|&id| checker.quoted_type_name(id)));
            let sign = template.replace(['_', ' '], "");
            let message = format!("`{sign}` cannot take {}", names.join(" and "));
            (span, message, OTHER_TYPES.to_owned())
        };
        self.probe_statement(operands, &[], &statement, &error);
    }

    /// Returns whether all compilers accept these two operands together, for any operator that C
    /// allows on them.
    fn is_portable_pair(&self, left: ExpressionId, right: ExpressionId) -> bool {
        use Class::{Number, Pointer, Record};
        let has_one_type = self.is_same(&self.tree[left].ty, &self.tree[right].ty);
        match (self.class_of(left), self.class_of(right)) {
            (Number(_, 1), Number(_, 1)) => true,
            // A scalar may not have a greater rank than a vector's lanes.
            (Number(lane, _), Number(scalar, 1)) | (Number(scalar, 1), Number(lane, _)) => {
                scalar as u8 <= lane as u8
            }
            (Number(..), Number(..)) | (Pointer, Pointer) | (Record, Record) => has_one_type,
            _ => false,
        }
    }

    /// Adds a probe for a unary operator, if compilers disagree on its operand. A probe is a
    /// snippet that the device's compiler must accept, or else the source has an error.
    pub(super) fn probe_unary(&mut self, operator: Unary, id: ExpressionId, span: Span) {
        let needs_probe = match self.class_of(id) {
            Class::Number(scalar, 2..) => scalar.is_float() && operator.step().is_some(),
            Class::Other if operator == Unary::Address => {
                matches!(self.tree[id].ty.bare, Type::Image(_) | Type::Sampler)
            }
            class => class == Class::Other,
        };
        if needs_probe {
            self.probe_operator(&format!("{} _", operator.sign()), &[id], span);
        }
    }

    /// Adds a probe for a binary operator, if compilers disagree on its operands. `suffix` is `=`
    /// for a compound assignment, and otherwise empty. A probe is a snippet that the device's
    /// compiler must accept, or else the source has an error.
    pub(super) fn probe_binary(
        &mut self,
        operator: Binary,
        suffix: &str,
        operands: [ExpressionId; 2],
        span: Span,
    ) {
        use Class::{Number, Pointer};
        let [left, right] = operands;
        let is_portable = match (self.class_of(left), self.class_of(right)) {
            _ if operator == Binary::Comma => !operands
                .iter()
                .any(|&id| matches!(self.tree[id].ty.bare, Type::Image(_) | Type::Sampler)),
            (Pointer, Number(_, 1)) => true,
            (Number(_, 1), Pointer) => suffix.is_empty(),
            (Number(_, 1), Number(_, 2..)) if operator.shifts() => false,
            (Number(_, 2..), Number(_, 1)) if operator.shifts() => true,
            _ => self.is_portable_pair(left, right),
        };
        if !is_portable {
            let template = format!("_ {}{suffix} _", operator.sign());
            self.probe_operator(&template, &operands, span);
        }
    }

    pub(super) fn probe_assignment(
        &mut self,
        operator: Option<Binary>,
        operands: [ExpressionId; 2],
        span: Span,
    ) {
        let target = self.tree[operands[0]].ty.clone();
        self.probe_half(&target, span);
        match operator {
            Some(operator) => {
                self.require_complete_elements(operands[0], span);
                self.probe_binary(operator, "=", operands, span);
            }
            None if self.class(&target) == Class::Other => {
                self.probe_operator("_ = _", &operands, span);
            }
            None => {}
        }
    }

    pub(super) fn probe_conditional(&mut self, operands: [ExpressionId; 3], span: Span) {
        let [test, then, otherwise] = operands;
        let has_portable_test = match self.class_of(test) {
            Class::Number(scalar, lanes) => lanes == 1 && !scalar.is_float(),
            class => class == Class::Pointer,
        };
        // A kernel's source and a device function's source may each declare the same struct. clbind
        // converts between the two itself, so the device's compiler is not asked about them.
        let has_counterparts = self
            .tree
            .are_counterparts(&self.tree[then].ty, &self.tree[otherwise].ty);
        let is_portable = has_portable_test && self.is_portable_pair(then, otherwise);
        if !is_portable && !has_counterparts {
            self.probe_operator("_ ? _ : _", &operands, span);
        }
    }

    /// Adds a probe for an operand such as an image, a sampler or an event. `template` is a
    /// statement with a `_` in the operand's place. A probe is a snippet that the device's compiler
    /// must accept, or else the source has an error.
    pub(super) fn probe_opaque_operand(&mut self, template: &str, id: ExpressionId) {
        if self.class_of(id) == Class::Other {
            let span = self.tree[id].span;
            let statement = |spellings: &[String]| template.replace('_', &spellings[0]);
            let error = |checker: &Self| {
                let message = format!("{} is no number", checker.quoted_type_name(id));
                (span, message, "write an integer here".to_owned())
            };
            self.probe_statement(&[id], &[], &statement, &error);
        }
    }

    /// Adds a probe for a cast or for the conversion of an assignment, unless all compilers allow
    /// it. A probe is a snippet that the device's compiler must accept, or else the source has an
    /// error.
    pub(super) fn probe_conversion(
        &mut self,
        id: ExpressionId,
        to: &Qualified,
        is_cast: bool,
        span: Span,
    ) {
        use Class::{Number, Pointer, Record, Void};
        let from = self.tree[id].ty.clone();
        let is_union = self.tree.members(to).is_some_and(|it| it.is_union);
        let is_portable = match (self.class(&from), self.class(to)) {
            (Number(_, 1), Number(..)) | (_, Void) | (Record, Record) => true,
            (Number(_, 1) | Pointer, Pointer) if self.is_null(id) => true,
            (Pointer, Number(_, 1)) => is_cast || to.is_bool(),
            (Number(_, 1), Pointer) => is_cast,
            (Pointer, Pointer) => {
                let makes_private = spaces(&from).next() == Some(None)
                    && spaces(to).next() == Some(Some(Space::Private));
                spaces(&from).eq(spaces(to)) || makes_private && self.has_private_array(id)
            }
            (Number(_, 1), _) if to.bare == Type::Sampler && !is_cast => {
                self.tree[id].ty.bare == Type::Scalar(Scalar::Int) && self.tree[id].value.is_some()
            }
            (Class::Other, _) if is_cast => false,
            _ => from.bare == to.bare && from.qualifiers.access == to.qualifiers.access,
        };
        if is_portable || is_union {
            return;
        }
        // The implicit conversion is tested by a call and not by an assignment, since an image can
        // only be a parameter.
        let statement = |spellings: &[String]| match is_cast {
            true => format!("($0){}", spellings[0]),
            false => format!("void @_take($0); @_take({})", spellings[0]),
        };
        let error = |checker: &Self| {
            let name = checker.quoted_type_name(id);
            let target = checker.type_name(to);
            let message = format!("{name} cannot be converted to `{target}`");
            let space = from.inner().and_then(|it| it.qualifiers.space);
            let is_unstated = to.inner().is_some_and(|it| it.qualifiers.space.is_none());
            let help = match (space, &to.bare) {
                (Some(space), _) if is_unstated => format!(
                    "put `{}` before the type that it points to. A pointer with no address space \
                     needs the generic one: {USE_VERSION_2}",
                    space.name()
                ),
                (_, Type::Image(_)) => "give both images the same type and access".to_owned(),
                _ => "give a value of that type".to_owned(),
            };
            (span, message, help)
        };
        self.probe_statement(&[id], &[to], &statement, &error);
    }

    /// Adds a probe for a vector literal or, with `has_braces`, for a vector's initializer list. A
    /// probe is a snippet that the device's compiler must accept, or else the source has an error.
    pub(super) fn probe_vector(
        &mut self,
        ty: &Qualified,
        parts: &[ExpressionId],
        has_braces: bool,
        span: Span,
    ) {
        let (open, close) = if has_braces { ('{', '}') } else { ('(', ')') };
        let statement = |parts: &[String]| format!("($0){open}{}{close}", parts.join(", "));
        let error = |checker: &Self| {
            let message = format!("these values do not make a `{}`", checker.type_name(ty));
            let help = "give each lane a number, or give vectors of the same scalar type";
            (span, message, help.to_owned())
        };
        self.probe_statement(parts, &[ty], &statement, &error);
    }

    /// Adds a probe for a call of a built-in function, unless its overload is known and all devices
    /// have it. A probe is a snippet that the device's compiler must accept, or else the source has
    /// an error.
    pub(super) fn probe_builtin(
        &mut self,
        name: &str,
        row: &Builtin,
        arguments: &[ExpressionId],
        is_resolved: bool,
        span: Span,
    ) {
        let is_number = |&id: &ExpressionId| matches!(self.class_of(id), Class::Number(..));
        let is_portable = match row.effect {
            Effect::Print => arguments
                .first()
                .is_some_and(|&format| spaces(&self.tree[format].ty).eq([Some(Space::Constant)])),
            _ => {
                is_resolved
                    && !row.is_new_in_2_0
                    && !row.is_extension
                    && arguments.iter().all(is_number)
            }
        };
        if is_portable {
            return;
        }
        if name.starts_with("intel_sub_group") {
            self.probes.note_extension("cl_intel_subgroups");
        } else if name.starts_with("dot_") {
            self.probes.note_extension("cl_khr_integer_dot_product");
        } else if name.contains("sub_group") {
            self.probes.note_extension("cl_khr_subgroups");
        }
        let statement = |spellings: &[String]| format!("{name}({})", spellings.join(", "));
        let error = |checker: &Self| {
            let help = match row.is_new_in_2_0 {
                true => format!("OpenCL C 1.2 lacks this function: {USE_VERSION_2}"),
                false => "cast the arguments to the types of one of its forms".to_owned(),
            };
            (span, checker.no_overload_message(name, arguments), help)
        };
        self.probe_statement(arguments, &[], &statement, &error);
    }

    /// Adds a probe for a call that fits none of the source's overloads, or several of them
    /// equally. A probe is a snippet that the device's compiler must accept, or else the source has
    /// an error.
    pub(super) fn probe_overloads(
        &mut self,
        name: &str,
        functions: &[FunctionId],
        arguments: &[ExpressionId],
        span: Span,
    ) {
        let mut types = Vec::new();
        let mut prototypes = String::new();
        for &id in functions {
            let mut list = Vec::new();
            for &parameter in &self.tree.function(id).parameters {
                list.push(format!("${}", types.len()));
                types.push(self.tree.variable(parameter).ty.clone());
            }
            let list = list.join(", ");
            prototypes += &format!("__attribute__((overloadable)) void @_form({list}); ");
        }
        let statement =
            |spellings: &[String]| format!("{prototypes}@_form({})", spellings.join(", "));
        let error = |checker: &Self| {
            let help = "cast the arguments to the types of one of its forms";
            (
                span,
                checker.no_overload_message(name, arguments),
                help.to_owned(),
            )
        };
        let types = Vec::from_iter(types.iter().map(|ty| &**ty));
        self.probe_statement(arguments, &types, &statement, &error);
    }

    /// If `ty` is `half`, records a test snippet that declares a `half` variable, for the device's
    /// compiler to judge. Such a value is valid only if the device has the extension `cl_khr_fp16`
    /// and the source has enabled it with `#pragma OPENCL EXTENSION`. If the compiler refuses the
    /// snippet, an error is reported at `at`.
    pub fn probe_half(&mut self, ty: &Type, at: impl Into<Span>) {
        if *ty == Type::Scalar(Scalar::Half) {
            let message = "a value of the type `half` needs the extension cl_khr_fp16";
            let help = "if the device has it, add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable` \
                above this line. Otherwise use `float`, with `vload_half` and `vstore_half`";
            self.probes.note_extension("cl_khr_fp16");
            self.probe_body("half value;", at, message, help);
        }
    }

    /// Adds a probe if `ty`, which the source names at `at`, is a type that a device may lack. A
    /// probe is a snippet that the device's compiler must accept, or else the source has an error.
    pub fn probe_optional_type(&mut self, ty: &Type, at: impl Into<Span>) {
        let (text, extension) = match ty {
            Type::Vector(Scalar::Half, _) => ("typedef half4 @;", "cl_khr_fp16"),
            Type::Vector(Scalar::Double, _) => ("typedef double4 @;", "cl_khr_fp64"),
            Type::Scalar(Scalar::Double) => ("typedef double @;", "cl_khr_fp64"),
            _ => return,
        };
        self.probes.note_extension(extension);
        let name = self.type_name(ty);
        let message = format!("`{name}` needs the extension {extension}, which the device lacks");
        self.probe(text, at, &message, "use `float`, or another device");
    }

    /// Adds a probe that tests whether two declarations may give one name these two types. A probe
    /// is a snippet that the device's compiler must accept, or else the source has an error.
    pub fn probe_compatibility(&mut self, types: [&Qualified; 2], error: &crate::error::Error) {
        let mut records = Records::new();
        if let [Some(one), Some(other)] = types.map(|ty| self.spell_value(ty, &mut records)) {
            let text = format!(
                "{}void @({one}); void @({other});",
                self.definitions(&records)
            );
            self.probe(&text, error.span, &error.message, &error.help);
        }
    }
}

/// Returns the address space that each level of a pointer type states, from the outermost level
/// inwards.
fn spaces(ty: &Qualified) -> impl Iterator<Item = Option<Space>> {
    let levels = std::iter::successors(ty.inner(), |ty| ty.inner());
    levels.map(|ty| ty.qualifiers.space)
}
