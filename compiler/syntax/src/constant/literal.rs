//! This module computes the values of literals.

use super::{Integer, Value};
use clbind_model::Scalar;

/// Returns the value of an integer literal, in the first type that C allows for it and that holds
/// it. `int` is the narrowest type to use.
pub fn integer(text: &str, int: Integer) -> Option<Value> {
    let (suffix, is_unsigned, least_bits) = match text.as_bytes() {
        [.., b'u' | b'U', b'l' | b'L', b'l' | b'L']
        | [.., b'l' | b'L', b'l' | b'L', b'u' | b'U'] => (3, true, 128),
        [.., b'l' | b'L', b'l' | b'L'] => (2, false, 128),
        [.., b'u' | b'U', b'l' | b'L'] | [.., b'l' | b'L', b'u' | b'U'] => (2, true, 64),
        [.., b'l' | b'L'] => (1, false, 64),
        [.., b'u' | b'U'] => (1, true, 32),
        _ => (0, false, 32),
    };
    let body = &text[..text.len() - suffix];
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

/// Returns the type and the value of a floating-point literal.
pub fn float(text: &str) -> Option<(Scalar, f64)> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let (digits, scalar) = match text.as_bytes().last()? {
        b'f' | b'F' => (&text[..text.len() - 1], Scalar::Float),
        b'h' | b'H' => (&text[..text.len() - 1], Scalar::Half),
        _ => (text, Scalar::Double),
    };
    let value = match hexadecimal {
        Some(_) => {
            let (significand, power) = digits[2..].split_once(['p', 'P'])?;
            let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
            let mut all = whole.chars().chain(fraction.chars());
            let value = all.try_fold(0.0, |value, digit| {
                Some(16.0 * value + f64::from(digit.to_digit(16)?))
            })?;
            let power = power
                .parse::<i32>()
                .ok()?
                .saturating_sub(4 * fraction.len() as i32);
            // The power of two is applied in two steps, since that factor may be out of the range
            // of `f64` even when the product is not.
            value * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
        }
        None if !digits.contains(['.', 'e', 'E']) => return None,
        None if scalar == Scalar::Float => digits.parse::<f32>().ok()?.into(),
        None => digits.parse().ok()?,
    };
    Some((
        scalar,
        if scalar == Scalar::Float {
            (value as f32).into()
        } else {
            value
        },
    ))
}

/// Returns the number of bytes in a string literal without a prefix, not counting the final NUL.
pub fn string_length(text: &str) -> Option<u64> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut length = 0;
    while let Some((before, after)) = rest.split_once('\\') {
        let code;
        (code, rest) = escape(after)?;
        let character = char::from_u32(code).filter(|_| after.starts_with(['u', 'U']));
        length += before.len() + character.map_or(1, char::len_utf8);
    }
    Some((length + rest.len()) as u64)
}

/// Returns the value of a character literal, in the type `int`. `char` is signed, and of several
/// characters the first is the most significant.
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

/// Reads the escape sequence whose backslash came just before `text`. Returns its character code
/// and the text after it.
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
