//! Dates as people type them: in figures, ISO, or with the month's name.

use super::numbers::plain_digits;
use super::{folded, is_padding, times, trim};
use crate::calendar::{Day, MAX_AGE};
use crate::error::{Result, refusal, shown};

/// The names of the months, in Portuguese and in English.
const MONTHS: [&str; 2] = [
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "january february march april may june july august september october november december",
];

/// The parts of a date. `first` and `last` are its day and its year, in the order written.
struct Parts<'a> {
    first: &'a str,
    month: u64,
    last: &'a str,
}

/// What comes first in a date of figures that ends with its year.
#[derive(Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Reads a date, with or without a time after it. `what` names it in a message.
pub fn parse(text: &str, what: &str) -> Result<Day> {
    parse_in(DateOrder::DayFirst, text, what)
}

pub fn parse_in(order: DateOrder, text: &str, what: &str) -> Result<Day> {
    let text = trim(text);
    if let Some(day) = in_full_figures(order, text) {
        return Ok(day);
    }
    let fault = |fault: &str| refusal!("the {what} {} {fault}", shown(text));
    let (form, first_part) = match order {
        DateOrder::DayFirst => ("dd/mm/yyyy", "day first"),
        DateOrder::MonthFirst => ("mm/dd/yyyy", "month first"),
    };
    let malformed = || fault(&format!("is not a date; expected {form} or yyyy-mm-dd"));

    let (date, time) = split(text);
    if date.len() < text.len() && times::parse(time).is_none() {
        return Err(malformed());
    }
    if date.len() == "yyyymmdd".len()
        && let Some(digits) = plain_digits(date.as_bytes())
    {
        return without_separators(digits, order).map_err(fault);
    }
    let parts = in_figures(date, order).or_else(|| with_month_name(date).map(|(parts, _)| parts));
    let Parts { first, month, last } = parts.ok_or_else(malformed)?;
    let is_year_first = first.len() == 4;
    let (year_text, day_text) = if is_year_first { (first, last) } else { (last, first) };
    let year = plain_digits(year_text.as_bytes()).ok_or_else(malformed)?;
    let day = one_or_two_digits(day_text).ok_or_else(malformed)?;
    if year_text.len() != 4 {
        return Err(fault("needs a year of four digits, as in 21/10/2011"));
    }
    if !(1..=12).contains(&month) {
        let order = if is_year_first { "year, month, day" } else { first_part };
        return Err(fault(&format!(
            "does not exist: there is no month {month}, and dates are {order}"
        )));
    }
    existing(year, month, day).ok_or_else(|| fault("does not exist in the calendar"))
}

/// Reads a date with all its ten characters, such as `01/10/2024` or `2024-10-01`, if it exists.
#[inline(always)]
pub fn in_full_figures(order: DateOrder, date: &str) -> Option<Day> {
    let date: &[u8; 10] = date.as_bytes().try_into().ok()?;
    let are_separators = |at: usize| matches!(date[at], b'-'..=b'/') && date[at] == date[at + 3];
    let (year, month, day) = match order {
        _ if are_separators(4) => (&date[..4], &date[5..7], &date[8..]),
        _ if !are_separators(2) => return None,
        DateOrder::DayFirst => (&date[6..], &date[3..5], &date[..2]),
        DateOrder::MonthFirst => (&date[6..], &date[..2], &date[3..5]),
    };
    existing(plain_digits(year)?, plain_digits(month)?, plain_digits(day)?)
}

/// Splits a text into what stands where a date would, and the time after it.
pub fn split(text: &str) -> (&str, &str) {
    // In ASCII, this range is `-`, `.`, `/` and the digits.
    let is_figure = |byte| matches!(byte, b'-'..=b'9');
    let mut date_length = text.bytes().position(|byte| !is_figure(byte)).unwrap_or(text.len());
    if date_length < "1/1/1980".len()
        && let Some((_, length)) = with_month_name(text)
    {
        date_length = length;
    }
    let (date, after) = text.split_at(date_length);
    (date, after.trim_start_matches(|c| matches!(c, 'T' | ',' | '-' | ':') || is_padding(c)))
}

