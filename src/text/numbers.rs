//! Numbers as people type them. `what` names the value in a message.

use crate::error::{Result, refusal, shown};

/// The largest whole number: what an int64 column holds.
pub const MAX_WHOLE: u64 = i64::MAX as u64;
const MINUS: [char; 2] = ['-', '\u{2212}'];

/// The value of one to eighteen ASCII digits.
#[inline]
pub fn plain_digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 18 {
        return None;
    }
    let mut value = 0;
    for byte in text {
        if !byte.is_ascii_digit() {
            return None;
        }
        value = value * 10 + u64::from(byte - b'0');
    }
    Some(value)
}

/// A whole number from 0 up: `3100000`, `3.100.000`, `3,100,000`, `3.1e+06` or `6.0`.
#[inline]
pub fn whole(text: &str, what: &str) -> Result<u64> {
    match plain_digits(text.as_bytes()) {
        Some(value) => Ok(value),
        None => spelt_whole(text, what),
    }
}

fn spelt_whole(text: &str, what: &str) -> Result<u64> {
    let fault = |fault| refusal!("the {what} {} is {fault}", shown(text));
    let Spelt { negative, digits, power } =
        Spelt::read(text, LoneMark::Groups).ok_or_else(|| fault("not a whole number"))?;
    let significant = digits.trim_end_matches('0');
    let power = power + (digits.len() - significant.len()) as i64;
    if significant.is_empty() {
        return Ok(0);
    }
    if negative {
        return Err(fault("negative; expected a whole number from 0 up"));
    }
    if power < 0 {
        return Err(fault("not a whole number"));
    }
    match scaled(significant, power) {
        Some(value) if value <= MAX_WHOLE => Ok(value),
        _ => Err(fault("past the limit of 2^63 - 1")),
    }
}

/// `digits` times ten to the `power`, unless that overflows.
fn scaled(digits: &str, power: i64) -> Option<u64> {
    let factor = 10_u64.checked_pow(power.try_into().ok()?)?;
    digits.parse::<u64>().ok()?.checked_mul(factor)
}

/// A finite number with a decimal point or comma: `0,5`, `1,001.30` or `1e-04`.
#[inline]
pub fn decimal(text: &str, what: &str) -> Result<f64> {
    if let Some(value) = plain_digits(text.as_bytes()) {
        return Ok(value as f64);
    }
    let value = match text.parse::<f64>() {
        Ok(value) => Some(value),
        Err(_) => Spelt::read(text, LoneMark::Decimal).and_then(|spelt| spelt.to_float()),
    };
    match value {
        Some(value) if value.is_finite() => Ok(value),
        Some(_) => Err(refusal!("the {what} {} is not a finite number", shown(text))),
        None => Err(refusal!("the {what} {} is not a number such as 40 or 0,5", shown(text))),
    }
}

/// Whether it is like `1.234` or `1,234`, whose mark may stand before decimals or a group.
pub fn has_lone_mark(text: &str) -> bool {
    let unsigned = text.trim_start_matches(MINUS).trim_start_matches('+');
    matches!(unsigned.as_bytes(), [b'1'..=b'9', .., b'.' | b',', _, _, _] if unsigned.len() <= 7)
        && ungrouped(unsigned).is_some()
}

/// The decimal mark that a number has, or that its groups imply. A lone mark counts as a decimal
/// one, unless the number `is_whole`.
pub fn decimal_mark(text: &str, is_whole: bool) -> Option<u8> {
    let mut marks = text.bytes().filter(|byte| matches!(byte, b'.' | b','));
    let last = marks.next_back()?;
    let marks_groups = marks.any(|mark| mark == last) || (is_whole && has_lone_mark(text));
    let other = if last == b'.' { b',' } else { b'.' };
    Some(if marks_groups { other } else { last })
}

/// What the mark is in `1.234` and `1,234`, the one form with two readings.
#[derive(PartialEq)]
enum LoneMark {
    Groups,
    Decimal,
}

/// A number with a sign, marks or an exponent. Its size is `digits` times ten to the `power`.
struct Spelt {
    negative: bool,
    digits: String,
    power: i64,
}

impl Spelt {
    fn read(text: &str, lone_mark: LoneMark) -> Option<Self> {
        let negative = text.starts_with(MINUS);
        let unsigned = text.strip_prefix(MINUS).or_else(|| text.strip_prefix('+')).unwrap_or(text);
        let (number, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((number, exponent)) => (number, Some(exponent.parse::<i32>().ok()?)),
            None => (unsigned, None),
        };
        let prefers_groups = lone_mark == LoneMark::Groups && exponent.is_none();
        let (digits, decimal_places) = if prefers_groups && let Some(digits) = ungrouped(number) {
            (digits, 0)
        } else {
            let (integer, fraction) = split_at_decimal_mark(number);
            (ungrouped(integer)? + fraction, fraction.len() as i64)
        };
        if digits.is_empty() || !all_digits(&digits) {
            return None;
        }
        Some(Self { negative, digits, power: i64::from(exponent.unwrap_or(0)) - decimal_places })
    }

    fn to_float(&self) -> Option<f64> {
        let size: f64 = format!("{}e{}", self.digits, self.power).parse().ok()?;
        Some(if self.negative { -size } else { size })
    }
}

/// The last point or comma is the decimal mark, unless the same mark also comes earlier.
fn split_at_decimal_mark(number: &str) -> (&str, &str) {
    let Some(index) = number.rfind(['.', ',']) else { return (number, "") };
    let integer = &number[..index];
    let mark = &number[index..=index];
    if integer.contains(mark) { (number, "") } else { (integer, &number[index + 1..]) }
}

/// The digits of `text`, which may have points, commas or spaces between its groups of three.
fn ungrouped(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|mark| !mark.is_ascii_digit()) else {
        return Some(text.into());
    };
    let (first, others) = text.split_once(mark)?;
    let grouped = matches!(mark, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}')
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && others.split(mark).all(|group| group.len() == 3 && all_digits(group));
    grouped.then(|| text.replace(mark, ""))
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `word` is meant as a number, well formed or not.
pub fn looks_numeric(word: &str) -> bool {
    let number = match word.split_once(['e', 'E']) {
        Some((number, power)) if power.strip_prefix(['+', '-']).is_some_and(all_digits) => number,
        _ => word,
    };
    number.contains(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| matches!(c, '0'..='9' | '.' | ',' | '+') || MINUS.contains(&c))
}
