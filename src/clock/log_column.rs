//! A log's column of arrivals, calls or ends, as timestamps or as times of day.
//!
//! A spreadsheet may give a date to a few cells among times of day. Those stay timestamps, and are
//! told from the rest by their value, which is not within a day of the start of 1970.

use super::moment::{not_an_instant, not_within_a_day};
use super::moments::Form;
use super::{Kind, Moments, Span, Time, Times, has_any, is_in_calendar, outside_calendar};
use crate::calendar::Day;
use crate::error::{Error, Result};
use crate::pace::Pace;

/// The dates that programs put on a time that has none: Excel's three, pandas', Unix's and .NET's.
const STAND_IN_DATES: [(i32, u32, u32); 6] =
    [(1899, 12, 30), (1899, 12, 31), (1904, 1, 1), (1900, 1, 1), (1970, 1, 1), (1, 1, 1)];

impl<'a> Times<'a> {
    /// As [`Self::from_moments`], but a few timestamps may stand among times of day. Those go on
    /// a stand-in date, which [`Self::of_a_log`] takes off again.
    pub fn from_log_moments(mut moments: Moments, what: &'a str, pace: &Pace) -> Result<Self> {
        const STAMP: Form = Form { kind: Kind::Timestamp, has_zone: false };
        let is_time_of_day = |form: Form, value: f64| match form.kind {
            Kind::TimeOfDay | Kind::TimeWithoutSeconds => !form.has_zone,
            Kind::Duration => Span(value).is_within_a_day(),
            _ => false,
        };
        if moments.only_form().is_none() {
            let stamps = moments.forms.iter().filter(|&&form| form == STAMP).count();
            let rows = moments.forms.iter().zip(&moments.values);
            let times_of_day = rows.filter(|&(&form, &value)| is_time_of_day(form, value)).count();
            if stamps > 0 && stamps <= times_of_day {
                for (form, &value) in moments.forms.iter_mut().zip(&moments.values) {
                    if is_time_of_day(*form, value) {
                        *form = STAMP;
                    }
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
        if kind == Kind::Timestamp {
            self.refuse_unless(is_in_calendar, || outside_calendar(what), pace)?;
            if self.is_mostly_on_stand_ins() && self.only_day().is_none() {
                self.take_off_stand_ins()?;
            }
        } else {
            let is_within_a_day = |micros| Span(micros).is_within_a_day();
            self.refuse_unless(is_within_a_day, || not_within_a_day(what), pace)?;
            self.kind = Kind::TimeOfDay;
        }
        Ok(self)
    }

    fn refuse_unless(
        &self,
        fits: impl Fn(f64) -> bool,
        fault: impl Fn() -> Error,
        pace: &Pace,
    ) -> Result<()> {
        let is_bad = |micros: f64| !micros.is_nan() & !fits(micros);
        if has_any(&self.values, is_bad) {
            let check = |&micros: &f64| if is_bad(micros) { Err(fault()) } else { Ok(()) };
            pace.map_rows(self.values.iter(), check)?;
        }
        Ok(())
    }

    /// Whether that row has a date of its own.
    pub(super) fn is_timestamp(&self, row: usize) -> bool {
        let is_stray = self.kind == Kind::TimeOfDay && !Span(self.values[row]).is_within_a_day();
        self.kind == Kind::Timestamp || is_stray
    }

    /// The day of the earliest timestamp, if all the others are on it or on the next.
    pub(super) fn only_day(&self) -> Option<Day> {
        let first = self.values.iter().find(|micros| !micros.is_nan())?;
        let is_days_away = |micros: f64| (micros - first).abs() > Span::DAY.times(2.0).micros();
        if self.kind != Kind::Timestamp || has_any(&self.values, is_days_away) {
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
        let end_of_stand_ins = Time::ZERO + Span::DAY;
        if !self.is_all_missing() && !has_any(&self.values, |micros| micros < end_of_stand_ins.0) {
            return false;
        }
        let known = self.values.iter().filter(|micros| !micros.is_nan());
        let on_stand_ins = known.clone().filter(|&&micros| is_stand_in(Time(micros).day())).count();
        self.offsets.is_none() && 2 * on_stand_ins >= known.count()
    }

    fn take_off_stand_ins(&mut self) -> Result<()> {
        for micros in self.values_mut()? {
            if is_stand_in(Time(*micros).day()) {
                *micros = Time(*micros).since_midnight().micros();
            }
        }
        self.kind = Kind::TimeOfDay;
        Ok(())
    }
}

#[inline]
pub(super) fn is_stand_in(day: Day) -> bool {
    let is_that_day = |&(year, month, date)| Day::from_ymd(year, month, date) == Some(day);
    // None is after 1970, which settles it for any real log.
    day.0 <= 0 && STAND_IN_DATES.iter().any(is_that_day)
}
