//! A clean debug build of the smallest program.

use crate::Outcome;
use crate::measure::compare;
use clbind::Queue;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

const WITH_CLBIND: &str = r#"
#[clbind::kernel(src = "kernel void one(global int *x) { *x = 1; }")]
mod kernels {}

fn main() -> clbind::Result<()> {
    let queue = clbind::Queue::new()?;
    unsafe { kernels::one(&queue, 1, &mut queue.zeros(1)?) }
}"#;

const WITH_OCL: &str = r#"
fn main() -> ocl::Result<()> {
    let source = "kernel void one(global int *x) { *x = 1; }";
    let pro_que = ocl::ProQue::builder().src(source).dims(1).build()?;
    let x = pro_que.create_buffer::<i32>()?;
    unsafe { pro_que.kernel_builder("one").arg(&x).build()?.enq() }
}"#;

fn project(
    folder: PathBuf,
    dependency: &str,
    main: &str,
) -> Outcome<impl Fn(bool) -> Outcome + use<>> {
    fs::create_dir_all(folder.join("src"))?;
    let manifest =
        "[workspace]\n[package]\nname = \"smallest\"\nedition = \"2024\"\n[dependencies]\n";
    fs::write(folder.join("Cargo.toml"), format!("{manifest}{dependency}"))?;
    fs::write(folder.join("src/main.rs"), main)?;
    Ok(move |is_incremental| {
        let target = folder.join("target");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--quiet"])
            .current_dir(&folder)
            .env("CARGO_INCREMENTAL", if is_incremental { "1" } else { "0" })
            .env("CARGO_TARGET_DIR", &target);
        if !cargo.status()?.success() {
            return Err("the build failed".into());
        }
        Ok(fs::remove_dir_all(target)?)
    })
}

pub fn run(_: &Queue) -> Outcome {
    let folder = std::env::temp_dir().join(format!("clbind-compile-{}", std::process::id()));
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("runtime");
    let with_ocl = project(folder.join("ocl"), "ocl = \"0.19.7\"", WITH_OCL)?;
    let with_clbind = project(
        folder.join("clbind"),
        &format!("clbind.path = {runtime:?}"),
        WITH_CLBIND,
    )?;
    // Cargo builds a dependency incrementally, which is slower when clean, only if it is a path.
    compare(
        "a clean debug build",
        5,
        1,
        &mut [
            ("ocl", &mut || with_ocl(false)),
            ("clbind, as from git or a registry", &mut || {
                with_clbind(false)
            }),
            ("clbind, as a path", &mut || with_clbind(true)),
        ],
    )?;
    Ok(fs::remove_dir_all(folder)?)
}
