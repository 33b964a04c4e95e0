//! Makes a work-group fill the local memory that it reads with zeros before it starts.
//!
//! The kernel could otherwise see an earlier kernel's data. A compiler could also assume another value at each use of
//! memory that nothing has written, and so let an index differ between its check and its access.

use crate::analysis::Uses;
use crate::ir::Module;
use clbind_model::Space;

pub fn run(module: &mut Module, uses: &Uses) {
    let is_local = |&id: &_| module.objects[id].space == Space::Local;
    let local = module.objects.ids().filter(is_local);
    let cleared = local.filter(|&id| uses.is_read(id)).collect();
    if let Some(kernel) = module.checked_kernel_mut() {
        kernel.cleared = cleared;
    }
}
