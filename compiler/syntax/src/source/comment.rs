//! This module finds the comment that documents a declaration.

use super::Sources;
use crate::lex::Token;

impl Sources<'_> {
    /// Returns the comment that ends just above the declaration whose first token is `first`, or
    /// before it on its line. `previous` is the token before the declaration.
    pub fn comment_above(&self, first: Token, previous: Option<Token>) -> Option<String> {
        let site = self.call_site(first);
        let (visit, file, offset) = self.resolve(site)?;
        let line_start = file.line_start(offset);
        let same_line = visit.base + line_start as u32..site;
        if previous.is_some_and(|previous| same_line.contains(&self.call_site(previous))) {
            return None;
        }
        let comments = &file.lexed.comments;
        let earlier = &comments[..comments.partition_point(|comment| comment.end <= offset)];
        let mut below = line_start;
        let mut found = Vec::new();
        for comment in earlier.iter().rev() {
            let start = file.line_start(comment.start);
            let adjoins = comment.end >= below
                || (file.line(comment.end) + 1 == file.line(below)
                    && file.text[comment.end..below].trim_start().is_empty());
            if !adjoins || !file.text[start..comment.start].trim_end().is_empty() {
                break;
            }
            let text = &file.text[comment.clone()];
            // A comment that spans several lines is never joined with its neighbours, since an
            // adjacent comment above it is usually a banner and not documentation.
            let is_block = text.contains('\n');
            if !is_block || found.is_empty() {
                found.push(text);
            }
            if is_block {
                break;
            }
            below = start;
        }
        unindent(found.into_iter().rev().flat_map(without_markers).collect())
    }
}

/// Returns the lines of a comment without its `//`, `/*`, `*/` and leading asterisks.
fn without_markers(comment: &str) -> Vec<&str> {
    if let Some(line) = comment.strip_prefix("//") {
        let line = line.trim_start_matches('/');
        return line.strip_prefix('!').unwrap_or(line).split('\n').collect();
    }
    let inner = comment.strip_prefix("/*").unwrap_or(comment);
    let inner = inner.strip_suffix("*/").unwrap_or(inner).trim_matches('*');
    let mut lines: Vec<_> = inner
        .strip_prefix('!')
        .unwrap_or(inner)
        .split('\n')
        .collect();
    let is_starred = |line: &&str| matches!(line.trim_start().chars().next(), None | Some('*'));
    if lines[1..].iter().all(is_starred) {
        for line in &mut lines[1..] {
            *line = line.trim_start().trim_start_matches('*');
        }
    } else {
        // The first line's indent is measured from the marker, and the others' from the margin.
        let keep = indent(&lines[..1]);
        let cut = indent(&lines[1..]).saturating_sub(keep);
        for line in &mut lines[1..] {
            *line = line.get(cut..).unwrap_or("");
        }
    }
    lines
}

/// Returns the number of bytes of white space that all non-blank lines start with.
fn indent(lines: &[&str]) -> usize {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let widths = filled.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    widths.min().unwrap_or(0)
}

/// Joins a comment's lines without their common indent, and without blank or decorative lines at
/// either end.
fn unindent(lines: Vec<&str>) -> Option<String> {
    let has_words = |line: &&str| line.chars().any(|c| !" \t-=*/#_~".contains(c));
    let lines = &lines[lines.iter().position(has_words)?..=lines.iter().rposition(has_words)?];
    let cut = indent(lines);
    let lines = lines
        .iter()
        .map(|line| line.get(cut..).unwrap_or("").trim_end());
    Some(lines.collect::<Vec<_>>().join("\n"))
}
