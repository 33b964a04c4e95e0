//! This module types calls of the source's functions and of built-in ones.

use super::overload::best_candidate;
use super::{Checker, Class, plain_type};
use crate::builtin::{self, Builtin, Effect, Suffix};
use crate::tree::{Callee, ExpressionId, ExpressionKind, FunctionId};
use clbind_model::{Qualified, Scalar, Span, Type, counted};
use std::sync::Arc;

impl Checker {
    /// Adds a call of `name`. The callee is one of `functions`, which are the source's overloads of
    /// that name, or a built-in function.
    pub fn call(
        &mut self,
        name: &str,
        functions: &[FunctionId],
        mut arguments: Vec<ExpressionId>,
        span: Span,
    ) -> ExpressionId {
        for argument in &mut arguments {
            *argument = self.operand(*argument);
        }
        let is_overloaded = functions
            .iter()
            .any(|&id| self.tree.function(id).is_overloadable());
        let builtin = if functions.is_empty() || is_overloaded {
            builtin::find(name)
        } else {
            None
        };
        let given = arguments.clone();
        let row = builtin.as_ref().map(|(row, _)| *row);
        let (callee, ty) = match (functions, &builtin) {
            (&[only], None) => (
                Some(Callee::Function(only)),
                self.direct_call(only, &mut arguments, span),
            ),
            ([], Some((row, suffix)))
                if matches!(
                    row.effect,
                    Effect::Convert | Effect::Reinterpret | Effect::Print
                ) =>
            {
                (
                    Some(Callee::Builtin(row, name.into())),
                    self.conversion_or_printf_call(name, row, suffix, &mut arguments, span),
                )
            }
            _ => self.overloaded_call(name, functions, builtin, &mut arguments, span),
        };
        let is_resolved = !matches!(ty.bare, Type::Error(_));
        match (functions, row) {
            ([], Some(row)) => self.probe_builtin(name, row, &given, is_resolved, span),
            (_, None) if is_overloaded && !is_resolved => {
                self.probe_overloads(name, functions, &given, span);
            }
            _ => {}
        }
        self.require_complete(&ty, span);
        let kind = callee.map_or(ExpressionKind::Unknown, |callee| {
            ExpressionKind::Call(callee, arguments.into())
        });
        self.add(kind, ty, span)
    }

    /// Returns a function's result type, followed by the types of its parameters.
    fn types_of(&self, id: FunctionId) -> Vec<Arc<Qualified>> {
        let function = self.tree.function(id);
        let parameters = function
            .parameters
            .iter()
            .map(|&id| self.tree.variable(id).ty.clone());
        [self.unqualified(&function.returns)]
            .into_iter()
            .chain(parameters)
            .collect()
    }

    /// Returns whether the function `id` takes exactly these parameter types. If so, a declaration
    /// with these types declares `id` again, and is not a new overload.
    pub fn has_same_parameters(&self, id: FunctionId, parameters: &[Arc<Qualified>]) -> bool {
        let is_same = |(a, b): (&Arc<Qualified>, &Arc<Qualified>)| {
            let constness = |ty: &Type| {
                ty.inner()
                    .map(|to| (to.qualifiers.is_const, to.qualifiers.is_volatile))
            };
            self.is_same(a, b)
                && constness(a) == constness(b)
                && a.qualifiers.access == b.qualifiers.access
        };
        let types = self.types_of(id);
        types.len() == parameters.len() + 1 && types[1..].iter().zip(parameters).all(is_same)
    }

    /// Converts the arguments for a call of a function that is not overloaded, and returns the
    /// call's type.
    fn direct_call(
        &mut self,
        id: FunctionId,
        arguments: &mut [ExpressionId],
        span: Span,
    ) -> Arc<Qualified> {
        let types = self.types_of(id);
        match types.len() - 1 {
            wanted if wanted == arguments.len() => {}
            wanted => {
                return self.report_argument_count(
                    &self.tree.function(id).name.clone(),
                    &[wanted],
                    arguments.len(),
                    span,
                );
            }
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter = self.tree.function(id).parameters[index];
            if self.private_arrays.contains(&parameter) {
                let ty = self.parameter_type(parameter);
                self.probe_conversion(argument, &ty, false, self.tree[argument].span);
            }
        }
        for (argument, ty) in arguments.iter_mut().zip(&types[1..]) {
            *argument = self.convert_as_if_assigned(*argument, ty, self.tree[*argument].span);
        }
        types[0].clone()
    }

    /// Reports a call with `given` arguments where one of the counts in `wanted` is needed, and
    /// returns the error as a type.
    fn report_argument_count(
        &mut self,
        name: &str,
        wanted: &[usize],
        given: usize,
        span: Span,
    ) -> Arc<Qualified> {
        let least = wanted.iter().min().unwrap_or(&0);
        let most = wanted.iter().max().unwrap_or(&0);
        let from = if least < most {
            format!("{least} to ")
        } else {
            String::new()
        };
        let message = format!(
            "`{name}` takes {from}{}, but is given {given}",
            counted(most, "argument")
        );
        self.report_as_type(
            span,
            message,
            if given < *least {
                "add the missing ones"
            } else {
                "remove the extra ones"
            },
        )
    }

