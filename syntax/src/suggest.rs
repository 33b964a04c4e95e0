//! "Did you mean" for misspelt names.

use std::path::Path;

/// The file beside `path` whose name it is most likely a misspelling of.
pub fn nearest_file(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let mut names: Vec<_> = entries
        .filter_map(|e| e.file_name().into_string().ok())
        .collect();
    names.retain(|other| other != name);
    names.sort();
    nearest(name, names.iter().map(String::as_str)).map(str::to_owned)
}

/// The candidate that `name` is most likely a misspelling of, if any is near enough.
///
/// Case is ignored, and swapping two neighbours is one edit. A third of the name may differ. The
/// first of several equally near candidates wins.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 128;
    let folded = |text: &str| -> Vec<char> { text.chars().flat_map(char::to_lowercase).collect() };
    let name = folded(name);
    if name.len() > LONGEST {
        return None;
    }
    // Any one letter is a single edit from any other.
    let reach = (name.len() / 3).max(usize::from(name.len() > 1));
    candidates
        .into_iter()
        .map(|candidate| (folded(candidate), candidate))
        .filter(|(letters, _)| letters.len().abs_diff(name.len()) <= reach)
        .map(|(letters, candidate)| (distance(&name, &letters), candidate))
        .filter(|&(edits, _)| edits <= reach)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// The optimal string alignment distance.
fn distance(a: &[char], b: &[char]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 1..=a.len() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i;
        for j in 1..=b.len() {
            let replace = above[j - 1] + usize::from(a[i - 1] != b[j - 1]);
            row[j] = replace.min(above[j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                row[j] = row[j].min(two_above[j - 2] + 1);
            }
        }
    }
    row[b.len()]
}
