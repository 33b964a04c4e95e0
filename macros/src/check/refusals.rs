//! Finds the kernels that cannot be checked functions, as far as that shows before their program is built.

use crate::parse::Options;
use crate::read::{Reading, Readings};
use clbind_syntax::KernelDefinition;

/// Returns for each kernel why the checker refuses it, if it does. Each comes with whether Rust lends each
/// of its parameters for writing.
#[cfg_attr(not(feature = "checked"), expect(unused_variables))]
pub fn refusals(
    options: &Options,
    readings: &Readings,
    reading: &Reading,
    kernels: &[(&KernelDefinition, &[bool])],
) -> Vec<Option<String>> {
    #[cfg(feature = "checked")]
    return clbind_checker::refusals(
        &reading.request,
        &clbind_syntax::FileSystem::default(),
        &options.compiler,
        &Vec::from_iter(
            kernels
                .iter()
                .map(|&(definition, writes)| clbind_checker::KernelToCheck { definition, writes }),
        ),
        &|it| readings.show(it),
    );
    #[cfg(not(feature = "checked"))]
    vec![
        Some(
            "a checked function needs clbind's feature `checked`: turn it on, or write `unsafe fn`"
                .to_owned()
        );
        kernels.len()
    ]
}
