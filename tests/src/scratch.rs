//! A user's crate, written for one test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A binary crate that depends on clbind with no features.
pub struct Scratch {
    /// The folder of its `Cargo.toml`.
    pub root: PathBuf,
    /// Shared by all such crates, so that clbind is built once.
    pub target: PathBuf,
}

impl Scratch {
    /// An empty crate in `parent`, in a folder of this name.
    #[must_use]
    pub fn new(parent: &str, folder: &str) -> Self {
        let (root, target) = (
            Path::new(parent).join(folder),
            Path::new(parent).join("target"),
        );
        let _ = fs::remove_dir_all(&root);
        let scratch = Self { root, target };
        let name: String = folder.chars().filter(char::is_ascii_alphanumeric).collect();
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let runtime = workspace.join("runtime");
        let manifest = format!(
            "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n\
             [dependencies]\nclbind = {{ path = {runtime:?} }}\n"
        );
        scratch.write("Cargo.toml", manifest);
        scratch.write(
            "Cargo.lock",
            fs::read(workspace.join("Cargo.lock")).unwrap(),
        );
        scratch
    }

    /// Writes one of its files.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Adds a line to its dependencies.
    pub fn depend_on(&self, line: &str) {
        let manifest = fs::read_to_string(self.root.join("Cargo.toml")).unwrap();
        self.write("Cargo.toml", format!("{manifest}{line}\n"));
    }

    /// A Cargo command in it.
    #[must_use]
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command
            .args(["--offline", "--quiet"])
            .args(arguments.split(' '))
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", &self.target)
            .env("CARGO_TERM_COLOR", "never")
            .env_remove("CARGO_PRIMARY_PACKAGE")
            .env_remove("CLBIND_CHECK")
            .env_remove("OUT_DIR");
        command
    }

    /// What a command prints, once it has succeeded.
    #[track_caller]
    pub fn succeeds(command: &mut Command) -> String {
        let output = command.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{printed}\n{errors}");
        printed
    }

    /// A command's errors, once it has failed.
    #[track_caller]
    pub fn fails(command: &mut Command) -> String {
        let output = command.output().unwrap();
        assert!(!output.status.success(), "{command:?} should have failed");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }
}
