//! The files and headers of a [`Source`], and whether they have changed.

use super::source::{Part, Source};
use clbind_syntax::{FileSystem, Resolver, tidy};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

/// The made-up folder that holds a source's texts and the headers that are in no file.
pub(super) const VIRTUAL_FOLDER: &str = "<headers>";

/// What one load saw of the host's files.
#[derive(Clone, Default)]
pub(super) struct FileSnapshot {
    /// For each file that was read, the limit on its size, and its bytes or `None` if reading failed.
    read: BTreeMap<PathBuf, (u64, Option<Vec<u8>>)>,
    /// Whether each path that was looked for is a folder, or `None` if nothing was there.
    found: BTreeMap<PathBuf, Option<bool>>,
}

impl FileSnapshot {
    /// Returns whether any file differs from this snapshot. Contents are compared, since timestamps would
    /// miss an edit within one tick of the file system's clock.
    pub(super) fn has_changed(&self) -> bool {
        let disk = FileSystem::default();
        self.found
            .iter()
            .any(|(path, was)| disk.is_folder(path) != *was)
            || self
                .read
                .iter()
                .any(|(path, (limit, was))| disk.read(path, *limit).ok() != *was)
    }
}

/// Gives the parser the files and headers of one load. It reads each file once, so that the text stays the same when
/// the load parses the source several times.
pub(super) struct Files<'a> {
    source: &'a Source,
    disk: FileSystem,
    pub snapshot: RefCell<FileSnapshot>,
}

impl<'a> Files<'a> {
    pub(super) fn of(source: &'a Source) -> Self {
        Self {
            source,
            disk: FileSystem::default(),
            snapshot: RefCell::default(),
        }
    }

    /// Returns the text of the in-memory header at `path`, if there is one.
    fn header(&self, path: &Path) -> Option<&str> {
        let is_wanted = |name: &str| {
            tidy(&Path::new(VIRTUAL_FOLDER).join(name.replace('\\', "/"))) == tidy(path)
        };
        self.source
            .headers
            .iter()
            .rfind(|header| is_wanted(&header.0))
            .map(|header| &*header.1)
    }
}

impl Resolver for Files<'_> {
    fn is_folder(&self, path: &Path) -> Option<bool> {
        if path.starts_with(VIRTUAL_FOLDER) {
            return self.header(path).map(|_| false);
        }
        *self
            .snapshot
            .borrow_mut()
            .found
            .entry(path.into())
            .or_insert_with(|| self.disk.is_folder(path))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        // This call records the path, so that a reload notices if the file appears later.
        self.is_folder(path);
        if path.starts_with(VIRTUAL_FOLDER) {
            Ok(tidy(path))
        } else {
            self.disk.canonicalize(path)
        }
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if path.starts_with(VIRTUAL_FOLDER) {
            return self
                .header(path)
                .map(Vec::from)
                .ok_or(io::ErrorKind::NotFound.into());
        }
        let read = &mut self.snapshot.borrow_mut().read;
        if let Some((_, Some(bytes))) = read.get(path) {
            return Ok(bytes.clone());
        }
        let outcome = self.disk.read(path, limit);
        read.insert(path.into(), (limit, outcome.as_ref().ok().cloned()));
        outcome
    }

    fn nearest(&self, path: &Path) -> Option<String> {
        let Ok(name) = path.strip_prefix(VIRTUAL_FOLDER) else {
            return self.disk.nearest(path);
        };
        let names = self.source.headers.iter().map(|header| &*header.0);
        clbind_model::nearest(name.to_str()?, names).map(str::to_owned)
    }

    /// Whether the source may include `path`. It may include the in-memory headers, files in the include folders, and
    /// whatever a file on disk includes. There is one exception if a part of the source is a string: a file's
    /// `#include MACRO` must then stay in that file's folder, since the string could define the macro.
    fn allows(&self, path: &Path, from: Option<&Path>, is_computed: bool) -> bool {
        let has_text = || {
            self.source
                .parts
                .iter()
                .any(|part| matches!(part, Part::Text(_)))
        };
        let is_inside = |folder: &Path| match (path.canonicalize(), folder.canonicalize()) {
            (Ok(path), Ok(folder)) => tidy(&path).starts_with(folder),
            _ => true,
        } && tidy(path).starts_with(tidy(folder));
        tidy(path).starts_with(VIRTUAL_FOLDER)
            || from.is_some_and(|folder| {
                !folder.starts_with(VIRTUAL_FOLDER)
                    && (!(is_computed && has_text()) || is_inside(folder))
            })
            || self.source.folders.iter().any(|folder| is_inside(folder))
    }
}
