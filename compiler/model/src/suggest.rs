//! "Did you mean" for misspelt names.

/// The candidate that `name` is most likely a misspelling of, if any is near enough.
///
/// Case is ignored, and swapping two neighbours is one edit. A third of the name may differ. The
/// first of several equally near candidates wins.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 128;
    let (name, len) = (name.to_lowercase(), name.chars().count());
    // Any one letter is a single edit from any other.
    let reach = (len / 3).max(usize::from(len > 1));
    candidates
        .into_iter()
        .filter(|candidate| len <= LONGEST && candidate.chars().count().abs_diff(len) <= reach)
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(edits, _)| edits <= reach)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}
