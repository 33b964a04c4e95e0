//! Running a test in a process of its own, for what a process settles only once.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::LazyLock;

const MARKER: &str = "CLBIND_TEST_CHILD";

/// To be read before OpenCL is loaded: Khronos's loader cuts `OCL_ICD_FILENAMES` at its first colon.
pub(crate) static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// Whether this process was started by [`in_child`].
#[must_use]
pub fn is_child() -> bool {
    std::env::var_os(MARKER).is_some()
}

/// Runs the calling test again in a new process with these environment variables, and there runs
/// `body`. A test may call this several times: each child runs only its own call's `body`.
#[track_caller]
pub fn in_child(variables: &[(&str, &dyn AsRef<OsStr>)], body: impl FnOnce()) {
    print!("{}", said_by_child(variables, body).unwrap_or_default());
}

/// As [`in_child`], and gives the parent what the child printed.
#[track_caller]
pub fn said_by_child(
    variables: &[(&str, &dyn AsRef<OsStr>)],
    body: impl FnOnce(),
) -> Option<String> {
    let variables: Vec<_> = variables.iter().map(|(k, v)| (k, v.as_ref())).collect();
    let this_call = format!("{} {variables:?}", std::panic::Location::caller());
    if let Ok(wanted) = std::env::var(MARKER) {
        if wanted == this_call {
            body();
            println!("{MARKER} is done");
        }
        return None;
    }
    let thread = std::thread::current();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap(), "--nocapture"])
        .envs(ENVIRONMENT.iter().cloned())
        .env(MARKER, this_call)
        .envs(variables)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let is_done = said.contains(&format!("{MARKER} is done"));
    assert!(
        output.status.success() && is_done,
        "{}\n{said}",
        output.status
    );
    Some(said.into_owned())
}
