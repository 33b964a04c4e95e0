//! Starting another process that must see the same devices.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::LazyLock;

/// To be read before OpenCL is loaded: Khronos's loader cuts `OCL_ICD_FILENAMES` at its first colon.
pub static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(ENVIRONMENT.iter().cloned());
    command
}
