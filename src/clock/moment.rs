//! What people write where a time is wanted.

use std::fmt;

use super::{Span, Time};
use crate::calendar::Day;
use crate::error::{Error, Result, refusal, shown};
use crate::text::dates::DateOrder;
use crate::text::{check_length, dates, numbers, times, trim};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Missing,
    /// A plain number.
    Minutes(f64),
    Duration(Span),
    /// A time of day. Without seconds it cannot stand for a duration: 12:30 has two readings.
    Clock {
        since_midnight: Span,
        has_seconds: bool,
        offset: Option<Span>,
    },
    Date(Day),
    /// A local timestamp, with its offset from UTC if it has a zone.
    Stamp(Time, Option<Span>),
}

/// What a moment is, apart from its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Missing,
    Number,
    Duration,
    TimeOfDay,
    TimeWithoutSeconds,
    Date,
    Timestamp,
}

/// Whether the text is one of the ways in which spreadsheets, R and databases write a blank.
pub fn is_blank(text: &str) -> bool {
    const WORDS: [&str; 9] = ["na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\N"];
    let text = trim(text);
    // A form's empty mask, such as `--:--` or `  /  /`, is blank too.
    text.bytes().all(|byte| matches!(byte, b'-' | b':' | b'/' | b' '))
        || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        || dates::is_all_zeros(text)
}

impl Moment {
    /// Reads a date and a time (day first or ISO), either of them alone, a duration or a number.
    pub fn parse(text: &str, what: &str) -> Result<Self> {
        Self::parse_in(DateOrder::DayFirst, text, what)
    }

    pub(super) fn parse_in(order: DateOrder, text: &str, what: &str) -> Result<Self> {
        match Self::in_a_usual_form(order, text) {
            Some(moment) => Ok(moment),
            None => Self::in_any_form(order, text, what),
        }
    }

    /// The forms that programs write, in which the time need not be looked for. It refuses nothing.
    #[inline(always)]
    pub(super) fn in_a_usual_form(order: DateOrder, text: &str) -> Option<Self> {
        let text = trim(text);
        check_length(text).ok()?;
        if let [_, b':', ..] | [_, _, b':', ..] = text.as_bytes() {
            return Some(Self::at(None, &times::parse(text)?));
        }
        let (date, rest) = text.split_at_checked("dd/mm/yyyy".len())?;
        let day = dates::in_full_figures(order, date)?;
        match rest.as_bytes() {
            [] => Some(Self::Date(day)),
            [b' ' | b'T', b'0'..=b'9', ..] => Some(Self::at(Some(day), &times::parse(&rest[1..])?)),
            _ => None,
        }
    }

    #[inline(always)]
    fn at(day: Option<Day>, time: &times::TimeOfDay) -> Self {
        let since_midnight = Span::of(time.seconds, time.micros);
        let offset = time.offset.map(|seconds| Span::of(seconds, 0));
        match day {
            Some(day) => Self::Stamp(Time::midnight(day) + since_midnight, offset),
            None => Self::Clock { since_midnight, has_seconds: time.has_seconds, offset },
        }
    }

