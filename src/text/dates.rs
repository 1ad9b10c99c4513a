//! Dates as people type them: day first, or ISO.

use chrono::NaiveTime;

use super::numbers::plain_digits;
use super::{is_padding, trim};
use crate::calendar::Day;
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
    let day = Day::from_ymd(y as i32, m as u32, d as u32).filter(|&day| day >= Day::FIRST);
    day.ok_or_else(|| fault("does not exist in the calendar"))
}

fn three_parts(date: &[u8]) -> Option<[&[u8]; 3]> {
    let mark = date.iter().find(|byte| !byte.is_ascii_digit())?;
    let mut parts = date.splitn(3, |byte| byte == mark);
    Some([parts.next()?, parts.next()?, parts.next()?])
}

/// Whether `text` is a time on the 24-hour clock, with or without seconds and an offset.
pub fn is_time(text: &str) -> bool {
    let mut readings =
        ["%H:%M:%S%.f", "%H:%M"].iter().map(|form| NaiveTime::parse_and_remainder(text, form));
    let Some((_, zone)) = readings.find_map(|reading| reading.ok()) else { return false };
    match trim(zone).as_bytes() {
        b"" | b"Z" | b"UTC" => true,
        [b'+' | b'-', offset @ ..] => match *offset {
            [a, b, b':', c, d] | [a, b, c, d] => plain_digits(&[a, b, c, d]).is_some(),
            [a, b] => plain_digits(&[a, b]).is_some(),
            _ => false,
        },
        _ => false,
    }
}
