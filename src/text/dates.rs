//! Dates as people type them: day first, ISO, or with the month's name.

use super::numbers::plain_digits;
use super::{folded, is_padding, times, trim};
use crate::calendar::{Day, MAX_AGE};
use crate::error::{Result, refusal, shown};

const MONTHS: [&str; 2] = [
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "january february march april may june july august september october november december",
];

/// A day and a year in the order that they were written, and the month between them.
type Parts<'a> = (&'a str, u64, &'a str);

/// A date, with or without a time after it. `what` names it in a message.
pub fn parse(text: &str, what: &str) -> Result<Day> {
    let text = trim(text);
    let fault = |fault: &str| refusal!("the {what} {} {fault}", shown(text));
    let malformed = || fault("is not a date; expected dd/mm/yyyy or yyyy-mm-dd");

    let (date, time) = split(text);
    if date.len() < text.len() && times::parse(time).is_none() {
        return Err(malformed());
    }
    if let (8, Some(digits)) = (date.len(), plain_digits(date.as_bytes())) {
        return unmarked(digits).map_err(fault);
    }
    let (first, m, last) =
        in_figures(date).or_else(|| Some(named(date)?.0)).ok_or_else(malformed)?;
    let year_first = first.len() == 4;
    let (year, day) = if year_first { (first, last) } else { (last, first) };
    let (Some(y), Some(d), ..=2) =
        (plain_digits(year.as_bytes()), plain_digits(day.as_bytes()), day.len())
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

/// What stands where a date would, and the time after it.
pub fn split(text: &str) -> (&str, &str) {
    let figures = text.bytes().position(|byte| !matches!(byte, b'-'..=b'9')).unwrap_or(text.len());
    let with_name = if figures < "1/1/1980".len() { named(text) } else { None };
    let (date, after) = text.split_at(with_name.map_or(figures, |(_, length)| length));
    (date, after.trim_start_matches(|c| matches!(c, 'T' | ',' | '-' | ':') || is_padding(c)))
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

fn in_figures(date: &str) -> Option<Parts<'_>> {
    let mut parts = date.splitn(3, date.chars().find(|c| matches!(c, '-' | '.' | '/'))?);
    let (first, month, last) = (parts.next()?, parts.next()?, parts.next()?);
    Some((first, plain_digits(month.as_bytes()).filter(|_| month.len() <= 2)?, last))
}

/// The date that `text` starts with, such as `13-FEB-1980` or `1º de maio de 1980`, and its length.
fn named(text: &str) -> Option<(Parts<'_>, usize)> {
    let mut rest = text;
    let words = std::iter::from_fn(|| {
        rest = rest.trim_start_matches(|c| matches!(c, '-' | '.' | '/' | ',') || is_padding(c));
        let is_number = rest.chars().next()?.is_ascii_digit();
        let belongs = |c: char| if is_number { c.is_ascii_digit() } else { c.is_alphabetic() };
        let word;
        (word, rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    });
    let mut words = words.filter(|&word| word != "º" && !word.eq_ignore_ascii_case("de"));
    let (first, second, last) = (words.next()?, words.next()?, words.next()?);
    let month_second = month(second).map(|month| (first, month, last));
    let parts = month_second.or_else(|| Some((second, month(first)?, last)))?;
    Some((parts, text.len() - rest.len()))
}

/// From its name, or at least the first three letters of it.
fn month(word: &str) -> Option<u64> {
    let start = Some(folded(word)).filter(|start| start.len() >= 3)?;
    let in_list = |names: &&str| names.split(' ').position(|name| name.starts_with(&start));
    MONTHS.iter().find_map(in_list).map(|at| at as u64 + 1)
}
