//! Gathers a fused kernel's plan and arguments.

use super::plan::{self, ByAddress, Expression, Parameter, Plan};
use super::term::{Caller, Kind, conversion};
use super::{Code, Operand, Operator, Template, Term, Type, program};
use crate::tiling::Tiling;
use clbind::__private::{Argument, Function, GridSource, launch_at};
use clbind::{Grid, Queue, Result};
use std::panic::Location;

/// A launch in the making. The kernel's own parameters come first and in order, and then its inputs.
#[must_use]
pub struct Launch<'a> {
    plan: Plan,
    arguments: Vec<Argument<'a>>,
    addresses: Vec<Option<*const ()>>,
    grid: Grid,
    caller: Caller,
}

impl<'a> Launch<'a> {
    /// `own` are the kernel's parameters ahead of `n`, which is `len`, and `chunk`.
    pub fn new(
        template: &'static Template,
        tiling: &Tiling,
        len: usize,
        own: &[(&'static str, Operand<'a>)],
    ) -> Self {
        let plan = Plan {
            template: ByAddress(template),
            numbers: vec![
                ("GROUP", tiling.group),
                ("RUN", tiling.run),
                ("ROUNDS", tiling.rounds),
                ("HAS_WARPS", tiling.has_warps.into()),
            ],
            typedefs: Vec::new(),
            parameters: Vec::new(),
            macros: Vec::new(),
            // A CPU's compiler makes better vectors of the elements themselves.
            word: if tiling.group > 1 { 16 } else { 0 },
            run: tiling.run,
        };
        let items = tiling.chunks(len).saturating_mul(tiling.group);
        let mut this = Self {
            plan,
            arguments: Vec::new(),
            addresses: Vec::new(),
            caller: None,
            grid: Grid::new(items).local(tiling.group),
        };
        let last = [("n", len), ("chunk", tiling.chunk())].map(|it| (it.0, Operand::size(it.1)));
        for (name, operand) in own.iter().chain(&last) {
            this.push(Some(name), operand);
        }
        this
    }

    pub fn flag(mut self, name: &'static str, is_set: bool) -> Self {
        self.plan.numbers.push((name, is_set.into()));
        self
    }

    /// Defines the type `Sum`, and `COMBINE` on it.
    pub fn operator(mut self, operator: Operator, ty: Type) -> Self {
        let expression = |ty, kind| Expression { ty: Some(ty), kind };
        let call = |code, ty| {
            let operands = ["a", "b"].map(|word| expression(ty, plan::Kind::Word(word)));
            let call = expression(ty, plan::Kind::Call(code, operands.into()));
            match code {
                Code::Function(_) => expression(ty, plan::Kind::Call(conversion(), vec![call])),
                _ => call,
            }
        };
        let inner = operator.of_values.map(|(code, ty)| call(code, ty));
        let macros = &mut self.plan.macros;
        macros.extend(inner.map(|inner| ("COMBINE_VALUES(a, b)", inner)));
        macros.push(("COMBINE(a, b)", call(operator.code, ty)));
        self.plan.typedefs.push(("Sum", ty));
        self.caller = self.caller.or(operator.caller);
        self
    }

    /// Defines a macro, such as `INPUT(AT)`.
    pub fn input(mut self, head: &'static str, term: &Term<'a>) -> Self {
        let expression = self.lower(term, false);
        self.plan.macros.push((head, expression));
        self
    }

    /// # Safety
    /// Each input has the items that the kernel takes, its formulas stay inside their memory, and the
    /// kernel's own parameters are as its source asks.
    pub unsafe fn run(mut self, queue: &Queue) -> Result<()> {
        super::refusal::check(&self.plan)?;
        let (instance, function) = (program::instance(self.plan), Function::plain(0, false));
        let (grid, caller) = (
            GridSource::Caller(self.grid),
            self.caller.unwrap_or(Location::caller()),
        );
        // SAFETY: the instance's signature was made from these arguments, and the caller's promise.
        unsafe {
            launch_at(
                caller,
                queue,
                instance,
                &function,
                grid,
                &mut self.arguments,
            )
        }
    }

    fn push(&mut self, name: Option<&'static str>, operand: &Operand<'a>) -> usize {
        let mut known = self.addresses.iter();
        if name.is_none()
            && let Some(index) = known.position(|&it| it.is_some() && it == operand.address)
        {
            return index;
        }
        self.plan.parameters.push(Parameter {
            name,
            ty: operand.ty,
            passing: operand.passing,
            is_array: false,
        });
        self.arguments.push(operand.argument);
        self.addresses.push(operand.address);
        self.arguments.len() - 1
    }

    fn lower(&mut self, term: &Term<'a>, is_next: bool) -> Expression {
        self.caller = self.caller.or(term.caller);
        let kind = match &term.kind {
            Kind::Whole(operand) => plan::Kind::Parameter(self.push(None, operand)),
            Kind::First(operand) => plan::Kind::First(self.push(None, operand)),
            Kind::Elements(operand) => {
                let of = self.push(None, operand);
                self.plan.parameters[of].is_array = true;
                plan::Kind::Element { of, is_next }
            }
            Kind::Index(_) => plan::Kind::Word(if is_next { "NEXT_INDEX" } else { "i" }),
            Kind::Next(term) => return self.lower(term, true),
            Kind::Call(code, arguments) => {
                let arguments = arguments.iter().map(|term| self.lower(term, is_next));
                plan::Kind::Call(*code, arguments.collect())
            }
        };
        Expression { ty: term.ty, kind }
    }
}
