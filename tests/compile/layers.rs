//! The modules of each crate import each other as the diagram in `docs/architecture.md` says.

use std::fs;
use std::path::Path;

/// The code of a module and its children, without comments.
fn code(path: &Path) -> String {
    if let Ok(children) = fs::read_dir(path) {
        let paths = children.map(|child| child.unwrap().path());
        let modules = paths.filter(|path| path.extension().is_none_or(|it| it == "rs"));
        return modules.map(|path| code(&path)).collect();
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap();
    text.lines()
        .filter(|line| !line.trim().starts_with("//"))
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

#[test]
fn modules_import_downwards_only() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let diagram = page.split("```").nth(1).unwrap();
    let rows = Vec::from_iter(diagram.lines().filter(|line| line.contains(" > ")));
    assert_eq!(rows.len(), 5);
    for row in rows {
        let (folder, layers) = row.split_once(' ').unwrap();
        let (source, layers) = (root.join(folder).join("src"), Vec::from_iter(words(layers)));
        let lib = code(&source.join("lib"));
        let exports = lib
            .split("pub use ")
            .skip(1)
            .map(|rest| rest.split(';').next().unwrap());
        let exports: Vec<Vec<_>> = exports.map(|export| words(export).collect()).collect();
        let texts: Vec<_> = layers
            .iter()
            .map(|layer| code(&source.join(layer)))
            .collect();
        let module_of = |name| {
            exports
                .iter()
                .find(|e| e[1..].contains(&name) && !layers.contains(&name))
                .map_or(name, |e| e[0])
        };
        for declared in lib
            .split("mod ")
            .skip(1)
            .filter_map(|rest| words(rest).next())
        {
            assert!(
                layers.contains(&declared.trim_start_matches('_')),
                "{folder}: {declared}"
            );
        }
        for (index, text) in texts.iter().enumerate() {
            for path in text.split("crate::").skip(1) {
                let named = match path.strip_prefix('{') {
                    Some(list) => list.split(';').next().unwrap().split(',').collect(),
                    None => vec![path],
                };
                for name in named.into_iter().filter_map(|name| words(name).next()) {
                    let is_above = layers[..index].contains(&module_of(name));
                    assert!(!is_above, "{folder}: `{}` imports `{name}`", layers[index]);
                }
            }
        }
    }
}
