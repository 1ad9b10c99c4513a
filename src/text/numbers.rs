//! Numbers as people type them. `what` names the value in a message.

use crate::error::{Result, refusal, shown};

/// The largest whole number: what an int64 column holds.
pub const MAX_WHOLE: u64 = i64::MAX as u64;

/// The value of one to eighteen ASCII digits.
#[inline]
pub fn plain_digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 18 {
        return None;
    }
    let push =
        |value, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    text.iter().try_fold(0, push)
}

/// The value of the last `count` (1 to 16) of sixteen bytes, if those are digits.
#[inline(always)]
pub fn last_digits(bytes: u128, count: usize) -> Option<u64> {
    let each = |byte| u128::from_le_bytes([byte; 16]);
    let digits = (bytes ^ each(b'0')) & u128::MAX << (8 * (16 - count));
    // Each step joins neighbouring lanes: digits into pairs, into fours, into eight.
    let value = |digits: u64| {
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000 << 32 | 1) >> 32
    };
    let all_digits = (digits.wrapping_add(each(0x7f - 9)) | digits) & each(0x80) == 0;
    all_digits.then(|| value(digits as u64) * 100_000_000 + value((digits >> 64) as u64))
}

/// A whole number from 0 up: `3100000`, `3.100.000`, `3,100,000` or `6.0`.
#[inline]
pub fn whole(text: &str, what: &str) -> Result<u64> {
    plain_digits(text.as_bytes()).map_or_else(|| spelt_whole(text, what), Ok)
}

fn spelt_whole(text: &str, what: &str) -> Result<u64> {
    let fault = |fault| refusal!("the {what} {} is {fault}", shown(text));
    if decimal(text, what).is_ok_and(|value| value < 0.0) {
        return Err(fault("negative; expected a whole number from 0 up"));
    }
    let unsigned = text.strip_prefix('+').unwrap_or(text);
    let digits = ungrouped(unsigned).unwrap_or_else(|| match unsigned.rsplit_once(['.', ',']) {
        Some((integer, "0" | "00")) => ungrouped(integer).unwrap_or_else(|| integer.into()),
        _ => unsigned.into(),
    });
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(fault("not a whole number"));
    }
    let value = digits.parse().ok().filter(|&value| value <= MAX_WHOLE);
    value.ok_or_else(|| fault("past the limit of 2^63 - 1"))
}

/// `text` without the marks between its groups of three, if it is grouped so.
fn ungrouped(text: &str) -> Option<String> {
    let mark = text.chars().find(|mark| matches!(mark, '.' | ','))?;
    let (first, others) = text.split_once(mark)?;
    let grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && others.split(mark).all(|group| group.len() == 3);
    grouped.then(|| text.replace(mark, ""))
}

/// A finite number with a decimal point or comma.
#[inline]
pub fn decimal(text: &str, what: &str) -> Result<f64> {
    if let Some(value) = plain_digits(text.as_bytes()) {
        return Ok(value as f64);
    }
    match text.parse::<f64>().or_else(|_| text.replacen(',', ".", 1).parse()) {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(_) => Err(refusal!("the {what} {} is not a finite number", shown(text))),
        Err(_) => Err(refusal!("the {what} {} is not a number such as 40 or 0,5", shown(text))),
    }
}

/// Whether `word` is meant as a number, well formed or not.
pub fn looks_numeric(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'-' | b'+'))
}
