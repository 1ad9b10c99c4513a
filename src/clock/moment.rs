//! What people write where a time is wanted.

use chrono::{FixedOffset, NaiveTime, Timelike};

use super::{Span, Time};
use crate::calendar::Day;
use crate::error::{Error, Result, refusal, shown};
use crate::text::{check_length, dates, is_padding, numbers, trim};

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
        if !text.contains([':', 'h', 'H']) {
            let is_date = text.matches(['/', '-', '.']).count() == 2;
            return match numbers::decimal(text, what) {
                Ok(minutes) => Ok(Self::Minutes(minutes)),
                Err(_) if is_date => dates::parse(text, what).map(Self::Date),
                Err(_) => Err(malformed()),
            };
        }
        let (date, time) = text.split_at(text.find(|c| !matches!(c, '-'..='9')).unwrap_or(0));
        if date.len() <= 2 {
            let (since_midnight, has_seconds, _) = clock(text).ok_or_else(malformed)?;
            return Ok(Self::Clock { since_midnight, has_seconds });
        }
        let time = time.trim_start_matches(|c| matches!(c, 'T' | ',' | '-') || is_padding(c));
        let (since_midnight, _, offset) = clock(time).ok_or_else(malformed)?;
        Ok(Self::Stamp(Time::midnight(dates::parse(date, what)?) + since_midnight, offset))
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

/// The time since midnight, whether it has seconds, and its offset from UTC.
fn clock(text: &str) -> Option<(Span, bool, Option<Span>)> {
    match text {
        "24:00" | "24:00:00" | "24h" => return Some((Span::DAY, text.len() > 5, None)),
        _ if text.len() <= 3 && text.ends_with(['h', 'H']) => return clock(&format!("{text}00")),
        _ => {}
    }
    let forms = ["%H:%M:%S%.f", "%H:%M", "%Hh%Mmin", "%Hh%M", "%HH%M"].iter().enumerate();
    let mut readings = forms.map(|(at, form)| (at, NaiveTime::parse_and_remainder(text, form)));
    let (form, (time, rest)) = readings.find_map(|(at, reading)| Some((at, reading.ok()?)))?;
    let (mut seconds, mut rest) = (time.num_seconds_from_midnight(), trim(rest));
    let halves = ["am", "pm", "a.m.", "p.m.", "a. m.", "p. m."];
    let starts_with =
        |half: &&str| rest.get(..half.len()).is_some_and(|at| at.eq_ignore_ascii_case(half));
    if let Some(half) = halves.into_iter().find(starts_with) {
        let afternoon = if half.starts_with('p') { 43_200 } else { 0 };
        seconds = (time.hour() <= 12).then_some(seconds % 43_200 + afternoon)?;
        rest = trim(&rest[half.len()..]);
    }
    let offset = match rest.strip_prefix("UTC").or_else(|| rest.strip_prefix("GMT")).unwrap_or(rest)
    {
        _ if rest.is_empty() => None,
        "" | "Z" => Some(0),
        "BRT" => Some(-3 * 3600),
        "BRST" => Some(-2 * 3600),
        offset if offset.len() > "-03:00".len() => return None,
        offset => Some(format!("{offset:0<5}").parse::<FixedOffset>().ok()?.local_minus_utc()),
    };
    let since_midnight = Span::of(seconds.into(), (time.nanosecond() / 1000).into());
    Some((since_midnight, form == 0, offset.map(|seconds| Span::of(seconds.into(), 0))))
}
