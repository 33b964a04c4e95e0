//! Filters a source's compiler options, so that a checked program is built with none that could remove a check.

/// The options that are passed on to the compiler, since they cannot remove a check.
const KEPT: [&str; 10] = [
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-uniform-work-group-size",
];

/// The options that are accepted but not passed on. Each either has no effect on the emitted program, or lets the
/// compiler assume that no float is NaN, from which it may conclude anything about an index.
const DROPPED: [&str; 7] = [
    "-w",
    "-Werror",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-kernel-arg-info",
    "-cl-single-precision-constant",
    "-cl-finite-math-only",
];

/// Returns the options with which to build a checked program whose source asks for `options`.
///
/// # Errors
/// Fails if an option is not known to be harmless. The message names the option and ends in "Remove it", with no
/// full stop, so that the caller can add another way to fix it.
pub fn checked_options(options: &str) -> Result<String, String> {
    let mut kept = vec!["-w"];
    for option in options.split_whitespace() {
        match KEPT.iter().find(|known| known.eq_ignore_ascii_case(option)) {
            Some(known) => kept.push(known),
            None if option == "-cl-fast-relaxed-math" => kept.push("-cl-unsafe-math-optimizations"),
            None if DROPPED.contains(&option) => {}
            None => {
                return Err(format!(
                    "the option `{option}` could undo a check. Remove it"
                ));
            }
        }
    }
    Ok(kept.join(" "))
}
