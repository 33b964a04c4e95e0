//! Finds the kernels to which clbind cannot add run-time safety checks, as far as that can be told at compile time,
//! before the generics and the device are known.

use crate::parse::Options;
use crate::read::{Reading, Readings};
use clbind_syntax::KernelDefinition;

/// Returns for each kernel why clbind cannot add run-time safety checks to it, or `None` if no reason is found.
/// Each entry of `kernels` has a flag for each parameter, which says whether the kernel may write through it.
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
