//! The errors for `include_str!`, `env!` and `concat!` in an option, which an attribute macro receives
//! unexpanded.

use proc_macro2::{Ident, TokenStream, TokenTree};
use std::path::{Path, PathBuf};

/// Returns the error for an option that calls a macro where a source or a path belongs.
pub(super) fn refusal(macro_name: &str, option: &str, value: TokenStream) -> Option<String> {
    let (call, arguments) =
        first_call(value).filter(|_| ["src", "file", "include"].contains(&option))?;
    let path = joined(quote::quote!(#call #arguments));
    let includes = Some(&call).filter(|call| *call == "include_str" || *call == "include_bytes");
    let fix = if option == "src" && includes.is_none() {
        "Write the text as one literal, and give what varies with `define(...)`. Or have a build script \
         write a file, and name that: `file = \"$OUT_DIR/name.cl\"`."
            .to_owned()
    } else if let Some(path) = literal_path(&path, includes) {
        match option {
            "include" => format!("Write `include = [{path:?}]`."),
            _ => format!("Write `file = {path:?}`."),
        }
    } else {
        "Of the environment, a path can use only `$OUT_DIR`: have a build script write or copy the file \
         there, and write `file = \"$OUT_DIR/name.cl\"`."
            .to_owned()
    };
    Some(format!(
        "`#[{macro_name}]` cannot see what `{call}!` gives, since Rust expands that later. {fix}"
    ))
}

/// Returns the name and the arguments of the first macro call in `tokens`, at any depth.
fn first_call(tokens: TokenStream) -> Option<(Ident, TokenStream)> {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [
            TokenTree::Ident(name),
            TokenTree::Punct(sign),
            TokenTree::Group(arguments),
            ..,
        ] if sign.as_char() == '!' => Some((name.clone(), arguments.stream())),
        [TokenTree::Group(group), ..] => first_call(group.stream()),
        _ => None,
    })
}

/// Joins the strings in `tokens`, with `$` before the name of an environment variable.
fn joined(tokens: TokenStream) -> String {
    let part = |token| match token {
        TokenTree::Ident(name) if name == "env" => "$".to_owned(),
        TokenTree::Group(group) => joined(group.stream()),
        TokenTree::Literal(literal) => match syn::Lit::new(literal) {
            syn::Lit::Str(text) => text.value(),
            _ => String::new(),
        },
        _ => String::new(),
    };
    tokens.into_iter().map(part).collect()
}

/// Returns `path` as the user should write it in `#[kernel]`, or `None` if it starts with an unsupported
/// environment variable. `includes` is the call of `include_str!` or `include_bytes!` that held the path, if there
/// is one.
fn literal_path(path: &str, includes: Option<&Ident>) -> Option<String> {
    if let Some(rest) = path.strip_prefix("$CARGO_MANIFEST_DIR") {
        return Some(rest.trim_start_matches('/').to_owned());
    }
    if path.starts_with('$') {
        return path.starts_with("$OUT_DIR").then(|| path.to_owned());
    }
    let from_root = includes.and_then(|call| relative_to_package(call, path));
    Some(from_root.map_or(path.to_owned(), |it| it.display().to_string()))
}

/// Converts a path relative to the Rust file of `call`, as `include_str!` takes it, to one relative to the
/// folder of `Cargo.toml`.
fn relative_to_package(call: &Ident, path: &str) -> Option<PathBuf> {
    let file = call
        .span()
        .unwrap()
        .local_file()?
        .with_file_name(path)
        .canonicalize()
        .ok()?;
    let root = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR")?)
        .canonicalize()
        .ok()?;
    Some(file.strip_prefix(root).unwrap_or(&file).to_owned())
}