fn one_or_two_digits(text: &str) -> Option<u64> {
    if text.len() <= 2 { plain_digits(text.as_bytes()) } else { None }
}

#[inline(always)]
fn existing(year: u64, month: u64, day: u64) -> Option<Day> {
    Day::from_ymd(year as i32, month as u32, day as u32).filter(|&day| day >= Day::FIRST)
}

/// Reads eight digits with the year first or last. The error says what is wrong with them.
fn without_separators(digits: u64, order: DateOrder) -> std::result::Result<Day, &'static str> {
    /// Digits that are a date both ways end in `mmdd`, so their year, if it is last, is at most this.
    const LAST_DOUBLE_YEAR: u64 = 1231;
    let front = digits / 10_000;
    let back = digits % 10_000;
    let year_first = existing(front, back / 100, back % 100);
    let year_last = match order {
        DateOrder::DayFirst => existing(back, front % 100, front / 100),
        DateOrder::MonthFirst => existing(back, front / 100, front % 100),
    };
    match (year_first, year_last) {
        (Some(day), None) | (None, Some(day)) => Ok(day),
        (Some(day), Some(other)) if day == other => Ok(day),
        // Nobody of the other year could still be alive then.
        (Some(day), Some(_)) if front > LAST_DOUBLE_YEAR + u64::from(MAX_AGE) => Ok(day),
        (Some(_), Some(_)) => Err("is ambiguous, as yyyymmdd or ddmmyyyy; write it as dd/mm/yyyy"),
        (None, None) => Err("does not exist in the calendar, as yyyymmdd or as ddmmyyyy"),
    }
}

/// The parts of a date such as `21/10/2011` or `2011-10-21`.
fn in_figures(date: &str, order: DateOrder) -> Option<Parts<'_>> {
    let separator = date.chars().find(|c| matches!(c, '-' | '.' | '/'))?;
    let mut parts = date.splitn(3, separator);
    let mut first = parts.next()?;
    let mut month = parts.next()?;
    let last = parts.next()?;
    if order == DateOrder::MonthFirst && first.len() != "yyyy".len() {
        (first, month) = (month, first);
    }
    Some(Parts { first, month: one_or_two_digits(month)?, last })
}

/// Whether the text is the date of zeros that MySQL and others write for none, with any time.
pub fn is_all_zeros(text: &str) -> bool {
    ["0000-00-00", "00/00/0000", "0000/00/00", "00-00-0000", "00.00.0000"]
        .iter()
        .any(|zeros| text.starts_with(zeros))
}

/// The date that `text` starts with, such as `13-FEB-1980` or `1º de maio de 1980`, and its length.
fn with_month_name(text: &str) -> Option<(Parts<'_>, usize)> {
    let mut rest = text;
    let first = take_word(&mut rest)?;
    let second = take_word(&mut rest)?;
    let last = take_word(&mut rest)?;
    let parts = match month_named(second) {
        Some(month) => Parts { first, month, last },
        // The month may come first, as in `May 1, 1980`.
        None => Parts { first: second, month: month_named(first)?, last },
    };
    Some((parts, text.len() - rest.len()))
}

/// Takes the next run of digits or of letters. It passes over punctuation, `º` and `de`.
fn take_word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    loop {
        let start =
            rest.trim_start_matches(|c| matches!(c, '-' | '.' | '/' | ',') || is_padding(c));
        let is_number = start.chars().next()?.is_ascii_digit();
        let belongs = |c: char| if is_number { c.is_ascii_digit() } else { c.is_alphabetic() };
        let (word, after) = start.split_at(start.find(|c| !belongs(c)).unwrap_or(start.len()));
        if word.is_empty() {
            return None;
        }
        *rest = after;
        if word != "º" && !word.eq_ignore_ascii_case("de") {
            return Some(word);
        }
    }
}

/// A month's number, from its name or from at least the first three letters of it.
fn month_named(word: &str) -> Option<u64> {
    let start = folded(word);
    if start.len() < 3 {
        return None;
    }
    for names in MONTHS {
        if let Some(index) = names.split(' ').position(|name| name.starts_with(&start)) {
            return Some(index as u64 + 1);
        }
    }
    None
}
