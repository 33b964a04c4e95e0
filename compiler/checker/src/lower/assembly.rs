//! Inline assembly, which is accepted if it only computes with integers in registers.

use super::Lowerer;
use super::place::{Location, Place};
use super::ptx::{self, Operand};
use super::types::numeric;
use crate::ir::{Argument, BuiltinCall, BuiltinKind, ExpressionId, Numeric, StatementKind};
use crate::refusal::{Result, refuse};
use clbind_model::{Scalar, Span};
use clbind_syntax::tree::{self, Assembly, Constant};

/// The most outputs that a statement may have, which is the most lanes of a vector.
const MAX_OUTPUTS: usize = 16;

/// An `asm` statement's text, taken apart.
#[derive(Default)]
struct Parts {
    template: String,
    outputs: Vec<(String, tree::ExpressionId)>,
    inputs: Vec<(String, tree::ExpressionId)>,
}

impl Parts {
    /// Returns `None` for a statement with named operands, labels or clobbered registers.
    fn of(assembly: &Assembly) -> Option<Self> {
        let mut parts = Self::default();
        let mut colons = 0;
        for (text, operand) in &assembly.parts {
            let mut last_string = "";
            // The strings are the pieces at odd positions. A string with a quote in it matches nothing that is accepted.
            for (position, piece) in text.split('"').enumerate() {
                match (position % 2, colons) {
                    (0, _) if piece.contains('[') || piece.contains("goto") => return None,
                    (0, _) => colons += piece.matches(':').count(),
                    (_, 0) => parts.template += &piece.replace("\\n", " ").replace("\\t", " "),
                    (_, 1 | 2) => last_string = piece,
                    (_, 3) if matches!(piece, "memory" | "cc") => {}
                    _ => return None,
                }
            }
            match (*operand, colons) {
                (None, _) => {}
                (Some(id), 1) => parts.outputs.push((last_string.to_owned(), id)),
                (Some(id), 2) => parts.inputs.push((last_string.to_owned(), id)),
                (Some(_), _) => return None,
            }
        }
        Some(parts)
    }
}

/// The type of the register that a constraint of PTX asks for.
fn register_type(constraint: &str) -> Option<Numeric> {
    Some(Numeric::scalar(match constraint {
        "h" => Scalar::Ushort,
        "r" => Scalar::Uint,
        "l" => Scalar::Ulong,
        _ => return None,
    }))
}

fn refuse_assembly<T>(span: Span, part: &str) -> Result<T> {
    let message = format!("inline assembly could do anything, and clbind does not know {part}");
    let help = "keep to PTX's arithmetic on integers in registers, or choose the source's portable branch with `undefine`";
    refuse(span, message, help)
}

impl Lowerer<'_> {
    pub(super) fn assembly(&mut self, assembly: &Assembly) -> Result<()> {
        let span = self.ir.span;
        let parts = Parts::of(assembly).filter(|it| (1..=MAX_OUTPUTS).contains(&it.outputs.len()));
        let Some(parts) = parts else {
            return refuse_assembly(span, "this form of it");
        };
        let mut places = Vec::new();
        let mut registers = Vec::new();
        for (constraint, id) in &parts.outputs {
            let (place, initial) =
                self.full_expression(*id, |this| this.output(constraint, *id))?;
            places.push(place);
            registers.push(initial);
        }
        let mut operands = Vec::from_iter((0..places.len()).map(Operand::Register));
        for (constraint, id) in &parts.inputs {
            let tied = constraint
                .parse::<usize>()
                .ok()
                .filter(|&it| it < places.len());
            operands.push(match (&**constraint, self.tree[*id].value, tied) {
                ("n" | "i", Some(Constant::Integer(value)), _) => Operand::Constant(value),
                (_, _, Some(output)) => {
                    let ty = self.ir.numeric_type(registers[output]);
                    registers[output] = self.input(Some(ty), constraint, *id)?;
                    Operand::Register(output)
                }
                _ => {
                    registers.push(self.input(register_type(constraint), constraint, *id)?);
                    Operand::Register(registers.len() - 1)
                }
            });
        }
        let text = ptx::rewrite(&parts.template, &operands, places.len())
            .or_else(|instruction| refuse_assembly(span, &format!("`{instruction}`")))?;

        self.ir.span = span;
        let lanes = places.len().next_power_of_two().max(2) as u8;
        let result = self.ir.temporary(Numeric::ULONG.with_lanes(lanes).into());
        self.ir.push(StatementKind::Builtin(BuiltinCall {
            result: Some(result),
            name: text.into(),
            kind: BuiltinKind::Assembly {
                outputs: places.len() as u8,
            },
            arguments: registers.into_iter().map(Argument::Value).collect(),
            guards: Vec::new(),
        }));
        let result = self.ir.variable(result);
        for (lane, place) in (0..).zip(places) {
            let bits = self.ir.lane(result, lane);
            let ty = place.ty.numeric().unwrap_or(Numeric::INT).lane();
            let value = self.ir.convert(bits, ty);
            self.write(place, value, span);
        }
        Ok(())
    }

    /// Fails unless an operand is a scalar integer and its constraint has given a `register`. Returns that.
    fn register_for(
        &self,
        register: Option<Numeric>,
        constraint: &str,
        id: tree::ExpressionId,
    ) -> Result<Numeric> {
        let expression = &self.tree[id];
        let ty = numeric(self.tree, &expression.ty).filter(|it| !it.is_float() && !it.is_vector());
        match ty.and(register) {
            Some(register) => Ok(register),
            None => refuse_assembly(
                expression.span,
                &format!("`\"{constraint}\"` for this operand"),
            ),
        }
    }

    fn input(
        &mut self,
        register: Option<Numeric>,
        constraint: &str,
        id: tree::ExpressionId,
    ) -> Result<ExpressionId> {
        let register = self.register_for(register, constraint, id)?;
        let value = self.full_expression(id, |this| this.value(id))?;
        let value = self.ir.convert(value, register);
        Ok(self.ir.copy(value))
    }

    /// Returns an output's place, and the value with which its register starts.
    fn output(
        &mut self,
        constraint: &str,
        id: tree::ExpressionId,
    ) -> Result<(Place, ExpressionId)> {
        let letter = constraint
            .strip_prefix(['=', '+'])
            .map(|it| it.trim_start_matches('&'));
        let register = letter
            .and_then(register_type)
            .filter(|_| self.tree.is_lvalue(id));
        let register = self.register_for(register, constraint, id)?;
        let mut place = self.place(id)?;
        // The operands that follow could change what the pointer is computed from.
        if let Location::Memory(memory) = &mut place.location {
            if memory.lane_check.is_some() {
                return refuse_assembly(place.span, "a lane that is chosen at run time");
            }
            memory.pointer = self.ir.copy(memory.pointer);
        }
        let initial = match constraint.starts_with('+') {
            true => self.read(&mut place)?,
            false => self.ir.number(0, register),
        };
        // The write comes after other statements, so it gets a check of its own.
        if let Location::Memory(memory) = &mut place.location {
            memory.bounds_check = None;
        }
        let initial = self.ir.convert(initial, register);
        Ok((place, self.ir.copy(initial)))
    }
}
