//! What it costs to look for data races.

use crate::Outcome;
use crate::checked::{print_mean, side_for, time_first_launches, time_forms};
use crate::ordinary::{Form, NAMES, SCATTERING_NAMES, TUNED_NAMES, prepare};
use clbind::Queue;

/// Times `races(deny)` for the kernels that a launch proves free of races, and then for those that it must watch.
pub fn run(queue: &Queue) -> Outcome {
    for names in [&[&NAMES[..], &TUNED_NAMES].concat()[..], &SCATTERING_NAMES] {
        let ratio = |name: &&str| {
            let (launch, len) = prepare(queue, name, side_for(queue))?;
            time_forms(queue, name, &launch, len, [Form::Allowing, Form::Denying])
        };
        print_mean(&names.iter().map(ratio).collect::<Outcome<Vec<_>>>()?);
    }
    Ok(())
}

/// Times the proof with which a debug build starts each kernel.
pub fn first_launches(_: &Queue) -> Outcome {
    let ratio = |name| time_first_launches(&[name], [Form::Allowing, Form::Checked]);
    let names = NAMES.into_iter().chain(TUNED_NAMES);
    print_mean(&names.map(ratio).collect::<Outcome<Vec<_>>>()?);
    Ok(())
}
