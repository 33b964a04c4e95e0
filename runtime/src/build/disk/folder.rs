//! The cache's files: private to the user, replaced in one step, and bounded in total size.

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const MAX_BYTES: u64 = 256 << 20;
const WHOLE: &str = "clbind";
const UNFINISHED: &str = "clbind-part";

/// An unfinished file of this age has lost its writer.
const ABANDONED: Duration = Duration::from_secs(3600);

pub(super) struct Folder(PathBuf);

impl Folder {
    /// The one that `CLBIND_CACHE` names, or else the platform's.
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

    pub(super) fn read(&self, name: u64) -> io::Result<Vec<u8>> {
        let path = self.path(name, WHOLE);
        let is_usable =
            |file: Metadata| file.is_file() && file.len() <= MAX_BYTES && is_private(&file);
        let mut options = OpenOptions::new();
        // Windows sets a file's time only through a handle that may write.
        options.read(true).write(cfg!(windows));
        // Opening a pipe would block, and a second look rules out a swap in between.
        let file = is_usable(fs::metadata(&path)?).then(|| options.open(&path));
        let mut file = file.ok_or(ErrorKind::InvalidData)??;
        if !is_usable(file.metadata()?) {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // The time of its last use decides when it goes.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// `contents` may be slow, so it is only called once there is a file to write to.
    pub(super) fn write(
        &self,
        name: u64,
        contents: impl FnOnce() -> Option<Vec<u8>>,
    ) -> io::Result<()> {
        let unfinished = self.path(RandomState::new().hash_one(name), UNFINISHED);
        let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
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
        // No `sync`: the checksum finds what a power cut leaves.
        let renamed = written.and_then(|()| fs::rename(&unfinished, self.path(name, WHOLE)));
        if renamed.is_err() {
            let _ = fs::remove_file(&unfinished);
        }
        self.trim().and(renamed)
    }

    /// Keeps the entries that were used last. Files that clbind did not name are left alone.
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
            let Some(about) = is_ours.then(|| file.metadata().ok()).flatten() else {
                continue;
            };
            let age = about.modified()?.elapsed().unwrap_or_default();
            match extension {
                WHOLE => entries.push((age, about.len(), path)),
                UNFINISHED if age > ABANDONED => drop(fs::remove_file(path)),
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

/// A binary is code that this process will run, so nobody else may have written it.
#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: it takes nothing and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// There, the user's cache folder is private by its access list, and whoever names another answers for it.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
