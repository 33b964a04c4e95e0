//! Sets `CLBIND_SOURCES` to a fingerprint of clbind's own code, so that no build trusts an analysis that another has left in
//! the cache. A published version never changes, but a checkout does, and there the compiler's crates lie beside this one.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

const FOLDERS: [&str; 4] = [
    "src",
    "../compiler/checker/src",
    "../compiler/model/src",
    "../compiler/syntax/src",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in FOLDERS.map(Path::new).into_iter().filter(|it| it.is_dir()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        add_folder(&mut hasher, folder)?;
    }
    println!("cargo::rustc-env=CLBIND_SOURCES={:x}", hasher.finish());
    Ok(())
}

fn add_folder(hasher: &mut DefaultHasher, folder: &Path) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            add_folder(hasher, &path)?;
        } else if path.is_file() {
            hasher.write(&fs::read(path)?);
        }
    }
    Ok(())
}
