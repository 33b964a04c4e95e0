//! The cache's files: private to the user, replaced in one step, and bounded in total size.

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// The most bytes that the cache's files may have together.
const MAX_BYTES: u64 = 256 << 20;
const FINISHED_EXTENSION: &str = "clbind";
const UNFINISHED_EXTENSION: &str = "clbind-part";

/// The age at which an unfinished file is taken to have lost its writer, and is removed.
const ABANDONED_AGE: Duration = Duration::from_secs(3600);

/// The folder that holds the cache of built programs.
pub(super) struct Folder(PathBuf);

impl Folder {
    /// Returns the folder that `CLBIND_CACHE` names, or else the platform's. Returns `None` if the cache is
    /// turned off or there is no folder for it.
    pub(super) fn chosen() -> Option<Self> {
        match std::env::var_os("CLBIND_CACHE").filter(|path| !path.is_empty()) {
            Some(word) if word.eq_ignore_ascii_case("off") || word == "0" => None,
            Some(path) => Some(Self(path.into())),
            None => Some(Self(dirs::cache_dir()?.join("clbind"))),
        }
    }

    fn path(&self, name: u64, extension: &str) -> PathBuf {
        self.0.join(format!("{name:016x}.{extension}"))
    }

    /// Reads an entry, if it is a regular file of a sane size that no other user can have written.
    pub(super) fn read(&self, name: u64) -> io::Result<Vec<u8>> {
        let path = self.path(name, FINISHED_EXTENSION);
        let is_usable =
            |file: Metadata| file.is_file() && file.len() <= MAX_BYTES && is_private(&file);
        let mut options = OpenOptions::new();
        // Windows sets a file's time only through a handle that may write.
        options.read(true).write(cfg!(windows));
        // Opening a pipe would block, so the file is examined first. It is examined again once it is open, in
        // case it was swapped in between.
        let file = is_usable(fs::metadata(&path)?).then(|| options.open(&path));
        let mut file = file.ok_or(ErrorKind::InvalidData)??;
        if !is_usable(file.metadata()?) {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // The time of an entry's last use decides when it is evicted.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// Writes an entry in one step, and trims the cache. `contents` may be slow, so it is only called once
    /// there is a file to write to.
    pub(super) fn write(
        &self,
        name: u64,
        contents: impl FnOnce() -> Option<Vec<u8>>,
    ) -> io::Result<()> {
        let unfinished = self.path(RandomState::new().hash_one(name), UNFINISHED_EXTENSION);
        let mut folder = DirBuilder::new();
        let mut file = OpenOptions::new();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        folder.recursive(true).create(&self.0)?;
        let mut file = file.write(true).create_new(true).open(&unfinished)?;
        let written = match contents().filter(|bytes| bytes.len() as u64 <= MAX_BYTES / 4) {
            Some(bytes) => file.write_all(&bytes),
            None => Err(ErrorKind::InvalidData.into()),
        };
        drop(file);
        // The file is not synced, since the checksum detects what a power cut leaves.
        let renamed =
            written.and_then(|()| fs::rename(&unfinished, self.path(name, FINISHED_EXTENSION)));
        if renamed.is_err() {
            let _ = fs::remove_file(&unfinished);
        }
        self.trim().and(renamed)
    }

    /// Removes abandoned files, and the least recently used entries that exceed the cache's size. Files that
    /// clbind did not name are left alone.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.0)?.flatten() {
            let path = file.path();
            let name = file.file_name();
            let Some((stem, extension)) = name.to_str().and_then(|name| name.split_once('.'))
            else {
                continue;
            };
            let is_ours = stem.len() == 16 && u64::from_str_radix(stem, 16).is_ok();
            let Some(metadata) = is_ours.then(|| file.metadata().ok()).flatten() else {
                continue;
            };
            let age = metadata.modified()?.elapsed().unwrap_or_default();
            match extension {
                FINISHED_EXTENSION => entries.push((age, metadata.len(), path)),
                UNFINISHED_EXTENSION if age > ABANDONED_AGE => drop(fs::remove_file(path)),
                _ => {}
            }
        }
        entries.sort_unstable();
        let mut total = 0u64;
        for (_, bytes, path) in entries {
            total = total.saturating_add(bytes);
            if total > MAX_BYTES {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Whether the file is this user's, and nobody else may write it. A cached binary is code that this process
/// will run.
#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// Accepts every file. Outside Unix, the user's cache folder is private by its access list, and whoever names
/// another folder is responsible for it.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
