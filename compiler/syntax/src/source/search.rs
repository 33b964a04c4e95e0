//! This module finds and opens the files that a source includes.

use super::{File, FileId, Sources, decode::decode};
use crate::error::{Error, ErrorKind, Result};
use crate::lex::{Kind, Symbols, Token, symbol};
use crate::limits;
use crate::resolver::tidy;
use std::path::{Path, PathBuf};
use std::{io, sync::Arc};

/// The file name that an `#include` asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HeaderName {
    /// The path as it is written, but with forward slashes.
    pub path: String,
    /// Whether the name is in `<>` and not in quotes.
    pub is_angled: bool,
    /// Whether the name came from a macro.
    is_computed: bool,
}

/// The key of a search for a file: its name, the including file, and whether the directive is
/// `#include_next`.
pub(super) type Search = (HeaderName, FileId, bool);

impl HeaderName {
    /// Returns the file name in the first token, if that is a `"name"` or a `<name>`.
    pub fn literal(tokens: &[Token], symbols: &Symbols) -> Option<Self> {
        let first = tokens.first()?;
        let text = symbols.text(first.symbol);
        (matches!(first.kind, Kind::String | Kind::Header) && !text.starts_with('L'))
            .then(|| Self::new(&text[1..text.len() - 1], first.kind == Kind::Header))
    }

    /// Returns the file name in `tokens`, which are the result of expanding macros.
    pub fn computed(tokens: &[Token], symbols: &Symbols) -> Option<Self> {
        let name = if tokens.first()?.symbol == symbol::LESS {
            let close = tokens.iter().position(|t| t.symbol == symbol::GREATER)?;
            Self::new(&symbols.spell(&tokens[1..close]), true)
        } else {
            Self::literal(tokens, symbols)?
        };
        Some(Self {
            is_computed: true,
            ..name
        })
    }

    fn new(path: &str, is_angled: bool) -> Self {
        let path = path.replace('\\', "/");
        Self {
            path,
            is_angled,
            is_computed: false,
        }
    }
}

impl Sources<'_> {
    /// Finds and loads the file that an `#include` in `from` names. `next` is set for
    /// `#include_next`, and errors are shown at `at`.
    pub fn include(
        &mut self,
        name: &HeaderName,
        from: FileId,
        next: bool,
        at: Token,
    ) -> Result<FileId> {
        let search = (name.clone(), from, next);
        let found = self.searches.get(&search).cloned().unwrap_or_else(|| {
            let place = self.find(name, from, next);
            let file = place.map(|(path, folder)| self.load(&path, folder, at));
            self.searches.insert(search, file.clone().transpose());
            file.transpose()
        });
        match found {
            Ok(Some(file)) => Ok(file),
            Ok(None) => Err(self.not_found(name, from, next, at)),
            Err(error) => Err(error.kind.clone().at(at, &*error.message, &*error.help)),
        }
    }

    /// Returns the path of the file that an `#include` in `from` names, and the index of its
    /// include folder. `next` is set for `#include_next`.
    pub fn find(
        &self,
        name: &HeaderName,
        from: FileId,
        next: bool,
    ) -> Option<(PathBuf, Option<usize>)> {
        let mut places = self.places(name, from, next).into_iter();
        places.find(|(path, _)| self.resolver.is_folder(path) == Some(false))
    }

    /// Returns the paths to try for an `#include` in `from`, in order, each with the index of its
    /// include folder.
    fn places(&self, name: &HeaderName, from: FileId, next: bool) -> Vec<(PathBuf, Option<usize>)> {
        let path = Path::new(&name.path);
        let from = &self.files[from];
        let beside = from.folder.iter().filter(|_| !name.is_angled && !next);
        let passed = from.found_in.filter(|_| next).map_or(0, |index| index + 1);
        let folders = self.request.include_dirs.iter().enumerate().skip(passed);
        let beside = beside.map(|folder| (folder.join(path), from.found_in));
        let listed = folders.map(|(index, folder)| (folder.join(path), Some(index)));
        let mut places = match path.is_absolute() {
            true => vec![(path.to_owned(), None)],
            false => beside.chain(listed).collect(),
        };
        places.retain(|(path, _)| {
            self.resolver
                .allows(path, from.folder.as_deref(), name.is_computed)
        });
        places
    }

    fn not_found(&self, name: &HeaderName, from: FileId, next: bool, at: Token) -> Arc<Error> {
        let describe = |(path, _): &(PathBuf, _)| {
            let is_folder = self.resolver.is_folder(path) == Some(true);
            let remark = if is_folder { " (a folder)" } else { "" };
            format!("`{}`{remark}", tidy(path).display())
        };
        let places: Vec<_> = self.places(name, from, next).iter().map(describe).collect();
        let tried = match &places[..] {
            [] if name.is_computed && !name.is_angled => {
                "a name that a macro gives must lie in this file's folder or an include folder"
                    .to_owned()
            }
            [] if self.request.include_dirs.is_empty() => {
                "there is no include folder to look in".to_owned()
            }
            [] => "it is outside the include folders".to_owned(),
            places => format!("looked for {}", places.join(", ")),
        };
        let quoted = HeaderName {
            is_angled: false,
            ..name.clone()
        };
        let help = if name.is_angled && self.find(&quoted, from, next).is_some() {
            format!(
                "write `#include \"{}\"` to look beside this file",
                name.path
            )
        } else if let Some(near) = self
            .places(name, from, next)
            .iter()
            .find_map(|(path, _)| self.resolver.nearest(path))
        {
            format!("did you mean `{near}`?")
        } else {
            "fix the name, or add the file's folder with `include = [\"folder\"]`".to_owned()
        };
        ErrorKind::Fatal.at(at, format!("cannot find `{}`: {tried}", name.path), help)
    }

    /// Loads a file, only once however many paths lead to it. `found_in` is the index of its
    /// include folder.
    pub(super) fn load(
        &mut self,
        path: &Path,
        found_in: Option<usize>,
        at: Token,
    ) -> Result<FileId> {
        let unreadable = |error: io::Error| {
            let message = format!("cannot read `{}`: {error}", path.display());
            ErrorKind::Fatal.at(at, message, "give the path of a readable OpenCL C file")
        };
        let real_path = self.resolver.canonicalize(path).map_err(unreadable)?;
        if let Some(&file) = self.by_real_path.get(&real_path) {
            return Ok(file);
        }
        let bytes_left = (limits::SOURCE_BYTES - self.source_bytes) as u64;
        let bytes = self
            .resolver
            .read(path, bytes_left + 1)
            .map_err(unreadable)?;
        let name = self.display_name(path);
        self.count_bytes(bytes.len(), &name, at)?;
        super::foreign::refuse_binary(&name, &bytes, at)?;
        let text = decode(&name, &bytes, at)?;
        let mut file = File::new(name, text, &mut self.symbols);
        file.folder = path.parent().map(Path::to_owned);
        file.found_in = found_in;
        let file = self.add(file);
        self.by_real_path.insert(real_path, file);
        Ok(file)
    }

    fn display_name(&self, path: &Path) -> String {
        let path = tidy(path);
        let root = self.request.display_root.as_deref().map(tidy);
        let relative = root.and_then(|root| path.strip_prefix(root).ok());
        relative.unwrap_or(&path).display().to_string()
    }
}
