//! A column of times, all of one kind, and what a queue or a simulation makes of it.

use super::{Kind, LogFormat, Moment, Span, Time, checked_minutes};
use crate::calendar::Day;
use crate::error::{Error, Location, Result, refusal};
use crate::pace::Pace;

#[derive(Debug)]
pub struct Times<'a> {
    /// What a message calls one value, such as "arrival time".
    pub(super) what: &'a str,
    pub(super) kind: Kind,
    /// Each is a [`Moment::value`].
    pub(super) values: Vec<f64>,
    /// Each row's offset from UTC in microseconds, if the column has a zone.
    pub(super) offsets: Option<Vec<f64>>,
    /// Only [`Self::arrivals`] needs these.
    ticks: Option<Ticks>,
}

/// An array's timestamps as it counts them. A float of microseconds since 1970 has no room for
/// their nanoseconds, nor after the year 2255 for single microseconds.
#[derive(Debug)]
pub struct Ticks {
    pub counts: Vec<i64>,
    pub per_minute: f64,
}

/// When people come to a simulation.
#[derive(Debug, PartialEq)]
pub struct Arrivals {
    pub minutes: Vec<f64>,
    /// Whether the minutes count from the first arrival, and not from opening.
    pub from_first: bool,
    /// The days of the first and the last arrival, in UTC, if they have dates.
    pub days: Option<[Day; 2]>,
}

impl<'a> Times<'a> {
    /// Takes an array, whose type gives the kind of all its values.
    pub fn new(kind: Kind, values: Vec<f64>, what: &'a str) -> Self {
        Self { what, kind, values, offsets: None, ticks: None }
    }

    /// Gives timestamps their zone. `utc` has the same instants, in microseconds of UTC.
    pub fn set_zone(&mut self, mut utc: Vec<f64>) {
        for (utc, local) in utc.iter_mut().zip(&self.values) {
            *utc = local - *utc;
        }
        self.offsets = Some(utc);
    }

    pub fn set_ticks(&mut self, ticks: Ticks) {
        self.ticks = Some(ticks);
    }

    /// Takes values that were read one by one, and refuses a mix of kinds.
    pub fn from_moments(moments: &[Moment], what: &'a str, pace: &Pace) -> Result<Self> {
        let kind = common_kind(moments, what, pace)?;
        let values = pace.map(moments, |&moment| Ok(moment.value()))?;
        let mut times = Self::new(kind, values, what);
        if moments.iter().any(|moment| moment.offset().is_some()) {
            let offset = |moment: &Moment| Ok(moment.offset().map_or(f64::NAN, Span::micros));
            times.offsets = Some(pace.map(moments, offset)?);
        }
        Ok(times)
    }

