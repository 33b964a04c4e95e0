//! This module abstracts the file system from which inputs and headers are read.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::{cell::RefCell, fs};

/// Access to the files that a source can name.
pub trait Resolver {
    /// Returns whether `path` is a folder, or `None` if nothing is there.
    fn is_folder(&self, path: &Path) -> Option<bool>;
    /// Returns the file's canonical path, which is the same for all paths that lead to it.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;
    /// Returns a file's bytes, up to `limit` of them.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;
    /// Returns the name of the existing file that `path` is most likely a misspelling of.
    fn nearest(&self, path: &Path) -> Option<String>;
    /// Returns whether a file in the folder `from` may include `path`. `is_computed` says that the
    /// path came from a macro.
    fn allows(&self, _path: &Path, _from: Option<&Path>, _is_computed: bool) -> bool {
        true
    }
}

/// A resolver that reads the host's file system.
#[derive(Default)]
pub struct FileSystem {
    /// The absolute path of every file that was read, including those of branches that were not
    /// taken.
    pub opened: RefCell<Vec<PathBuf>>,
}

impl Resolver for FileSystem {
    fn is_folder(&self, path: &Path) -> Option<bool> {
        fs::metadata(path).ok().map(|found| found.is_dir())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // The kind of file is checked before it is opened, since opening a pipe waits for a writer.
        match fs::metadata(path)? {
            found if found.is_file() => {}
            found if found.is_dir() => return Err(io::Error::other("it is a folder, not a file")),
            _ => return Err(io::Error::other("it is a device or a pipe, not a file")),
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        self.opened.borrow_mut().push(std::path::absolute(path)?);
        Ok(bytes)
    }

    fn nearest(&self, path: &Path) -> Option<String> {
        let name = path.file_name()?.to_str()?;
        let entries = path.parent()?.read_dir().ok()?.flatten();
        let mut names = Vec::from_iter(entries.flat_map(|entry| entry.file_name().into_string()));
        names.retain(|other| other != name);
        names.sort();
        clbind_model::nearest(name, names.iter().map(String::as_str)).map(str::to_owned)
    }
}

/// A resolver that has no files, for a text that includes none.
pub struct NoFiles;

impl Resolver for NoFiles {
    fn is_folder(&self, _: &Path) -> Option<bool> {
        None
    }

    fn canonicalize(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn read(&self, _: &Path, _: u64) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn nearest(&self, _: &Path) -> Option<String> {
        None
    }
}

/// Returns `path` with its `.` and `..` resolved by their text alone, so that symbolic links are
/// not followed.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}
