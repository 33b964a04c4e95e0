//! A folder of files for one test.

use clbind_syntax::{Input, Request};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, path::PathBuf, process};

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "syntax-{}-{}",
            process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let folder = Self(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name));
        fs::create_dir_all(&folder.0).unwrap();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Reads `main.cl`, with `lib` and then `lib2` as include folders.
    pub fn request(&self) -> Request {
        Request {
            inputs: vec![Input::File(self.0.join("main.cl"))],
            include_dirs: vec![self.0.join("lib"), self.0.join("lib2")],
            display_root: Some(self.0.clone()),
            ..Request::default()
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