    fn in_any_form(order: DateOrder, text: &str, what: &str) -> Result<Self> {
        let text = trim(text);
        check_length(text)?;
        if is_blank(text) {
            return Ok(Self::Missing);
        }
        let (date, time) = dates::split(text);
        // What `split` takes for the date of "08:05" or "100:00:00" is only its hours.
        let is_hours = date.len() < "1/1/80".len() && text[date.len()..].starts_with(':');
        let has_date = date.len() > 2 && !is_hours;
        if let Some(time) = times::parse(if has_date { time } else { text }) {
            let day = has_date.then(|| dates::parse_in(order, date, what)).transpose()?;
            return Ok(Self::at(day, &time));
        }
        if let Ok(minutes) = numbers::decimal(text, what) {
            return Ok(Self::Minutes(minutes));
        }
        if let Some(micros) = times::duration(text) {
            return Ok(Self::Duration(Span(micros)));
        }
        let looks_like_a_date =
            date.matches(['/', '-', '.']).count() == 2 || date.contains(char::is_alphabetic);
        if looks_like_a_date && date == text {
            return dates::parse_in(order, text, what).map(Self::Date);
        }
        let forms = "08:05, 21/10/2024 08:05 or 2024-10-21 08:05";
        Err(refusal!("the {what} {} is not a time; expected one like {forms}", shown(text)))
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Missing => Kind::Missing,
            Self::Minutes(_) => Kind::Number,
            Self::Duration(_) => Kind::Duration,
            Self::Clock { has_seconds: true, .. } => Kind::TimeOfDay,
            Self::Clock { has_seconds: false, .. } => Kind::TimeWithoutSeconds,
            Self::Date(_) => Kind::Date,
            Self::Stamp(..) => Kind::Timestamp,
        }
    }

    /// Minutes for a plain number, and local microseconds for the other kinds. NaN is missing.
    pub(super) fn value(self) -> f64 {
        match self {
            Self::Missing => f64::NAN,
            Self::Minutes(minutes) => minutes,
            Self::Duration(span) | Self::Clock { since_midnight: span, .. } => span.micros(),
            Self::Date(day) => Time::midnight(day).micros(),
            Self::Stamp(time, _) => time.micros(),
        }
    }

    /// The offset from UTC, if this has a zone.
    pub fn offset(self) -> Option<Span> {
        if let Self::Stamp(_, offset) | Self::Clock { offset, .. } = self { offset } else { None }
    }

    /// The instant that a timestamp is, or that a time of day is on `day`. After a late `latest`,
    /// an early time of day is on the next day. `zone` is the offset of the times so far.
    #[inline]
    pub fn on(self, day: Day, latest: Option<Time>, zone: Option<Span>) -> Result<Time> {
        let to_the_zone = self.shift_to(zone, latest.is_some())?;
        match self {
            Self::Stamp(time, _) => Ok(time + to_the_zone),
            Self::Minutes(_) | Self::Date(_) => Err(not_an_instant(self.kind(), "time", "")),
            Self::Duration(span) if !span.is_within_a_day() => Err(not_within_a_day("time")),
            _ => {
                let time = Time::midnight(day) + self.time_of_day("time")?.turned_by(to_the_zone);
                Ok(latest.map_or(time, |latest| time.past_midnight_if_long_before(latest)))
            }
        }
    }

    /// What puts this on the clock of `zone`. A plain time of day is on that clock already.
    #[inline]
    fn shift_to(self, zone: Option<Span>, follows_others: bool) -> Result<Span> {
        match (self.offset(), zone) {
            (Some(own), Some(zone)) => Ok(Span(zone.0 - own.0)),
            (Some(_), None) if follows_others => Err(refusal!(
                "the time has a zone, and the earlier ones had none; give the local time without it"
            )),
            (None, Some(_)) if self.kind() == Kind::Timestamp => Err(refusal!(
                "the timestamp has no zone, and the earlier times had one; give it its zone"
            )),
            _ => Ok(Span::ZERO),
        }
    }

    /// A time from 00:00 to 24:00. Databases and spreadsheets hand one over as a duration.
    pub fn time_of_day(self, what: &str) -> Result<Span> {
        match self {
            Self::Clock { since_midnight, .. } => Ok(since_midnight),
            Self::Duration(span) if span.is_within_a_day() => Ok(span),
            Self::Missing => Err(refusal!("the {what} is missing")),
            _ => Err(Error::wrong_type(format_args!(
                "the {what} must have a time of day, such as \"08:05\""
            ))),
        }
    }
}

/// The error for a date or a number where an instant is wanted. `advice` follows a number.
pub(super) fn not_an_instant(kind: Kind, what: &str, advice: &str) -> Error {
    let advice = if kind == Kind::Date { ": a time of day is missing" } else { advice };
    Error::wrong_type(format_args!(
        "the {what} must be a timestamp or a time of day, as in \"21/10/2024 08:05\" or \
         \"08:05\", not a {kind}{advice}"
    ))
}

pub(super) fn not_within_a_day(what: &str) -> Error {
    refusal!("the {what} is not within a day")
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing value",
            Self::Number => "number",
            Self::Duration => "duration",
            Self::TimeOfDay => "time of day",
            Self::TimeWithoutSeconds => "time without seconds",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_form_is_read_as_any_other_would_be() {
        let usual = ["01/10/2024 08:05:30", "2024-10-01T23:59:59.5-03:00", "8:05 PM", "01.10.2024"];
        let mut recognised = 0;
        for text in usual.into_iter().flat_map(times::tests::with_one_slip) {
            for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
                let Some(moment) = Moment::in_a_usual_form(order, &text) else { continue };
                assert_eq!(Moment::in_any_form(order, &text, "time"), Ok(moment), "{text}");
                recognised += 1;
            }
        }
        assert!(recognised > 500);
    }
}
