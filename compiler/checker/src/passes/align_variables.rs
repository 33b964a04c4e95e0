//! Aligns each variable for all the accesses that may reach it through pointers.
//!
//! The check of a private access then needs only the offset. Testing the address would keep the variable out
//! of registers.

use crate::analysis::Uses;
use crate::ir::Module;

pub fn run(module: &mut Module, uses: &Uses) {
    for id in module.variables.ids() {
        let variable = &mut module.variables[id];
        if let Some(object) = variable.object {
            variable.align = variable.align.max(uses.alignment(object));
        }
    }
}
