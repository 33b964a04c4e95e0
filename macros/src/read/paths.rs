//! Turns the macro's options into a `Request`, the input of the OpenCL C parser, and checks that the paths in them
//! exist.

use crate::errors::Errors;
use crate::names::unraw;
use crate::parse::{Options, SourceOption};
use clbind_model::INLINE_NAME;
use clbind_syntax::{FileSystem, Input, Request, Resolver};
use std::env;
use std::path::{Path, PathBuf};
use syn::LitStr;

/// Returns the input of the OpenCL C parser for these options. The result is `None` if the options name no source,
/// or if there is an error.
pub fn request(options: &Options, errors: &mut Errors) -> Option<Request> {
    let source = options.source.as_ref()?;
    // Paths start at the package, since rust-analyzer does not give `Span::local_file`.
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let root = root.or_else(|| env::current_dir().ok()).unwrap_or_default();
    let mut locate = |literal, is_folder| errors.keep(locate(&root, literal, is_folder));
    let inline = |text| Input::Text {
        name: INLINE_NAME.to_owned(),
        text,
        folder: root.clone(),
    };
    let inputs = match source {
        SourceOption::Files(files) => {
            let found = files.iter().filter_map(|file| locate(file, false));
            found.map(Input::File).collect()
        }
        SourceOption::Text(text) => vec![inline(text.value())],
        SourceOption::Expression(text, opening) => {
            vec![inline(format!("{opening}\n{}\n; }}", text.value()))]
        }
        SourceOption::Loaded => Vec::new(),
    };
    let include_dirs = options.include.iter();
    let request = Request {
        inputs,
        include_dirs: include_dirs.filter_map(|dir| locate(dir, true)).collect(),
        defines: options.defines.iter().map(|d| d.0.clone()).collect(),
        undefined: options.undefined.clone(),
        host_types: options.types.iter().map(|ty| unraw(&ty.0)).collect(),
        exported: options.export.iter().map(unraw).collect(),
        // rustc names files relative to the current folder, and editors follow those names.
        display_root: env::current_dir().ok(),
        ..Request::under(&options.compiler)
    };
    if errors.is_empty() && request.inputs.is_empty() && !matches!(source, SourceOption::Loaded) {
        errors.at(
            options.source_span(),
            "`file = []` names no file: list at least one",
        );
    }
    errors.is_empty().then_some(request)
}

/// Resolves the path in `literal` against `root` or `$OUT_DIR`. It fails unless a file, or with `is_folder`
/// a folder, is there.
fn locate(root: &Path, literal: &LitStr, is_folder: bool) -> syn::Result<PathBuf> {
    let refuse = |message| Err(syn::Error::new_spanned(literal, message));
    let written = literal.value();
    let path = match written.strip_prefix("$OUT_DIR") {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            let Some(out_dir) = env::var_os("OUT_DIR") else {
                return refuse(
                    "`$OUT_DIR` is only set for a crate with a build script: add a `build.rs`, or \
                     give the path from the folder of `Cargo.toml`"
                        .to_owned(),
                );
            };
            Path::new(&out_dir).join(rest.trim_start_matches(['/', '\\']))
        }
        _ => root.join(&written),
    };
    // A path that was written on Windows may have backslashes.
    let forward = PathBuf::from(path.to_string_lossy().replace('\\', "/"));
    let is_wanted = |path: &&PathBuf| path.exists() && path.is_dir() == is_folder;
    if let Some(found) = [&path, &forward].into_iter().find(is_wanted) {
        return Ok(found.clone());
    }
    let what = if is_folder { "folder" } else { "file" };
    let fix = match FileSystem::default().nearest(&path) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "A relative path starts at the folder of `Cargo.toml`.".to_owned(),
    };
    let place = path.display();
    refuse(format!(
        "there is no {what} `{written}`: it was looked for at `{place}`. {fix}"
    ))
}
