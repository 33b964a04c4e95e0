//! Running clang, which is the reference.

use crate::folder::Folder;
use std::process::Command;

pub struct Verdict {
    pub is_accepted: bool,
    pub output: String,
    pub errors: String,
}

/// Runs clang on the folder's `main.cl`, for a generic 64-bit device.
pub fn run(folder: &Folder, flags: &[&str]) -> Verdict {
    let done = Command::new("clang")
        .current_dir(&folder.0)
        .args([
            "-x",
            "cl",
            "-target",
            "spir64",
            "-cl-std=CL1.2",
            "-ferror-limit=0",
        ])
        .args(["-Xclang", "-finclude-default-header", "-Ilib", "-Ilib2"])
        .args(flags)
        .arg("main.cl")
        .output()
        .expect("these tests need clang on the PATH");
    Verdict {
        is_accepted: done.status.success(),
        output: String::from_utf8_lossy(&done.stdout).into_owned(),
        errors: String::from_utf8_lossy(&done.stderr).into_owned(),
    }
}

/// Runs clang on a text that has no file beside it.
pub fn run_alone(text: &str, flags: &[&str]) -> Verdict {
    run(&Folder::with(&[("main.cl", text)]), flags)
}

#[track_caller]
pub fn assert_builds(text: &str) {
    let verdict = run_alone(text, &["-fsyntax-only", "-Werror"]);
    assert!(verdict.is_accepted, "{}", verdict.errors);
}
