//! Asking clang about many sources at once.

use std::fs;
use std::path::PathBuf;
use std::process::{self, Command};

/// Later versions of clang make errors of these warnings. The test judges alike with each version.
const WARNINGS: [&str; 2] = ["-Werror=int-conversion", "-Werror=implicit-int"];

/// For each source, clang's first error under these options.
pub fn first_errors(sources: &[String], options: &str) -> Vec<Option<String>> {
    if sources.is_empty() {
        return Vec::new();
    }
    let thread = std::thread::current().id();
    let name = format!("edits-{}-{thread:?}", process::id());
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    let files = Vec::from_iter((0..sources.len()).map(|index| format!("{index}.cl")));
    for (file, source) in files.iter().zip(sources) {
        fs::write(folder.join(file), source).unwrap();
    }
    // Unlike clang's driver, its front end reads all the files in one process.
    let done = Command::new("clang")
        .current_dir(&folder)
        // Some edits crash clang, and its stack trace would take a second to print.
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .args(["-cc1", "-triple", "spir64", "-fsyntax-only"])
        .args(["-finclude-default-header", "-fdeclare-opencl-builtins"])
        .args(["-fno-caret-diagnostics", "-internal-isystem", &HEADERS])
        .args(WARNINGS)
        .args(options.split(' '))
        .args(&files)
        .output()
        .expect("this test needs clang on the PATH");
    fs::remove_dir_all(&folder).unwrap();

    // A crash or a fatal error keeps clang from judging the later files.
    let log = String::from_utf8_lossy(&done.stderr);
    if !matches!(done.status.code(), Some(0 | 1)) || log.contains("fatal error") {
        if sources.len() == 1 {
            return vec![Some(log.into_owned())];
        }
        let (first, second) = sources.split_at(sources.len() / 2);
        return [first_errors(first, options), first_errors(second, options)].concat();
    }
    let errors = Vec::from_iter(log.lines().filter(|line| line.contains("error: ")));
    let first_of = |file: &String| {
        let error = errors.iter().find(|error| error.starts_with(file))?;
        Some(error[file.len() + 1..].to_owned())
    };
    files.iter().map(first_of).collect()
}

/// The folder of clang's own headers.
static HEADERS: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    let done = Command::new("clang").arg("-print-resource-dir").output();
    let output = done.expect("this test needs clang on the PATH").stdout;
    format!("{}/include", String::from_utf8_lossy(&output).trim())
});
