//! A log's column of arrivals, calls or ends, as timestamps or as times of day.
//!
//! A spreadsheet may give a date to a few cells among times of day. Those stay timestamps, and are
//! told from the rest by their value, which is not within a day of the start of 1970.

use super::moment::{not_an_instant, not_within_a_day};
use super::{Kind, Moment, Span, Time, Times, is_in_calendar, outside_calendar};
use crate::calendar::Day;
use crate::error::Result;
use crate::pace::Pace;

/// The dates that programs put on a time that has none: Excel's three, pandas', Unix's and .NET's.
const STAND_IN_DATES: [(i32, u32, u32); 6] =
    [(1899, 12, 30), (1899, 12, 31), (1904, 1, 1), (1900, 1, 1), (1970, 1, 1), (1, 1, 1)];

impl<'a> Times<'a> {
    /// As [`Self::from_moments`], but a few timestamps may stand among times of day. Those go on
    /// a stand-in date, which [`Self::of_a_log`] takes off again.
    pub fn from_log_moments(moments: &mut [Moment], what: &'a str, pace: &Pace) -> Result<Self> {
        let time_of_day = |moment: &Moment| match *moment {
            Moment::Clock { since_midnight, offset: None, .. } => Some(since_midnight),
            Moment::Duration(span) if span.is_within_a_day() => Some(span),
            _ => None,
        };
        let stamps = moments.iter().filter(|each| matches!(each, Moment::Stamp(_, None))).count();
        if stamps > 0 && stamps <= moments.iter().filter_map(time_of_day).count() {
            for moment in moments.iter_mut() {
                if let Some(since_midnight) = time_of_day(moment) {
                    *moment = Moment::Stamp(Time::ZERO + since_midnight, None);
                }
            }
        }
        Self::from_moments(moments, what, pace)
    }

    /// Refuses what is no instant. The kind is then `Timestamp` or `TimeOfDay`.
    pub fn of_a_log(mut self, pace: &Pace) -> Result<Self> {
        let Self { what, kind, .. } = self;
        if matches!(kind, Kind::Number | Kind::Date) && !self.is_all_missing() {
            return Err(not_an_instant(kind, what, ": convert the column"));
        }
        pace.map_rows(&self.values, |&micros| match kind {
            _ if micros.is_nan() => Ok(()),
            Kind::Timestamp if is_in_calendar(micros) => Ok(()),
            Kind::Timestamp => Err(outside_calendar(what)),
            _ if Span(micros).is_within_a_day() => Ok(()),
            _ => Err(not_within_a_day(what)),
        })?;
        if kind != Kind::Timestamp {
            self.kind = Kind::TimeOfDay;
        } else if self.is_mostly_on_stand_ins() && self.only_day().is_none() {
            self.take_off_stand_ins();
        }
        Ok(self)
    }

    /// Whether that row has a date of its own.
    pub(super) fn is_timestamp(&self, row: usize) -> bool {
        let is_stray = self.kind == Kind::TimeOfDay && !Span(self.values[row]).is_within_a_day();
        self.kind == Kind::Timestamp || is_stray
    }

    /// The day of the earliest timestamp, if all the others are on it or on the next.
    pub(super) fn only_day(&self) -> Option<Day> {
        if self.kind != Kind::Timestamp {
            return None;
        }
        let earliest = self.values.iter().copied().fold(f64::INFINITY, f64::min);
        let latest = self.values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if !is_in_calendar(earliest) {
            return None;
        }
        let day = Time(earliest).day();
        (latest < Time::midnight(Day(day.0 + 2)).micros()).then_some(day)
    }

    fn is_mostly_on_stand_ins(&self) -> bool {
        let known = self.values.iter().filter(|micros| !micros.is_nan());
        let on_stand_ins = known.clone().filter(|&&micros| is_stand_in(Time(micros).day())).count();
        self.offsets.is_none() && 2 * on_stand_ins >= known.count()
    }

    fn take_off_stand_ins(&mut self) {
        for micros in &mut self.values {
            if is_stand_in(Time(*micros).day()) {
                *micros = Time(*micros).since_midnight().micros();
            }
        }
        self.kind = Kind::TimeOfDay;
    }
}

#[inline]
pub(super) fn is_stand_in(day: Day) -> bool {
    let is_that_day = |&(year, month, date)| Day::from_ymd(year, month, date) == Some(day);
    // None is after 1970, which settles it for any real log.
    day.0 <= 0 && STAND_IN_DATES.iter().any(is_that_day)
}
