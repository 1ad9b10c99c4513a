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
    let push =
        |value, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    text.iter().try_fold(0, push)
}

/// A whole number from 0 up: `3100000`, `3.100.000`, `3,100,000`, `3.1e+06` or `6.0`.
#[inline]
pub fn whole(text: &str, what: &str) -> Result<u64> {
    plain_digits(text.as_bytes()).map_or_else(|| spelt_whole(text, what), Ok)
}

fn spelt_whole(text: &str, what: &str) -> Result<u64> {
    let fault = |fault| refusal!("the {what} {} is {fault}", shown(text));
    let Spelt { negative, digits, power } =
        Spelt::read(text, LoneMark::Groups).ok_or_else(|| fault("not a whole number"))?;
    let significant = digits.trim_end_matches('0');
    let power = power + (digits.len() - significant.len()) as i64;
    if significant.is_empty() {
        return Ok(0);
    } else if negative {
        return Err(fault("negative; expected a whole number from 0 up"));
    } else if power < 0 {
        return Err(fault("not a whole number"));
    }
    let scaled = |value: u64| value.checked_mul(10u64.checked_pow(power.try_into().ok()?)?);
    let value = significant.parse().ok().and_then(scaled).filter(|&value| value <= MAX_WHOLE);
    value.ok_or_else(|| fault("past the limit of 2^63 - 1"))
}

/// A finite number with a decimal point or comma: `0,5`, `1,001.30` or `1e-04`.
#[inline]
pub fn decimal(text: &str, what: &str) -> Result<f64> {
    if let Some(value) = plain_digits(text.as_bytes()) {
        return Ok(value as f64);
    }
    match text.parse::<f64>().ok().or_else(|| Spelt::read(text, LoneMark::Decimal)?.to_float()) {
        Some(value) if value.is_finite() => Ok(value),
        Some(_) => Err(refusal!("the {what} {} is not a finite number", shown(text))),
        None => Err(refusal!("the {what} {} is not a number such as 40 or 0,5", shown(text))),
    }
}

/// What the mark is in `1.234` and `1,234`, the one form with two readings.
#[derive(PartialEq)]
enum LoneMark {
    Groups,
    Decimal,
}

/// `digits` times ten to the `power`.
struct Spelt {
    negative: bool,
    digits: String,
    power: i64,
}

impl Spelt {
    fn read(text: &str, lone_mark: LoneMark) -> Option<Self> {
        let negative = text.starts_with(MINUS);
        let unsigned = text.strip_prefix(MINUS).or_else(|| text.strip_prefix('+')).unwrap_or(text);
        let (number, power) = match unsigned.split_once(['e', 'E']) {
            Some((number, power)) => (number, Some(power.parse::<i32>().ok()?)),
            None => (unsigned, None),
        };
        let may_group = lone_mark == LoneMark::Groups && power.is_none();
        let (integer, fraction) = match number.rfind(['.', ',']).map(|at| number.split_at(at)) {
            Some((integer, rest)) if !integer.contains(&rest[..1]) => (integer, &rest[1..]),
            _ => (number, ""),
        };
        let (digits, places) = match may_group.then(|| ungrouped(number)).flatten() {
            Some(digits) => (digits, 0),
            None => (ungrouped(integer)? + fraction, fraction.len() as i64),
        };
        let power = i64::from(power.unwrap_or(0)) - places;
        (!digits.is_empty() && all_digits(&digits)).then_some(Self { negative, digits, power })
    }

    fn to_float(&self) -> Option<f64> {
        let size: f64 = format!("{}e{}", self.digits, self.power).parse().ok()?;
        Some(if self.negative { -size } else { size })
    }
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
