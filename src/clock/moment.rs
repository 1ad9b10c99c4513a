//! What people write where a time is wanted.

use super::{Span, Time};
use crate::calendar::Day;
use crate::error::{Error, Result, refusal, shown};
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
    },
    Date(Day),
    /// Local, with its offset from UTC if it has one.
    Stamp(Time, Option<Span>),
}

/// How spreadsheets, R and databases write a blank.
pub fn is_blank(text: &str) -> bool {
    let blanks = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null"];
    blanks.iter().any(|blank| trim(text).eq_ignore_ascii_case(blank))
}

impl Moment {
    /// A date and time, day first or ISO; either alone; or a number.
    pub fn parse(text: &str, what: &str) -> Result<Self> {
        let text = trim(text);
        let malformed = || {
            let forms = "08:05, 21/10/2024 08:05 or 2024-10-21 08:05";
            refusal!("the {what} {} is not a time; expected one like {forms}", shown(text))
        };
        check_length(text)?;
        if is_blank(text) {
            return Ok(Self::Missing);
        }
        let (date, time) = dates::split(text);
        let has_date = date.len() > 2;
        if let Some(time) = times::parse(if has_date { time } else { text }) {
            let since_midnight = Span::of(time.seconds, time.micros);
            if !has_date {
                return Ok(Self::Clock { since_midnight, has_seconds: time.has_seconds });
            }
            let offset = time.offset.map(|seconds| Span::of(seconds, 0));
            return Ok(Self::Stamp(
                Time::midnight(dates::parse(date, what)?) + since_midnight,
                offset,
            ));
        }
        let is_date =
            date.matches(['/', '-', '.']).count() == 2 || date.contains(char::is_alphabetic);
        match numbers::decimal(text, what) {
            Ok(minutes) => Ok(Self::Minutes(minutes)),
            Err(_) if is_date && date == text => dates::parse(text, what).map(Self::Date),
            Err(_) => Err(malformed()),
        }
    }

    /// A timestamp, or a time of that day.
    pub fn on(self, day: Day) -> Result<Time> {
        match self {
            Self::Stamp(time, _) => Ok(time),
            _ => Ok(Time::midnight(day) + self.time_of_day("time")?),
        }
    }

    /// From 00:00 to 24:00. Databases and spreadsheets hand one over as a duration.
    pub fn time_of_day(self, what: &str) -> Result<Span> {
        match self {
            Self::Clock { since_midnight, .. } => Ok(since_midnight),
            Self::Duration(span) if (Span::ZERO..=Span::DAY).contains(&span) => Ok(span),
            Self::Missing => Err(refusal!("the {what} is missing")),
            _ => Err(Error::wrong_type(format_args!(
                "the {what} must have a time of day, such as \"08:05\""
            ))),
        }
    }
}
