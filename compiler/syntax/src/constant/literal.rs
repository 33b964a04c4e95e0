//! The values of number and character literals.

use super::{Integer, Value};

/// An integer literal, in the first type that C allows it and that holds it.
pub fn integer(text: &str, int: Integer) -> Option<Value> {
    let body = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (is_unsigned, least_bits) = match &*text[body.len()..].to_ascii_lowercase() {
        "" => (false, 32),
        "u" => (true, 32),
        "l" => (false, 64),
        "ul" | "lu" => (true, 64),
        "ll" => (false, 128),
        "ull" | "llu" => (true, 128),
        _ => return None,
    };
    let (radix, digits) = match body.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &body[2..]),
        [b'0', b'b' | b'B', ..] => (2, &body[2..]),
        [b'0', ..] => (8, body),
        _ => (10, body),
    };
    let number = u128::from_str_radix(digits, radix).ok()?;
    let needed = 128 - number.leading_zeros();
    let widths = [32, 64, 128].into_iter();
    let ty = widths
        .filter(|&bits| bits >= least_bits.max(int.bits))
        .find_map(|bits| {
            let may_be_unsigned = is_unsigned || radix != 10 || bits == 128;
            let is_signed = !is_unsigned && needed < bits;
            (is_signed || (may_be_unsigned && needed <= bits))
                .then_some(Integer::new(bits, is_signed))
        })?;
    Some(Value::new(number as i128, ty))
}

/// A decimal floating literal, which a cast can make an integer constant of.
pub fn float(text: &str) -> Option<f64> {
    if !text.contains(['.', 'e', 'E']) {
        return None;
    }
    match text.strip_suffix(['f', 'F']) {
        Some(single) => single.parse::<f32>().ok().map(f64::from),
        None => text.parse().ok(),
    }
}

/// A character literal. `char` is signed, and several characters are packed from the high end.
pub fn character(text: &str, int: Integer) -> Option<Value> {
    let is_wide = text.starts_with('L');
    let mut rest = &text[usize::from(is_wide) + 1..text.len() - 1];
    let mut codes = Vec::new();
    while let Some(first) = rest.chars().next() {
        let code;
        (code, rest) = match first {
            '\\' => escape(&rest[1..])?,
            _ => (u32::from(first), &rest[first.len_utf8()..]),
        };
        codes.push(code);
    }
    let number = match codes[..] {
        [] => return None,
        [code] if is_wide => code as i32,
        [code] => i32::from(code as i8),
        _ => codes.iter().fold(0, |all, code| all << 8 | code & 0xff) as i32,
    };
    Some(Value::new(number.into(), int))
}

/// The code of the escape sequence whose backslash came just before `text`, and what follows it.
fn escape(text: &str) -> Option<(u32, &str)> {
    let first = text.chars().next()?;
    let (radix, digits, most) = match first {
        'x' => (16, &text[1..], usize::MAX),
        'u' => (16, &text[1..], 4),
        'U' => (16, &text[1..], 8),
        '0'..='7' => (8, text, 3),
        _ => {
            let control = "abtnvfr".find(first).map(|index| index as u32 + 7);
            let plain = if first == 'e' { 27 } else { u32::from(first) };
            return Some((control.unwrap_or(plain), &text[first.len_utf8()..]));
        }
    };
    let count = digits
        .chars()
        .take(most)
        .take_while(|c| c.is_digit(radix))
        .count();
    Some((
        u32::from_str_radix(&digits[..count], radix).ok()?,
        &digits[count..],
    ))
}
