//! Running clang: without a shell, under a time limit, and once for a text.

use crate::parse::Options;
use clbind_syntax::Standard;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_LOG_BYTES: u64 = 1 << 20;

/// Each `#[kernel] unsafe fn` is an expansion of its own, and several may share a source.
static LOGS: Mutex<BTreeMap<u64, Result<String, String>>> = Mutex::new(BTreeMap::new());

/// clang's errors for a text. Empty if it has none, or takes too long to tell.
pub(super) fn log(text: &str, standard: Standard, options: &Options) -> Result<String, String> {
    let version = match standard {
        Standard::Cl10 => "1.0",
        Standard::Cl11 => "1.1",
        Standard::Cl12 => "1.2",
        Standard::Cl20 => "2.0",
        Standard::Cl30 => "3.0",
    };
    let mut arguments = format!(
        "-x cl -target spir64 -cl-std=CL{version} -fsyntax-only -Xclang -finclude-default-header \
         -Wno-everything -fno-caret-diagnostics -fno-color-diagnostics -fno-crash-diagnostics \
         -D__OPENCL_VERSION__={}0",
        version.replace('.', "")
    );
    for option in [
        "-cl-fast-relaxed-math",
        "-cl-finite-math-only",
        "-cl-single-precision-constant",
    ] {
        arguments.extend(
            options
                .has_compiler_option(option)
                .then(|| format!(" {option}")),
        );
    }
    let mut hasher = DefaultHasher::new();
    (text, &arguments).hash(&mut hasher);
    let mut logs = LOGS.lock().map_err(|error| error.to_string())?;
    let entry = logs.entry(hasher.finish());
    entry.or_insert_with(|| run(text, &arguments)).clone()
}

fn run(text: &str, arguments: &str) -> Result<String, String> {
    let mut child = Command::new("clang")
        .args(arguments.split(' '))
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| format!("it could not be started ({error})"))?;
    let (text, input, errors) = (text.to_owned(), child.stdin.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    // clang reads all of its input before it says anything, so one thread can do both.
    let talk = thread::Builder::new().spawn(move || {
        let _ = input.map(|mut input| input.write_all(text.as_bytes()));
        let mut log = Vec::new();
        let _ = errors.map(|errors| errors.take(MAX_LOG_BYTES).read_to_end(&mut log));
        sender.send(String::from_utf8_lossy(&log).into_owned())
    });
    let log = talk
        .ok()
        .and_then(|_| receiver.recv_timeout(TIME_LIMIT).ok());
    if log.is_none() {
        let _ = child.kill();
    }
    let status = child.wait().map_err(|error| error.to_string())?;
    match log {
        Some(log)
            if !status.success() && log.contains(": error: ") && !log.starts_with("clang") =>
        {
            Ok(log)
        }
        Some(log) if !status.success() => Err(format!("it ended with {status}: {}", log.trim())),
        _ => Ok(String::new()),
    }
}
