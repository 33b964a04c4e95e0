//! Inline assembly, in the form that NVIDIA's compiler takes.

use super::Emitter;
use crate::ir::{Argument, BuiltinCall};

impl Emitter<'_> {
    /// Emits a call of the kind `BuiltinKind::Assembly`. Each output is also an input, so it has a value even if no
    /// instruction writes it. The statement is `volatile`, since a carry may pass from one to the next.
    pub(super) fn assembly(&mut self, call: &BuiltinCall, output_count: usize) {
        let Some(result) = call.result else {
            return;
        };
        let name = self.variable_name(result);
        let mut outputs = Vec::new();
        let mut inputs = Vec::new();
        let mut lanes = Vec::new();
        for (position, argument) in call.arguments.iter().enumerate() {
            let &Argument::Value(value) = argument else {
                continue;
            };
            let ty = self.numeric_type(value);
            let letter = match ty.size() {
                2 => 'h',
                4 => 'r',
                _ => 'l',
            };
            let value = self.expression(value);
            if position < output_count {
                self.line(&format!("{ty} {name}_{position} = {value};"));
                outputs.push(format!("\"+{letter}\"({name}_{position})"));
                lanes.push(format!("(ulong){name}_{position}"));
            } else {
                inputs.push(format!("\"{letter}\"({value})"));
            }
        }
        self.line(&format!(
            "__asm__ volatile(\"{}\" : {} : {});",
            call.name,
            outputs.join(", "),
            inputs.join(", ")
        ));
        let ty = self.module.variables[result].ty;
        let lane_count = ty.numeric().map_or(0, |it| it.lanes);
        lanes.resize(lane_count.into(), "0UL".to_owned());
        let ty = self.type_name(ty);
        self.line(&format!("{ty} {name} = ({ty})({});", lanes.join(", ")));
    }
}
