//! "Did you mean" for misspelt names.

/// Returns the candidate that `name` is most likely a misspelling of, if any is near enough.
///
/// Case is ignored, and swapping two neighbours is one edit. A third of the name may differ. The
/// first of several equally near candidates wins.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// The most characters in a name for which a suggestion is sought.
    const MAX_NAME_LEN: usize = 128;
    let len = name.chars().count();
    let name = name.to_lowercase();
    // A name of one letter gets no suggestion, since it is a single edit from any other letter.
    let max_edits = (len / 3).max(usize::from(len > 1));
    candidates
        .into_iter()
        .filter(|candidate| {
            len <= MAX_NAME_LEN && candidate.chars().count().abs_diff(len) <= max_edits
        })
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(edits, _)| edits <= max_edits)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// Returns whether one letter added, dropped or changed, or one swap of neighbours, turns a name into
/// another.
pub fn is_one_edit_apart(name: &str, other: &str) -> bool {
    name.len().abs_diff(other.len()) <= 1 && strsim::osa_distance(name, other) == 1
}

/// Returns advice for an unknown name: the candidate that is near to it, or else a list of the candidates.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 12;
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(near) = nearest(name, candidates.iter().copied()) {
        return format!("Did you mean `{near}`?");
    }
    let listed = candidates.iter().take(MAX_LISTED);
    let listed: Vec<_> = listed.map(|name| format!("`{name}`")).collect();
    match candidates.len() {
        0 => "There are none.".to_owned(),
        1 => format!("There is only {}.", listed[0]),
        2..=MAX_LISTED => format!("Choose from {}.", listed.join(", ")),
        all => format!(
            "Choose from {} and {} more.",
            listed.join(", "),
            all - MAX_LISTED
        ),
    }
}