    /// Makes a missing value of each that is one of the format's markers.
    pub fn blank_markers(&mut self, log_format: &LogFormat) {
        if !log_format.has_markers() {
            return;
        }
        for value in &mut self.values {
            if log_format.is_marker(moment_of(self.kind, *value)) {
                *value = f64::NAN;
            }
        }
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    /// A column with nothing in it may stand for any kind, whatever type its library gave it.
    pub(super) fn is_all_missing(&self) -> bool {
        self.values.iter().all(|value| value.is_nan())
    }

    /// Reads each row as [`Moment::on`] reads one time, so that both refuse in the same words.
    pub fn on(&self, day: Day, mut latest: Option<Time>, pace: &Pace) -> Result<Vec<Option<Time>>> {
        pace.map_rows(&self.values, |&value| match moment_of(self.kind, value) {
            Moment::Missing => Ok(None),
            moment => {
                latest = Some(moment.on(day, latest)?);
                Ok(latest)
            }
        })
    }

    /// Reads lengths of time: numbers, durations, or text such as 00:12:30. NaN is missing.
    pub fn minutes(mut self) -> Result<Vec<f64>> {
        let Self { what, kind, .. } = self;
        if kind == Kind::Number || self.is_all_missing() {
            return Ok(self.values);
        }
        if kind == Kind::TimeWithoutSeconds {
            return Err(refusal!(
                "a {what} such as 12:30 may be hours or minutes; write 00:12:30, or give minutes"
            ));
        }
        if matches!(kind, Kind::Date | Kind::Timestamp) {
            return Err(Error::wrong_type(format_args!(
                "the {what} must be a number of minutes or a duration, not a {kind}"
            )));
        }
        for value in &mut self.values {
            *value /= Span::MINUTE.micros();
        }
        Ok(self.values)
    }

    /// [`Self::minutes`] for a simulation, where every row must have a length from 0 up.
    pub fn required_minutes(self, pace: &Pace) -> Result<Vec<f64>> {
        let what = self.what;
        all_checked(self.minutes()?, what, pace)
    }

    /// Reads a simulation's arrivals. Numbers and durations count from opening, and timestamps and
    /// times of day from the first arrival.
    pub fn arrivals(self, pace: &Pace) -> Result<Arrivals> {
        match self.kind {
            Kind::Missing | Kind::Number | Kind::Duration => {
                let minutes = self.required_minutes(pace)?;
                Ok(Arrivals { minutes, from_first: false, days: None })
            }
            Kind::TimeOfDay | Kind::TimeWithoutSeconds | Kind::Timestamp => self.since_first(pace),
            Kind::Date => Err(Error::wrong_type(format_args!(
                "the {} must be a number or a time, not a date",
                self.what
            ))),
        }
    }

    fn since_first(self, pace: &Pace) -> Result<Arrivals> {
        let Self { what, kind, mut values, offsets, ticks } = self;
        pace.map_rows(&values, |value| if value.is_nan() { Err(missing(what)) } else { Ok(()) })?;
        // In UTC, a change of the clocks leaves no gap.
        if let Some(offsets) = offsets {
            for (value, offset) in values.iter_mut().zip(offsets) {
                *value -= offset;
            }
        }
        let first = values.iter().copied().fold(f64::INFINITY, f64::min);
        let last = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let has_dates = kind == Kind::Timestamp && !values.is_empty();
        let days = has_dates.then(|| [Time(first).day(), Time(last).day()]);
        if let Some(Ticks { counts, per_minute }) = ticks {
            let first = counts.iter().copied().min().unwrap_or(0);
            for (value, count) in values.iter_mut().zip(counts) {
                *value = count.abs_diff(first) as f64 / per_minute;
            }
        } else {
            for value in &mut values {
                *value = Span(*value - first).minutes();
            }
        }
        Ok(Arrivals { minutes: all_checked(values, what, pace)?, from_first: true, days })
    }
}

fn missing(what: &str) -> Error {
    refusal!("the {what} is missing")
}

/// Refuses the rows that are missing or fail [`checked_minutes`].
fn all_checked(mut minutes: Vec<f64>, what: &str, pace: &Pace) -> Result<Vec<f64>> {
    pace.map_rows(&mut minutes, |value| {
        if value.is_nan() {
            return Err(missing(what));
        }
        *value = checked_minutes(*value, what)?;
        Ok(())
    })?;
    Ok(minutes)
}

/// The one kind of all the moments that are not missing. All or none of them must have a zone.
fn common_kind(moments: &[Moment], what: &str, pace: &Pace) -> Result<Kind> {
    let mut known = moments.iter().enumerate().filter(|(_, moment)| **moment != Moment::Missing);
    let Some((first_row, &first)) = known.next() else { return Ok(Kind::Missing) };
    let mut kind = first.kind();
    for (row, &moment) in known {
        let zones_agree = moment.offset().is_some() == first.offset().is_some();
        match merged(kind, moment.kind()) {
            Some(merged) if zones_agree => kind = merged,
            _ => {
                let mix = format!("{} with {}", described(moment), described(first));
                let error = Error::wrong_type(format_args!(
                    "the column of {what}s mixes {mix}, in row {first_row}"
                ));
                return Err(error.at(Location::Row(row)));
            }
        }
        pace.advance(1)?;
    }
    Ok(kind)
}

/// The kind of a column that holds both. Some programs leave out seconds that are zero, or a time
/// that is midnight, or days that are zero.
fn merged(one: Kind, other: Kind) -> Option<Kind> {
    use Kind::{Date, Duration, TimeOfDay, TimeWithoutSeconds, Timestamp};
    match (one, other) {
        _ if one == other => Some(one),
        (TimeOfDay, TimeWithoutSeconds) | (TimeWithoutSeconds, TimeOfDay) => {
            Some(TimeWithoutSeconds)
        }
        (Date, Timestamp) | (Timestamp, Date) => Some(Timestamp),
        (Duration, TimeOfDay) | (TimeOfDay, Duration) => Some(Duration),
        _ => None,
    }
}

fn described(moment: Moment) -> String {
    let zone = if moment.offset().is_some() { " with a zone" } else { "" };
    format!("a {}{zone}", moment.kind())
}

/// The moment that a value of that kind stands for, without its zone.
#[inline]
fn moment_of(kind: Kind, value: f64) -> Moment {
    match kind {
        _ if value.is_nan() => Moment::Missing,
        Kind::Missing => Moment::Missing,
        Kind::Number => Moment::Minutes(value),
        Kind::Duration => Moment::Duration(Span(value)),
        Kind::TimeOfDay => Moment::Clock { since_midnight: Span(value), has_seconds: true },
        Kind::TimeWithoutSeconds => {
            Moment::Clock { since_midnight: Span(value), has_seconds: false }
        }
        Kind::Date => Moment::Date(Time(value).day()),
        Kind::Timestamp => Moment::Stamp(Time(value), None),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn column<'a>(texts: &[&str], what: &'a str) -> Result<Times<'a>> {
        let moments: Vec<_> = texts.iter().map(|text| Moment::parse(text, what).unwrap()).collect();
        Times::from_moments(&moments, what, &Pace::uninterrupted())
    }

