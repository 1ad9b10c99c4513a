//! A column of times, all of one kind, read as instants or as lengths.

use std::borrow::Cow;
use std::mem::take;

use super::{Kind, LogFormat, Moment, Moments, Span, Time};
use crate::calendar::Day;
use crate::error::{Error, Result, refusal};
use crate::memory::owned;
use crate::pace::Pace;

#[derive(Debug)]
pub struct Times<'a> {
    /// What a message calls one value, such as "arrival time".
    pub(super) what: &'a str,
    pub(super) kind: Kind,
    /// Each is a [`Moment::value`].
    pub values: Cow<'a, [f64]>,
    /// Each row's offset from UTC in microseconds, if the column has a zone.
    pub offsets: Option<Cow<'a, [f64]>>,
}

impl<'a> Times<'a> {
    /// Takes an array, whose type gives the kind of all its values.
    pub fn new(kind: Kind, values: impl Into<Cow<'a, [f64]>>, what: &'a str) -> Self {
        Self { what, kind, values: values.into(), offsets: None }
    }

    /// Gives timestamps their zone. `utc` has the same instants, in microseconds of UTC.
    pub fn set_zone(&mut self, mut utc: Vec<f64>) {
        for (utc, local) in utc.iter_mut().zip(self.values.iter()) {
            *utc = local - *utc;
        }
        self.offsets = Some(utc.into());
    }

    /// Takes lengths of time that were read one by one.
    pub fn from_lengths(moments: Moments, what: &'a str, pace: &Pace) -> Result<Self> {
        pace.map_rows(moments.forms.iter().zip(&moments.values), |(form, &value)| match form.kind {
            Kind::TimeWithoutSeconds => Err(refusal!(
                "the {what} {} may be hours or minutes; write it as in 00:12:30, or give minutes",
                Span(value)
            )),
            _ => Ok(()),
        })?;
        Self::from_moments(moments, what, pace)
    }

    /// Takes values that were read one by one, and refuses a mix of kinds.
    pub fn from_moments(moments: Moments, what: &'a str, pace: &Pace) -> Result<Self> {
        let kind = moments.common_kind(what, pace)?;
        let offsets = moments.offsets.map(Cow::from);
        Ok(Self { what, kind, values: moments.values.into(), offsets })
    }

    /// Makes a missing value of each that is one of the format's markers.
    pub fn blank_markers(&mut self, log_format: &LogFormat) -> Result<()> {
        for marker in log_format.markers_of(self.kind) {
            for value in self.values_mut()? {
                *value = if *value == marker { f64::NAN } else { *value };
            }
        }
        Ok(())
    }

    pub(super) fn values_mut(&mut self) -> Result<&mut [f64]> {
        self.values = owned(take(&mut self.values))?.into();
        Ok(self.values.to_mut())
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
            return owned(self.values);
        }
        if matches!(kind, Kind::Date | Kind::Timestamp) {
            return Err(Error::wrong_type(format_args!(
                "the {what} must be a number of minutes or a duration, not a {kind}"
            )));
        }
        for value in self.values_mut()? {
            *value /= Span::MINUTE.micros();
        }
        owned(self.values)
    }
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

    pub fn moments(texts: &[&str]) -> Moments {
        let mut moments = Moments::default();
        for text in texts {
            moments.push(Moment::parse(text, "time").unwrap()).unwrap();
        }
        moments
    }

    fn column<'a>(texts: &[&str], what: &'a str) -> Result<Times<'a>> {
        Times::from_moments(moments(texts), what, &Pace::uninterrupted())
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
        let minutes = |texts| Times::from_lengths(moments(texts), "service", &pace)?.minutes();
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
