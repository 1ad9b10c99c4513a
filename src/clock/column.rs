//! A column of times, all of one kind, read as instants or as lengths.

use std::cmp::Reverse;

use super::{Kind, LogFormat, Moment, Span, Time};
use crate::calendar::Day;
use crate::error::{Error, Result, refusal};
use crate::pace::Pace;

#[derive(Debug)]
pub struct Times<'a> {
    /// What a message calls one value, such as "arrival time".
    pub(super) what: &'a str,
    pub(super) kind: Kind,
    /// Each is a [`Moment::value`].
    pub values: Vec<f64>,
    /// Each row's offset from UTC in microseconds, if the column has a zone.
    pub offsets: Option<Vec<f64>>,
}

impl<'a> Times<'a> {
    /// Takes an array, whose type gives the kind of all its values.
    pub fn new(kind: Kind, values: Vec<f64>, what: &'a str) -> Self {
        Self { what, kind, values, offsets: None }
    }

    /// Gives timestamps their zone. `utc` has the same instants, in microseconds of UTC.
    pub fn set_zone(&mut self, mut utc: Vec<f64>) {
        for (utc, local) in utc.iter_mut().zip(&self.values) {
            *utc = local - *utc;
        }
        self.offsets = Some(utc);
    }

    /// Takes lengths of time that were read one by one.
    pub fn from_lengths(moments: &[Moment], what: &'a str, pace: &Pace) -> Result<Self> {
        pace.map_rows(moments, |moment| match moment {
            Moment::Clock { since_midnight, has_seconds: false, .. } => Err(refusal!(
                "the {what} {since_midnight} may be hours or minutes; write it as in 00:12:30, or \
                 give minutes"
            )),
            _ => Ok(()),
        })?;
        Self::from_moments(moments, what, pace)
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
            if log_format.is_marker(moment_of(self.kind, *value, None)) {
                *value = f64::NAN;
            }
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    /// A column with nothing in it may stand for any kind, whatever type its library gave it.
    pub(super) fn is_all_missing(&self) -> bool {
        self.values.iter().all(|value| value.is_nan())
    }

    /// Reads each row as [`Moment::on`] reads one time, so that both refuse in the same words.
    /// The first time with a zone sets `zone`.
    pub fn on(
        &self,
        day: Day,
        mut latest: Option<Time>,
        zone: &mut Option<Span>,
        pace: &Pace,
    ) -> Result<Vec<Option<Time>>> {
        pace.map_rows(self.values.iter().enumerate(), |(row, &value)| {
            let offset = self.offsets.as_ref().map(|offsets| Span(offsets[row]));
            match moment_of(self.kind, value, offset) {
                Moment::Missing => Ok(None),
                moment => {
                    latest = Some(moment.on(day, latest, *zone)?);
                    *zone = zone.or(offset);
                    Ok(latest)
                }
            }
        })
    }

    /// Reads lengths of time: numbers, durations, or text such as 00:12:30. NaN is missing.
    pub fn minutes(mut self) -> Result<Vec<f64>> {
        let Self { what, kind, .. } = self;
        if kind == Kind::Number || self.is_all_missing() {
            return Ok(self.values);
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
}

/// The one kind of all the moments that are not missing. All or none of them must have a zone.
fn common_kind(moments: &[Moment], what: &str, pace: &Pace) -> Result<Kind> {
    let Some(usual_row) = first_of_the_usual_kind(moments) else { return Ok(Kind::Missing) };
    let usual = moments[usual_row];
    let mut kind = usual.kind();
    pace.map_rows(moments.iter(), |&moment| {
        let zones_agree = moment.offset().is_some() == usual.offset().is_some();
        match merged(kind, moment.kind()) {
            Some(merged) if zones_agree => kind = merged,
            _ if moment == Moment::Missing => {}
            _ => {
                let mix = format!("{} with {}", described(moment), described(usual));
                return Err(Error::wrong_type(format_args!(
                    "the column of {what}s mixes {mix}, in row {usual_row}"
                )));
            }
        }
        Ok(())
    })?;
    Ok(kind)
}

/// The first row of the commonest kind, so that the few strays are refused and not all the rest.
fn first_of_the_usual_kind(moments: &[Moment]) -> Option<usize> {
    let mut tallies = [[(0_usize, Reverse(0)); 2]; Kind::Timestamp as usize + 1];
    for (row, moment) in moments.iter().enumerate().rev() {
        let (count, first_row) =
            &mut tallies[moment.kind() as usize][usize::from(moment.offset().is_some())];
        *count += usize::from(*moment != Moment::Missing);
        *first_row = Reverse(row);
    }
    let &(count, Reverse(first_row)) = tallies.as_flattened().iter().max()?;
    (count > 0).then_some(first_row)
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

/// The moment that a value of that kind stands for.
#[inline]
fn moment_of(kind: Kind, value: f64, offset: Option<Span>) -> Moment {
    match kind {
        _ if value.is_nan() => Moment::Missing,
        Kind::Missing => Moment::Missing,
        Kind::Number => Moment::Minutes(value),
        Kind::Duration => Moment::Duration(Span(value)),
        Kind::TimeOfDay | Kind::TimeWithoutSeconds => {
            let has_seconds = kind == Kind::TimeOfDay;
            Moment::Clock { since_midnight: Span(value), has_seconds, offset }
        }
        Kind::Date => Moment::Date(Time(value).day()),
        Kind::Timestamp => Moment::Stamp(Time(value), offset),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::error::Location;

    pub fn moments(texts: &[&str]) -> Vec<Moment> {
        texts.iter().map(|text| Moment::parse(text, "time").unwrap()).collect()
    }

    fn column<'a>(texts: &[&str], what: &'a str) -> Result<Times<'a>> {
        Times::from_moments(&moments(texts), what, &Pace::uninterrupted())
    }

    pub fn message(error: Error) -> String {
        match error {
            Error::Input(refusal) | Error::Type(refusal) => refusal.to_string(),
            other => panic!("{other:?} has no message"),
        }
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
        assert_eq!(
            refusal(&["5", "08:00:00", "08:01:00"]),
            "row 0: the column of times mixes a number with a time of day, in row 1"
        );
    }

    #[test]
    fn a_column_on_a_day_agrees_with_one_moment_on_it() {
        let day = Day(20_000);
        for text in ["08:05", "24:00", "08:05:30", "01/10/2024 08:05-03:00", "01/10/2024", "9"] {
            let one = Moment::parse(text, "time").unwrap().on(day, None, None);
            let expected =
                one.map(|time| vec![None, Some(time)]).map_err(|e| e.at(Location::Row(1)));
            let times = column(&["", text], "time").unwrap();
            assert_eq!(times.on(day, None, &mut None, &Pace::uninterrupted()), expected, "{text}");
        }
    }

    #[test]
    fn a_length_needs_its_seconds() {
        let pace = Pace::uninterrupted();
        let minutes = |texts| Times::from_lengths(&moments(texts), "service", &pace)?.minutes();
        assert_eq!(minutes(&["00:12:30"]), Ok(vec![12.5]));
        assert_eq!(minutes(&["0 days 00:12:30"]), Ok(vec![12.5]));
        assert_eq!(minutes(&["-1 days +23:59:00"]), Ok(vec![-1.0]));
        assert_eq!(minutes(&["2 days"]), Ok(vec![2880.0]));
        assert_eq!(minutes(&["25:00:01.5"]), Ok(vec![1500.025]));
        assert_eq!(minutes(&["100:00:00", "1000:10:30"]), Ok(vec![6000.0, 60_010.5]));
        assert_eq!(minutes(&["12,5"]), Ok(vec![12.5]));
        assert!(message(minutes(&["12:30"]).unwrap_err()).contains("hours or minutes"));
        assert!(message(minutes(&["01/10/2024"]).unwrap_err()).ends_with("not a date"));
    }
}
