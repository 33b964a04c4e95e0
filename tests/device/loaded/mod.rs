//! Programs whose source arrives at run time.

mod forms;
mod mismatches;
mod reloading;
mod sources;

use clbind::{Result, Slice, Source, kernel};
use clbind_tests::queue;
use std::path::PathBuf;

#[kernel(program = Filters)]
extern "OpenCL" {
    #[grid(x.len())]
    fn apply(x: &mut Slice<f32>, gain: f32);
}

/// The kernel of [`Filters`], in which `i` is the work-item's id.
fn filter(body: &str) -> String {
    format!(
        "kernel void apply(global float *x, float gain) {{\n    int i = get_global_id(0);\n    {body}\n}}\n"
    )
}

fn load(source: Source) -> Result<Filters> {
    Filters::load(&queue(), source)
}

/// What a program makes of `[1, 2]` with a gain of 10.
fn applied(filters: &Filters) -> Result<Vec<f32>> {
    let queue = queue();
    let mut x = queue.upload(&[1.0, 2.0])?;
    filters.apply(&queue, &mut x, 10.0)?;
    x.to_vec()
}

/// An empty folder of one test's own.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = std::env::temp_dir().join(format!("clbind-{name}-{}", std::process::id()));
        std::fs::create_dir_all(path.join("include")).unwrap();
        Self(path)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.0.join(name), contents).unwrap();
        self.0.join(name)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