    /// Returns the message for a call whose arguments fit no overload.
    pub(super) fn no_overload_message(&self, name: &str, arguments: &[ExpressionId]) -> String {
        let types = Vec::from_iter(
            arguments
                .iter()
                .map(|&id| self.type_name(&self.tree[id].ty)),
        );
        format!("no form of `{name}` takes `({})`", types.join(", "))
    }

    fn report_no_overload(
        &mut self,
        name: &str,
        arguments: &[ExpressionId],
        span: Span,
    ) -> Arc<Qualified> {
        self.report_as_type(
            span,
            self.no_overload_message(name, arguments),
            "check which arguments are pointers, and give vectors the same type",
        )
    }

    /// Checks a call of `convert_T`, `as_T` or `printf`, which no list of overloads describes, and
    /// returns its type.
    fn conversion_or_printf_call(
        &mut self,
        name: &str,
        row: &Builtin,
        suffix: &Suffix,
        arguments: &mut [ExpressionId],
        span: Span,
    ) -> Arc<Qualified> {
        let Suffix::Target(target) = suffix else {
            for argument in arguments.iter_mut().skip(1) {
                *argument = self.promote(*argument);
            }
            return self.number_type(Scalar::Int, 1);
        };
        let &mut [argument] = arguments else {
            return self.report_argument_count(name, &[1], arguments.len(), span);
        };
        let fits = match (row.effect, self.class_of(argument), self.class(target)) {
            (Effect::Convert, Class::Number(_, 1), Class::Number(_, 2..)) => {
                return self.undetermined_type(span, arguments);
            }
            (Effect::Convert, Class::Number(_, m), Class::Number(_, n)) => m == n,
            (Effect::Reinterpret, Class::Number(a, m), Class::Number(b, n))
                if a.vector_size(m) == b.vector_size(n) =>
            {
                true
            }
            // Where a driver defines `as_T` by overloads and not as a macro, a scalar argument is
            // converted first. Also, `size_t` may have 32 bits.
            (Effect::Reinterpret, Class::Number(_, 1) | Class::Pointer | Class::Record, _) => {
                return self.undetermined_type(span, arguments);
            }
            (_, Class::Unknown | Class::Other, _) => true,
            _ => false,
        };
        if fits {
            plain_type(target.clone())
        } else {
            self.report_no_overload(name, arguments, span)
        }
    }

    /// Chooses among the source's and the built-in overloads, and converts the arguments. Returns
    /// the callee, if it is known, and the call's type.
    fn overloaded_call(
        &mut self,
        name: &str,
        functions: &[FunctionId],
        builtin: Option<(&'static Builtin, Suffix)>,
        arguments: &mut [ExpressionId],
        span: Span,
    ) -> (Option<Callee>, Arc<Qualified>) {
        let from_source = functions
            .iter()
            .filter_map(|&id| self.candidate(&Callee::Function(id), self.types_of(id), arguments));
        let mut candidates = Vec::from_iter(from_source);
        let mut callee = None;
        if let Some((row, suffix)) = &builtin {
            self.uses_2_0 |= row.is_new_in_2_0;
            let builtin_callee = Callee::Builtin(row, name.into());
            candidates.extend(self.builtin_candidates(&builtin_callee, row, suffix, arguments));
            callee = functions.is_empty().then_some(builtin_callee);
        }
        let has_candidates = !candidates.is_empty();
        if let Some(chosen) = best_candidate(candidates) {
            for (argument, ty) in arguments.iter_mut().zip(&chosen.types[1..]) {
                *argument = self.convert(*argument, ty);
            }
            return (Some(chosen.callee), chosen.types[0].clone());
        }
        let Some((row, _)) = builtin.filter(|_| functions.is_empty() && !has_candidates) else {
            return (callee, self.undetermined_type(span, arguments));
        };
        let counts = Vec::from_iter(row.forms.iter().map(|form| form.len() - 1));
        // Extensions add overloads to these functions, so a call that fits no known one may be
        // valid.
        let is_extended = matches!(row.effect, Effect::ImageRead | Effect::ImageWrite)
            && counts.iter().all(|&n| n < arguments.len())
            || name == "dot"
            || name.starts_with("native_")
            || name.starts_with("half_")
            || row.is_extension
            || row.effect == Effect::Collective;
        let is_undetermined = |&id: &ExpressionId| {
            self.class_of(id) == Class::Unknown || matches!(self.tree[id].ty.bare, Type::Opaque(_))
        };
        // If a function has only one overload, C merely warns of a pointer that is passed for an
        // integer.
        let ty = if counts.iter().all(|&n| n > arguments.len())
            || !counts.contains(&arguments.len()) && !is_extended
        {
            self.report_argument_count(name, &counts, arguments.len(), span)
        } else if is_extended
            || row.scalars.len() * row.forms.len() == 1 && row.lanes == [1]
            || arguments.iter().any(is_undetermined)
        {
            self.undetermined_type(span, arguments)
        } else {
            self.report_no_overload(name, arguments, span)
        };
        (callee, ty)
    }
}
