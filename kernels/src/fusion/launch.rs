//! Prepares the launch of a fused kernel, which is a kernel template combined at run time with the caller's input
//! expressions. It collects the arguments, and the `FusionPlan` that determines the program's text.

use super::plan::{self, ByAddress, Expression, FusionPlan, Parameter};
use super::term::{Caller, Kind, conversion};
use super::{Code, Operand, Operator, Template, Term, Type, program};
use crate::tiling::Tiling;
use clbind::__private::{Argument, Function, GridSource, Races, launch_at};
use clbind::{Grid, Queue, Result};
use std::panic::Location;

/// The room that a launch reserves for its parameters and for its macros, so that their lists seldom grow.
const USUAL_ENTRIES: usize = 12;

/// A builder for one launch of a fused kernel, which is a kernel template combined at run time with the caller's
/// input expressions. The kernel takes the template's own parameters first, in order, and then the parameters that
/// the inputs need.
#[must_use]
pub struct FusedLaunch<'a> {
    plan: FusionPlan,
    arguments: Vec<Argument<'a>>,
    /// For each argument, the address of its `Slice`, or `None` for a value.
    addresses: Vec<Option<*const ()>>,
    grid: Grid,
    caller: Caller,
}

impl<'a> FusedLaunch<'a> {
    /// Starts a launch of the kernel `template` over `len` items. `parameters` are the kernel's first parameters.
    /// Two more follow them: `n`, which is `len`, and `chunk`, the number of items for each work-group.
    pub fn new(
        template: &'static Template,
        tiling: &Tiling,
        len: usize,
        parameters: &[(&'static str, Operand<'a>)],
    ) -> Self {
        let plan = FusionPlan {
            template: ByAddress(template),
            numbers: vec![
                ("GROUP", tiling.group),
                ("RUN", tiling.run),
                ("ROUNDS", tiling.rounds),
                ("HAS_WARPS", tiling.has_warps.into()),
            ],
            typedefs: Vec::new(),
            parameters: Vec::with_capacity(USUAL_ENTRIES),
            macros: Vec::with_capacity(USUAL_ENTRIES),
            // Work-groups of one work-item are meant for CPUs. A CPU's compiler vectorises better if it sees the
            // elements themselves, so there they are not loaded as wider integer words.
            word: if tiling.group > 1 { 16 } else { 0 },
            run: tiling.run,
        };
        let items = tiling.chunks(len).saturating_mul(tiling.group);
        let mut this = Self {
            plan,
            arguments: Vec::with_capacity(USUAL_ENTRIES),
            addresses: Vec::with_capacity(USUAL_ENTRIES),
            caller: None,
            grid: Grid::new(items).local(tiling.group),
        };
        let last = [("n", len), ("chunk", tiling.chunk())].map(|it| (it.0, Operand::size(it.1)));
        for (name, operand) in parameters.iter().chain(&last) {
            this.push(Some(name), operand);
        }
        this
    }

    /// Defines the macro `name` as 1 or 0.
    pub fn flag(self, name: &'static str, is_set: bool) -> Self {
        self.number(name, is_set.into())
    }

    /// Defines the macro `name` as `number`.
    pub fn number(mut self, name: &'static str, number: usize) -> Self {
        self.plan.numbers.push((name, number));
        self
    }

    /// Defines `Sum` as the type `ty`, and the macro `COMBINE` as `operator` on it.
    pub fn operator(mut self, operator: Operator, ty: Type) -> Self {
        let expression = |ty, kind| Expression { ty: Some(ty), kind };
        let call = |code, ty| {
            let operands = ["a", "b"].map(|word| expression(ty, plan::Kind::Identifier(word)));
            let call = expression(ty, plan::Kind::Call(code, operands.into()));
            match code {
                Code::Function(_) => expression(ty, plan::Kind::Call(conversion(), vec![call])),
                _ => call,
            }
        };
        let inner = operator.inner.map(|(code, ty)| call(code, ty));
        let macros = &mut self.plan.macros;
        macros.extend(inner.map(|inner| ("COMBINE_VALUES(a, b)", inner)));
        macros.push(("COMBINE(a, b)", call(operator.code, ty)));
        self.plan.typedefs.push(("Sum", ty));
        self.caller = self.caller.or(operator.caller);
        self
    }

    /// Defines an OpenCL C macro that computes one item of the expression `term`. `head` is the macro's name and
    /// parameter list, such as `INPUT(AT)`.
    pub fn input(mut self, head: &'static str, term: &Term<'a>) -> Self {
        let expression = self.lower(term, false);
        self.plan.macros.push((head, expression));
        self
    }

    /// Builds the kernel if it is new, and enqueues it.
    ///
    /// # Safety
    /// Each input expression must have all the items that the kernel reads, and each unchecked `InlineFunction` in
    /// it must stay inside the memory that it is given. The arguments that were passed to `new` must be as the
    /// template's OpenCL C source describes them.
    pub unsafe fn run(mut self, queue: &Queue) -> Result<()> {
        let item_bytes = super::refusal::largest_item(&self.plan);
        super::refusal::check(&self.plan, item_bytes)?;
        super::refusal::check_operands(&self.plan, queue.device())?;
        let instance = program::instance(self.plan);
        let function = Function::plain(0, false, Races::Ignore);
        let grid = GridSource::Caller(self.grid);
        let caller = self.caller.unwrap_or(Location::caller());
        // SAFETY: the kernel signature in `instance` was made from these arguments, and the caller vouches for the
        // kernel's accesses.
        let outcome = unsafe {
            launch_at(
                caller,
                queue,
                instance,
                &function,
                grid,
                &mut self.arguments,
            )
        };
        outcome.map_err(|error| super::refusal::explain(error, item_bytes, queue.device()))
    }

    /// Adds a kernel parameter and its argument, and returns their index. `name` is `None` for a parameter that an
    /// input expression needs. If such a parameter's memory is passed already, the existing index is returned.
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

    /// Converts `term` to an `Expression`, which refers to kernel parameters by index, and adds the term's memory
    /// and values as kernel arguments. With `is_next`, the expression computes the item after the current one.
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
            Kind::Index(_) => plan::Kind::Identifier(if is_next { "NEXT_INDEX" } else { "i" }),
            Kind::Next(term) => return self.lower(term, true),
            Kind::Call(code, arguments) => {
                let arguments = arguments.iter().map(|term| self.lower(term, is_next));
                plan::Kind::Call(*code, arguments.collect())
            }
        };
        Expression { ty: term.ty, kind }
    }
}