    pub fn message(error: Error) -> String {
        match error {
            Error::Input(refusal) | Error::Type(refusal) => refusal.to_string(),
            other => panic!("{other:?} has no message"),
        }
    }

    fn arrivals(texts: &[&str]) -> Result<Arrivals> {
        column(texts, "arrival")?.arrivals(&Pace::uninterrupted())
    }

    #[test]
    fn a_column_may_leave_out_zero_seconds_and_midnight() {
        let kind = |texts: &[&str]| column(texts, "time").unwrap().kind;
        assert_eq!(kind(&["08:00:30", "", "08:01"]), Kind::TimeWithoutSeconds);
        assert_eq!(kind(&["01/10/2024", "01/10/2024 08:00"]), Kind::Timestamp);
        assert_eq!(kind(&["0:12:30", "1 day, 2:00:00"]), Kind::Duration);
        assert_eq!(kind(&["NA", "-", "--:--", "0000-00-00 00:00:00"]), Kind::Missing);
    }

    #[test]
    fn a_mix_of_kinds_or_of_zoned_and_plain_is_refused() {
        let refusal = |texts| message(column(texts, "time").unwrap_err());
        assert_eq!(
            refusal(&["", "5", "08:00:00"]),
            "row 2: the column of times mixes a time of day with a number, in row 1"
        );
        assert_eq!(
            refusal(&["01/10/2024 08:00Z", "01/10/2024 08:00"]),
            "row 1: the column of times mixes a timestamp with a timestamp with a zone, in row 0"
        );
    }

    #[test]
    fn a_column_on_a_day_agrees_with_one_moment_on_it() {
        let day = Day(20_000);
        for text in ["08:05", "24:00", "08:05:30", "01/10/2024 08:05-03:00", "01/10/2024", "9"] {
            let one = Moment::parse(text, "time").unwrap().on(day, None);
            let expected =
                one.map(|time| vec![None, Some(time)]).map_err(|e| e.at(Location::Row(1)));
            let times = column(&["", text], "time").unwrap();
            assert_eq!(times.on(day, None, &Pace::uninterrupted()), expected, "{text}");
        }
    }

    #[test]
    fn a_length_needs_its_seconds() {
        let minutes = |texts| column(texts, "service").unwrap().minutes();
        assert_eq!(minutes(&["00:12:30"]), Ok(vec![12.5]));
        assert_eq!(minutes(&["0 days 00:12:30"]), Ok(vec![12.5]));
        assert_eq!(minutes(&["-1 days +23:59:00"]), Ok(vec![-1.0]));
        assert_eq!(minutes(&["2 days"]), Ok(vec![2880.0]));
        assert_eq!(minutes(&["25:00:01.5"]), Ok(vec![1500.025]));
        assert_eq!(minutes(&["12,5"]), Ok(vec![12.5]));
        assert!(message(minutes(&["12:30"]).unwrap_err()).contains("hours or minutes"));
        assert!(message(minutes(&["01/10/2024"]).unwrap_err()).ends_with("not a date"));
    }

    #[test]
    fn numbers_count_from_opening_and_times_from_the_first_arrival() {
        let from_opening = Arrivals { minutes: vec![7.0, 5.0], from_first: false, days: None };
        assert_eq!(arrivals(&["7", "5"]), Ok(from_opening));
        let from_first = Arrivals { minutes: vec![2.0, 0.0], from_first: true, days: None };
        assert_eq!(arrivals(&["08:07", "08:05"]), Ok(from_first));
        let missing = arrivals(&["08:07", ""]).unwrap_err();
        assert_eq!(message(missing), "row 1: the arrival is missing");
    }

    #[test]
    fn zoned_arrivals_are_counted_in_utc() {
        let zoned = arrivals(&["1970-01-01 23:55-03:00", "1970-01-02 01:05-02:00"]).unwrap();
        assert_eq!((zoned.minutes, zoned.days), (vec![0.0, 10.0], Some([Day(1), Day(1)])));
    }

    #[test]
    fn arrivals_keep_their_nanoseconds() {
        let mut times = Times::new(Kind::Timestamp, vec![1.7e15, 1.7e15, 1.7e15 + 1.0], "arrival");
        let counts = [900, 300, 1000].map(|nanos| 1_700_000_000_000_000_000 + nanos).to_vec();
        times.set_ticks(Ticks { counts, per_minute: 60e9 });
        let minutes = times.arrivals(&Pace::uninterrupted()).unwrap().minutes;
        assert_eq!(minutes, [600.0 / 60e9, 0.0, 700.0 / 60e9]);
    }
}
