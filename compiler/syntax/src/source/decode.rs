//! This module decodes a file's bytes into text, so that no later stage has to handle encodings.

use super::clean;
use crate::error::{ErrorKind, Result};
use crate::lex::Token;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::ops::Range;

/// The hint that makes chardetng expect Windows-1252. chardetng takes its hint in the form of a
/// country's top-level domain.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Decodes and normalizes the `bytes` of the file `name`. An error is shown at the token `at`.
pub(super) fn decode(name: &str, bytes: &[u8], at: Token) -> Result<String> {
    if let Some(encoding) = marked_encoding(bytes) {
        return Ok(clean(&encoding.decode(bytes).0));
    }
    match str::from_utf8(bytes) {
        Ok(text) => Ok(clean(text)),
        Err(_) => decode_legacy(name, bytes, at).map(|text| clean(&text)),
    }
}

/// Returns the encoding that a file's first bytes show, if they show one. UTF-16, which chardetng
/// never guesses, is recognized even without a byte order mark, since a source starts with ASCII.
fn marked_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(UTF_16LE),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
    }
}

/// Decodes a file that is not Unicode: its comments in the encoding that chardetng guesses, and its
/// code as Windows-1252.
///
/// A guess must not decide what a program means. For example, chardetng takes a Latin-1 file that says `µs`
/// twice for Big5, in which those two bytes are one character.
fn decode_legacy(name: &str, bytes: &[u8], at: Token) -> Result<String> {
    let comments = comments(bytes);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for comment in &comments {
        detector.feed(&bytes[comment.clone()], false);
        detector.feed(b"\n", false);
    }
    let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);

    let mut text = String::with_capacity(bytes.len());
    let mut code_start = 0;
    for comment in comments {
        let code = &bytes[code_start..comment.start];
        text += &WINDOWS_1252.decode_without_bom_handling(code).0;
        code_start = comment.end;
        let comment = &bytes[comment];
        text += &encoding.decode_without_bom_handling(comment).0;
        if encoding.is_single_byte()
            && matches!(
                comment.trim_ascii_end(),
                [b'/', b'/', .., 0x80..=0xff, b'\\']
            )
        {
            let line = clean(&text).trim_end().lines().count();
            let message = format!(
                "line {line} of `{name}` ends in a backslash or in a Chinese or Japanese character, \
                 and the file has too little text to tell which"
            );
            return Err(ErrorKind::Fatal.at(at, message, "save the file as UTF-8"));
        }
    }
    let code = &bytes[code_start..];
    text += &WINDOWS_1252.decode_without_bom_handling(code).0;
    Ok(text)
}

/// Finds the comments, each without its `*/` or its line end. No encoding that chardetng guesses has a slash,
/// an asterisk, a quote or a line end inside a character.
fn comments(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut open_quote = None;
    let mut position = 0;
    while position < bytes.len() {
        let rest = &bytes[position..];
        let mut add_comment = |length: Option<usize>| {
            let length = length.unwrap_or(rest.len());
            comments.push(position..position + length);
            length
        };
        position += match (open_quote, rest) {
            (None, [b'/', b'/', ..]) => {
                add_comment(rest.iter().position(|byte| b"\r\n".contains(byte)))
            }
            (None, [b'/', b'*', inside @ ..]) => {
                let end = inside.windows(2).position(|pair| pair == b"*/");
                add_comment(end.map(|end| "/*".len() + end)) + "*/".len()
            }
            (None, [quote @ (b'"' | b'\''), ..]) => {
                open_quote = Some(*quote);
                1
            }
            (Some(_), [b'\\', b'\r', b'\n', ..]) => 3,
            (Some(_), [b'\\', ..]) => 2,
            (Some(quote), [byte, ..]) if [quote, b'\r', b'\n'].contains(byte) => {
                open_quote = None;
                1
            }
            _ => 1,
        };
    }
    comments
}
