//! Starting another process that must see the same devices.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// To be read before OpenCL is loaded: Khronos's loader cuts `OCL_ICD_FILENAMES` at its first colon.
pub static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(ENVIRONMENT.iter().cloned());
    command
}

/// Also gives the folder of the drivers' caches and clbind's, which the caller removes.
pub fn with_empty_caches(program: impl AsRef<OsStr>) -> (Command, PathBuf) {
    let folder = std::env::temp_dir().join(format!("clbind-caches-{}", std::process::id()));
    let mut command = command(program);
    command
        .env("POCL_CACHE_DIR", folder.join("pocl"))
        .env("CUDA_CACHE_PATH", folder.join("cuda"))
        .env("CLBIND_CACHE", folder.join("clbind"))
        .stderr(Stdio::inherit());
    (command, folder)
}
