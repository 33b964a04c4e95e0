//! This module normalizes text as people save it, so that no later stage has to handle kinds of
//! line ends or trigraphs.

/// Makes every line end in LF, the last too, and replaces whatever some drivers refuse or warn of:
/// control characters, byte order marks, trigraphs, and spaces after a continuing backslash.
pub fn clean(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut clean = String::with_capacity(text.len() + 2);
    let mut copied = 0;
    let mut at = 0;
    while at < bytes.len() {
        let change = match bytes[at] {
            b'\n' | b'\r' | b'?' | 0 | 0x0b | 0x0c | 0x1a | 0xef => replacement(&bytes[at..]),
            _ => None,
        };
        let Some((length, with)) = change else {
            at += 1;
            continue;
        };
        clean.push_str(&text[copied..at]);
        match with {
            Some('\n') => end_line(&mut clean),
            _ => clean.extend(with),
        }
        at += length;
        copied = at;
    }
    clean.push_str(&text[copied..]);
    if !clean.ends_with('\n') {
        end_line(&mut clean);
    }
    // Without a blank line, the last line would be continued by whatever is joined to this text.
    if clean.ends_with("\\\n") {
        clean.push('\n');
    }
    clean
}

/// Returns how many bytes at the start of `ahead` to replace, and with which character, or `None`
/// if they stay.
fn replacement(ahead: &[u8]) -> Option<(usize, Option<char>)> {
    Some(match ahead {
        [b'\r', b'\r', b'\n', ..] => (3, Some('\n')),
        [b'\r', b'\n', ..] => (2, Some('\n')),
        [b'\r' | b'\n', ..] => (1, Some('\n')),
        [0 | 0x0b | 0x0c | 0x1a, ..] => (1, Some(' ')),
        [0xef, 0xbb, 0xbf, ..] => (3, None),
        [b'?', b'?', third, ..] => {
            let index = b"=(/)'<!>-".iter().position(|known| known == third)?;
            (3, Some(char::from(b"#[\\]^{|}~"[index])))
        }
        _ => return None,
    })
}

/// Appends a newline to `text`, after removing any spaces that follow a backslash at its end.
fn end_line(text: &mut String) {
    let bytes = text.as_bytes();
    let mut end = bytes.len();
    while end > 0 && matches!(bytes[end - 1], b' ' | b'\t') {
        end -= 1;
    }
    if end > 0 && bytes[end - 1] == b'\\' {
        text.truncate(end);
    }
    text.push('\n');
}
