//! Dates as people type them: day first, or ISO.

use chrono::NaiveTime;

use super::numbers::plain_digits;
use super::{is_padding, trim};
use crate::calendar::{Day, MAX_AGE};
use crate::error::{Result, refusal, shown};

/// A date, with or without a time after it. `what` names it in a message.
pub fn parse(text: &str, what: &str) -> Result<Day> {
    let text = trim(text);
    let fault = |fault: &str| refusal!("the {what} {} {fault}", shown(text));
    let malformed = || fault("is not a date; expected dd/mm/yyyy or yyyy-mm-dd");

    let end = text.bytes().position(|byte| !matches!(byte, b'-'..=b'9')).unwrap_or(text.len());
    let (date, after) = text.split_at(end);
    let time = after.strip_prefix(['T', ',']).unwrap_or(after).trim_start_matches(is_padding);
    if !after.is_empty() && !is_time(time) {
        return Err(malformed());
    }
    if let (8, Some(digits)) = (date.len(), plain_digits(date.as_bytes())) {
        return unmarked(digits).map_err(fault);
    }
    let [first, month, last] = three_parts(date.as_bytes()).ok_or_else(malformed)?;
    let year_first = first.len() == 4;
    let (year, day) = if year_first { (first, last) } else { (last, first) };
    let (Some(y), Some(m), Some(d), ..=2, ..=2) =
        (plain_digits(year), plain_digits(month), plain_digits(day), month.len(), day.len())
    else {
        return Err(malformed());
    };
    if year.len() != 4 {
        return Err(fault("needs a year of four digits, as in 21/10/2011"));
    }
    if !(1..=12).contains(&m) {
        let order = if year_first { "year, month, day" } else { "day first" };
        return Err(fault(&format!(
            "does not exist: there is no month {m}, and dates are {order}"
        )));
    }
    existing(y, m, d).ok_or_else(|| fault("does not exist in the calendar"))
}

fn existing(year: u64, month: u64, day: u64) -> Option<Day> {
    Day::from_ymd(year as i32, month as u32, day as u32).filter(|&day| day >= Day::FIRST)
}

/// Eight digits, as `yyyymmdd` or as `ddmmyyyy`.
fn unmarked(digits: u64) -> std::result::Result<Day, &'static str> {
    /// Digits that are a date both ways end in `mmdd`, so their day-first year is at most this.
    const LAST_DOUBLE_YEAR: u64 = 1231;
    let (front, back) = (digits / 10_000, digits % 10_000);
    match (existing(front, back / 100, back % 100), existing(back, front % 100, front / 100)) {
        (Some(day), None) | (None, Some(day)) => Ok(day),
        (Some(day), Some(other)) if day == other => Ok(day),
        // Nobody of the other year could still be alive then.
        (Some(day), Some(_)) if front > LAST_DOUBLE_YEAR + u64::from(MAX_AGE) => Ok(day),
        (Some(_), Some(_)) => Err("is ambiguous, as yyyymmdd or ddmmyyyy; write it as dd/mm/yyyy"),
        (None, None) => Err("does not exist in the calendar, as yyyymmdd or as ddmmyyyy"),
    }
}

fn three_parts(date: &[u8]) -> Option<[&[u8]; 3]> {
    let mark = date.iter().find(|byte| !byte.is_ascii_digit())?;
    let mut parts = date.splitn(3, |byte| byte == mark);
    Some([parts.next()?, parts.next()?, parts.next()?])
}

/// Whether `text` is a time on either clock, with or without seconds and a zone.
pub fn is_time(text: &str) -> bool {
    const FORMS: [&str; 3] = ["%H:%M:%S%.f", "%H:%M", "%Hh%M"];
    const HALVES: [&str; 6] = ["am", "pm", "a.m.", "p.m.", "a. m.", "p. m."];
    let mut readings = FORMS.iter().map(|form| NaiveTime::parse_and_remainder(text, form));
    let Some((_, rest)) = readings.find_map(|reading| reading.ok()) else { return false };
    let after = |half: &str| {
        let (start, zone) = trim(rest).split_at_checked(half.len())?;
        start.eq_ignore_ascii_case(half).then_some(zone)
    };
    is_zone(trim(HALVES.into_iter().find_map(after).unwrap_or(rest)))
}

fn is_zone(text: &str) -> bool {
    match text.strip_prefix("UTC").or_else(|| text.strip_prefix("GMT")).unwrap_or(text).as_bytes() {
        b"" | b"Z" | b"BRT" | b"BRST" => true,
        [b'+' | b'-', offset @ ..] => match *offset {
            [a, b, b':', c, d] | [a, b, c, d] => plain_digits(&[a, b, c, d]).is_some(),
            [a, b] => plain_digits(&[a, b]).is_some(),
            _ => false,
        },
        _ => false,
    }
}
