//! This module finds where one token or comment ends.

use super::Kind;

/// Returns the kind and the end offset of the token at `start`.
pub fn token(text: &str, start: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let second = byte(bytes, start + 1);
    match byte(bytes, start) {
        b'0'..=b'9' => (Kind::Number, number(text, start)),
        b'.' if second.is_ascii_digit() => (Kind::Number, number(text, start)),
        b'"' | b'\'' => quoted(bytes, start),
        b'L' if matches!(second, b'"' | b'\'') => quoted(bytes, start + 1),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => (Kind::Name, word(text, start)),
        _ => (Kind::Punctuator, start + punctuator(bytes, start)),
    }
}

/// Returns the end offset of the comment at `start`, or `None` if it is never closed.
pub fn comment(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 2;
    if bytes[start + 1] == b'/' {
        while at < bytes.len() && bytes[at] != b'\n' {
            at += 1;
        }
        return Some(at);
    }
    while at + 1 < bytes.len() {
        if bytes[at] == b'*' && bytes[at + 1] == b'/' {
            return Some(at + 2);
        }
        at += 1;
    }
    None
}

/// Returns the end offset of the `<name>` or `"name"` at `start`, or `None` if it is not closed on
/// its line.
pub fn header(bytes: &[u8], start: usize) -> Option<usize> {
    let close = if bytes[start] == b'<' { b'>' } else { b'"' };
    let stops = [close, bytes[start], b'\n'];
    let end = start
        + 1
        + bytes[start + 1..]
            .iter()
            .position(|byte| stops.contains(byte))?;
    (bytes[end] == close).then_some(end + 1)
}

/// Returns the length in bytes of the non-ASCII space or invisible mark at `at`, or 0 if there is
/// none. Text that is copied from web pages often has them.
pub fn wide_space(text: &str, at: usize) -> usize {
    let first = text.get(at..).and_then(|rest| rest.chars().next());
    first
        .filter(|&c| plain_form(c).is_some())
        .map_or(0, char::len_utf8)
}

/// Returns the ASCII text that a person sees for a non-ASCII space or an invisible mark, or `None`
/// for a visible character.
pub fn plain_form(character: char) -> Option<&'static str> {
    match character {
        '\u{180e}' | '\u{200b}' => Some(" "),
        '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            Some("")
        }
        _ => character.is_whitespace().then_some(" "),
    }
}

/// Returns the byte at `at`, or a newline past the end.
fn byte(bytes: &[u8], at: usize) -> u8 {
    if at < bytes.len() { bytes[at] } else { b'\n' }
}

/// Returns the end offset of the identifier characters that start at `at`.
fn word(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => at += 1,
            0x80.. if wide_space(text, at) == 0 => at += 1,
            _ => break,
        }
    }
    at
}

/// Returns the end offset of the preprocessing number that starts at `at`.
fn number(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = word(text, at + 1);
        match (bytes[at - 1], byte(bytes, at)) {
            (_, b'.') | (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => {}
            _ => return at,
        }
    }
}

/// Returns the kind and the end offset of the string or character literal at `start`. A quote that
/// is never closed takes the rest of its line, as in clang.
fn quoted(bytes: &[u8], start: usize) -> (Kind, usize) {
    let quote = bytes[start];
    let mut at = start + 1;
    loop {
        match byte(bytes, at) {
            b'\n' => return (Kind::Unclosed, at),
            b'\\' if byte(bytes, at + 1) != b'\n' => at += 2,
            b'"' if quote == b'"' => return (Kind::String, at + 1),
            b'\'' if quote == b'\'' => return (Kind::Character, at + 1),
            _ => at += 1,
        }
    }
}

/// Returns the length of the punctuator at `at`.
fn punctuator(bytes: &[u8], at: usize) -> usize {
    match (bytes[at], byte(bytes, at + 1), byte(bytes, at + 2)) {
        (b'%', b':', b'%') if byte(bytes, at + 3) == b':' => 4,
        (b'.', b'.', b'.') | (b'<', b'<', b'=') | (b'>', b'>', b'=') => 3,
        (b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%', b'=', _)
        | (b'&' | b'|' | b'^', b'=', _)
        | (b'-' | b':' | b'%' | b'>', b'>', _)
        | (b'<', b'<' | b':' | b'%', _)
        | (b'%', b':', _)
        | (b'+', b'+', _)
        | (b'-', b'-', _)
        | (b'&', b'&', _)
        | (b'|', b'|', _)
        | (b'#', b'#', _) => 2,
        _ => 1,
    }
}
